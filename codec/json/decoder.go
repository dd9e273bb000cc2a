package json

import (
	"io"

	"github.com/marshalyard/yard/internal/engine/jsonstream"
)

// A Decoder reads values or tokens from a stream, as encoding/json's does. It cannot
// go on after malformed JSON; NewLineDecoder can.
type Decoder struct{ stream jsonstream.Decoder }

// NewDecoder returns a Decoder that reads from r, perhaps past the values asked for.
func NewDecoder(r io.Reader) *Decoder { return plain.NewDecoder(r) }

// NewDecoder is the package's function with c's options.
func (c *Codec) NewDecoder(r io.Reader) *Decoder { return &Decoder{jsonstream.NewDecoder(r, c.engine)} }

// UseNumber makes numbers in an interface Numbers instead of float64s.
func (d *Decoder) UseNumber() { d.stream.OwnOptions().UseNumber = true }

// DisallowUnknownFields makes a key that the struct lacks an error.
func (d *Decoder) DisallowUnknownFields() { d.stream.OwnOptions().DisallowUnknownFields = true }

// Decode reads the next value into what v points at. It returns io.EOF if there is none.
func (d *Decoder) Decode(v any) error { return d.stream.Decode(v) }

// Token returns the next bracket as a Delim, or the next key or scalar as Decode
// would put it in an interface. It checks commas and colons, and leaves them out.
// At the end of the stream it returns io.EOF.
func (d *Decoder) Token() (Token, error) { return d.stream.Token() }

// More reports whether the current array or object, or the stream, has another value.
func (d *Decoder) More() bool { return d.stream.More() }

// Buffered returns what has been read but not decoded. It is valid until the next call of Decode.
func (d *Decoder) Buffered() io.Reader { return d.stream.Buffered() }

// InputOffset returns the offset just past the last value or token.
func (d *Decoder) InputOffset() int64 { return d.stream.InputOffset() }
