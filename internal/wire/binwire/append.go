package binwire

import (
	"encoding/binary"
	"math"

	"github.com/marshalyard/yard/internal/base/mem"
)

// HeadRoom is how many bytes PutHead may write.
const HeadRoom = 9

// PutHead writes at out[n:] the shortest head of an integer, string, array, map or
// tag, and returns where it ends.
func (f Format) PutHead(out mem.Bytes, n int, kind Kind, x uint64) int {
	if f == CBOR {
		return PutCBORHead(out, n, kind, x)
	}
	return PutMsgPackHead(out, n, kind, x)
}

// The first bytes that need no head, for each format.

// Null returns null.
func (f Format) Null() byte { return 0xF6 - byte(f)*(0xF6-0xC0) }

// False returns false. True is one more.
func (f Format) False() byte { return 0xF4 - byte(f)*(0xF4-0xC2) }

// Float64 returns what comes before eight bytes of float. The byte before it announces four.
func (f Format) Float64() byte { return 0xFB - byte(f)*(0xFB-0xCB) }

// ShortText returns the head of an empty string, and the limit below which a length is added to it.
func (f Format) ShortText() (first byte, limit int) { return 0x60 + byte(f)*0x40, 24 + int(f)*8 }

// LongText returns what comes before the one-byte length of a string.
func (f Format) LongText() byte { return 0x78 + byte(f)*(0xD9-0x78) }

// ShortMap is ShortText for maps.
func (f Format) ShortMap() (first byte, limit int) { return 0xA0 - byte(f)*0x20, 24 - int(f)*8 }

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
