package msgengine

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// The elements of a list nearly always follow one another. So at the first, whose bytes are from i to stop,
// the decoder counts the run, and then allocates once.

// messages reads a run of a list of messages.
func (d *decoder) messages(op *readOp, list mem.Ref, i, stop, end, depth int) int {
	d.Position = i
	left := 1 + d.countRun(op, stop, end)
	element := d.Extend(list, msglayout.Pointer, left)
	for {
		m := d.Message(op.field.Child, left)
		element.Point(m)
		i = d.message(op, m, i, stop, depth)
		if left--; left == 0 {
			return i
		}
		if i == failed {
			list.SetLen(list.Len() - left)
			return failed
		}
		element = element.Add(mem.WordSize)
		i, stop = d.delimited(i+int(op.tagLength), end)
		d.Position = i
	}
}

// groupElement reads one element of a list of groups, which cannot be counted without being parsed.
func (d *decoder) groupElement(op *readOp, list mem.Ref, i, end, depth int) int {
	d.Position = i
	m := d.Message(op.field.Child, 1)
	d.Extend(list, msglayout.Pointer, 1).Point(m)
	return d.message(op, m, i, end, depth)
}

// strings reads a run of a list of strings or of bytes.
func (d *decoder) strings(op *readOp, list mem.Ref, i, stop, end int) int {
	d.Position = i
	storage, left := op.field.Storage, 1+d.countRun(op, stop, end)
	element := d.Extend(list, storage, left)
	for {
		if storage == msglayout.Bytes {
			d.bytes(element, i, stop-i, false)
		} else if d.text(element, i, stop-i, op.checkUTF8) == failed {
			list.SetLen(list.Len() - left)
			return failed
		}
		if left--; left == 0 {
			return stop
		}
		element = element.Add(storage.Size())
		i, stop = d.delimited(stop+int(op.tagLength), end)
	}
}

// numberElement reads one element of a list that is not packed. If it is a varint, that has been read as x.
func (d *decoder) numberElement(op *readOp, list mem.Ref, x uint64, i, end int) int {
	if op.hasVarint {
		x = op.form.fromWire(x)
	} else {
		x, i = d.number(op.form, i, end)
	}
	if i <= end {
		storage := op.field.Storage
		d.Extend(list, storage, 1).SetInteger(uint8(storage.Size()), x)
	}
	return i
}

// packed reads the numbers from i to stop.
func (d *decoder) packed(op *readOp, list mem.Ref, i, stop int) int {
	storage := op.field.Storage
	if i == stop {
		return stop
	}
	if op.form >= formFixed32 {
		size := int(storage.Size())
		if (stop-i)&(size-1) != 0 {
			return d.malformed()
		}
		count := (stop - i) >> bits.TrailingZeros(uint(size))
		copy(d.Extend(list, storage, count).ByteArray(stop-i), d.data[i:])
		return stop
	}

	if d.view.At(stop-1) >= 0x80 {
		return d.malformed()
	}
	count := d.countVarints(i, stop)
	first, areBytes := d.Extend(list, storage, count), count == stop-i
	var next int
	switch storage {
	case msglayout.Bits8:
		next = readVarints[uint8](&d.input, first, count, op.form, i, areBytes)
	case msglayout.Bits32:
		next = readVarints[uint32](&d.input, first, count, op.form, i, areBytes)
	default:
		next = readVarints[uint64](&d.input, first, count, op.form, i, areBytes)
	}
	if next != stop {
		clear(first.ByteArray(count * int(storage.Size())))
		list.SetLen(list.Len() - count)
		return d.malformed()
	}
	return stop
}

// countVarints returns how many varints end from i to stop, which must be greater.
func (in *input) countVarints(i, stop int) (count int) {
	for ; i+8 < stop; i += 8 {
		count += bits.OnesCount64(^in.view.Uint64(i) & topBits)
	}
	return count + bits.OnesCount64((^in.word(i)&topBits)<<(8*(i+8-stop)&63))
}

// readVarints reads count varints, whose ends are all in the input. It returns the index after them, or beyond if one is too long.
func readVarints[T uint8 | uint32 | uint64](in *input, first mem.Ref, count int, f form, i int, areBytes bool) int {
	values := mem.Array[T](first, count)
	if areBytes && f >= formInt32 && f <= formVarint64 {
		for k, b := range in.data[i : i+count] {
			values[k] = T(b)
		}
		return i + count
	}
	for k := range values {
		var x uint64
		w := in.word(i)
		if ends := ^w & topBits; ends != 0 {
			x, i = gather(w&(ends^(ends-1))), i+1+bits.TrailingZeros64(ends)>>3
		} else if x, i = in.varint(i); i == beyond {
			break
		}
		values[k] = T(f.fromWire(x))
	}
	return i
}
