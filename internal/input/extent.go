package input

import (
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// An outcome says why extent stopped.
type outcome int

const (
	complete outcome = iota // The value has ended, or the input has.
	tooDeep
	tooLarge
	brokenOff // Reading failed inside a number or a word, which may have had more bytes.
	unpaired  // A bracket or a quote is never closed. Only topLevelExtent tells this from complete.
)

// extent buffers the value that the unread text starts with and returns its length, or the index at
// which it passed a limit. It does not validate the value.
func (r *reader) extent(limit int) (int, outcome) {
	if c, _ := r.peek(0); c != '"' && !isOpener(c) {
		for i := 0; i <= limit; i++ {
			c, ok := r.peek(i)
			if !ok && r.readFailure() != nil {
				return i, brokenOff
			}
			if !ok || r.endsWord(c) {
				return i, complete
			}
		}
		return limit, tooLarge
	}
	s := jsonwire.Splitter{Room: fault.MaxDepth - len(r.steps)}
	for {
		text := r.unread()
		ended := s.Advance(text[:min(len(text), limit)])
		switch {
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

// endsWord reports whether c ends a number or a literal. At the top level only white space does,
// so that "12:00:01" is one word and not the number 12.
func (r *reader) endsWord(c byte) bool {
	isNested := len(r.steps) > 0
	return simd.IsSpace(c) || isNested && strings.IndexByte(`,:[]{}"`, c) >= 0
}

func isOpener(c byte) bool { return c == '[' || c == '{' }
