package protobuf

import (
	"io"

	"github.com/marshalyard/yard/internal/engine/stream"
)

// An Encoder writes length-delimited messages. Its Encode(v) makes one Write for each value.
type Encoder = stream.Encoder

// A Decoder reads length-delimited messages in constant memory. Its Decode(v) returns io.EOF at
// the end. After any other error, Err() is nil if it can go on to the next value:
// it can past any damaged message, but not past a damaged length.
type Decoder = stream.Decoder

// NewEncoder returns an Encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return plain.NewEncoder(w) }

// NewDecoder returns a Decoder that reads from r, perhaps past the values asked for.
func NewDecoder(r io.Reader) *Decoder { return plain.NewDecoder(r) }

// NewEncoder is the package's function with c's options.
func (c *Codec) NewEncoder(w io.Writer) *Encoder { return stream.NewEncoder(w, delimited{c}) }

// NewDecoder is the package's function with c's options.
func (c *Codec) NewDecoder(r io.Reader) *Decoder {
	return stream.NewDecoder(r, stream.Delimited{}, c.engine, c.limits)
}

// delimited puts each message after its length.
type delimited struct{ codec *Codec }

func (d delimited) Append(dst []byte, v any) ([]byte, error) {
	return stream.AppendDelimited(dst, v, d.codec.Append)
}
