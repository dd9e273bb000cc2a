package engine

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"sync"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// A chunk and its block of string headers are 2 KiB together. The strings of one value lie side by side,
// so a value that is kept holds at most 4 KiB of others': at its start, and at its end.
const (
	// ChunkSize is one of Go's size classes that has many objects in a span, and so few spans to sweep.
	ChunkSize      = 1792
	headersInBlock = 16
)

// LongestInSlab is the most bytes that are cut from a chunk. More get an allocation of their own.
const LongestInSlab = ChunkSize / 3

// A Slab is the memory that a decoder cuts small values from, each byte once. What one
// message leaves serves the next, so most values need no allocation.
//
// A chunk holds no pointers: only the bytes of strings, and numbers. A block of headers points only
// into one chunk. So a value that is kept never holds a chain of other messages.
type Slab struct {
	Chunk []byte
	Used  int // It is how many of the chunk's bytes have been given out.
	Budget
	// uncounted is the index in the chunk from which the bytes that are given out have not been spent from the budget.
	uncounted int
	headers   headers
	// forMethods is what is left of a chunk for the copies that unmarshalers get. Most are dropped at once,
	// and among a value's strings they would spread it over many chunks.
	forMethods []byte

	// Own is set if the slab has no chunk, and allocates each value by itself.
	Own     bool
	scratch Scratch
	keys    *KeyCache // It is nil until Keys is called.
	// Work is for a decoder to use as it likes, between its calls of other code.
	Work  [4096]byte
	input [512 + Padding]byte
}

var (
	sharingSlabs = sync.Pool{New: func() any { return new(Slab) }}
	owningSlabs  = sync.Pool{New: func() any { return &Slab{Own: true} }}
)

// GetSlab returns a slab for one decode, which must call Release.
func GetSlab(own bool) *Slab {
	if own {
		return owningSlabs.Get().(*Slab)
	}
	return sharingSlabs.Get().(*Slab)
}

// Release hands on what is left of the slab.
func (s *Slab) Release() {
	s.Trim()
	if s.Own {
		owningSlabs.Put(s)
	} else {
		sharingSlabs.Put(s)
	}
}

// Trim ends a decode. It drops the slab's scratch if one input has made it large.
func (s *Slab) Trim() {
	s.headers.endDecode()
	s.Budget, s.uncounted = Budget{}, s.Used
	const mostScratchBytes = 4 << 20
	if s.scratch.size > mostScratchBytes {
		s.scratch = Scratch{}
	}
}

// CanTake reports whether the budget allows a Take of n bytes. If it does not, the decode will fail.
func (s *Slab) CanTake(n int) bool {
	fits := s.spent+uint64(n) <= s.limit || s.limit == 0
	return fits || s.Spend(uint64(n))
}

// Take returns n bytes with arbitrary contents. n must be positive. It spends from the budget
// but cannot refuse, so a caller that takes more than a few bytes asks CanTake first.
func (s *Slab) Take(n int) []byte {
	if s.Used+n >= len(s.Chunk) {
		if n > LongestInSlab || s.Own {
			s.spent += uint64(n)
			return mem.Dirty(n)
		}
		s.spent += uint64(max(s.Used-s.uncounted, 0))
		s.Chunk, s.Used, s.uncounted, s.headers.free = mem.Dirty(ChunkSize), 0, 0, nil
	}
	s.Used += n
	return s.Chunk[s.Used-n : s.Used : s.Used]
}

// IsWasteful reports whether a value that fills only some of what Take gave would hold too much beyond its own.
func (s *Slab) IsWasteful(taken, filled int) bool {
	return taken-filled > ChunkSize || s.Own && filled < taken
}

// takeAligned is Take for memory that is aligned to 8 bytes. The slab must not be Own, and n at most LongestInSlab.
func (s *Slab) takeAligned(n int) []byte {
	s.Used = (s.Used + 7) &^ 7
	return s.Take(n)
}

// canCarve reports whether values of type t may be cut from the chunk.
func (s *Slab) canCarve(t *typeinfo.Type) bool { return t.CanCarve() && !s.Own }

// ForMethod returns a copy of b for a type's own unmarshaler. It has no spare capacity.
func (s *Slab) ForMethod(b []byte) []byte {
	n := len(b)
	if n == 0 || n > LongestInSlab || s.Own {
		return append(make([]byte, 0, n), b...)
	}
	if n >= len(s.forMethods) {
		s.forMethods = mem.Dirty(ChunkSize)
	}
	copied := s.forMethods[:n:n]
	copy(copied, b)
	s.forMethods = s.forMethods[n:]
	return copied
}

// Bytes returns a copy of b in memory of its own, or nil if the budget refuses it.
func (s *Slab) Bytes(b []byte) []byte {
	if !s.Spend(uint64(len(b))) {
		return nil
	}
	return bytes.Clone(b)
}

// Text returns a copy of b, or "" if the budget refuses it.
func (s *Slab) Text(b []byte) string {
	if len(b) == 0 || !s.CanTake(len(b)) {
		return ""
	}
	copied := s.Take(len(b))
	copy(copied, b)
	return mem.String(copied)
}

// CheckedText is Text, and reports whether b is UTF-8. One pass does both.
func (s *Slab) CheckedText(b []byte) (string, bool) {
	if len(b) == 0 || s.Used+len(b)+simd.Overrun > len(s.Chunk) {
		return s.Text(b), simd.ValidBytes(b)
	}
	valid := simd.CopyText(s.Chunk, s.Used, mem.String(b))
	s.Used += len(b)
	return mem.String(s.Chunk[s.Used-len(b) : s.Used]), valid
}

