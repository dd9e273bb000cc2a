//go:build yardtrustgo || (!go1.28 && (go1.27 || !goexperiment.jsonv2))

package json

import (
	"io"

	"github.com/marshalyard/yard/internal/engine/jsonstream"
	"github.com/marshalyard/yard/internal/engine/stream"
)

// An Encoder writes values, each followed by a newline. It is not safe for concurrent use.
type Encoder struct{ stream jsonstream.Encoder }

// NewEncoder returns an Encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder {
	return &Encoder{jsonstream.Encoder{Writer: stream.Writer{To: w}, Options: forStreams}}
}

// Encode writes v in one Write. A value that cannot be encoded writes nothing.
func (e *Encoder) Encode(v any) error { return e.stream.Encode(v) }

// SetEscapeHTML says whether to escape <, > and & in strings, as it does at first.
func (e *Encoder) SetEscapeHTML(on bool) {
	e.stream.Options = forRawHTML
	if on {
		e.stream.Options = forStreams
	}
}

// SetIndent lays out later values as Indent does. Two empty strings turn that off.
func (e *Encoder) SetIndent(prefix, indent string) { e.stream.Prefix, e.stream.Indent = prefix, indent }

// A Decoder reads values or tokens from a stream. It is not safe for concurrent use.
type Decoder struct{ stream jsonstream.Decoder }

// NewDecoder returns a Decoder that reads from r, perhaps past the values asked for.
func NewDecoder(r io.Reader) *Decoder { return &Decoder{jsonstream.NewDecoder(r, forStreams)} }

// Decode reads the next value into what v points at. It returns io.EOF if there is none.
func (d *Decoder) Decode(v any) error { return d.stream.Decode(v) }

// Token returns the next bracket as a Delim, or the next key or scalar. It leaves out commas and colons.
func (d *Decoder) Token() (Token, error) { return d.stream.Token() }

// More reports whether the current array or object has another value.
func (d *Decoder) More() bool { return d.stream.More() }

// InputOffset returns how far the stream has been decoded.
func (d *Decoder) InputOffset() int64 { return d.stream.InputOffset() }

// Buffered returns what has been read but not decoded. It is valid until the next call of Decode.
func (d *Decoder) Buffered() io.Reader { return d.stream.Buffered() }

// DisallowUnknownFields makes a key that the struct lacks an error.
func (d *Decoder) DisallowUnknownFields() { d.stream.OwnOptions().DisallowUnknownFields = true }

// UseNumber makes numbers in an interface Numbers instead of float64s.
func (d *Decoder) UseNumber() { d.stream.OwnOptions().UseNumber = true }
