package typed

import (
	"fmt"
	"math"
	"math/bits"
	"sync"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/simd"
)

// SlabSize bounds how much memory one retained string or slice can keep alive, beyond its own.
// Go puts seven of this size in a span, against two of 4 KiB, so there are far fewer spans to sweep.
const SlabSize = 3456

// LongestInSlab is the most bytes that are cut from a slab. More get an allocation of their own.
const LongestInSlab = SlabSize / 4

// A Slab is memory from which decoded strings and pointer-free slices are cut, each
// byte once. What one message leaves serves the next, so most need no allocation for them.
type Slab struct {
	Chunk []byte
	Used  int
}

var slabs = sync.Pool{New: func() any { return new(Slab) }}

// GetSlab returns a slab for one decode, which must call Release.
func GetSlab() *Slab { return slabs.Get().(*Slab) }

// Release hands on what is left of the slab.
func (s *Slab) Release() { slabs.Put(s) }

// Take returns n bytes, which may not be zero.
func (s *Slab) Take(n int) []byte {
	if n > LongestInSlab {
		return make([]byte, n)
	}
	if s.Used+n >= len(s.Chunk) {
		s.Chunk, s.Used = mem.Dirty(SlabSize), 0
	}
	s.Used += n
	return s.Chunk[s.Used-n : s.Used : s.Used]
}

// Text returns a copy of b.
func (s *Slab) Text(b []byte) string {
	if len(b) == 0 {
		return ""
	}
	copied := s.Take(len(b))
	copy(copied, b)
	return mem.String(copied)
}

// CheckedText is Text, and reports whether b is UTF-8. One pass does both.
func (s *Slab) CheckedText(b []byte) (string, bool) {
	if len(b) > LongestInSlab || s.Used+len(b)+simd.Overrun > len(s.Chunk) {
		return s.Text(b), simd.ValidUTF8(mem.String(b))
	}
	valid := simd.CopyText(s.Chunk, s.Used, mem.String(b))
	s.Used += len(b)
	return mem.String(s.Chunk[s.Used-len(b) : s.Used]), valid
}

// CanCopy reports whether Copy may be used for a string that ends at end, in an input of the given size.
func (s *Slab) CanCopy(length, end, size int) bool {
	return end+16 <= size && s.Used+length+16 <= len(s.Chunk)
}

// Copy is Text without a call. It moves 16 bytes at a time, and may overrun on both sides.
func (s *Slab) Copy(in mem.Bytes, from, length int) []byte {
	at := s.Used
	s.Used += length
	return mem.CopyOver(s.Chunk, at, in, from, length)
}

// Spare returns what is left of the slab, aligned to 8 bytes. It may hold anything.
func (s *Slab) Spare() []byte {
	s.Used = (s.Used + 7) &^ 7
	return s.Chunk[s.Used:]
}

// Adopt makes r a slice of the n pointer-free elements that the caller wrote at the start of Spare.
func (s *Slab) Adopt(r mem.Ref, n, size int) {
	r.Carve(s.Chunk[s.Used:], n)
	s.Used += n * size
}

// Addressable reports whether an int can count the bytes of a slice of type t and length n.
// With 32 bits a small input can ask for more, and Resize would take what the product wraps to.
func Addressable(t *plan.Type, n int) bool {
	return bits.UintSize == 64 || uint64(n)*uint64(t.Elem.Size) <= math.MaxInt
}

// Unaddressable returns the error for a slice that is not Addressable.
func Unaddressable(format string, t *plan.Type, n int) *fault.Error {
	return fault.New(format, fault.ErrTooLarge, fmt.Sprintf("a %v of length %d does not fit a 32-bit process", t.Go, n), "")
}

// Resize is Ref.Resize for an Addressable slice of type t, but cuts a new, small one from the slab.
func (s *Slab) Resize(t *plan.Type, r mem.Ref, n int) {
	if size := n * int(t.Elem.Size); r.IsNil() && n <= LongestInSlab && size <= LongestInSlab && size > 0 && t.Elem.CanCarve() {
		s.Used = (s.Used + 7) &^ 7
		memory := s.Take(size)
		clear(memory)
		r.Carve(memory, n)
		return
	}
	r.Resize(&t.Type, &t.Elem.Type, n)
}
