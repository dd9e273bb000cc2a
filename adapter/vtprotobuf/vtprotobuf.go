// Package vtprotobuf is github.com/planetscale/vtprotobuf as a codec.Codec, for messages
// that were generated with its features marshal, unmarshal and size.
package vtprotobuf

import (
	"slices"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
	_ "github.com/marshalyard/yard/internal/engine/msgreflect" // It shows messages to the guard and to a rollout.
)

const name = "vtprotobuf"

type message interface {
	SizeVT() int
	MarshalVT() ([]byte, error)
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

var shared = &adapterutil.Codec{
	ID: name, MediaType: mediatype.Protobuf,
	MarshalFunc: func(v any) ([]byte, error) {
		m, err := adapterutil.Generated[message](v, name)
		if err != nil {
			return nil, err
		}
		return m.MarshalVT()
	},
	AppendFunc: func(dst []byte, v any) ([]byte, error) {
		m, err := adapterutil.Generated[message](v, name)
		if err != nil {
			return nil, err
		}
		start, size := len(dst), m.SizeVT()
		dst = slices.Grow(dst, size)[:start+size]
		_, err = m.MarshalToSizedBufferVT(dst[start:])
		return dst, err
	},
	UnmarshalFunc: func(data []byte, v any) error {
		m, err := adapterutil.Generated[message](v, name)
		if err != nil {
			return err
		}
		return m.UnmarshalVT(data)
	},
}

// Codec returns the codec named "vtprotobuf". Decoding merges into the target, so pass an empty one.
func Codec() codec.Codec { return shared }
