package binwire

import (
	"encoding/binary"
	"math"

	"github.com/marshalyard/yard/internal/base/mem"
)

// HeadRoom is how many bytes PutHead may write.
const HeadRoom = 9

// PutHead writes at out[n:] the shortest head of an integer, string, array, map or
// tag, and returns where it ends. out must have HeadRoom bytes at n, and all of them may be overwritten.
func (f Format) PutHead(out mem.Bytes, n int, kind Kind, x uint64) int {
	if f == CBOR {
		return PutCBORHead(out, n, kind, x)
	}
	return PutMsgPackHead(out, n, kind, x)
}

// choose returns the spelling that the format has.
func (f Format) choose(cbor, msgpack byte) byte {
	// Arithmetic spares the hot loops a branch.
	return cbor + byte(f)*(msgpack-cbor)
}

// Null returns the byte for null.
func (f Format) Null() byte { return f.choose(0xF6, 0xC0) }

// False returns the byte for false. True is one more.
func (f Format) False() byte { return f.choose(0xF4, 0xC2) }

// Float64 returns the byte that comes before eight bytes of float. The one for four bytes is one less.
func (f Format) Float64() byte { return f.choose(0xFB, 0xCB) }

// ShortText returns the head of an empty string, and the limit below which a length is added to it.
func (f Format) ShortText() (first byte, limit int) {
	return f.choose(0x60, 0xA0), int(f.choose(24, 32))
}

// LongText returns the byte that comes before the one-byte length of a string.
func (f Format) LongText() byte { return f.choose(0x78, 0xD9) }

// ShortMap is ShortText for maps.
func (f Format) ShortMap() (first byte, limit int) {
	return f.choose(0xA0, 0x80), int(f.choose(24, 16))
}

// AppendHead appends what PutHead writes.
func (f Format) AppendHead(dst []byte, kind Kind, x uint64) []byte {
	var room [HeadRoom]byte
	return append(dst, room[:f.PutHead(mem.View(room[:]), 0, kind, x)]...)
}

// Integer returns the kind and number of x's head.
func Integer(x int64) (Kind, uint64) { return Kind(uint64(x) >> 63), uint64(x ^ x>>63) }

// AppendInt appends an integer.
func (f Format) AppendInt(dst []byte, x int64) []byte {
	kind, n := Integer(x)
	return f.AppendHead(dst, kind, n)
}

// AppendBool appends a bool.
func (f Format) AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, f.False()+1)
	}
	return append(dst, f.False())
}

// AppendFloat64 appends a float in eight bytes.
func (f Format) AppendFloat64(dst []byte, x float64) []byte {
	return binary.BigEndian.AppendUint64(append(dst, f.Float64()), math.Float64bits(x))
}

// AppendFloat32 appends a float in four bytes.
func (f Format) AppendFloat32(dst []byte, x float32) []byte {
	return binary.BigEndian.AppendUint32(append(dst, f.Float64()-1), math.Float32bits(x))
}

// AppendText appends a string, which it does not check.
func (f Format) AppendText(dst []byte, s string) []byte {
	return append(f.AppendHead(dst, Text, uint64(len(s))), s...)
}

// AppendBytes appends a byte string.
func (f Format) AppendBytes(dst, b []byte) []byte {
	return append(f.AppendHead(dst, Bytes, uint64(len(b))), b...)
}
