package json

import (
	"bytes"
	std "encoding/json"

	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// These are encoding/json's own types, so values and errors pass between the two packages.
type (
	Delim       = std.Delim
	Marshaler   = std.Marshaler
	Number      = std.Number
	RawMessage  = std.RawMessage
	Token       = std.Token
	Unmarshaler = std.Unmarshaler

	InvalidUnmarshalError = std.InvalidUnmarshalError
	MarshalerError        = std.MarshalerError
	SyntaxError           = std.SyntaxError
	UnmarshalTypeError    = std.UnmarshalTypeError
	UnsupportedTypeError  = std.UnsupportedTypeError
	UnsupportedValueError = std.UnsupportedValueError

	InvalidUTF8Error    = std.InvalidUTF8Error    //nolint:staticcheck // Programs that name it must compile.
	UnmarshalFieldError = std.UnmarshalFieldError //nolint:staticcheck // The same.
)

// MarshalIndent is Marshal followed by Indent.
func MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	return engine.Marshal(func(dst []byte, v any) ([]byte, error) {
		return plain.engine.AppendIndented(dst, v, prefix, indent)
	}, v)
}

// Valid reports whether data is one JSON value. Like encoding/json, and unlike
// dom.ValidateJSON, it lets invalid UTF-8 inside strings pass.
func Valid(data []byte) bool { return jsonwire.IsValid(data) }

// Compact adds src to dst without its white space.
func Compact(dst *bytes.Buffer, src []byte) error {
	err := jsonengine.Check(src)
	if err == nil {
		dst.Write(simd.AppendMinified(dst.AvailableBuffer(), src))
	}
	return err
}

// Indent adds src to dst with each member and element on a line of its own, after
// prefix and one indent for each level. The first line has no prefix.
func Indent(dst *bytes.Buffer, src []byte, prefix, indent string) error {
	err := jsonengine.Check(src)
	if err == nil {
		dst.Write(jsonwire.AppendIndented(dst.AvailableBuffer(), src, prefix, indent))
	}
	return err
}

// HTMLEscape adds src to dst with <, >, &, U+2028 and U+2029 escaped, so that it is safe in a script element.
func HTMLEscape(dst *bytes.Buffer, src []byte) {
	dst.Write(jsonwire.AppendHTMLSafe(dst.AvailableBuffer(), src))
}
