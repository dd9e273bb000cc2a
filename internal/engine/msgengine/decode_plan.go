package msgengine

import (
	"math"
	"math/bits"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// A readCode says what a readOp does. For a single value it is the value's form.
type readCode = form

const (
	readMessages readCode = formGroup + 1 + iota
	readGroupElement
	readStrings
	readPacked
	readNumbers
	readMap
)

// A readOp reads the value that follows one tag.
type readOp struct {
	// lengthMask has all bits if the value starts with its length, and otherwise none.
	lengthMask uint64
	offset     uint32 // For a member of a oneof, it is that of the interface's second word.
	code       readCode
	form       form
	hasVarint  bool // It is whether the value starts with a varint.
	checkUTF8  bool
	// isPlain is whether the value lies at the offset, and has no presence bit.
	isPlain bool
	// isPlainString is whether it also is a single string.
	isPlainString bool
	// If holderSize is not 0, the offset has a pointer to the value, whose memory is of that size and from that block.
	holderSize  uint8
	holderBlock msglayout.Storage
	// emptyIsNil is whether empty bytes are stored as nil.
	emptyIsNil bool
	tagLength  uint8
	// These three are for the entries of a map.
	keyForm          form
	keyTag, valueTag uint8

	child *plan
	field *msglayout.Field
	tag   uint64
	// tagWord and tagMask find the tag's shortest encoding at the start of a word.
	tagWord, tagMask uint64
	// endTag is the tag that ends a group, and is 0 for any other field.
	endTag uint64
}

func (c compiler) compileReads(p *plan) {
	var ops []readOp
	for _, f := range p.layout.Fields {
		form := formsByKind[f.Kind]
		switch {
		case f.Shape == msglayout.Single:
			ops = append(ops, c.read(f, form, form.wireType()))
		case f.Shape == msglayout.Map:
			ops = append(ops, c.read(f, readMap, protowire.BytesType))
		case form == formMessage:
			ops = append(ops, c.read(f, readMessages, protowire.BytesType))
		case form == formGroup:
			ops = append(ops, c.read(f, readGroupElement, protowire.StartGroupType))
		case form.isNumber():
			// A list of numbers is read in either encoding, whichever it is declared with.
			ops = append(ops, c.read(f, readPacked, protowire.BytesType), c.read(f, readNumbers, form.wireType()))
		default:
			ops = append(ops, c.read(f, readStrings, protowire.BytesType))
		}
	}
	p.longTags = make([]*readOp, 2<<bits.Len(uint(len(ops))))
	p.needsMemory = p.layout.ExtensionsOffset != 0
	for i := range ops {
		op := &ops[i]
		p.highestNumber = max(p.highestNumber, op.field.Descriptor.Number())
		p.needsMemory = p.needsMemory || !op.isPlain || !op.code.isNumber()
		p.needsBlocks = p.needsBlocks || op.child != nil || op.code == readStrings || op.holderBlock > msglayout.Bits64
		if op.tagLength == 1 {
			p.shortTags[op.tag] = op
		} else {
			*p.longSlot(op.tag) = op
		}
	}
}

// longSlot returns the slot that has the operation for a tag, or else the free one where it belongs.
func (p *plan) longSlot(tag uint64) **readOp {
	for i := tag >> 2; ; i++ {
		slot := &p.longTags[i&uint64(len(p.longTags)-1)]
		if *slot == nil || (*slot).tag == tag {
			return slot
		}
	}
}

func (c compiler) read(f *msglayout.Field, code readCode, wire protowire.Type) readOp {
	number := f.Descriptor.Number()
	op := readOp{
		code: code, form: formsByKind[f.Kind], offset: uint32(f.Offset), field: f, child: c.plan(f.Child),
		tag: protowire.EncodeTag(number, wire), checkUTF8: f.CheckUTF8,
		isPlain:    f.Oneof == nil && !f.Indirect && !f.HasBit,
		emptyIsNil: f.Shape == msglayout.Single && !f.Descriptor.HasPresence(),
	}
	op.isPlainString = op.isPlain && code == formString
	op.tagWord, op.tagLength = tagWord(number, wire)
	op.tagMask = 1<<(8*op.tagLength) - 1
	switch wire {
	case protowire.VarintType:
		op.hasVarint = true
	case protowire.BytesType:
		op.hasVarint, op.lengthMask = true, math.MaxUint64
	case protowire.StartGroupType:
		op.endTag = protowire.EncodeTag(number, protowire.EndGroupType)
	}
	if code == readMap {
		op.keyForm = formsByKind[f.KeyKind]
		op.keyTag, op.valueTag = uint8(protowire.EncodeTag(1, op.keyForm.wireType())), uint8(protowire.EncodeTag(2, op.form.wireType()))
	}
	if f.Oneof != nil {
		op.offset += mem.WordSize
	}
	if f.Oneof != nil || f.Indirect {
		op.holderBlock = f.Storage
		if f.Shape == msglayout.List {
			op.holderBlock = msglayout.Bytes // All slices look alike to the collector.
		}
		op.holderSize = uint8(op.holderBlock.Size())
	}
	return op
}
