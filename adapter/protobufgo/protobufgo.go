// Package protobufgo is google.golang.org/protobuf as a codec.Codec, for generated messages.
package protobufgo

import (
	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
	_ "github.com/marshalyard/yard/internal/engine/msgreflect" // It shows messages to the guard and to a rollout.
)

const name = "protobuf-go"

var shared = &adapterutil.Codec{
	ID: name, MediaType: mediatype.Protobuf,
	AppendFunc: func(dst []byte, v any) ([]byte, error) {
		m, err := adapterutil.Generated[proto.Message](v, name)
		if err != nil {
			return nil, err
		}
		return proto.MarshalOptions{}.MarshalAppend(dst, m)
	},
	UnmarshalFunc: func(data []byte, v any) error {
		m, err := adapterutil.Generated[proto.Message](v, name)
		if err != nil {
			return err
		}
		return proto.Unmarshal(data, m)
	},
}

// Codec returns the codec named "protobuf-go".
func Codec() codec.Codec { return shared }
