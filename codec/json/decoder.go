package json

import (
	"bytes"
	"errors"
	"io"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/stream"
	syntax "github.com/marshalyard/yard/internal/syntax/json"
	engine "github.com/marshalyard/yard/internal/typed/json"
)

// A Decoder reads values or tokens from a stream, as encoding/json's does. It cannot
// go on after malformed JSON; NewLineDecoder can.
type Decoder struct {
	buffer  stream.Buffer
	options *engine.Options // They are the codec's own until one is changed.
	err     error

	place place
	outer []place // where to go on after each container that Token has entered
}

// NewDecoder returns a Decoder that reads from r, perhaps past the values asked for.
func NewDecoder(r io.Reader) *Decoder { return plain.NewDecoder(r) }

// NewDecoder is the package's function with c's options.
func (c *Codec) NewDecoder(r io.Reader) *Decoder {
	return &Decoder{buffer: stream.Buffer{From: r}, options: c.engine}
}

// UseNumber makes numbers in an interface Numbers instead of float64s.
func (d *Decoder) UseNumber() { d.ownOptions().UseNumber = true }

// DisallowUnknownFields makes a key that the struct lacks an error.
func (d *Decoder) DisallowUnknownFields() { d.ownOptions().DisallowUnknownFields = true }

// ownOptions returns the decoder's options, in a copy that it may change.
func (d *Decoder) ownOptions() *engine.Options {
	d.options = new(*d.options)
	return d.options
}

// Buffered returns what has been read but not decoded. It is valid until the next call of Decode.
func (d *Decoder) Buffered() io.Reader {
	// A reader that is kept for longer must still not show another stream's bytes.
	d.buffer.KeepFromPool()
	return bytes.NewReader(d.buffer.Unread())
}

// InputOffset returns the offset just past the last value or token.
func (d *Decoder) InputOffset() int64 { return d.buffer.Offset }

// More reports whether the current array or object, or the stream, has another value.
func (d *Decoder) More() bool {
	c, err := d.peek()
	return err == nil && c != ']' && c != '}'
}

func (d *Decoder) peek() (byte, error) {
	if c, ok := stream.SkipSpace(&d.buffer); ok {
		return c, nil
	}
	// As in encoding/json, a later call asks the reader again.
	err := d.buffer.Err
	d.buffer.Err = nil
	return 0, err
}

// Decode reads the next value into what v points at. It returns io.EOF if there is none.
func (d *Decoder) Decode(v any) error {
	if d.err != nil {
		return d.err
	}
	if d.place == afterElement || d.place == afterKey {
		c, err := d.peek()
		if err != nil {
			return err
		}
		if !d.separate(c) {
			return d.misplaced()
		}
	}
	if !d.place.takesValue() {
		return d.misplaced()
	}
	return d.value(v, d.options, d.place.afterValue())
}

// value decodes the next value and, unless it is malformed, moves to the place after it.
func (d *Decoder) value(v any, options *engine.Options, after place) error {
	before := d.buffer.Offset
	if _, d.err = d.peek(); d.err != nil {
		return d.err
	}
	n, err := stream.Value(&d.buffer, options.Limits.Size(), scalarEnd)
	if err != nil {
		d.err = err
		return err
	}
	defer d.buffer.Shrink()
	text, start := d.buffer.Unread()[:n], d.buffer.Offset
	err = options.Unmarshal(text, v)
	if err == nil {
		d.buffer.Consume(n)
		d.place = after
		return nil
	}

	failure, _ := errors.AsType[*codec.Error](err)
	if engine.Check(text) == nil {
		d.buffer.Consume(n)
		d.place = after
		if mismatch, ok := errors.AsType[*UnmarshalTypeError](err); ok {
			mismatch.Offset += start - before
		}
	} else {
		// What follows may explain a scalar, and decides whether the stream is cut short.
		failure = d.malformed(failure)
		d.err = failure
	}
	if failure.Offset >= 0 {
		failure.Offset += start
	}
	failure.Line, failure.Column = 0, 0
	return failure
}

func (d *Decoder) malformed(failure *codec.Error) *codec.Error {
	rest := d.buffer.Unread()
	if whole, ok := errors.AsType[*codec.Error](engine.Check(rest)); ok {
		failure = whole
	}
	standard, ok := errors.AsType[*SyntaxError](failure)
	if !ok {
		return failure
	}
	// encoding/json tells the end of the input from a bad last byte by trying a space after it.
	if again, _ := errors.AsType[*SyntaxError](engine.Check(append(bytes.Clone(rest), ' '))); d.buffer.Ended() && again != nil && again.Offset > int64(len(rest)) {
		return stream.CutShort(syntax.Format, len(rest))
	}
	standard.Offset += d.buffer.Offset
	return failure
}

// scalarEnd returns the length of the number or literal that text starts with, or of
// as much as shows it to be wrong. In a stream the next value may follow at once.
func scalarEnd(text []byte) int {
	for _, literal := range [...]string{"true", "false", "null"} {
		if text[0] != literal[0] {
			continue
		}
		if len(text) < len(literal) && string(text) == literal[:len(text)] {
			return -1
		}
		return min(len(text), len(literal))
	}
	i := 0
	take := func(set string, most int) (taken int) {
		for ; taken != most && i < len(text) && bytes.IndexByte([]byte(set), text[i]) >= 0; i++ {
			taken++
		}
		return taken
	}
	const digits, all = "0123456789", -1
	take("-", 1)
	right := take("0", 1) > 0 || take(digits, all) > 0
	if right && take(".", 1) > 0 {
		right = take(digits, all) > 0
	}
	if right && take("eE", 1) > 0 {
		take("+-", 1)
		right = take(digits, all) > 0
	}
	switch {
	case i == len(text):
		return -1
	case !right:
		return i + 1
	}
	return i
}
