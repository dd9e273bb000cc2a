//go:build !nounsafe

package mem

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"
)

// This file serves the engines for generated Protobuf messages, whose fields may be unexported and so out of
// reflection's reach. They treat a Ref as a plain pointer: a *T may be read as a Ref, and a []*T as a []Ref.

// HasRawAccess reports whether the functions of this file may be used. Their callers load whole words and copy
// numbers as they lie in memory, so it is true only on a 64-bit, little-endian machine.
func HasRawAccess() bool {
	return unsafe.Sizeof(uintptr(0)) == 8 && binary.NativeEndian.Uint16([]byte{1, 0}) == 1
}

// As returns the place as a *T. The value there must have T's size, and pointers where T has them.
func As[T any](r Ref) *T { return (*T)(r.p) }

// Array returns the n values that start at the place. The same holds for T as in As.
func Array[T any](r Ref, n int) []T { return unsafe.Slice((*T)(r.p), n) }

// RefTo returns the place that p points at.
func RefTo[T any](p *T) Ref { return Ref{unsafe.Pointer(p)} }

// Add returns the place that is n bytes further on. It must be inside the same allocation.
func (r Ref) Add(n uintptr) Ref { return Ref{unsafe.Add(r.p, n)} }

// Exists reports whether r is a place at all. The zero Ref is none, nor is the Deref of a nil pointer.
func (r Ref) Exists() bool { return r.p != nil }

// DerefAtomically is Deref for a pointer that another goroutine may be setting.
func (r Ref) DerefAtomically() Ref { return Ref{atomic.LoadPointer((*unsafe.Pointer)(r.p))} }

// Word returns the eight bytes that are n bytes further on.
func (r Ref) Word(n uintptr) uint64 { return *(*uint64)(unsafe.Add(r.p, n)) }

// View returns a view of the bytes that start at the place. They must hold no pointers.
func (r Ref) View() Bytes { return Bytes{r.p} }

// Place returns the place of b[i].
func (b Bytes) Place(i int) Ref { return Ref{unsafe.Add(b.start, i)} }

// Copy32 copies 32 bytes that hold no pointer.
func (r Ref) Copy32(from Ref) {
	// This type is copied through registers, where an array would be by a call.
	*(*struct{ a, b [16]byte })(r.p) = *(*struct{ a, b [16]byte })(from.p)
}

// SetMethodTable sets the first word of an interface with methods, to one that was read from another of its type.
// Such tables are outside the heap, so like the compiler it uses no write barrier.
func (r Ref) SetMethodTable(table Ref) { *(*uintptr)(r.p) = uintptr(table.p) }

// SetSlice makes the slice at r have the given array, length and capacity.
func (r Ref) SetSlice(elements Ref, length, capacity int) {
	s := (*sliceHeader)(r.p)
	s.data, s.len, s.cap = elements.p, length, capacity
}

// SetLen sets the length of a slice, which must have the capacity.
func (r Ref) SetLen(n int) { (*sliceHeader)(r.p).len = n }

// SetTextAt makes the string at r the n bytes at start, which must never change afterwards.
func (r Ref) SetTextAt(start Ref, n int) {
	s := (*struct {
		data unsafe.Pointer
		len  int
	})(r.p)
	s.data, s.len = start.p, n
}
