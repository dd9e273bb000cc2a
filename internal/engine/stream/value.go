package stream

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A ScalarEnd returns the length of the number or literal that text starts with, or -1
// if that may go on. It has already returned -1 for text[:searched].
type ScalarEnd func(text []byte, searched int) int

// Value buffers the JSON value that starts at an index of the unread bytes, and returns the index
// of its end. The value's first byte must already be buffered. It may nest so many levels.
//
// It does not validate a value whose end has arrived, but it never waits for the end of one that is
// already wrong. If the value is malformed, too deep or cut short, the bytes up to the index are enough
// for a parser to say why. It fails only if the value has more than limit bytes or the reader fails.
func Value(b *Buffer, start, limit, levels int, scalarEnd ScalarEnd) (int, error) {
	s := jsonwire.Splitter{Room: levels}
	var checker prefixChecker
	searched := 0 // It counts the bytes of the value that scalarEnd has seen.
	for {
		text := b.Unread()[start:]
		end := -1 // It stays negative while the value may go on.
		switch first := text[0]; {
		case first != '"' && first != '[' && first != '{':
			end = scalarEnd(text, searched)
			searched = len(text)
		case s.Advance(text):
			// If the value is too deep, include the bracket that makes it so.
			end = min(s.End+max(s.Depth-s.Room, 0), len(text))
		}
		if end < 0 && !checker.advance(worthChecking(text, b.mayWait())) {
			end = len(text)
		}
		switch {
		case end > limit || end < 0 && len(text) > limit:
			return 0, fault.TooLarge(jsonwire.Format, limit)
		case end >= 0:
			return start + end, nil
		}
		if b.More() {
			continue
		}
		if !b.Ended() {
			return 0, b.Err
		}
		return len(b.Unread()), nil
	}
}

// longStart is how much of a long value is checked even if no read can block, so that a file which is not JSON is not read whole.
const longStart = 64 << 10

// worthChecking returns the part of an unfinished value in which to look for a mistake before the next read.
func worthChecking(text []byte, mayWait bool) []byte {
	switch {
	case mayWait:
		return text
	case len(text) >= longStart:
		return text[:longStart]
	}
	return nil
}
