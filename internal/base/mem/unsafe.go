//go:build !nounsafe

package mem

import (
	"encoding/binary"
	"strings"
	"unsafe"
)

// Bytes is a view of a byte slice. It holds a real pointer to the slice's start,
// so the collector keeps the memory alive. No method makes a pointer past the
// end, which the collector would take for a pointer into the next object.
type Bytes struct{ start unsafe.Pointer }

// View returns a view of b.
func View(b []byte) Bytes { return Bytes{unsafe.Pointer(unsafe.SliceData(b))} }

// At returns b[i].
func (b Bytes) At(i int) byte { return *(*byte)(unsafe.Add(b.start, i)) }

// Uint32 returns b[i:i+4] as a little-endian number.
func (b Bytes) Uint32(i int) uint32 {
	return binary.LittleEndian.Uint32((*[4]byte)(unsafe.Add(b.start, i))[:])
}

// Uint64 returns b[i:i+8] as a little-endian number.
func (b Bytes) Uint64(i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(b.start, i))[:])
}

// PutUint64 stores x in b[i:i+8], little end first.
func (b Bytes) PutUint64(i int, x uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(b.start, i))[:], x)
}

// Put stores c in b[i].
func (b Bytes) Put(i int, c byte) { *(*byte)(unsafe.Add(b.start, i)) = c }

// PutUint32 stores x in b[i:i+4], little end first.
func (b Bytes) PutUint32(i int, x uint32) {
	binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(b.start, i))[:], x)
}

// Put16 stores x in b[i:i+16].
func (b Bytes) Put16(i int, x *[16]byte) { *(*[16]byte)(unsafe.Add(b.start, i)) = *x }

// Put32 stores x in b[i:i+32].
func (b Bytes) Put32(i int, x *[32]byte) {
	// For one store of all 32 bytes, the compiler would call memmove in case the two overlap.
	b.Put16(i, (*[16]byte)(x[:16]))
	b.Put16(i+16, (*[16]byte)(x[16:]))
}

// Sixteen returns b[i:i+16].
func (b Bytes) Sixteen(i int) *[16]byte { return (*[16]byte)(unsafe.Add(b.start, i)) }

// Address returns &b[i].
func (b Bytes) Address(i int) *byte { return (*byte)(unsafe.Add(b.start, i)) }

// ViewString returns a view of s, which must not be written to.
func ViewString(s string) Bytes { return Bytes{unsafe.Pointer(unsafe.StringData(s))} }

// Slice returns b[i:i+n:i+n]. b[i] must exist even if n is 0, and n must be below
// 1<<30. Unlike unsafe.Slice, this form has no checks once the compiler can see that.
func Slice(b []byte, i, n uint64) []byte {
	return (*[1 << 30]byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), i))[:n:n]
}

// CopyOver copies n bytes of in to dst[at:] and returns them there. It may read and
// write up to CopyOverrun bytes more.
func CopyOver(dst []byte, at int, in Bytes, from, n int) []byte {
	to := unsafe.Add(unsafe.Pointer(unsafe.SliceData(dst)), at)
	for k := 0; k < n; k += 32 {
		// This type is copied through registers, where an array would be by a call.
		*(*struct{ a, b [16]byte })(unsafe.Add(to, k)) = *(*struct{ a, b [16]byte })(unsafe.Add(in.start, from+k))
	}
	return (*[1 << 30]byte)(to)[:n:n]
}

// Within reports whether text starts inside memory. Under nounsafe no string does.
func Within(text string, memory []byte) bool {
	return uintptr(unsafe.Pointer(unsafe.StringData(text)))-address(memory) < uintptr(len(memory))
}

// In returns a pointer to a number at the start of memory, which is aligned for it.
func In[T float64 | int64 | uint64](memory []byte) *T {
	return (*T)(unsafe.Pointer(unsafe.SliceData(memory)))
}

// Box returns *p in an interface, without the copy that Go would allocate. *p must never change afterwards.
func Box[T string | float64 | int64 | uint64](p *T) any {
	var zero T
	boxed := any(zero) // A zero needs no allocation.
	(*interfaceWords)(unsafe.Pointer(&boxed)).data = unsafe.Pointer(p)
	return boxed
}

// StringCopies is whether String makes a copy.
const StringCopies = false

// String returns b as a string that may share its memory, for as long as b does not change.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// FromString returns s as bytes that may share its memory, for a callee that only reads them.
func FromString(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// Lane returns a number that tends to stay the same on one goroutine and to differ
// between them, for spreading counters over cache lines. It comes from the stack's address.
func Lane() uint32 {
	var here byte
	return uint32(uintptr(unsafe.Pointer(&here))>>11) * 0x9E3779B1 >> 16
}

// Dirty returns n new bytes that may hold anything, which saves the runtime's clearing them.
// A Builder is a way to such memory that needs no linkname. This counts on its String sharing
// its buffer, which Go does not promise, and so a test holds it to that.
func Dirty(n int) []byte {
	var b strings.Builder
	b.Grow(n)
	b.WriteByte(0) // An empty string need not point anywhere.
	return unsafe.Slice(unsafe.StringData(b.String()), n)
}
