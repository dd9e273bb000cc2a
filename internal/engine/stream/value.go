package stream

import (
	"regexp"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// A ScalarEnd returns the length of the number or literal that text starts with, or -1
// if that may go on. It has already returned -1 for text[:searched].
type ScalarEnd func(text []byte, searched int) int

// Value buffers the JSON value that starts at an index of the unread bytes, and returns the index
// of its end. The value's first byte must already be buffered.
//
// It does not validate the value. If that is malformed or cut short, the bytes up to the index are
// enough for a parser to say why. It fails only if the value has more than limit bytes or the
// reader fails.
func Value(b *Buffer, start, limit int, scalarEnd ScalarEnd) (int, error) {
	s := jsonwire.Splitter{Room: fault.MaxDepth}
	// These count the bytes of the value that scalarEnd and startsWrong have seen.
	searched, checked := 0, 0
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
		case isWorthChecking(len(text), checked, b.mayWait()):
			// Do not wait for the end of a value that is already wrong.
			checked = min(len(text), longestChecked)
			if startsWrong(text[:checked]) {
				end = len(text)
			}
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

// These are lengths of a value that has not ended yet. A short one is checked after every read. A longer one is
// checked each time that it has doubled, and only up to a point, so that the checks cost little.
const (
	alwaysChecked  = 512
	longestChecked = 64 << 10
)

// isWorthChecking reports whether to look for a mistake in a value that has not ended yet. It takes
// the value's length so far, how much of that has been checked, and whether the next read could
// block.
func isWorthChecking(length, checked int, mayWait bool) bool {
	if length >= longestChecked {
		return checked < longestChecked
	}
	return mayWait && (length <= alwaysChecked || length >= 2*checked)
}

// cutToken matches the end of a text that more bytes can make a literal or an escape.
var cutToken = regexp.MustCompile(`^(t|tr|tru|f|fa|fal|fals|n|nu|nul|\\|\\u[[:xdigit:]]{0,3})$`)

// startsWrong reports whether text cannot be the start of a value. It may write to text, but
// restores it before it returns.
func startsWrong(text []byte) bool {
	if len(text) > alwaysChecked && text[0] != '"' && isValidBeforeLastToken(text) {
		return false
	}
	masked, _ := jsonwire.Masked(text)
	_, err := jsonwire.ConsumeValue(masked, 0)
	return err != nil && int(err.Offset) < len(text) && !cutToken.Match(text[err.Offset:])
}

// isValidBeforeLastToken reports whether text, which starts with a bracket, is the start of valid
// JSON. It uses the fast scanner, which needs a closing bracket to stop at. That replaces the last
// byte for a moment, so the last token is not judged.
func isValidBeforeLastToken(text []byte) bool {
	last := text[len(text)-1]
	text[len(text)-1] = '}'
	valid := simd.ValidUpTo(text)
	text[len(text)-1] = last
	return valid >= len(text)-len("-Infinity")
}
