package jsonwire

import (
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// A Splitter finds the end of a string, array or object whose text arrives in pieces.
// It only pairs quotes and counts brackets. It stops when Depth passes Room.
type Splitter simd.Pairing

var isQuoteOrBracket = [256]bool{'"': true, '[': true, ']': true, '{': true, '}': true}

// Advance reads on from s.End through text, which must start with the text of the earlier calls. It
// reports false if it needs more text. It reports true if the value has ended at s.End, if a string
// has a line feed, or if Depth has passed Room; s.End is then at the bracket that did so.
//
// After a false, s.End may be one past the end of text, if that ends with a backslash.
func (s *Splitter) Advance(text []byte) bool {
	for s.End < len(text) {
		until := (*simd.Pairing)(s).PassBlocks(text)
		if s.advancePlain(text[:until]) {
			return true
		}
	}
	return false
}

// advancePlain is Advance without assembly.
func (s *Splitter) advancePlain(text []byte) (stopped bool) {
	in, i := mem.View(text), s.End
	for i < len(text) && !stopped {
		if s.InString && i+8 <= len(text) {
			w := in.Uint64(i)
			marks := simd.Equal(w, '"') | simd.Equal(w, '\\') | simd.Equal(w, '\n')
			i += simd.First(marks)
			if marks == 0 {
				continue
			}
		}
		c := text[i]
		i++
		switch {
		case s.InString && c == '\\':
			i++
		case s.InString && c == '\n': // The string was never closed. Do not read the whole file to find that out.
			stopped = true
		case !isQuoteOrBracket[c]:
		case c == '"':
			s.InString = !s.InString
			stopped = !s.InString && s.Depth == 0
		case s.InString:
		case c|0x20 == '{':
			s.Depth++
			if s.Depth > s.Room {
				s.End = i - 1
				return true
			}
		default:
			s.Depth--
			stopped = s.Depth == 0
		}
	}
	s.End = i
	return stopped
}
