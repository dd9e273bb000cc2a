package pbengine

import (
	"math"

	"golang.org/x/sys/cpu"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// The functions here take what is common and stop at anything else, for the caller to
// decode or refuse. They call only the kernels, since a call spills their registers.

// lookahead covers a tag and a varint.
const lookahead = 16

// Past longestInline bytes, the vector kernel repays its call.
const longestInline = 56

// byteMasks selects the first bytes of two words.
var byteMasks = func() (masks [32][2]uint64) {
	for n := range 17 {
		for i := range n {
			masks[n][i/8] |= 0xFF << (i % 8 * 8)
		}
	}
	return masks
}()

// scalars decodes strings, integers, bools and float64s until it meets anything else. It returns
// the index of the tag that stopped it, and that tag's field if byTag has one. It never fails:
// what is malformed stops it, and the caller words the error.
//
// It reads whole words beyond a value's end, as far as d.padded allows. It also writes
// beyond a string's end, into the part of the slab that nothing has been given yet.
func (d *decoder) scalars(m *message, r mem.Ref, i, end int) (*field, int) {
	in, byTag := mem.View(d.padded), m.byTag
	for i < end && i+2 <= len(d.padded) {
		tag, at := uint(in.At(i)), i+1
		if tag >= 0x80 {
			tag, at = tag-0x80+uint(in.At(at))<<7, at+1
		}
		if tag >= uint(len(byTag)) || byTag[tag] == nil || at >= end {
			break
		}
		f, first := byTag[tag], int(in.At(at))
		switch op := f.scalarOp; {
		case op == kindString:
			to := at + 1 + first
			// Here first is the string's length, unless it is too large to be a whole varint.
			if first > longestInline || to > end || !d.slab.CanCopy(first+simd.Overrun, to, len(d.padded)) {
				next := d.vectorString(r.Field(f.offset), at, end)
				if next < 0 {
					return f, i
				}
				i = next
				continue
			}
			// One loop copies and checks. The last 16 bytes may overlap what follows, so they are masked.
			out, used := mem.View(d.slab.Chunk), d.slab.Used
			var all uint64
			k := 0
			for ; k+16 < first; k += 16 {
				out.Put16(used+k, in.Sixteen(at+1+k))
				all |= in.Uint64(at+1+k) | in.Uint64(at+9+k)
			}
			out.Put16(used+k, in.Sixteen(at+1+k))
			masks := &byteMasks[(first-k)&31]
			all |= in.Uint64(at+1+k)&masks[0] | in.Uint64(at+9+k)&masks[1]
			if all&topBits != 0 {
				// The text is not ASCII, so the kernel copies it again and checks its UTF-8.
				text := mem.String(mem.Slice(d.padded, uint64(at+1), uint64(first)))
				if !simd.CopyText(d.slab.Chunk, used, text) {
					return f, i
				}
			}
			d.slab.Used += first
			r.Field(f.offset).SetText(mem.String(mem.Slice(d.slab.Chunk, uint64(used), uint64(first))))
			i = to
		case op == kindFloat64 && at+8 <= end:
			r.Field(f.offset).SetFloat64(math.Float64frombits(in.Uint64(at)))
			i = at + 8
		case op == kindBool && first < 0x80:
			r.Field(f.offset).SetBool(first != 0)
			i = at + 1
		case op != kindInt && op != kindUint:
			return f, i
		case first < 0x80:
			r.Field(f.offset).SetInteger(f.size, uint64(first))
			i = at + 1
		case at+lookahead > len(d.padded):
			return f, i
		default:
			low, length := pbwire.ReadEight(in, at)
			x, next, ok := pbwire.ReadRest(in, at, low, length)
			if !ok || next > end {
				return f, i
			}
			if f.size < 8 && !engine.Fits(x, f.t.Kind, f.size) {
				return f, i
			}
			r.Field(f.offset).SetInteger(f.size, x)
			i = next
		}
	}
	return nil, i
}

// vectorString decodes a valid string that fits what is left of the slab. For any other it
// returns -1, which here is no error: the caller goes on to decoder.text.
func (d *decoder) vectorString(r mem.Ref, i, end int) int {
	from, to := shortLength(d.data, i, end)
	s, length := d.slab, to-from
	if to > end || s.Used+length+simd.Overrun > len(s.Chunk) {
		return -1
	}
	if !simd.CopyText(s.Chunk, s.Used, mem.String(d.data[from:to])) {
		return -1
	}
	r.SetText(mem.String(mem.Slice(s.Chunk, uint64(s.Used), uint64(length))))
	s.Used += length
	return to
}

// integers decodes packed integers up to the count-th, and returns the count done and the index reached.
// It reads ten bytes for each, so it stops that far before the end of data.
func integers(data []byte, t *typeinfo.Type, array mem.Ref, done, count, i int) (int, int) {
	in, last, kind, size := mem.View(data), len(data)-pbwire.MaxVarintLen, t.Kind, uint8(t.Size)
	if size == 8 {
		for ; done < count && i <= last; done++ {
			low, length := pbwire.ReadEight(in, i)
			x, next, ok := pbwire.ReadRest(in, i, low, length)
			if !ok {
				break
			}
			array.Index(done, 8).SetInteger(8, x)
			i = next
		}
		return done, i
	}
	for ; done < count && i <= last; done++ {
		x, length := pbwire.ReadEight(in, i)
		if length > 8 || !engine.Fits(x, kind, size) {
			break
		}
		array.Index(done, uintptr(size)).SetInteger(size, x)
		i += length
	}
	return done, i
}

// packedIntegers decodes the packed integers from i to end into an array of count, from the done-th on.
// It returns how far it got, in both.
func (d *decoder) packedIntegers(t *typeinfo.Type, array mem.Ref, done, count, i, end int) (int, int) {
	if t.Size == 8 && done < count && simd.HasVarints() {
		words := array.Index(done, 8).ByteArray(8 * (count - done))
		read, written := simd.Varints(words, d.padded[i:], end-i)
		clear(words[8*written:]) // A malformed varint must leave nothing in the target.
		done, i = done+written, i+read
	}
	return integers(d.padded, t, array, done, count, i)
}

// fewNumbers decodes a whole, short packed list into a new slice, and reports whether it could.
// That saves counting the values and clearing room for them.
func (d *decoder) fewNumbers(f *field, r mem.Ref, from, to int) bool {
	size := to - from
	if f.shape != slice || size == 0 || !r.IsNil() {
		return false
	}
	if !f.t.CanCarve() || d.slab.Own || cpu.IsBigEndian {
		return false
	}
	isWideInteger := (f.kind == kindInt || f.kind == kindUint) && f.size >= 4
	var decoded []byte
	switch {
	case f.kind == kindFloat64 && size%8 == 0:
		decoded = d.data[from:to]
	case isWideInteger && 8*size <= len(d.slab.Work) && simd.HasVarints():
		packed := d.padded[from:]
		if len(packed) < size+engine.Padding {
			packed = d.slab.Padded(packed[:size]) // The input itself was too long to be padded.
		}
		read, count := simd.Varints(d.slab.Work[:], packed, size)
		if read < size {
			return false
		}
		if f.size == 4 && !narrow(d.slab.Work[:], f.t.Kind, count) {
			return false
		}
		decoded = d.slab.Work[:count*int(f.size)]
	default:
		return false
	}
	return d.slab.SetElements(r, decoded, int(f.size))
}

// narrow turns n integers of 64 bits into ones of 32 in place, and reports whether they all fit.
func narrow(memory []byte, kind typeinfo.Kind, n int) bool {
	var bias, all uint64
	if kind == typeinfo.Int {
		bias = 1 << 31
	}
	for k, words := 0, mem.View(memory); k < n; k++ {
		x := words.Uint64(8 * k)
		words.PutUint32(4*k, uint32(x))
		all |= x + bias
	}
	return all>>32 == 0
}
