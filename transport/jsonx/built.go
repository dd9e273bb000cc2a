package jsonx

import (
	"bytes"
	"io"
	"slices"

	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/engine/jsonstream"
	"github.com/marshalyard/yard/internal/engine/stream"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A backend encodes and decodes whole messages, with encoding/json's errors. It is a third-party codec or a switch.
type backend interface {
	Name() string
	Append(dst []byte, v any) ([]byte, error)
	// decode decodes one value. Its options are all off, or else some of them make a difference to v's type.
	decode(data []byte, v any, options decoderOptions) error
	// standIn returns the library for the calls that a codec.Codec has no option for.
	standIn() Library
}

// built is a library on top of a backend.
type built struct{ backend }

func (b built) Marshal(v any) ([]byte, error)      { return engine.Marshal(b.Append, v) }
func (b built) Unmarshal(data []byte, v any) error { return b.decode(data, v, decoderOptions{}) }

func (b built) MarshalIndent(v any, prefix, indent string) ([]byte, error) {
	return marshalIndent(b, v, prefix, indent)
}

func (b built) NewEncoder(w io.Writer) Encoder {
	return &encoder{backend: b.backend, writer: stream.Writer{To: w}}
}

// framing makes a jsonstream.Decoder read, and report malformed input, as encoding/json does.
var framing = &jsonengine.Options{Dialect: typeinfo.Standard}

func (b built) NewDecoder(r io.Reader) Decoder {
	d := &decoder{backend: b.backend, stream: jsonstream.NewDecoder(r, framing)}
	d.stream.Unmarshal = d.unmarshal
	return d
}

type encoder struct {
	backend backend
	writer  stream.Writer
	rawHTML bool
}

func (e *encoder) SetEscapeHTML(on bool) { e.rawHTML = !on }

func (e *encoder) Encode(v any) error {
	return e.writer.WriteRecord(func(dst []byte) ([]byte, error) {
		out, err := e.backend.Append(dst, v)
		if err != nil || !e.rawHTML || !hasHTMLEscape(out) {
			return append(out, '\n'), err
		}
		// The escapes cannot be undone here, since those that a marshaler has written itself must stay.
		again := bytes.NewBuffer(out[:len(dst)])
		raw := e.backend.standIn().NewEncoder(again)
		raw.SetEscapeHTML(false)
		err = raw.Encode(v)
		return again.Bytes(), err
	})
}

// htmlEscapes are what SetEscapeHTML can change.
var htmlEscapes = [][]byte{[]byte(`\u003c`), []byte(`\u003e`), []byte(`\u0026`), []byte(`\u2028`), []byte(`\u2029`)}

func hasHTMLEscape(data []byte) bool {
	return slices.ContainsFunc(htmlEscapes, func(escape []byte) bool { return bytes.Contains(data, escape) })
}

type decoder struct {
	backend backend
	stream  jsonstream.Decoder
	options decoderOptions
}

func (d *decoder) UseNumber()             { d.options.useNumber = true }
func (d *decoder) DisallowUnknownFields() { d.options.disallowUnknownFields = true }
func (d *decoder) Decode(v any) error     { return d.stream.Decode(v) }

func (d *decoder) unmarshal(text []byte, v any) error {
	options := d.options
	options.useNumber = options.useNumber && canHoldNumber(v)
	// The stream's buffer is pooled, and a codec may hand a part of its input to an unmarshaler that keeps it.
	return d.backend.decode(bytes.Clone(text), v, options)
}
