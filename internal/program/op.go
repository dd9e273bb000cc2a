// Package program defines the flat list of operations that the record kernels of
// package simd run to encode a Go value.
//
// A program is a fast path. Each engine's plain encoder is its twin, gives the same
// bytes, and is called for whatever an operation cannot do.
package program

import "github.com/marshalyard/yard/internal/mem"

// A Code says what an operation does.
type Code uint8

// All but the last four write the operation's key first.
const (
	// These write the value at the operation's offset.
	String Code = iota
	Int
	Float64
	Bool
	Uint

	Key   // writes only the key
	Open  // remembers where the key ends
	List  // runs the operations up to its Next for each element of a slice
	Deref // the same, once, for what a pointer points at
	Call  // leaves the value to the plain encoder

	Next
	Close // finishes what Open began: a length, a count, or JSON's closing bracket
	Omit  // jumps if Size bytes at the offset are zero
	End
)

// KeyRoom is the length of the longest key.
const KeyRoom = 32

// NegativeZero as an Omit's Size means a float64, of either sign.
const NegativeZero = 9

// An Op is one operation. It fills a cache line.
type Op struct {
	Key    [KeyRoom]byte
	Offset int64
	Stride int64 // of a List's elements, in its Next
	Jump   int32 // in bytes, to the operation before the one to go on with
	Code   Code
	KeyLen uint8
	// Size is that of an integer. For Close it is the bracket in JSON; in CBOR and
	// MessagePack, the count below which a long head must be shortened, and Offset
	// is then that head's length.
	Size uint8
	// Always makes Protobuf write a zero.
	Always bool
	// Plain and Depth are for the engine: which value this is, and how deeply it nests.
	Plain, Depth int32
}

// OpSize is the size of an Op.
const OpSize = 64

// MaxFrames bounds how many Opens, Lists and Derefs may be open at once.
const MaxFrames = 8

// A Frame is what an Open, List or Deref sets aside.
type Frame struct {
	Base  mem.Ref
	Saved int64 // the outer Left or Mark
}

// A State is a program's place, between calls of a kernel.
type State struct {
	Base   mem.Ref // what offsets count from
	Op     int64   // in bytes
	N      int64   // bytes of output
	Left   int64   // elements of the innermost list
	Mark   int64   // where the innermost Open's key ends
	Top    int64   // in bytes
	Frames [MaxFrames]Frame
}

// Close does the rest of a Close that the kernel has left, and returns its Open's mark.
func (s *State) Close() int {
	const frameSize = 16
	mark := s.Mark
	s.Top -= frameSize
	s.Mark = s.Frames[s.Top/frameSize].Saved
	return int(mark)
}
