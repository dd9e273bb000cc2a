//go:build yardtrustgo || (!go1.28 && (go1.27 || !goexperiment.jsonv2))

package json

import (
	"bytes"
	std "encoding/json"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

var (
	forCalls = &jsonengine.Options{Dialect: typeinfo.Standard, SharesInput: true}
	// A Decoder's buffer serves other streams afterwards, so an unmarshaler gets a copy of its text.
	forStreams = &jsonengine.Options{Dialect: typeinfo.Standard}
	forRawHTML = &jsonengine.Options{Dialect: typeinfo.Standard, RawHTML: true}
)

// Marshal returns the encoding of v.
func Marshal(v any) ([]byte, error) { return engine.Marshal(forCalls.Append, v) }

func appendValue(dst []byte, v any) ([]byte, error) { return forCalls.Append(dst, v) }

// MarshalIndent is Marshal followed by Indent.
func MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	return engine.Marshal(func(dst []byte, v any) ([]byte, error) {
		return forCalls.AppendIndented(dst, v, prefix, indent)
	}, v)
}

// Unmarshal decodes data, which must be exactly one value, into what v points at.
// A type's UnmarshalJSON gets a part of data, and must copy what it keeps.
func Unmarshal(data []byte, v any) error { return forCalls.Unmarshal(data, v) }

// Valid reports whether data is one JSON value.
func Valid(data []byte) bool {
	if len(data) > fault.MaxSize {
		return std.Valid(data) // There is no way to refuse it.
	}
	return jsonwire.IsValid(data)
}

// Compact adds src to dst without its white space.
func Compact(dst *bytes.Buffer, src []byte) error {
	if !jsonwire.IsValid(src) {
		return std.Compact(dst, src)
	}
	dst.Write(simd.AppendMinified(dst.AvailableBuffer(), src))
	return nil
}

// Indent adds src to dst with each member and element on a line of its own, after
// prefix and one indent for each level. The first line has no prefix.
func Indent(dst *bytes.Buffer, src []byte, prefix, indent string) error {
	if !jsonwire.IsValid(src) {
		return std.Indent(dst, src, prefix, indent)
	}
	dst.Write(jsonwire.AppendIndented(dst.AvailableBuffer(), src, prefix, indent))
	return nil
}

// HTMLEscape adds src to dst with <, >, &, U+2028 and U+2029 escaped, so that it is safe in a script element.
func HTMLEscape(dst *bytes.Buffer, src []byte) {
	dst.Write(jsonwire.AppendHTMLSafe(dst.AvailableBuffer(), src))
}
