package stream

import (
	"bytes"
	"io"
	"strings"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/syntax/json"
)

// Lines frames JSON Lines. It passes over blank lines and a byte-order mark.
type Lines struct {
	number   int
	skipping bool // whether the rest of an overlong line is still to come
}

// Next implements Framing.
func (f *Lines) Next(b *Buffer, limit int) (n int, lost bool, err error) {
	for searched := 0; ; {
		unread := b.Unread()
		end := bytes.IndexByte(unread[searched:], '\n')
		switch {
		case end >= 0:
			end += searched + 1
		case f.skipping:
			b.Consume(len(unread))
			if !b.More() {
				return 0, true, b.Err
			}
			continue
		case len(unread) > limit+len("\r"):
			f.number, f.skipping = f.number+1, true
			return len(unread), false, fault.TooLarge(json.Format, limit)
		case b.More():
			searched = len(unread)
			continue
		case !b.Ended() || len(unread) == 0:
			return 0, true, b.Err
		default:
			end = len(unread)
		}
		if searched = 0; f.skipping {
			f.skipping = false
			b.Consume(end)
			continue
		}
		if f.number++; f.number == 1 && bytes.HasPrefix(b.Unread(), []byte(json.ByteOrderMark)) {
			b.Consume(len(json.ByteOrderMark))
			end -= len(json.ByteOrderMark)
		}
		line := b.Unread()[:end]
		switch {
		case json.SkipSpace(line, 0) == end:
			b.Consume(end)
		case len(bytes.TrimRight(line, "\r\n")) > limit:
			return end, false, fault.TooLarge(json.Format, limit)
		default:
			return end, false, nil
		}
	}
}

// SkipSpace moves to the next token of JSON and returns its first byte, or false if the stream has none.
func SkipSpace(b *Buffer) (byte, bool) {
	for {
		if b.Consume(json.SkipSpace(b.Unread(), 0)); len(b.Unread()) > 0 {
			return b.Unread()[0], true
		}
		if !b.More() {
			return 0, false
		}
	}
}

// Elements frames the elements of one JSON array, which must be all of the stream.
type Elements struct{ started bool }

// Next implements Framing.
func (f *Elements) Next(b *Buffer, limit int) (n int, lost bool, err error) {
	unexpected := func(want json.Want) (int, bool, error) {
		switch {
		case len(b.Unread()) > 0:
			return 0, true, json.Unexpected(b.Unread(), 0, want)
		case b.Ended():
			return 0, true, CutShort(json.Format, 0)
		}
		return 0, true, b.Err
	}
	c, _ := SkipSpace(b)
	switch {
	case !f.started && c != '[':
		return unexpected("'['")
	case f.started && c != ',' && c != ']':
		return unexpected(json.WantComma(']'))
	}
	b.Consume(1)
	next, more := SkipSpace(b)
	if !f.started && next == ']' {
		b.Consume(1)
		c = next
		_, more = SkipSpace(b)
	}
	switch f.started = true; {
	case c == ']' && !more && b.Ended():
		return 0, true, io.EOF
	case c == ']':
		return unexpected(json.WantEnd)
	case next == ']':
		return 0, true, json.TrailingComma(0)
	case !more || next == ',' || next == '}':
		return unexpected(json.WantValue)
	}

	n, err = Value(b, limit, func(text []byte) int { return bytes.IndexAny(text, ",] \t\r\n") })
	if err == nil {
		// Pairing brackets proves nothing about text that is not JSON.
		if err = json.ValidateLeniently(b.Unread()[:n]); err == nil {
			return n, false, nil
		}
	}
	return 0, true, err
}

// Value buffers the JSON value that the unread bytes start with, and returns its
// length. scalarEnd returns that of a number or literal, or -1 if it may go on.
func Value(b *Buffer, limit int, scalarEnd func([]byte) int) (int, error) {
	s := json.Splitter{Room: fault.MaxDepth}
	for checked := 0; ; {
		text, end := b.Unread(), -1
		if strings.IndexByte(`"[{`, text[0]) < 0 {
			end = scalarEnd(text)
		} else if s.Advance(text) {
			end = min(s.End+max(s.Depth-s.Room, 0), len(text))
		} else if checked < longestChecked && (len(text) >= longestChecked || !b.Filled && len(text) >= 2*checked) {
			// Do not wait for the end of a value that is already wrong.
			checked = min(len(text), longestChecked)
			if startsWrong(text[:checked]) {
				end = len(text)
			}
		}
		switch {
		case end > limit || end < 0 && len(text) > limit:
			return 0, fault.TooLarge(json.Format, limit)
		case end >= 0:
			return end, nil
		case b.More():
		case !b.Ended():
			return 0, b.Err
		default:
			return len(b.Unread()), nil
		}
	}
}

// longestChecked is how much of a value that has not ended yet is checked.
const longestChecked = 64 << 10

// startsWrong reports whether text cannot be the start of a value. It changes text meanwhile.
func startsWrong(text []byte) bool {
	// A fault near the end may be only a token that is cut short.
	certain := len(text) - len("-Infinity")
	if certain <= 0 {
		return false
	}
	if text[0] != '"' {
		// The fast scanner needs a bracket to stop at.
		last := text[len(text)-1]
		text[len(text)-1] = '}'
		valid := simd.ValidUpTo(text)
		text[len(text)-1] = last
		if valid >= certain {
			return false
		}
	}
	masked, _ := json.Masked(text)
	_, err := json.ConsumeValue(masked, 0)
	return err != nil && int(err.Offset) < certain
}
