package jsonstream

import (
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/engine/stream"
)

// An Encoder writes values, each followed by a newline.
type Encoder struct {
	Writer         stream.Writer
	Options        *jsonengine.Options
	Prefix, Indent string
}

// Encode writes v in one Write. A value that cannot be encoded writes nothing.
func (e *Encoder) Encode(v any) error {
	return e.Writer.WriteRecord(func(dst []byte) (line []byte, err error) {
		if e.Prefix == "" && e.Indent == "" {
			line, err = e.Options.Append(dst, v)
		} else {
			line, err = e.Options.AppendIndented(dst, v, e.Prefix, e.Indent)
		}
		return append(line, '\n'), err
	})
}
