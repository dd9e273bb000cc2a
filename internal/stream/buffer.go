// Package stream reads and writes sequences of records, in any format, in constant memory.
package stream

import (
	"io"
)

// A Buffer is a window on a reader that grows to hold one record.
type Buffer struct {
	From   io.Reader
	data   []byte
	next   int
	Offset int64 // of the unread bytes in the stream
	Err    error // what the reader last returned
}

// Unread returns the bytes that are buffered. They are valid until More is called.
func (b *Buffer) Unread() []byte { return b.data[b.next:] }

// Consume drops n unread bytes.
func (b *Buffer) Consume(n int) { b.next, b.Offset = b.next+n, b.Offset+int64(n) }

// More reads once, and reports whether that gave any bytes.
func (b *Buffer) More() bool {
	const smallest, idleReads = 4 << 10, 100
	if b.Err != nil {
		return false
	}
	if unread := b.Unread(); len(b.data) == cap(b.data) || len(unread) == 0 {
		target := b.data[:0]
		if 2*len(unread) >= cap(target) {
			target = make([]byte, 0, 2*len(unread)+smallest)
		}
		b.data, b.next = append(target, unread...), 0
	}
	for range idleReads {
		n, err := b.From.Read(b.data[len(b.data):cap(b.data)])
		if b.data, b.Err = b.data[:len(b.data)+n], err; n > 0 || err != nil {
			return n > 0
		}
	}
	b.Err = io.ErrNoProgress
	return false
}

// Ended reports whether the reader has reached its end, rather than failed. An error
// that only wraps io.EOF, such as a lost connection, is a failure.
func (b *Buffer) Ended() bool { return b.Err == io.EOF } //nolint:errorlint // see above
