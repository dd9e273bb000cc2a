package jsonx

import (
	"bytes"
	std "encoding/json"
	"io"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	compat "github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/base/fault"
)

// The libraries in this file have an Encoder and a Decoder of their own, with every option.

// standard is encoding/json.
type standard struct{}

func (standard) Name() string                       { return stdjson.Codec().Name() }
func (standard) Marshal(v any) ([]byte, error)      { return std.Marshal(v) }
func (standard) Unmarshal(data []byte, v any) error { return std.Unmarshal(data, v) }
func (standard) NewEncoder(w io.Writer) Encoder     { return std.NewEncoder(w) }
func (standard) NewDecoder(r io.Reader) Decoder     { return std.NewDecoder(r) }

func (standard) MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	return std.MarshalIndent(v, prefix, indent)
}

// dropIn is compat/json.
type dropIn struct{}

func (dropIn) Name() string                       { return compat.Codec().Name() }
func (dropIn) Marshal(v any) ([]byte, error)      { return compat.Marshal(v) }
func (dropIn) Unmarshal(data []byte, v any) error { return compat.Unmarshal(data, v) }
func (dropIn) NewEncoder(w io.Writer) Encoder     { return compat.NewEncoder(w) }
func (dropIn) NewDecoder(r io.Reader) Decoder     { return compat.NewDecoder(r) }

func (dropIn) MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	return compat.MarshalIndent(v, prefix, indent)
}

// strict is codec/json, with its options and yard tags, but with encoding/json's errors.
// One that encoding/json does not have, such as that for a limit or a required field, stays as it is.
type strict struct{ codec *json.Codec }

func (s strict) Name() string                   { return s.codec.Name() }
func (s strict) NewEncoder(w io.Writer) Encoder { return strictEncoder{s.codec.NewEncoder(w)} }
func (s strict) NewDecoder(r io.Reader) Decoder { return strictDecoder{s.codec.NewDecoder(r)} }

func (s strict) Marshal(v any) ([]byte, error) {
	data, err := s.codec.Marshal(v)
	return data, encodingError(err, v)
}

func (s strict) MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	return marshalIndent(s, v, prefix, indent)
}

func (s strict) Unmarshal(data []byte, v any) error {
	if !pointee(v).IsValid() {
		return compat.Unmarshal(data, v) // Go's releases differ in whether a bad target or bad input is reported first.
	}
	return decodingError(s.codec.Unmarshal(data, v))
}

type strictEncoder struct{ *json.Encoder }

func (e strictEncoder) Encode(v any) error { return encodingError(e.Encoder.Encode(v), v) }

type strictDecoder struct{ *json.Decoder }

func (d strictDecoder) Decode(v any) error { return decodingError(d.Decoder.Decode(v)) }

// encodingError returns encoding/json's error for a value on which codec/json has failed.
func encodingError(err error, v any) error {
	if _, ok := err.(*codec.Error); !ok { //nolint:errorlint // One that a writer's error wraps is about other data.
		return err
	}
	_, repeated := compat.Marshal(v)
	return verdict(err, repeated)
}

// decodingError returns the error of encoding/json's that the engine has noted beside its own.
func decodingError(err error) error {
	if own, ok := err.(*codec.Error); ok && fault.Standard(own) != nil { //nolint:errorlint // The same goes for a reader's.
		return fault.Standard(own)
	}
	return err
}

// marshalIndent is a library's Marshal, followed by Indent.
func marshalIndent(library Library, v any, prefix, indent string) ([]byte, error) {
	data, err := library.Marshal(v)
	if err != nil {
		return nil, err
	}
	indented := bytes.NewBuffer(make([]byte, 0, 2*len(data)))
	if err := compat.Indent(indented, data, prefix, indent); err != nil {
		return nil, err
	}
	return indented.Bytes(), nil
}
