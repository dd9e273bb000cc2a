package msgpack

import (
	"io"

	"github.com/marshalyard/yard/internal/engine/stream"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// An Encoder writes a stream of values. Its Encode(v) makes one Write for each value.
type Encoder = stream.Encoder

// A Decoder reads a stream of values in constant memory. Its Decode(v) returns io.EOF at
// the end. After any other error, Err() is nil if it can go on to the next value:
// it can past one that does not fit its target, but not past malformed bytes.
type Decoder = stream.Decoder

// NewEncoder returns an Encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return plain.NewEncoder(w) }

// NewDecoder returns a Decoder that reads from r, perhaps past the values asked for.
func NewDecoder(r io.Reader) *Decoder { return plain.NewDecoder(r) }

// NewEncoder is the package's function with c's options.
func (c *Codec) NewEncoder(w io.Writer) *Encoder { return stream.NewEncoder(w, c.engine) }

// NewDecoder is the package's function with c's options.
func (c *Codec) NewDecoder(r io.Reader) *Decoder {
	return stream.NewItemDecoder(r, binwire.MsgPack, c.engine, c.limits)
}
