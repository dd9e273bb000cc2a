package input

import (
	"strings"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/simd"
)

type outcome int

const (
	complete outcome = iota // or as complete as the input allows
	tooDeep
	tooLarge
	brokenOff // a number may have had more digits
)

// extent buffers the value that the unread text starts with and returns its length,
// or where it passed a limit. It only pairs quotes and counts brackets.
func (r *reader) extent(limit int) (int, outcome) {
	if c, _ := r.peek(0); c != '"' && c|0x20 != '{' {
		for i := 0; i <= limit; i++ {
			// At the top, "12:00:01" is one word and not the number 12.
			c, ok := r.peek(i)
			if !ok && r.broken() != nil {
				return i, brokenOff
			}
			if !ok || simd.IsSpace(c) || len(r.steps) > 0 && strings.IndexByte(`,:[]{}"`, c) >= 0 {
				return i, complete
			}
		}
		return limit, tooLarge
	}
	s := splitter{room: fault.MaxDepth - len(r.steps)}
	for {
		text := r.unread()
		switch ended := s.advance(text[:min(len(text), limit)]); {
		case s.depth > s.room:
			return s.i, tooDeep
		case ended:
			return s.i, complete
		case len(text) > limit:
			return limit, tooLarge
		case !r.more():
			return len(r.unread()), complete
		}
	}
}

// A splitter finds the end of a string, array or object whose text arrives in pieces.
type splitter struct {
	i, depth, room int
	inString       bool
}

var matters = [256]bool{'"': true, '[': true, ']': true, '{': true, '}': true}

// advance goes on through text, and reports whether it has stopped for good.
func (s *splitter) advance(text []byte) bool {
	in, i := mem.View(text), s.i
	defer func() { s.i = i }()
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
				if s.inString = false; s.depth == 0 {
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
			if s.depth++; s.depth > s.room {
				return true
			}
		default:
			if s.depth--; s.depth == 0 {
				i++
				return true
			}
		}
		i++
	}
	return false
}
