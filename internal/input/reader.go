package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A reader is a window on a source that grows to hold one value.
type reader struct {
	source  *source
	options Options

	buffer  []byte
	next    int            // buffer[next:] is unread.
	origin  fault.Position // This is the position of buffer[counted] in the source.
	counted int
	readErr error // It is io.EOF at the end.

	steps []string // They lead here from the top-level value, each as part of a JSON Pointer.
}

const firstBuffer = 64 << 10

func (r *reader) unread() []byte { return r.buffer[r.next:] }

// position returns where the unread text starts. It counts each byte once, however often it is called.
func (r *reader) position() fault.Position {
	r.origin = r.origin.Advance(r.buffer[r.counted:r.next])
	r.counted = r.next
	return r.origin
}

// offset returns the number of bytes that have been consumed.
func (r *reader) offset() int64 { return r.origin.Offset + int64(r.next-r.counted) }

// more adds to what is unread, and reports whether it could.
func (r *reader) more() bool {
	if r.readErr == nil && r.options.BeforeRead != nil {
		r.readErr = r.options.BeforeRead()
	}
	if r.readErr != nil {
		return false
	}
	if len(r.buffer) == cap(r.buffer) {
		unread, target := r.unread(), r.buffer[:0]
		r.origin, r.counted = r.position(), 0
		if 2*len(unread) >= cap(r.buffer) {
			target = make([]byte, 0, max(min(2*len(unread), r.options.MaxSize), len(unread))+firstBuffer)
		}
		r.buffer, r.next = append(target, unread...), 0
	}
	n, err := io.ReadAtLeast(r.source, r.buffer[len(r.buffer):cap(r.buffer)], 1)
	r.buffer, r.readErr = r.buffer[:len(r.buffer)+n], err
	return n > 0
}

// peek returns the unread byte at i, or false if the input ends before it.
func (r *reader) peek(i int) (byte, bool) {
	for i >= len(r.unread()) {
		if !r.more() {
			return 0, false
		}
	}
	return r.buffer[r.next+i], true
}

// fill buffers the unread bytes up to and including index i, or as many as the input has.
func (r *reader) fill(i int) { r.peek(i) }

// skipSpace moves to the next token and returns its first byte, or false at the end.
func (r *reader) skipSpace() (c byte, ok bool) {
	for {
		r.next = jsonwire.SkipSpace(r.buffer, r.next)
		if r.next < len(r.buffer) {
			return r.buffer[r.next], true
		}
		if !r.more() {
			return 0, false
		}
	}
}

// value returns the checked value that the unread text starts with, and does not consume it.
func (r *reader) value() ([]byte, error) {
	n, result := r.extent(r.options.MaxSize)
	if result == complete && r.isValid(r.unread()[:n]) {
		return r.unread()[:n], nil
	}
	return nil, r.badValue(n, result)
}

func (r *reader) isValid(data []byte) bool {
	if r.options.AllowInvalidUTF8 {
		return jsonwire.ValidateLeniently(data) == nil
	}
	return jsonwire.Validate(data) == nil
}

// badValue returns the error for the next value, for which extent gave n and result.
func (r *reader) badValue(n int, result outcome) error {
	if result == brokenOff {
		return r.readFailure()
	}
	r.fill(jsonwire.LogPrefixLookahead)
	return r.fail(r.diagnose(r.unread(), n, result))
}

// diagnose says what is wrong with the value that text starts with, or with what follows it. text is
// the first part of what is unread.
func (r *reader) diagnose(text []byte, n int, result outcome) *fault.Error {
	isWhole := result == complete && n <= len(text)
	hasOnlyBadBytes := isWhole && !utf8.Valid(text[:n]) && jsonwire.ValidateLeniently(text[:n]) == nil
	original := text
	if r.options.AllowInvalidUTF8 {
		text, _ = jsonwire.Masked(text)
	}
	// An earlier mistake, such as a lost bracket, may be what ran into a limit.
	end, err := jsonwire.ConsumeValue(text, 0)
	switch {
	case result == tooDeep && n <= len(text) && (err == nil || int(err.Offset) >= n):
		err = fault.TooDeep(jsonwire.Format, fault.MaxDepth)
		err.Offset, err.Path = int64(n), jsonwire.PathAt(text, n)
	case result == tooLarge && (err == nil || int(err.Offset) >= r.options.MaxSize):
		err = fault.TooLarge(jsonwire.Format, r.options.MaxSize)
		err.Offset, err.Hint = 0, "raise --max-size (up to 1 GiB), or pick smaller messages out of it with --at"
	case err == nil:
		err = jsonwire.Unexpected(text, end, r.wantedAfterValue())
	case hasOnlyBadBytes:
		err.Hint = cmp.Or(r.options.InvalidUTF8Hint, err.Hint)
	case int(err.Offset) < len(text) && text[err.Offset] != original[err.Offset]:
		err.Cause = fmt.Sprintf("unexpected byte 0x%02X", original[err.Offset])
	}
	if len(r.steps) == 0 {
		err = jsonwire.SuspectLogPrefix(text, err)
	}
	return err
}

func (r *reader) wantedAfterValue() jsonwire.Want {
	if len(r.steps) == 0 {
		return "white space before the next value"
	}
	return "a comma or a closing bracket"
}

// unexpected returns the error for the next token.
func (r *reader) unexpected(want jsonwire.Want) error {
	r.fill(jsonwire.LogPrefixLookahead)
	return r.fail(jsonwire.Unexpected(r.unread(), 0, want))
}

// fail returns err with its position. If err is only that the text ends where reading failed, it
// returns that failure instead.
func (r *reader) fail(err *fault.Error) error {
	if int(err.Offset) == len(r.unread()) {
		if failure := r.readFailure(); failure != nil {
			return failure
		}
	}
	return r.locate(err)
}

// readFailure returns the error that ended the input early, if one did.
func (r *reader) readFailure() error {
	if r.readErr == nil || errors.Is(r.readErr, io.EOF) {
		return nil
	}
	err := r.source.explain(r.readErr)
	return r.place(&fault.Error{Format: jsonwire.Format, Offset: int64(len(r.unread())), Cause: err.Error(), Err: err})
}

// locate is place for an error that may quote the input, and so goes to Options.Censor.
func (r *reader) locate(err *fault.Error) *fault.Error {
	err = r.place(err)
	if r.options.Censor != nil {
		r.options.Censor(err)
	}
	return err
}

// place completes an error whose offset and path count from the unread text.
func (r *reader) place(err *fault.Error) *fault.Error {
	err.File, err.Path = r.source.name, strings.Join(r.steps, "")+err.Path
	return r.position().Advance(r.unread()[:err.Offset]).Mark(err)
}
