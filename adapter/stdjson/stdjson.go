// Package stdjson is encoding/json as a codec.Codec.
package stdjson

import (
	"encoding/json"
	"io"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

var shared = &adapterutil.Codec{
	ID: "encoding/json", MediaType: mediatype.JSON,
	MarshalFunc: json.Marshal, AppendFunc: adapterutil.Lines(json.NewEncoder), UnmarshalFunc: json.Unmarshal,
	Streams: adapterutil.Streams{
		Encode: func(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) },
		Decode: func(r io.Reader, v any) error { return json.NewDecoder(r).Decode(v) },
	},
}

// Codec returns the codec named "encoding/json".
func Codec() codec.Codec { return shared }
