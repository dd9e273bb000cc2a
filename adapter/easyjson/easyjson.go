// Package easyjson is github.com/mailru/easyjson as a codec.Codec, for types that
// have its generated methods.
package easyjson

import (
	"bytes"

	library "github.com/mailru/easyjson"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapt"
)

const name = "easyjson"

var shared = &adapt.Codec{
	ID: name, Format: adapt.JSON,
	Fresh: func(v any) ([]byte, error) {
		m, err := adapt.Generated[library.Marshaler](v, name)
		if err != nil {
			return nil, err
		}
		return library.Marshal(m)
	},
	Onto: adapt.Buffered(func(b *bytes.Buffer) func(any) error {
		return func(v any) error {
			m, err := adapt.Generated[library.Marshaler](v, name)
			if err == nil {
				_, err = library.MarshalToWriter(m, b)
			}
			return err
		}
	}),
	Decode: func(data []byte, v any) error {
		u, err := adapt.Generated[library.Unmarshaler](v, name)
		if err != nil {
			return err
		}
		return library.Unmarshal(data, u)
	},
}

// Codec returns the codec named "easyjson".
func Codec() codec.Codec { return shared }
