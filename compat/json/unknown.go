//go:build !yardtrustgo && (go1.28 || (!go1.27 && goexperiment.jsonv2))

package json

import (
	"bytes"
	std "encoding/json"
	"io"
)

// yard cannot be exactly an encoding/json that it has not seen, so under such a release this package
// is that one. json.go and stream.go document the declarations.

type (
	Decoder = std.Decoder
	Encoder = std.Encoder
)

func Marshal(v any) ([]byte, error)               { return std.Marshal(v) }
func Unmarshal(data []byte, v any) error          { return std.Unmarshal(data, v) }
func Valid(data []byte) bool                      { return std.Valid(data) }
func Compact(dst *bytes.Buffer, src []byte) error { return std.Compact(dst, src) }
func HTMLEscape(dst *bytes.Buffer, src []byte)    { std.HTMLEscape(dst, src) }
func NewDecoder(r io.Reader) *Decoder             { return std.NewDecoder(r) }
func NewEncoder(w io.Writer) *Encoder             { return std.NewEncoder(w) }

func appendValue(dst []byte, v any) ([]byte, error) {
	data, err := std.Marshal(v)
	return append(dst, data...), err
}

func MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	return std.MarshalIndent(v, prefix, indent)
}

func Indent(dst *bytes.Buffer, src []byte, prefix, indent string) error {
	return std.Indent(dst, src, prefix, indent)
}
