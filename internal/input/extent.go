package input

import (
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

type outcome int

const (
	complete outcome = iota // or as complete as the input allows
	tooDeep
	tooLarge
	brokenOff // a number may have had more digits
)

// extent buffers the value that the unread text starts with and returns its length,
// or where it passed a limit.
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
	s := jsonwire.Splitter{Room: fault.MaxDepth - len(r.steps)}
	for {
		text := r.unread()
		switch ended := s.Advance(text[:min(len(text), limit)]); {
		case s.Depth > s.Room:
			return s.End, tooDeep
		case ended:
			return s.End, complete
		case len(text) > limit:
			return limit, tooLarge
		case !r.more():
			return len(r.unread()), complete
		}
	}
}
