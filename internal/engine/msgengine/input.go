package msgengine

import (
	"math"
	"math/bits"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/marshalyard/yard/internal/base/mem"
)

// beyond is an index past the end of any input. A function that returns it for a malformed value
// needs no other check than the one for a value that is cut short.
const beyond = math.MaxInt >> 1

// An input is the bytes that are being decoded. Its functions take indexes in those, and never read outside them.
type input struct {
	data []byte
	// padded starts as data does. It is data itself, or a copy with more bytes after it.
	padded []byte
	view   mem.Bytes // It is a view of padded.
	tail   uint64    // It has the last eight bytes of padded, or all of them if they are fewer.
}

// tailOf returns the tail of an input that is padded so.
func tailOf(padded []byte) (tail uint64) {
	if len(padded) >= 8 {
		return mem.View(padded).Uint64(len(padded) - 8)
	}
	for _, b := range padded {
		tail = tail>>8 | uint64(b)<<56
	}
	return tail
}

// word returns the eight bytes from i on. i must be inside the input, and the bytes past its end are arbitrary.
func (in *input) word(i int) uint64 {
	if missing := i + 8 - len(in.padded); missing > 0 {
		return in.tail >> (8 * missing & 63)
	}
	return in.view.Uint64(i)
}

// gather returns the value of up to eight bytes of a varint.
func gather(w uint64) uint64 {
	w = w&0x007F007F007F007F | w&0x7F007F007F007F00>>1
	w = w&0x00003FFF00003FFF | w&0x3FFF00003FFF0000>>2
	return w&0x0FFFFFFF | w>>32<<28
}

// varint returns the varint at i and the index after it, which may be past the end. i must be inside the input.
func (in *input) varint(i int) (uint64, int) {
	w := in.word(i)
	if ends := ^w & topBits; ends != 0 {
		return gather(w & (ends ^ (ends - 1))), i + 1 + bits.TrailingZeros64(ends)>>3
	}
	if i+8 >= len(in.data) {
		return 0, beyond
	}
	// The ninth byte's top bit says that there is a tenth, which may hold only bit 63.
	rest := in.word(i + 8)
	hasTenth := rest >> 7 & 1
	tenth := rest >> 8 & 0xFF & -hasTenth
	if tenth > 1 {
		return 0, beyond
	}
	return gather(w) | rest&0x7F<<56 | tenth<<63, i + 9 + int(hasTenth)
}

// delimited returns where the bytes of the length-delimited value at i start and stop.
// If they do not lie before end, it returns beyond for the second.
func (in *input) delimited(i, end int) (start, stop int) {
	if i >= end {
		return i, beyond
	}
	length, start := uint64(in.view.At(i)), i+1
	if length >= 0x80 {
		length, start = in.varint(i)
	}
	if start > end || length > uint64(end-start) {
		return i, beyond
	}
	return start, start + int(length)
}

// number returns the number of a form that is at i, as it would lie in memory, and the index after it. That may be past end.
func (in *input) number(f form, i, end int) (uint64, int) {
	switch {
	case i >= end:
		return 0, beyond
	case f == formFixed32:
		return in.word(i) & math.MaxUint32, i + 4
	case f == formFixed64:
		return in.word(i), i + 8
	}
	x, next := in.varint(i)
	return f.fromWire(x), next
}

// skip returns the index after the value at i of a field with the given tag, or beyond if either is malformed.
func (in *input) skip(tag uint64, i, end int) int {
	if number := tag >> 3; number == 0 || number > uint64(protowire.MaxValidNumber) || i > end {
		return beyond
	}
	n := protowire.ConsumeFieldValue(protowire.Number(tag>>3), protowire.Type(tag&7), in.data[i:end])
	if n < 0 {
		return beyond
	}
	return i + n
}

// countRun returns how many whole, length-delimited fields with op's tag follow one another from i on.
func (in *input) countRun(op *readOp, i, end int) (count int) {
	tagLength := int(op.tagLength)
	for ; i+tagLength < end; count++ {
		w := in.word(i)
		if w&op.tagMask != op.tagWord {
			break
		}
		switch w >>= 8 * tagLength & 63; {
		case w&0x80 == 0:
			i += tagLength + 1 + int(w&0x7F)
		case w&0x8000 == 0:
			i += tagLength + 2 + int(w&0x7F|w&0x7F00>>1)
		default:
			_, i = in.delimited(i+tagLength, end)
		}
		if i > end {
			break
		}
	}
	return count
}
