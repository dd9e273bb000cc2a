package msgengine

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
	"github.com/marshalyard/yard/internal/wire/simd"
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

// numbers reads a run of a list that is not packed. If its first element is a varint, that has been read as x.
func (d *decoder) numbers(op *readOp, list mem.Ref, x uint64, i, end int) int {
	if op.hasVarint {
		x = op.form.fromWire(x)
	} else if x, i = d.number(op.form, i, end); i > end {
		return i
	}
	batch, count := &d.batch, 1
	batch[0] = x
	for ; count < len(batch) && i < end && d.word(i)&op.tagMask == op.tagWord; count++ {
		if batch[count], i = d.number(op.form, i+int(op.tagLength), end); i > end {
			return i
		}
	}
	storage := op.field.Storage
	storeNumbers(d.Extend(list, storage, count), storage, batch[:count])
	return i
}

// storeNumbers stores the low bits of some numbers in an array.
func storeNumbers(array mem.Ref, storage msglayout.Storage, numbers []uint64) {
	switch storage {
	case msglayout.Bits8:
		narrow(mem.Array[uint8](array, len(numbers)), numbers)
	case msglayout.Bits32:
		narrow(mem.Array[uint32](array, len(numbers)), numbers)
	default:
		copy(mem.Array[uint64](array, len(numbers)), numbers)
	}
}

func narrow[T uint8 | uint32](to []T, numbers []uint64) {
	for i, x := range numbers[:len(to)] {
		to[i] = T(x)
	}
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
	count, size := d.countVarints(i, stop), storage.Size()
	array := d.Extend(list, storage, count)
	for done := 0; done < count; {
		var numbers []uint64
		numbers, i = d.varints(i, stop)
		if i > stop {
			clear(array.ByteArray(count * int(size)))
			list.SetLen(list.Len() - count)
			return d.malformed()
		}
		if op.form == formBool || op.form >= formZigzag32 {
			for k, x := range numbers {
				numbers[k] = op.form.fromWire(x)
			}
		}
		storeNumbers(array.Index(done, size), storage, numbers)
		done += len(numbers)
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

// varints reads one or more of the varints from i to stop into the batch. It returns them and the index
// after them, or beyond if one is too long.
func (d *decoder) varints(i, stop int) ([]uint64, int) {
	// A kernel is not worth calling for a few bytes.
	const fewBytes = 12
	batch := &d.batch
	if stop-i > fewBytes && simd.HasVarints() {
		read, count := simd.Varints(mem.RefTo(batch).ByteArray(8*len(batch)), d.padded[i:], min(stop-i, len(batch)))
		if count > 0 {
			return batch[:count], i + read
		}
	}
	count := 0
	for ; count < len(batch) && i < stop; count++ {
		w := d.word(i)
		if ends := ^w & topBits; ends != 0 {
			batch[count], i = gather(w&(ends^(ends-1))), i+1+bits.TrailingZeros64(ends)>>3
		} else {
			batch[count], i = d.varint(i)
		}
	}
	return batch[:count], i
}
