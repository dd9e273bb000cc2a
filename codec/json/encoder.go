package json

import (
	"errors"
	"io"

	"github.com/marshalyard/yard/internal/stream"
	syntax "github.com/marshalyard/yard/internal/syntax/json"
	engine "github.com/marshalyard/yard/internal/typed/json"
)

// An Encoder writes values, each followed by a newline: JSON Lines, unless it indents.
type Encoder struct {
	records        *stream.Encoder
	options        engine.Options
	prefix, indent string
	compact        []byte
}

// NewEncoder returns an Encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return plain.NewEncoder(w) }

// NewEncoder is the package's function with c's options.
func (c *Codec) NewEncoder(w io.Writer) *Encoder {
	e := &Encoder{options: *c.engine}
	e.records = stream.NewEncoder(w, e.appendLine)
	return e
}

// Encode writes v in one Write. A value that cannot be encoded writes nothing.
func (e *Encoder) Encode(v any) error { return e.records.Encode(v) }

// SetEscapeHTML says whether to escape <, > and & in strings, as it does at first.
func (e *Encoder) SetEscapeHTML(on bool) { e.options.RawHTML = !on }

// SetIndent lays out later values as Indent does. Two empty strings turn that off.
func (e *Encoder) SetIndent(prefix, indent string) { e.prefix, e.indent = prefix, indent }

func (e *Encoder) appendLine(dst []byte, v any) (out []byte, err error) {
	if e.prefix == "" && e.indent == "" {
		out, err = e.options.Append(dst, v)
	} else if e.compact, err = e.options.Append(e.compact[:0], v); err == nil {
		out = syntax.AppendIndented(dst, e.compact, e.prefix, e.indent)
	}
	return append(out, '\n'), err
}

// An ArrayEncoder writes values as the elements of one array, in constant memory.
type ArrayEncoder struct {
	records         *stream.Encoder
	started, closed bool
}

// NewArrayEncoder returns an ArrayEncoder that writes to w.
func NewArrayEncoder(w io.Writer) *ArrayEncoder { return plain.NewArrayEncoder(w) }

// NewArrayEncoder is the package's function with c's options.
func (c *Codec) NewArrayEncoder(w io.Writer) *ArrayEncoder {
	e := new(ArrayEncoder)
	e.records = stream.NewEncoder(w, func(dst []byte, v any) ([]byte, error) {
		switch {
		case e.closed && e.started:
			return append(dst, "]\n"...), nil
		case e.closed:
			return append(dst, "[]\n"...), nil
		case e.started:
			return c.Append(append(dst, ','), v)
		}
		out, err := c.Append(append(dst, '['), v)
		e.started = err == nil
		return out, err
	})
	return e
}

var errClosed = errors.New("json: the array is already closed")

// Encode writes v as the next element. A value that cannot be encoded writes nothing.
func (e *ArrayEncoder) Encode(v any) error {
	if e.closed {
		return errClosed
	}
	return e.records.Encode(v)
}

// Close ends the array, and does not close the writer. A second call does nothing.
func (e *ArrayEncoder) Close() error {
	if e.closed {
		return nil
	}
	e.closed = true
	return e.records.Encode(nil)
}
