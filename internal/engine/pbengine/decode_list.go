package pbengine

import (
	"math"
	"math/bits"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// repeats reports whether f's tag is at i.
func (d *decoder) repeats(f *field, i, end int) bool {
	if i+int(f.tagLen) >= end {
		return false
	}
	if f.tagLen == 1 {
		return d.data[i] == byte(f.tag)
	}
	for k := range int(f.tagLen) {
		if d.data[i+k] != byte(f.tag>>(8*k)) {
			return false
		}
	}
	return true
}

// count returns how many values a list has at i: those packed in data[i:end], or the
// run of records that starts there. Each is at least a byte that is really present.
func (d *decoder) count(f *field, i, end int, packed bool) (n int) {
	switch {
	case packed && f.wire == pbwire.Fixed64:
		return (end - i + 7) / 8
	case packed && f.wire == pbwire.Fixed32:
		return (end - i + 3) / 4
	case packed:
		// Each varint ends with the one byte whose top bit is clear.
		for in := mem.View(d.data); i+8 <= end; i += 8 {
			n += bits.OnesCount64(^in.Uint64(i) & topBits)
		}
		if i < end && end >= 8 {
			return n + bits.OnesCount64(^mem.View(d.data).Uint64(end-8)&topBits>>(8*(8-(end-i))))
		}
		for _, c := range d.data[i:end] {
			n += int(^c >> 7)
		}
		return n
	case f.packed:
		return 1
	}
	for n = 1; i < end; n++ {
		if _, to := shortLength(d.data, i, end); to <= end {
			i = to
		} else {
			_, i = pbwire.ReadLength(d.data[:end], i)
			if i < 0 {
				break
			}
		}
		if !d.repeats(f, i, end) {
			break
		}
		i += int(f.tagLen)
	}
	return n
}

// arrayFills counts the elements that each fixed array of a message has been given.
type arrayFills map[*field]int

// checkArrays returns end, unless an array has been given only some of its elements.
func (d *decoder) checkArrays(arrays arrayFills, start, end int) int {
	for f, n := range arrays {
		if n != f.holder.Len {
			d.wrongLength(f.holder, start)
			return f.within(&d.Trail)
		}
	}
	return end
}

func (d *decoder) wrongLength(t *typeinfo.Type, i int) int {
	return d.Fail(fault.At(i, fault.New(pbwire.Format, fault.ErrRange, "wrong length for "+t.Go.String(), "a slice takes any length")))
}

// list adds a run of elements to a slice or an array. It counts them first, so that a slice grows once.
func (d *decoder) list(f *field, r mem.Ref, i, end int, arrays *arrayFills) int {
	packed := f.packed && !d.unpacked
	d.unpacked = false
	if packed {
		if i, end = d.delimited(i, end); i < 0 {
			return i
		}
		if d.fewNumbers(f, r, i, end) {
			return end
		}
	}
	t := f.holder
	count := d.count(f, i, end, packed)
	first := 0 // It is the index of the first new element.
	if f.shape == slice {
		first = r.Len()
		if !engine.Addressable(t, first+count) {
			return d.Fail(fault.At(i, engine.Unaddressable(pbwire.Format, t, first+count)))
		}
		if !d.slab.SpendOnSlice(t, r, first+count) {
			return d.overspent(i)
		}
		d.slab.Resize(t, r, first+count)
		r = r.Elements()
	} else {
		if *arrays == nil {
			*arrays = arrayFills{}
		}
		first = (*arrays)[f]
		if first+count > t.Len {
			return d.wrongLength(t, i)
		}
		(*arrays)[f] += count
	}

	// Packed numbers have loops of their own. The last loop takes whatever those leave.
	k := first
	switch {
	case packed && (f.kind == kindInt || f.kind == kindUint):
		k, i = d.packedIntegers(f.t, r, first, first+count, i, end)
	case packed && f.kind == kindFloat64:
		for in := mem.View(d.data); i+8 <= end; k, i = k+1, i+8 {
			r.Index(k, 8).SetFloat64(math.Float64frombits(in.Uint64(i)))
		}
	}
	for ; k < first+count; k++ {
		p := r.Index(k, t.Elem.Size)
		if k > first && !packed {
			i += int(f.tagLen)
		}
		if f.indirect {
			if !d.slab.SpendOnPointee(t.Elem.Elem, p) {
				d.overspent(i)
				return d.Index(k)
			}
			p = d.slab.Pointee(t.Elem.Elem, p)
		}
		switch f.kind {
		case kindMessage:
			i = d.nested(f.message, p, i, end)
		case kindString:
			i = d.string(p, i, end)
		default:
			i = d.value(f, p, i, end)
		}
		if i < 0 {
			return d.Index(k)
		}
	}
	if packed && i != end {
		return d.pastEnd(i)
	}
	return i
}
