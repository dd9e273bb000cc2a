package msgengine

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// entries reads a run of a map's entries, of which the first is from i to stop. An entry counts as a level.
func (d *decoder) entries(op *readOp, place mem.Ref, i, stop, end, depth int) int {
	if depth <= 0 {
		return d.fail(errTooDeep())
	}
	left := 1 + d.countRun(op, stop, end)
	if place.IsNil() {
		// The entries may all have one key, so a great many get no room beforehand.
		const mostReserved = 1 << 16
		op.field.Entries.Make(place, min(left, mostReserved))
	}
	for {
		i = d.oneEntry(op, place, i, stop, left, depth-1)
		if left--; left == 0 || i == failed {
			return i
		}
		i, stop = d.delimited(i+int(op.tagLength), end)
	}
}

// oneEntry reads the entry from i to end. Its key and its value may each be missing or repeated, and in either order.
func (d *decoder) oneEntry(op *readOp, place mem.Ref, i, end, left, depth int) int {
	f, keyForm, keyTag, valueTag := op.field, op.keyForm, uint64(op.keyTag), uint64(op.valueTag)
	var entry msglayout.Entry
	if op.form == formMessage {
		d.Position = i
		entry.Message = d.Message(f.Child, left)
	}
	// Nearly every entry starts with a key, and nearly every string key is short.
	if keyForm == formString && i+2 < end && uint64(d.view.At(i)) == keyTag {
		if n := int(d.view.At(i + 1)); n < 0x80 && i+2+n <= end {
			i = d.text(mem.RefTo(&entry.KeyText), i+2, n, op.checkUTF8)
		}
	}
	for i < end {
		tag := uint64(d.view.At(i))
		if tag < 0x80 {
			i++
		} else {
			tag, i = d.varint(i)
		}
		switch {
		case tag == keyTag && keyForm.isNumber():
			entry.KeyBits, i = d.number(keyForm, i, end)
		case tag == valueTag && op.form.isNumber():
			entry.Bits, i = d.number(op.form, i, end)
		case tag != keyTag && tag != valueTag:
			i = d.skip(tag, i, end)
		default:
			start, stop := d.delimited(i, end)
			switch {
			case stop > end:
				i = stop
			case tag == keyTag:
				i = d.text(mem.RefTo(&entry.KeyText), start, stop-start, op.checkUTF8)
			case op.form == formMessage:
				i = d.message(op, entry.Message, start, stop, depth)
			default:
				i = d.text(mem.RefTo(&entry.Text), start, stop-start, op.checkUTF8 && op.form == formString)
			}
		}
	}
	if i > end {
		return d.malformed()
	}
	switch {
	case f.Kind == protoreflect.FloatKind:
		entry.Bits = quietNaN(entry.Bits)
	case op.form == formMessage && op.child.needsCare:
		// The value may have been missing.
		d.mayBePartial = d.mayBePartial || !f.Child.Recognized || !f.Child.HasRequired(entry.Message)
	}
	f.Entries.Put(place, entry)
	return i
}
