package typed

import "github.com/marshalyard/yard/internal/mem"

// WindowSize bounds how much memory one retained string can keep alive, beyond its own.
const WindowSize = 4 << 10

// A Window is a copy of part of the input, from which decoded strings are cut. One
// allocation then serves all the strings of a small message.
type Window struct {
	copied []byte
	start  int
}

// Covers reports whether the window holds the input's bytes [from:to], which must
// not come before those of an earlier call.
func (w *Window) Covers(to int) bool { return to-w.start < len(w.copied) }

// Move makes the window cover data[from:to].
func (w *Window) Move(data []byte, from, to int) {
	source := data[from:max(to, min(len(data), from+WindowSize))]
	// The extra byte lets Cut point just past a string without leaving the allocation.
	copied := make([]byte, len(source)+1)
	copy(copied, source)
	w.copied, w.start = copied, from
}

// Cut returns the copy of the size bytes at from, which the window covers.
func (w *Window) Cut(from, size int) []byte {
	return mem.Slice(w.copied, uint64(from-w.start), uint64(size)&(1<<30-1))
}

// Bytes returns a copy of data[from:to].
func (w *Window) Bytes(data []byte, from, to int) []byte {
	if from == to {
		return []byte{}
	}
	if !w.Covers(to) {
		w.Move(data, from, to)
	}
	return w.Cut(from, to-from)
}
