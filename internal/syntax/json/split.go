package json

import (
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/simd"
)

// A Splitter finds the end of a string, array or object whose text arrives in pieces.
// It only pairs quotes and counts brackets.
type Splitter struct {
	End      int // how far it has read
	Depth    int
	Room     int // it stops when Depth passes this
	inString bool
}

var matters = [256]bool{'"': true, '[': true, ']': true, '{': true, '}': true}

// Advance goes on through text, and reports whether it has stopped for good.
func (s *Splitter) Advance(text []byte) bool {
	in, i := mem.View(text), s.End
	defer func() { s.End = i }()
	for i < len(text) {
		if s.inString {
			if i+8 <= len(text) {
				w := in.Uint64(i)
				marks := simd.Equal(w, '"') | simd.Equal(w, '\\') | simd.Equal(w, '\n')
				if i += simd.First(marks); marks == 0 {
					continue
				}
			}
			c := text[i]
			i++
			switch c {
			case '\\':
				i++
			case '\n': // The string was never closed. Do not read the whole file to find that out.
				return true
			case '"':
				if s.inString = false; s.Depth == 0 {
					return true
				}
			}
			continue
		}
		c := text[i]
		switch {
		case !matters[c]:
		case c == '"':
			s.inString = true
		case c|0x20 == '{':
			if s.Depth++; s.Depth > s.Room {
				return true
			}
		default:
			if s.Depth--; s.Depth == 0 {
				i++
				return true
			}
		}
		i++
	}
	return false
}