// CanCopy reports whether Copy may be used for a string that ends at end, in an input of the given size.
func (s *Slab) CanCopy(length, end, size int) bool {
	return end+mem.CopyOverrun <= size && s.Used+length+mem.CopyOverrun <= len(s.Chunk)
}

// Copy is Text without a call. It may read mem.CopyOverrun bytes past the text and write as many
// past the copy, so CanCopy must have allowed it.
func (s *Slab) Copy(in mem.Bytes, from, length int) []byte {
	at := s.Used
	s.Used += length
	return mem.CopyOver(s.Chunk, at, in, from, length)
}

// PointerTo returns a pointer to a new variable that holds text.
func (s *Slab) PointerTo(text string) *string {
	s.spent += textHeaderSize
	// A header in the block would tie any other memory to the chunk's lifetime.
	if !mem.Within(text, s.Chunk) {
		own := new(string)
		*own = text
		return own
	}
	if len(s.headers.free) == 0 {
		s.headers.addBlock()
	}
	last := len(s.headers.free) - 1
	header := &s.headers.free[last]
	*header, s.headers.free = text, s.headers.free[:last]
	return header
}

// AnyText returns text in an interface.
func (s *Slab) AnyText(text string) any {
	if text == "" {
		return ""
	}
	return mem.Box(s.PointerTo(text))
}

// NoElements is an empty list in an interface. All can share it, since it has no capacity to write to.
var NoElements any = []any{}

// AnyNumber returns x in an interface.
func AnyNumber[T float64 | int64 | uint64](s *Slab, x T) any {
	if s.Own {
		s.spent += 8
		return x
	}
	place := mem.In[T](s.takeAligned(8))
	*place = x
	return mem.Box(place)
}

// Pointee returns what the pointer at r points at, after making a zero value of type target if it is nil.
// Only a number or a bool is cut from the chunk: a larger value may be given a finalizer.
func (s *Slab) Pointee(target *typeinfo.Type, r mem.Ref) mem.Ref {
	if !r.IsNil() {
		if target.Kind == typeinfo.String && s.headers.isFresh(r.Deref().Address()) {
			// The input repeats a field. A later string must not be tied to the first one's neighbours.
			r.PointAtText(&target.Type, new(r.Deref().Text()))
		}
		return r.Deref()
	}
	var place mem.Ref
	isNumberOrBool := target.Kind >= typeinfo.Bool && target.Kind <= typeinfo.Float64
	if isNumberOrBool && s.canCarve(target) {
		word := s.takeAligned(8)
		mem.View(word).PutUint64(0, 0)
		place = mem.At(word)
	} else {
		place = mem.New(&target.Type)
	}
	r.Point(place)
	return place
}

// SetTextThrough sets the string of type t that the pointer at r points at, and makes that if the pointer is nil.
func (s *Slab) SetTextThrough(t *typeinfo.Type, r mem.Ref, text string) {
	if r.IsNil() {
		r.PointAtText(&t.Type, s.PointerTo(text))
	} else {
		s.Pointee(t, r).SetText(text)
	}
}

// Padding is how many bytes Padded adds.
const Padding = 64

// Padded returns a small input with Padding arbitrary bytes after it, and any other as it is. The result
// is valid until the next call. A decoder reads ahead by whole words, and has a slow
// path for the end of the input, where it cannot. In a small input that would be much of the work.
func (s *Slab) Padded(data []byte) []byte {
	if len(data)+Padding > len(s.input) {
		return data
	}
	copy(s.input[:], data)
	return s.input[:len(data)+Padding]
}

// SetElements makes r a slice of a copy of some pointer-free elements, whose size is a power of two, and reports
// whether they were few enough. The slab must not be Own.
func (s *Slab) SetElements(r mem.Ref, elements []byte, size int) bool {
	if len(elements) > LongestInSlab {
		return false
	}
	memory := s.takeAligned(len(elements))
	copy(memory, elements)
	r.Carve(memory, len(elements)>>bits.TrailingZeros(uint(size)))
	return true
}

// Addressable reports whether an int can count the bytes of a slice of type t and length n.
// With 32 bits a small input can ask for more, and Resize would take what the product wraps to.
func Addressable(t *typeinfo.Type, n int) bool {
	return bits.UintSize == 64 || uint64(n)*uint64(t.Elem.Size) <= math.MaxInt
}

// Unaddressable returns the error for a slice that is not Addressable.
func Unaddressable(format string, t *typeinfo.Type, n int) *fault.Error {
	return fault.New(format, fault.ErrTooLarge, fmt.Sprintf("a %v of length %d does not fit a 32-bit process", t.Go, n), "")
}

// Resize is Ref.Resize for an Addressable slice of type t, but cuts a new, small one from the slab.
func (s *Slab) Resize(t *typeinfo.Type, r mem.Ref, n int) {
	size := n * int(t.Elem.Size)
	small := n <= LongestInSlab && size > 0 && size <= LongestInSlab
	isNew := r.IsNil()
	if small && isNew && s.canCarve(t.Elem) {
		memory := s.takeAligned(size)
		s.uncounted += size // SpendOnSlice has counted it.
		clear(memory)
		r.Carve(memory, n)
		return
	}
	r.Resize(&t.Type, &t.Elem.Type, n)
}
