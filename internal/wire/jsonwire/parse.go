// Package jsonwire reads and appends the bytes of JSON (RFC 8259), with no reflection.
//
// Parse and Validate run the fast scanners of package simd, which say only yes or
// no. ConsumeValue is the plain statement of the grammar: it words every error,
// and the tests hold the scanners to it.
package jsonwire

import (
	"sync"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/simd"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// Format is the name that errors carry.
const Format = "json"

// ByteOrderMark is U+FEFF in UTF-8. The parser refuses it, and readers of files and streams pass over it.
const ByteOrderMark = "\xef\xbb\xbf"

// A Document is a parsed input.
type Document struct {
	Text    []byte // Text is the input without the white space around it. The tape's offsets count from its start.
	Tape    []tape.Entry
	Lead    int  // Lead counts the bytes of white space before Text.
	Escaped int  // Escaped counts the bytes inside strings that have escapes.
	Spaced  bool // Spaced reports whether there is white space between tokens.
}

// Parse fills d from data, taking its tape from r.
func (d *Document) Parse(r *arena.Region[tape.Entry], data []byte) error {
	if len(data) > fault.MaxSize {
		return fault.TooLarge(Format, fault.MaxSize)
	}
	text := data
	if !simd.Bracketed(text) {
		text, d.Lead = trim(data)
		if !simd.Bracketed(text) {
			return d.parseScalar(r, data, text)
		}
	}
	var s simd.Scanner
	// Most documents need about a byte of tape for each byte of text.
	s.Tape = r.Spare(s.Room(text) + len(text)/16)
	for {
		switch s.Parse(text) {
		case tape.Done:
			d.Text, d.Tape, d.Escaped, d.Spaced = text, r.Take(s.Len), s.Escaped, s.Spaced
			return nil
		case tape.Invalid:
			return Explain(data)
		case tape.Full:
			// Assume that the rest is as dense as what came before, or a little more.
			rest := int(1.125 * float64(s.Len) / float64(s.Pos) * float64(len(text)-s.Pos))
			longer := r.Spare(s.Len + max(rest, s.Len/4) + s.Room(text))
			copy(longer, s.Tape[:s.Len])
			s.Tape = longer
		}
	}
}

// parseScalar is Parse for input that the scanners do not take: a lone scalar, or something
// malformed. text is data without the white space around it.
func (d *Document) parseScalar(r *arena.Region[tape.Entry], data, text []byte) error {
	if err := diagnose(data); err != nil {
		return err
	}
	d.Text = text
	d.Tape = r.Take(tape.EscapedLen)
	first, last, tag := 0, len(text)-1, tape.Number
	switch text[0] {
	case 'n':
		tag = tape.Null
	case 't', 'f':
		tag = tape.Bool
	case '"':
		if HasEscapes(text) {
			d.Tape[0] = tape.Make(tape.Escaped, 0, tape.EscapedLen)
			d.Tape[1] = tape.MakeDetail(last, 0)
			d.Tape[2] = 0
			d.Escaped = last - 1
			return nil
		}
		first, tag = 1, tape.String
	}
	d.Tape = append(d.Tape[:0], tape.Make(tag, first, last-first))
	return nil
}

var deepStacks = sync.Pool{New: func() any { return new([simd.DeepStack]tape.Entry) }}

// Validate returns the error that Parse would.
func Validate(data []byte) error {
	if len(data) > fault.MaxSize {
		return fault.TooLarge(Format, fault.MaxSize)
	}
	text := data
	if !simd.Bracketed(text) {
		text, _ = trim(data)
		if !simd.Bracketed(text) {
			return diagnose(data)
		}
	}
	var (
		s     simd.Scanner
		stack [simd.ShallowStack]tape.Entry
	)
	s.Tape = stack[:]
	if s.Validate(text) {
		return nil
	}
	// The text may be valid, and only too deep for the small stack.
	deep := deepStacks.Get().(*[simd.DeepStack]tape.Entry)
	defer deepStacks.Put(deep)
	s = simd.Scanner{Builder: tape.Builder{Tape: deep[:]}}
	if s.Validate(text) {
		return nil
	}
	return Explain(data)
}

// trim returns data without the white space around it, and the length of the space before it.
func trim(data []byte) (text []byte, lead int) {
	lead = SkipSpace(data, 0)
	end := len(data)
	for end > lead && simd.IsSpace(data[end-1]) {
		end--
	}
	return data[lead:end], lead
}

// diagnose returns nil if data is exactly one value, and otherwise an error with a line and a
// column.
func diagnose(data []byte) error {
	start := SkipSpace(data, 0)
	if start == len(data) {
		return fault.Position{}.Mark(Empty())
	}
	end, err := ConsumeValue(data, start)
	if err == nil {
		end = SkipSpace(data, end)
		if end == len(data) {
			return nil
		}
		err = Unexpected(data, end, WantEnd)
	}
	err = SuspectLogPrefix(data, err)
	return fault.Position{}.Advance(data[:err.Offset]).Mark(err)
}

// Explain returns the error for data that a scanner has refused.
func Explain(data []byte) error {
	if err := diagnose(data); err != nil {
		return err
	}
	return &fault.Error{
		Format: Format, Offset: fault.NoOffset, Err: fault.ErrSyntax,
		Cause: "the input changed while it was being read",
		Hint:  "no other goroutine may write to it",
	}
}
