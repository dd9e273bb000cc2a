package msgengine

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
	"github.com/marshalyard/yard/internal/wire/pbwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// topBits has the bit of each byte that is set if the byte is not ASCII, or not the last of a varint.
const topBits = 0x8080808080808080

// text writes a field of a string or of bytes. pos must have the margin.
// It copies by words that may overlap, and sees on the way whether all bytes are ASCII.
func (e *encoder) text(op *writeOp, s string, pos int) int {
	in, out, n := mem.ViewString(s), e.view, len(s)
	start := pos - n
	var all uint64
	switch {
	case n > 16:
		if n >= 0x80 {
			return e.longText(op, s, pos)
		}
		for i := 0; i < n-16; i += 16 {
			out.Put16(start+i, in.Sixteen(i))
			all |= in.Uint64(i) | in.Uint64(i+8)
		}
		out.Put16(pos-16, in.Sixteen(n-16))
		all |= in.Uint64(n-16) | in.Uint64(n-8)
	case n >= 8:
		first, last := in.Uint64(0), in.Uint64(n-8)
		out.PutUint64(start, first)
		out.PutUint64(pos-8, last)
		all = first | last
	case n >= 4:
		first, last := in.Uint32(0), in.Uint32(n-4)
		out.PutUint32(start, first)
		out.PutUint32(pos-4, last)
		all = uint64(first | last)
	case n > 0:
		first, middle, last := in.At(0), in.At(n>>1), in.At(n-1)
		out.Put(start, first)
		out.Put(start+n>>1, middle)
		out.Put(pos-1, last)
		all = uint64(first | middle | last)
	}
	if all&topBits != 0 && op.checkUTF8 {
		return e.finishUnicode(op, s, start)
	}
	out.Put(start-1, byte(n))
	return putTag(out, start-1, op)
}

// finishUnicode finishes text for a short string that is not ASCII, and has been copied to start.
func (e *encoder) finishUnicode(op *writeOp, s string, start int) int {
	// For a short string, only the kernel that also copies exists for AVX2. The segment's start is still free.
	if !simd.CopyText(e.segment[:], 0, s) {
		e.fail(errInvalidUTF8())
	}
	e.view.Put(start-1, byte(len(s)))
	return putTag(e.view, start-1, op)
}

// longText is text for a string whose length has more than one byte.
func (e *encoder) longText(op *writeOp, s string, pos int) int {
	if op.checkUTF8 && !simd.ValidUTF8(s) {
		e.fail(errInvalidUTF8())
	}
	return putTagged(e.view, e.raw(mem.FromString(s), pos), op, uint64(len(s)))
}

// strings writes a list of strings or of bytes.
func (e *encoder) strings(op *writeOp, list mem.Ref, pos int) int {
	elements, size := list.Elements(), op.field.Storage.Size()
	for i := list.Len() - 1; i >= 0; i-- {
		pos = e.text(op, elements.Index(i, size).Text(), e.room(pos))
	}
	return pos
}

// number writes a field of a number that lies in memory as the given bits. pos must have the margin.
func (e *encoder) number(op *writeOp, bits uint64, pos int) int {
	switch op.form {
	case formFixed32:
		e.view.PutUint32(pos-4, uint32(bits))
		return putTag(e.view, pos-4, op)
	case formFixed64:
		e.view.PutUint64(pos-8, bits)
		return putTag(e.view, pos-8, op)
	}
	return putTagged(e.view, pos, op, op.form.toWire(bits))
}

// numbers writes a list of numbers that is not packed.
func (e *encoder) numbers(op *writeOp, list mem.Ref, pos int) int {
	elements, size := list.Elements(), op.field.Storage.Size()
	for i := list.Len() - 1; i >= 0; i-- {
		pos = e.number(op, elements.Index(i, size).Uint(uint8(size)), e.room(pos))
	}
	return pos
}

// packed writes a packed list, which must not be empty. pos must have the margin.
func (e *encoder) packed(op *writeOp, list mem.Ref, pos int) int {
	following := e.length(pos)
	switch op.form {
	case formInt32, formZigzag32:
		pos = putVarints(&e.output, *mem.As[[]int32](list), op.form == formZigzag32, pos)
	case formUint32:
		pos = putVarints(&e.output, *mem.As[[]uint32](list), false, pos)
	case formVarint64, formZigzag64:
		pos = putVarints(&e.output, *mem.As[[]int64](list), op.form == formZigzag64, pos)
	default:
		// Bools and fixed numbers lie in memory as they do on the wire.
		pos = e.raw(list.Elements().ByteArray(list.Len()*int(op.field.Storage.Size())), pos)
	}
	return putTagged(e.view, pos, op, uint64(e.length(pos)-following))
}

// putVarints writes numbers side by side, in batches that each fit the margin.
func putVarints[T int32 | uint32 | int64](o *output, values []T, zigzag bool, pos int) int {
	for len(values) > 0 {
		pos = o.room(pos)
		out, rest := o.view, max(len(values)-longestCopied/pbwire.MaxVarintLen, 0)
		batch := values[rest:]
		values = values[:rest]
		if !zigzag && areBytes(batch) {
			pos -= len(batch)
			for i, value := range batch {
				out.Put(pos+i, byte(value))
			}
			continue
		}
		for i := len(batch) - 1; i >= 0; i-- {
			x := uint64(batch[i])
			if zigzag {
				x = protowire.EncodeZigZag(int64(x))
			}
			pos = putSpread(out, pos, x, spread(x), pbwire.VarintLen(x))
		}
	}
	return pos
}

// areBytes reports whether each number's varint has one byte.
func areBytes[T int32 | uint32 | int64](values []T) bool {
	for _, value := range values {
		if uint64(value) >= 0x80 {
			return false
		}
	}
	return true
}

// entriesOf writes a map.
func (e *encoder) entriesOf(op *writeOp, place mem.Ref, pos int) int {
	key, value, first := &op.parts[0], &op.parts[1], len(e.entries)
	e.entries = op.field.Entries.Append(e.entries, place)
	// A map inside a value may move the stack, and leaves these where they are.
	entries := e.entries[first:]
	if e.deterministic {
		msglayout.SortEntries(entries, op.field.KeyKind)
	}
	for i := len(entries) - 1; i >= 0; i-- {
		entry, following := &entries[i], e.length(pos)
		switch {
		case value.form == formMessage:
			pos = e.message(value, entry.Message, pos)
		case !value.form.isNumber():
			pos = e.text(value, entry.Text, e.room(pos))
		case op.field.Kind == protoreflect.FloatKind:
			pos = e.number(value, quietNaN(entry.Bits), e.room(pos))
		default:
			pos = e.number(value, entry.Bits, e.room(pos))
		}
		if key.form == formString {
			pos = e.text(key, entry.KeyText, e.room(pos))
		} else {
			pos = e.number(key, entry.KeyBits, e.room(pos))
		}
		pos = putTagged(e.view, pos, op, uint64(e.length(pos)-following))
	}
	clear(e.entries[first:])
	e.entries = e.entries[:first]
	const mostEntriesKept = 1 << 17
	if first == 0 && cap(e.entries) > mostEntriesKept {
		e.entries = nil
	}
	return pos
}
