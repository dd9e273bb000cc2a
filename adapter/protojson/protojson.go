// Package protojson is google.golang.org/protobuf/encoding/protojson as a codec.Codec, for generated messages.
package protojson

import (
	library "google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
	_ "github.com/marshalyard/yard/internal/engine/msgreflect" // It shows messages to the guard and to a rollout.
)

const name = "protojson"

var shared = &adapterutil.Codec{
	ID: name, MediaType: mediatype.ProtoJSON,
	AppendFunc: func(dst []byte, v any) ([]byte, error) {
		m, err := adapterutil.Generated[proto.Message](v, name)
		if err != nil {
			return nil, err
		}
		return library.MarshalOptions{}.MarshalAppend(dst, m)
	},
	UnmarshalFunc: func(data []byte, v any) error {
		m, err := adapterutil.Generated[proto.Message](v, name)
		if err != nil {
			return err
		}
		return library.Unmarshal(data, m)
	},
}

// Codec returns the codec named "protojson", with the library's default options. Its content type is application/protobuf+json.
func Codec() codec.Codec { return shared }
