// Package buffers lends the memory that one message is encoded into or read into, so that
// neither a call nor a stream has to grow or keep its own.
package buffers

import "sync"

// Sizes of the buffers that are kept between messages.
const (
	// alwaysKept is the size up to which a buffer is kept however little of it is used.
	alwaysKept = 64 << 10
	// Largest is the size past which a buffer is never kept.
	Largest = 32 << 20
)

// Usage decides whether memory that has grown for a large message is still worth keeping.
// Keeping it for good would let one such message pin it for as long as small ones follow.
type Usage struct{ wasteful int }

// Keep records that a message needed some of the capacity, and reports whether to keep that for the next.
func (u *Usage) Keep(needed, capacity int) bool {
	// patience is how many messages in a row may use less than a quarter.
	const patience = 16
	if capacity <= alwaysKept || needed >= capacity/4 {
		u.wasteful = 0
	} else {
		u.wasteful++
	}
	return u.wasteful <= patience && capacity <= Largest
}

// An Output is a buffer to encode one message into.
type Output struct {
	Empty []byte // It has no length, and as much capacity as earlier messages needed.
	usage Usage
}

var outputs = sync.Pool{New: func() any { return new(Output) }}

// GetOutput returns a buffer. The caller should Release it.
func GetOutput() *Output { return outputs.Get().(*Output) }

// Release gives the buffer back. message is the result of appending to Empty, and must not be used afterwards.
func (o *Output) Release(message []byte) {
	switch {
	case cap(message) == cap(o.Empty) && cap(message) <= alwaysKept:
		outputs.Put(o)
	case o.usage.Keep(len(message), cap(message)):
		o.Empty = message[:0]
		outputs.Put(o)
	}
}
