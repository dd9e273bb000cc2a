package json

import (
	"bytes"
	"io"

	"github.com/marshalyard/yard/internal/engine/stream"
)

// A RecordDecoder reads records in constant memory. Its Decode(v) returns io.EOF at
// the end. After any other error, Err() is nil if it can go on to the next record.
type RecordDecoder = stream.Decoder

// NewLineDecoder returns a decoder of JSON Lines. It can go on after any damaged line.
func NewLineDecoder(r io.Reader) *RecordDecoder { return plain.NewLineDecoder(r) }

// NewArrayDecoder returns a decoder of the elements of one array. It can go on after
// an element that does not fit its target, but not after malformed JSON.
func NewArrayDecoder(r io.Reader) *RecordDecoder { return plain.NewArrayDecoder(r) }

// NewLineDecoder is the package's function with c's options.
func (c *Codec) NewLineDecoder(r io.Reader) *RecordDecoder {
	return stream.NewDecoder(r, new(stream.Lines), stream.UnmarshalFunc(c.unmarshalLine), c.limits)
}

// unmarshalLine leaves out the line's end, so that an error there is still on this line.
func (c *Codec) unmarshalLine(line []byte, v any) error {
	return c.Unmarshal(bytes.TrimRight(line, "\r\n"), v)
}

// NewArrayDecoder is the package's function with c's options.
func (c *Codec) NewArrayDecoder(r io.Reader) *RecordDecoder {
	return stream.NewDecoder(r, new(stream.Elements), c.engine, c.limits)
}
