// Package easyjson is github.com/mailru/easyjson as a codec.Codec, for types that
// have its generated methods.
package easyjson

import (
	"sync"

	library "github.com/mailru/easyjson"
	"github.com/mailru/easyjson/jwriter"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

const name = "easyjson"

var shared = &adapterutil.Codec{
	ID: name, MediaType: mediatype.JSON,
	MarshalFunc: func(v any) ([]byte, error) {
		m, err := adapterutil.Generated[library.Marshaler](v, name)
		if err != nil {
			return nil, err
		}
		return library.Marshal(m)
	},
	AppendFunc: onto,
	UnmarshalFunc: func(data []byte, v any) error {
		u, err := adapterutil.Generated[library.Unmarshaler](v, name)
		if err != nil {
			return err
		}
		return library.Unmarshal(data, u)
	},
}

// Codec returns the codec named "easyjson".
func Codec() codec.Codec { return shared }

var writers = sync.Pool{New: func() any { return new(jwriter.Writer) }}

// onto appends v's encoding to dst. The library must not write into dst itself, since it puts
// a buffer that fills up into its own pool.
func onto(dst []byte, v any) ([]byte, error) {
	m, err := adapterutil.Generated[library.Marshaler](v, name)
	if err != nil {
		return nil, err
	}
	w := writers.Get().(*jwriter.Writer)
	m.MarshalEasyJSON(w)
	data, err := w.BuildBytes()
	if err != nil {
		return nil, err
	}
	dst = append(dst, data...)
	w.Buffer.Buf = data[:0]
	writers.Put(w)
	return dst, nil
}
