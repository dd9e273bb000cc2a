package stream

import (
	"bytes"
	"io"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// Lines frames JSON Lines. It passes over blank lines and a byte-order mark.
type Lines struct {
	number   int  // This is the number of the last line found, from 1.
	skipping bool // It says whether the rest of an overlong line is still to come.
}

// Next implements Framing.
func (f *Lines) Next(b *Buffer, limit int) (n int, lost bool, err error) {
	searched := 0 // So many unread bytes are known to hold no line feed.
	for {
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
			return len(unread), false, fault.TooLarge(jsonwire.Format, limit)
		case b.More():
			searched = len(unread)
			continue
		case !b.Ended() || len(unread) == 0:
			return 0, true, b.Err
		default:
			end = len(unread) // The last line has no line feed.
		}
		searched = 0
		if f.skipping {
			f.skipping = false
			b.Consume(end)
			continue
		}
		f.number++
		if f.number == 1 && bytes.HasPrefix(b.Unread(), []byte(jsonwire.ByteOrderMark)) {
			b.Consume(len(jsonwire.ByteOrderMark))
			end -= len(jsonwire.ByteOrderMark)
		}
		line := b.Unread()[:end]
		switch {
		case jsonwire.SkipSpace(line, 0) == end:
			b.Consume(end)
		case len(bytes.TrimRight(line, "\r\n")) > limit:
			return end, false, fault.TooLarge(jsonwire.Format, limit)
		default:
			return end, false, nil
		}
	}
}

// skipSpace moves to the next token of JSON and returns its first byte, or false if the stream has none.
func skipSpace(b *Buffer) (byte, bool) {
	for {
		b.Consume(jsonwire.SkipSpace(b.Unread(), 0))
		if len(b.Unread()) > 0 {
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
	unexpected := func(want jsonwire.Want) (int, bool, error) {
		switch {
		case len(b.Unread()) > 0:
			return 0, true, jsonwire.Unexpected(b.Unread(), 0, want)
		case b.Ended():
			return 0, true, CutShort(jsonwire.Format, 0)
		}
		return 0, true, b.Err
	}
	// Each call starts at the opening bracket, a comma or the closing bracket.
	c, _ := skipSpace(b)
	switch {
	case !f.started && c != '[':
		return unexpected("'['")
	case f.started && c != ',' && c != ']':
		return unexpected(jsonwire.WantComma(']'))
	}
	b.Consume(1)
	next, more := skipSpace(b)
	if !f.started && next == ']' { // The array is empty.
		b.Consume(1)
		c = next
		_, more = skipSpace(b)
	}
	f.started = true
	switch {
	case c == ']' && !more && b.Ended():
		return 0, true, io.EOF
	case c == ']':
		return unexpected(jsonwire.WantEnd)
	case next == ']':
		return 0, true, jsonwire.TrailingComma(0)
	case !more || next == ',' || next == '}':
		return unexpected(jsonwire.WantValue)
	}

	n, err = Value(b, 0, limit, fault.MaxDepth, elementEnd)
	if err != nil {
		return 0, true, err
	}
	// Value only pairs brackets, so the end that it finds can be trusted only if the text is JSON.
	if err := jsonwire.ValidateLeniently(b.Unread()[:n]); err != nil {
		return 0, true, err
	}
	return n, false, nil
}

// elementEnd is the ScalarEnd of an array's element.
func elementEnd(text []byte, searched int) int {
	end := bytes.IndexAny(text[searched:], ",] \t\r\n")
	if end < 0 {
		return end
	}
	return searched + end
}
