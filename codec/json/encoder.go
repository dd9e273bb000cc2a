package json

import (
	"errors"
	"io"

	"github.com/marshalyard/yard/internal/engine/jsonstream"
	"github.com/marshalyard/yard/internal/engine/stream"
)

// An Encoder writes values, each followed by a newline: JSON Lines, unless it indents.
type Encoder struct {
	stream jsonstream.Encoder
	codec  *Codec
}

// NewEncoder returns an Encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return plain.NewEncoder(w) }

// NewEncoder is the package's function with c's options.
func (c *Codec) NewEncoder(w io.Writer) *Encoder {
	return &Encoder{jsonstream.Encoder{Writer: stream.Writer{To: w}, Options: c.engine}, c}
}

// Encode writes v in one Write. A value that cannot be encoded writes nothing.
func (e *Encoder) Encode(v any) error { return e.stream.Encode(v) }

// SetEscapeHTML says whether to escape <, > and & in strings, as it does at first.
func (e *Encoder) SetEscapeHTML(on bool) {
	e.stream.Options = e.codec.rawHTML
	if on {
		e.stream.Options = e.codec.engine
	}
}

// SetIndent lays out later values as Indent does. Two empty strings turn that off.
func (e *Encoder) SetIndent(prefix, indent string) { e.stream.Prefix, e.stream.Indent = prefix, indent }

// An ArrayEncoder writes values as the elements of one array, in constant memory.
type ArrayEncoder struct {
	writer          stream.Writer
	codec           *Codec
	started, closed bool
}

// NewArrayEncoder returns an ArrayEncoder that writes to w.
func NewArrayEncoder(w io.Writer) *ArrayEncoder { return plain.NewArrayEncoder(w) }

// NewArrayEncoder is the package's function with c's options.
func (c *Codec) NewArrayEncoder(w io.Writer) *ArrayEncoder {
	return &ArrayEncoder{writer: stream.Writer{To: w}, codec: c}
}

var errClosed = errors.New("json: the array is already closed")

// Encode writes v as the next element. A value that cannot be encoded writes nothing.
func (e *ArrayEncoder) Encode(v any) error {
	if e.closed {
		return errClosed
	}
	return e.writer.WriteRecord(func(dst []byte) ([]byte, error) {
		separator := byte('[')
		if e.started {
			separator = ','
		}
		out, err := e.codec.Append(append(dst, separator), v)
		if err == nil {
			e.started = true
		}
		return out, err
	})
}

// Close ends the array, and does not close the writer. A second call does nothing.
func (e *ArrayEncoder) Close() error {
	if e.closed {
		return nil
	}
	e.closed = true
	return e.writer.WriteRecord(func(dst []byte) ([]byte, error) {
		if !e.started {
			dst = append(dst, '[')
		}
		return append(dst, "]\n"...), nil
	})
}
