// Package msgp is github.com/tinylib/msgp as a codec.Codec, for types that have its
// generated methods.
package msgp

import (
	library "github.com/tinylib/msgp/msgp"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

const name = "msgp"

var shared = &adapterutil.Codec{
	ID: name, MediaType: mediatype.MsgPack,
	AppendFunc: func(dst []byte, v any) ([]byte, error) {
		m, err := adapterutil.Generated[library.Marshaler](v, name)
		if err != nil {
			return nil, err
		}
		return m.MarshalMsg(dst)
	},
	UnmarshalFunc: func(data []byte, v any) error {
		u, err := adapterutil.Generated[library.Unmarshaler](v, name)
		if err != nil {
			return err
		}
		rest, err := u.UnmarshalMsg(data)
		if err != nil {
			return err
		}
		return adapterutil.Leftover(name, data, len(rest))
	},
}

// Codec returns the codec named "msgp".
func Codec() codec.Codec { return shared }
