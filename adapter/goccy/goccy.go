// Package goccy is github.com/goccy/go-json as a codec.Codec.
package goccy

import (
	"io"

	json "github.com/goccy/go-json"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

var shared = &adapterutil.Codec{
	ID: "goccy/go-json", MediaType: mediatype.JSON,
	MarshalFunc: json.Marshal, AppendFunc: adapterutil.Lines(json.NewEncoder), UnmarshalFunc: json.Unmarshal,
	Streams: adapterutil.Streams{
		Encode: func(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) },
		Decode: func(r io.Reader, v any) error { return json.NewDecoder(r).Decode(v) },
	},
}

// Codec returns the codec named "goccy/go-json".
func Codec() codec.Codec { return shared }
