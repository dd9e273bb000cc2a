// Package stream reads and writes sequences of records, in any format, in constant memory.
//
// Reading has three parts. A Buffer holds the bytes that have been read but not yet decoded. A
// Framing knows where a format's records end, and fills the Buffer until it holds a whole one:
// Lines and Elements do so for JSON, Items for CBOR and MessagePack, and Delimited for Protobuf. A
// Decoder hands each record to an Unmarshaler, and gives any error its place in the stream. A
// record that does not fit its target is reported and skipped. An error that loses the boundary between
// records ends the stream.
//
// Writing needs no framing. An Encoder has an Appender build each record in a pooled buffer, and
// writes it in one call.
package stream

import (
	"bytes"
	"io"
	"os"

	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/base/release"
)

// A Buffer is a window on a reader that grows to hold one record. It borrows its memory,
// so a new one for each message costs little.
type Buffer struct {
	From   io.Reader
	Offset int64 // Offset is where in the stream the unread bytes start.
	Err    error // Err is what the reader last returned.
	// Standard makes it read as encoding/json does: it asks an idle reader for ever,
	// and from Go 1.27 ignores an error that comes with bytes.
	Standard bool

	isFile, hasAskedIfFile bool

	unread []byte         // Its spare capacity takes the next read.
	memory *buffers.Input // It may be nil if nothing but a line's end is unread.
}

// Unread returns the bytes that are buffered. They are valid until More or Shrink is called.
func (b *Buffer) Unread() []byte { return b.unread }

// Consume drops n unread bytes.
func (b *Buffer) Consume(n int) {
	b.unread = b.unread[n:]
	b.Offset += int64(n)
}

// More reads once, and reports whether that gave any bytes. If it did not, Err says why.
func (b *Buffer) More() bool {
	const idleReads = 100 // A reader may return neither bytes nor an error so many times in a row.
	if b.Err != nil {
		return false
	}
	if b.memory == nil || len(b.unread) == 0 || len(b.unread) == cap(b.unread) {
		b.makeRoom()
	}
	room := b.unread[len(b.unread):cap(b.unread)]
	for idle := 0; idle < idleReads || b.Standard; idle++ {
		n, err := b.From.Read(room)
		b.unread, b.Err = b.unread[:len(b.unread)+n], err
		if err != nil && !b.Ended() {
			b.KeepFromPool() // A reader that has timed out may still be writing to it.
		}
		if n > 0 && b.Standard && release.V2 {
			b.Err = nil
		}
		if n > 0 {
			return true
		}
		if err != nil {
			b.Shrink()
			return false
		}
	}
	b.Err = io.ErrNoProgress
	return false
}

// mayWait reports whether the next read could block. One from a regular file, or from memory such as a bytes.Reader, cannot.
func (b *Buffer) mayWait() bool {
	if b.Err != nil {
		return false
	}
	if inMemory, ok := b.From.(interface{ Len() int }); ok {
		return inMemory.Len() == 0
	}
	if file, ok := b.From.(*os.File); ok && !b.hasAskedIfFile {
		info, err := file.Stat()
		b.isFile, b.hasAskedIfFile = err == nil && info.Mode().IsRegular(), true
	}
	return !b.isFile
}

// makeRoom moves the unread bytes to the start of memory that is more than twice as long as they
// are.
func (b *Buffer) makeRoom() {
	needed := 2*len(b.unread) + 1
	if b.memory != nil && cap(b.memory.Empty) >= needed {
		b.unread = append(b.memory.Empty, b.unread...)
		return
	}
	b.moveTo(buffers.GetInput(needed))
}

// moveTo copies the unread bytes to other memory.
func (b *Buffer) moveTo(memory *buffers.Input) {
	b.replace(memory, append(memory.Empty, b.unread...))
}

// replace releases the memory in use and switches to the given memory, in which unread must hold
// the same bytes as before.
func (b *Buffer) replace(memory *buffers.Input, unread []byte) {
	if b.memory != nil {
		b.memory.Release()
	}
	b.memory, b.unread = memory, unread
}

// lineEnd stands in for what usually follows a last record. Nothing writes to it.
var lineEnd = []byte{'\r', '\n'}

// Shrink gives back the memory that the unread bytes do not need. A decoder calls it after each
// record, since it cannot know which is the last.
func (b *Buffer) Shrink() {
	const alwaysKept = 64 << 10
	switch {
	case b.memory == nil:
	case bytes.HasSuffix(lineEnd, b.unread):
		b.replace(nil, lineEnd[len(lineEnd)-len(b.unread):])
	case cap(b.memory.Empty) > alwaysKept && len(b.unread) < cap(b.memory.Empty)/16:
		b.moveTo(buffers.GetInput(len(b.unread)))
	}
}

// KeepFromPool makes sure that no other stream ever gets the memory that is in use now.
func (b *Buffer) KeepFromPool() {
	if b.memory != nil {
		b.memory.KeepFromPool()
	}
}

// Ended reports whether the reader has reached its end, rather than failed. An error
// that only wraps io.EOF, such as a lost connection, is a failure.
func (b *Buffer) Ended() bool { return b.Err == io.EOF } //nolint:errorlint // See above.
