// Package jsonv2 is github.com/go-json-experiment/json, the coming encoding/json/v2,
// as a codec.Codec.
package jsonv2

import (
	"bytes"
	"io"

	"github.com/go-json-experiment/json"
	v1 "github.com/go-json-experiment/json/v1"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// These keep a struct's meaning. The other options of v1 only sort, escape or reword.
var options = []json.Options{json.JoinOptions(
	json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true), json.MatchCaseInsensitiveNames(true),
	v1.MatchCaseSensitiveDelimiter(true), v1.FormatDurationAsNano(true), v1.FormatByteArrayAsArray(true),
	v1.FormatBytesWithLegacySemantics(true), v1.OmitEmptyWithLegacySemantics(true), v1.StringifyWithLegacySemantics(true),
)}

var shared = &adapterutil.Codec{
	ID: "json/v2", MediaType: mediatype.JSON,
	MarshalFunc: func(v any) ([]byte, error) { return json.Marshal(v, options...) },
	AppendFunc: adapterutil.Buffered(func(b *bytes.Buffer) func(any) error {
		return func(v any) error { return json.MarshalWrite(b, v, options...) }
	}),
	UnmarshalFunc: func(data []byte, v any) error { return json.Unmarshal(data, v, options...) },
	Streams: adapterutil.Streams{
		Encode: func(w io.Writer, v any) error { return json.MarshalWrite(w, v, options...) },
		Decode: func(r io.Reader, v any) error { return json.UnmarshalRead(r, v, options...) },
	},
}

// Codec returns the codec named "json/v2". Nil collections, omitempty, durations, byte
// arrays and the case of keys are as in encoding/json.
func Codec() codec.Codec { return shared }
