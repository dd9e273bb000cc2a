package msgengine

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// A writeCode says what a writeOp does. For a single value it is the value's form.
type writeCode = form

const (
	writeOneof writeCode = formGroup + 1 + iota
	writeMessages
	writeStrings
	writePacked
	writeNumbers
	writeMap
	writeLazy
	writeUnknown
	writeExtensions
)

// A writeOp writes one field. It is skipped if the word at the offset test has none of the bits of mask.
type writeOp struct {
	mask         uint64
	test, offset uint32
	tag          uint64 // It has the tag's bytes at its high end, so that a store of the word ends with them.
	tagLength    uint8  // It is 0 for a message at the top, which has no length either.
	code         writeCode
	form         form
	indirect     bool
	checkUTF8    bool
	child        *plan
	field        *msglayout.Field
	// parts are the operations for the members of a oneof, for a map's key and value, or for a lazy field's value.
	parts []writeOp
	// wrappers has the Wrapper of each member of a oneof.
	wrappers []mem.Ref
}

// newWrite returns the operation for a single value, with no place yet.
func newWrite(number protowire.Number, f form, checkUTF8 bool) writeOp {
	op := writeOp{code: f, form: f, checkUTF8: checkUTF8}
	op.setTag(number, f.wireType())
	return op
}

func (op *writeOp) setTag(number protowire.Number, wire protowire.Type) {
	word, length := tagWord(number, wire)
	op.tag, op.tagLength = word<<(64-8*length), length
}

// endTag returns what tag is for the end of a group. The wire type is in the first byte, and is one higher.
func (op *writeOp) endTag() uint64 { return op.tag + 1<<(64-8*op.tagLength) }

// tagWord returns the bytes of a tag as a little-endian number, and how many they are.
func tagWord(number protowire.Number, wire protowire.Type) (uint64, uint8) {
	var word [8]byte
	length := binary.PutUvarint(word[:], protowire.EncodeTag(number, wire))
	return binary.LittleEndian.Uint64(word[:]), uint8(length)
}

// compileWrites follows protobuf-go's order: extensions, fields by number, oneofs as they are declared, and unknown fields.
func (c compiler) compileWrites(p *plan) {
	var ops []writeOp
	layout := p.layout
	if offset := uint32(layout.ExtensionsOffset); offset != 0 {
		ops = append(ops, writeOp{code: writeExtensions, test: offset, mask: math.MaxUint64, offset: offset})
	}
	byNumber := slices.SortedFunc(slices.Values(layout.Fields), func(a, b *msglayout.Field) int {
		return cmp.Compare(a.Descriptor.Number(), b.Descriptor.Number())
	})
	for _, f := range byNumber {
		switch {
		case f.Oneof != nil:
		case f.Lazy:
			ops = append(ops, c.writeLazy(p, f))
		default:
			ops = append(ops, c.write(f))
		}
	}
	for _, oneof := range layout.Oneofs {
		op := c.write(oneof.Members[0])
		op.code = writeOneof
		for _, member := range oneof.Members {
			op.parts, op.wrappers = append(op.parts, c.write(member)), append(op.wrappers, member.Wrapper)
		}
		ops = append(ops, op)
	}
	unknown := uint32(layout.UnknownOffset)
	ops = append(ops, writeOp{code: writeUnknown, test: unknown + mem.WordSize, mask: math.MaxUint64, offset: unknown})
	slices.Reverse(ops)
	p.writes = ops
}

// writeLazy returns the operation for a lazy field of p. Its place and its child are those of the message
// that has the field, and its one part writes the field once that has been decoded.
func (c compiler) writeLazy(p *plan, f *msglayout.Field) writeOp {
	decoded := c.write(f)
	return writeOp{code: writeLazy, test: decoded.test, mask: decoded.mask, field: f, child: p, parts: []writeOp{decoded}}
}

func (c compiler) write(f *msglayout.Field) writeOp {
	number := f.Descriptor.Number()
	op := newWrite(number, formsByKind[f.Kind], f.CheckUTF8)
	op.test, op.mask, op.offset, op.indirect = uint32(f.TestOffset), f.TestMask, uint32(f.Offset), f.Indirect
	op.field, op.child = f, c.plan(f.Child)
	switch {
	case f.Shape == msglayout.Single:
	case f.Shape == msglayout.Map:
		key, value := newWrite(1, formsByKind[f.KeyKind], f.CheckUTF8), newWrite(2, op.form, f.CheckUTF8 && op.form == formString)
		value.child = op.child
		op.code, op.parts = writeMap, []writeOp{key, value}
		op.setTag(number, protowire.BytesType)
	case f.Storage == msglayout.Pointer:
		op.code = writeMessages
	case !op.form.isNumber():
		op.code = writeStrings
	case f.Descriptor.IsPacked():
		op.code = writePacked
		op.setTag(number, protowire.BytesType)
	default:
		op.code = writeNumbers
	}
	return op
}
