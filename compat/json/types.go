package json

import std "encoding/json"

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
