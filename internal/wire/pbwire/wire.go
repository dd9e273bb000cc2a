// Package pbwire reads and appends the bytes of the Protocol Buffers wire format, with no reflection.
package pbwire

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
)

// Format is the name that errors carry.
const Format = "protobuf"

// A WireType is the low three bits of a field's tag.
type WireType uint8

// The wire types.
const (
	Varint WireType = iota
	Fixed64
	Delimited
	StartGroup
	EndGroup
	Fixed32
)

func (t WireType) String() string {
	return [...]string{"a varint", "8 bytes", "a length-delimited value", "a group", "a group's end", "4 bytes", "wire type 6", "wire type 7"}[t&7]
}

// The limits on field numbers. Protobuf keeps a range for itself.
const (
	MaxNumber     = 1<<29 - 1
	FirstReserved = 19000
	LastReserved  = 19999
)

// MaxVarintLen is the length of the longest varint.
const MaxVarintLen = binary.MaxVarintLen64

// VarintLen returns the length of x's varint.
func VarintLen(x uint64) int { return (9*bits.Len64(x) + 64) >> 6 }

// PutVarint writes x at out[n:], and returns where it ends. It may write ten bytes.
// It has no loop, whose end would be mispredicted for numbers of mixed sizes.
func PutVarint(out mem.Bytes, n int, x uint64) int {
	// Open a gap after every seventh bit, by halves.
	w := x&0x0FFFFFFF | x&(0x0FFFFFFF<<28)<<4
	w = w&0x00003FFF00003FFF | w&0x0FFFC0000FFFC000<<2
	w += w & 0x3F803F803F803F80
	length := VarintLen(x)
	out.PutUint64(n, w|continuations[length&15])
	out.Put(n+8, byte(x>>56))
	out.Put(n+9, 1)
	return n + length
}

// continuations has, for each length, the top bits that say that another byte follows.
var continuations = func() (table [16]uint64) {
	for length := 2; length <= MaxVarintLen; length++ {
		table[length] = table[length-1]<<8 | 0x80
	}
	return table
}()

// ReadVarint returns the varint at data[i] and the index after it, or -1 if it is cut short or too long.
func ReadVarint(data []byte, i int) (uint64, int) {
	if i+MaxVarintLen > len(data) {
		x, n := binary.Uvarint(data[min(i, len(data)):])
		if n <= 0 {
			return 0, -1
		}
		return x, i + n
	}
	in := mem.View(data)
	low, length := ReadEight(in, i)
	if x, next, ok := ReadRest(in, i, low, length); ok {
		return x, next
	}
	return 0, -1
}

// ReadEight returns the value in a varint's first eight bytes, and its length, or 9 if
// it is longer. It and ReadRest are halves that are small enough to inline.
func ReadEight(in mem.Bytes, i int) (low uint64, length int) {
	w := in.Uint64(i)
	ends := ^w & 0x8080808080808080
	w &= ends ^ (ends - 1)
	w = w&0x007F007F007F007F | w&0x7F007F007F007F00>>1
	w = w&0x00003FFF00003FFF | w&0x3FFF00003FFF0000>>2
	return w&0x0FFFFFFF | w>>32<<28, 1 + bits.TrailingZeros64(ends)>>3
}

// ReadRest finishes a varint without a branch, since every negative number has ten
// bytes. The ninth byte's top bit says that there is a tenth, which holds only bit 63.
func ReadRest(in mem.Bytes, i int, low uint64, length int) (x uint64, next int, ok bool) {
	rest := in.Uint64(i+2) >> 48 & uint64((8-length)>>31)
	tenth := rest >> 8 & -(rest >> 7 & 1)
	return low | rest&0x7F<<56 | tenth<<63, i + length + int(rest>>7&1), tenth <= 1
}

// Malformed returns the error for bad bytes at an offset.
func Malformed(i int, cause string) *fault.Error {
	return fault.At(i, fault.New(Format, fault.ErrSyntax, cause, "the data is cut short, damaged, or in another format"))
}

// ReadTag returns the field number and wire type at data[i], and the index after them.
func ReadTag(data []byte, i int) (number int, wire WireType, next int, err *fault.Error) {
	tag, next := ReadVarint(data, i)
	if next < 0 || tag>>3 == 0 || tag>>3 > MaxNumber {
		return 0, 0, i, Malformed(i, "malformed field number")
	}
	return int(tag >> 3), WireType(tag & 7), next, nil
}

// ReadLength returns where the length-delimited value at data[i] starts and ends, or -1 twice.
func ReadLength(data []byte, i int) (start, end int) {
	length, start := ReadVarint(data, i)
	if start < 0 || length > uint64(len(data)-start) {
		return -1, -1
	}
	return start, start + int(length)
}

// Skip returns the index after the value of a field whose tag ends at i. room is how
// many more groups may nest, out of limit.
func Skip(data []byte, i, number int, wire WireType, room, limit int) (int, *fault.Error) {
	next := -1
	switch wire {
	case Varint:
		_, next = ReadVarint(data, i)
	case Fixed64:
		next = i + 8
	case Fixed32:
		next = i + 4
	case Delimited:
		_, next = ReadLength(data, i)
	case StartGroup:
		if room == 0 {
			return i, fault.At(i, fault.TooDeep(Format, limit))
		}
		for {
			inner, wire, next, err := ReadTag(data, i)
			if err != nil || wire == EndGroup && inner == number {
				return next, err
			}
			if i, err = Skip(data, next, inner, wire, room-1, limit); err != nil {
				return i, err
			}
		}
	default:
		return i, Malformed(i-1, "unexpected "+wire.String())
	}
	if next < 0 || next > len(data) {
		return i, Malformed(i, fmt.Sprintf("field %d runs past its end", number))
	}
	return next, nil
}

// Usable reports whether a field may be declared with the number.
func Usable(number int) bool {
	return number >= 1 && number <= MaxNumber && (number < FirstReserved || number > LastReserved)
}
