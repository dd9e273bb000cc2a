// Package gob is encoding/gob as a codec.Codec.
package gob

import (
	"bytes"
	library "encoding/gob"
	"io"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
)

// gob can send a value in an interface only if its type is registered. These are the types that encoding/json puts there.
func init() {
	library.Register(map[string]any{})
	library.Register([]any{})
}

var shared = &adapterutil.Codec{
	ID: "gob", MediaType: "application/x-gob",
	AppendFunc: adapterutil.Buffered(func(b *bytes.Buffer) func(any) error {
		return func(v any) error { return library.NewEncoder(b).Encode(v) }
	}),
	UnmarshalFunc: func(data []byte, v any) error {
		r := bytes.NewReader(data)
		if err := library.NewDecoder(r).Decode(v); err != nil {
			return err
		}
		return adapterutil.Leftover("gob", data, r.Len())
	},
	Streams: adapterutil.Streams{
		Encode: func(w io.Writer, v any) error { return library.NewEncoder(w).Encode(v) },
		Decode: func(r io.Reader, v any) error { return library.NewDecoder(r).Decode(v) },
	},
}

// Codec returns the codec named "gob". Each message stands alone, and so repeats the
// description of its type; a long-lived gob stream is much smaller and faster. gob
// knows no tags, so it writes fields that are marked json:"-".
func Codec() codec.Codec { return shared }
