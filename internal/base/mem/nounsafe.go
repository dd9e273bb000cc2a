//go:build nounsafe

package mem

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"reflect"
)

// Bytes is a view of a byte slice.
type Bytes []byte

// View returns a view of b.
func View(b []byte) Bytes { return b[:len(b):len(b)] }

// At returns b[i].
func (b Bytes) At(i int) byte { return b[i] }

// Uint32 returns b[i:i+4] as a little-endian number.
func (b Bytes) Uint32(i int) uint32 { return binary.LittleEndian.Uint32(b[i:]) }

// Uint64 returns b[i:i+8] as a little-endian number.
func (b Bytes) Uint64(i int) uint64 { return binary.LittleEndian.Uint64(b[i:]) }

// PutUint64 stores x in b[i:i+8], little end first.
func (b Bytes) PutUint64(i int, x uint64) { binary.LittleEndian.PutUint64(b[i:], x) }

// Put stores c in b[i].
func (b Bytes) Put(i int, c byte) { b[i] = c }

// PutUint32 stores x in b[i:i+4], little end first.
func (b Bytes) PutUint32(i int, x uint32) { binary.LittleEndian.PutUint32(b[i:], x) }

// Put16 stores x in b[i:i+16].
func (b Bytes) Put16(i int, x *[16]byte) { *(*[16]byte)(b[i:]) = *x }

// Put32 stores x in b[i:i+32].
func (b Bytes) Put32(i int, x *[32]byte) { *(*[32]byte)(b[i:]) = *x }

// Sixteen returns b[i:i+16].
func (b Bytes) Sixteen(i int) *[16]byte { return (*[16]byte)(b[i:]) }

// Address returns &b[i].
func (b Bytes) Address(i int) *byte { return &b[i] }

// ViewString returns a view of s.
func ViewString(s string) Bytes { return Bytes(s) }

// Slice returns b[i:i+n:i+n].
func Slice(b []byte, i, n uint64) []byte { return b[i : i+n : i+n] }

// CopyOver copies n bytes of in to dst[at:] and returns them there.
func CopyOver(dst []byte, at int, in Bytes, from, n int) []byte {
	return append(dst[at:at:at+n], in[from:from+n]...)
}

// Within reports whether text starts inside memory. In this build no string does.
func Within(string, []byte) bool { return false }

// In returns a pointer to a number.
func In[T float64 | int64 | uint64]([]byte) *T { return new(T) }

// Box returns *p in an interface.
func Box[T string | float64 | int64 | uint64](p *T) any { return *p }

// StringCopies is whether String makes a copy.
const StringCopies = true

// String returns b as a string.
func String(b []byte) string { return string(b) }

// FromString returns s as bytes.
func FromString(s string) []byte { return []byte(s) }

func address(b []byte) uintptr { return reflect.ValueOf(&b[0]).Pointer() }

// Lane returns a number for spreading counters over cache lines.
func Lane() uint32 { return rand.Uint32() }

// Dirty returns n new bytes. They are not zero, so that the tests show up code that counts on that.
func Dirty(n int) []byte { return bytes.Repeat([]byte{0xAA}, n) }
