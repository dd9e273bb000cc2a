package msgengine

import (
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// A decoder is the state of one Unmarshal. Its functions return the index after what they have read, or failed.
// Their depth is how many more levels of messages there may be.
type decoder struct {
	input
	*memory // It is nil for a message of numbers alone, until that has an unknown field.
	options proto.UnmarshalOptions
	nesting extensionNesting

	err          error
	mayBePartial bool // It is whether a required field may be missing.
}

// A memory is the part of a decoder that is kept in a pool.
type memory struct {
	msglayout.Allocator
	batch [512]uint64 // It holds numbers on their way to a list.
}

var memories = sync.Pool{New: func() any { return new(memory) }}

// failed is what a decoder's function returns after it has recorded an error. It ends any loop over the input.
const failed = beyond

// decode merges data into m, and reports whether a required field may be missing.
func decode(p *plan, m mem.Ref, data []byte, options *proto.UnmarshalOptions) (mayBePartial bool, err error) {
	depth := options.RecursionLimit
	if depth == 0 {
		depth = protowire.DefaultRecursionLimit
	}
	// The decoder is on the stack, where setting its pointers needs no write barrier.
	var d decoder
	d.data, d.padded, d.options, d.nesting.depthAtStart = data, data, *options, depth
	if p.needsMemory && len(data) > 0 {
		d.memory = memories.Get().(*memory)
		d.Start(len(data))
		if p.needsBlocks {
			d.UseBundle(&p.bundles)
		}
		d.padded = d.Padded(data)
	}
	d.view, d.tail = mem.View(d.padded), tailOf(d.padded)

	d.message(&p.readTop, m, 0, len(data), depth)
	if d.memory != nil {
		d.Finish()
		memories.Put(d.memory)
	}
	return d.mayBePartial, d.err
}

// fail records an error, unless there is one already.
func (d *decoder) fail(err error) int {
	if d.err == nil {
		d.err = err
	}
	return failed
}

func (d *decoder) malformed() int { return d.fail(errMalformed()) }

// cutShort fails for a value that is malformed or runs past its message. Protobuf-go counts a map's level before that.
func (d *decoder) cutShort(op *readOp, depth int) int {
	if op.code == readMap && depth == 1 {
		return d.fail(errTooDeep())
	}
	return d.malformed()
}

// message merges the fields from i to end into m, which is the value of holder. A group stops at its end tag.
func (d *decoder) message(holder *readOp, m mem.Ref, i, end, depth int) int {
	p := holder.child
	if p.needsCare && d.mustHandOver(holder, i, end) {
		return d.handOver(p.layout.Message(m), holder.endTag, i, end, depth)
	}
	if depth <= 0 {
		return d.fail(errTooDeep())
	}
	for i < end {
		var op *readOp
		tag := uint64(d.view.At(i))
		if tag < 0x80 {
			op = p.shortTags[tag]
			i++
		} else if i+1 < end && d.view.At(i+1)-1 < 0x7F {
			tag = tag&0x7F | uint64(d.view.At(i+1))<<7
			op = *p.longSlot(tag)
			i += 2
		} else {
			op, tag, i = d.longTag(p, i)
		}
		if op == nil || i > end {
			if tag == holder.endTag && tag != 0 && i <= end {
				d.checkRequired(p, m)
				return i
			}
			i = d.unknown(p, m, tag, i, end, depth)
			continue
		}

		// Most fields are strings with a length of one byte. Those that are short and ASCII are copied without a call.
		if op.isPlainString && i < end {
			if n := int(d.view.At(i)); n < 0x80 && i+n < end {
				place := m.Add(uintptr(op.offset))
				if uint(n-1) < shortText && d.canCopyShort(i+1) && d.isASCII(i+1, n) {
					place.SetTextAt(d.copyShort(i+1, n), n)
					i += 1 + n
				} else {
					i = d.longText(place, i+1, n, op.checkUTF8)
				}
				continue
			}
		}

		// x is the value, or the length of the bytes that start at i.
		var x uint64
		if op.hasVarint {
			if i == end {
				return d.cutShort(op, depth)
			}
			x = uint64(d.view.At(i))
			if x < 0x80 {
				i++
			} else {
				x, i = d.varint(i)
			}
			if i > end || x&op.lengthMask > uint64(end-i) {
				return d.cutShort(op, depth)
			}
		}

		place := m.Add(uintptr(op.offset))
		if !op.isPlain {
			f, size, block := op.field, uintptr(op.holderSize), &d.Blocks[op.holderBlock&7]
			if f.HasBit {
				*mem.As[uint64](m.Add(f.TestOffset)) |= f.TestMask
			}
			switch {
			case size == 0:
			case place.IsNil() && block.Has(size):
				value := block.Take(size)
				place.Point(value)
				if f.Wrapper.Exists() {
					m.Add(f.Offset).SetMethodTable(f.Wrapper)
				}
				place = value
			default:
				d.Position = i
				place = f.Mutable(m, &d.Allocator)
			}
		}

		switch op.code {
		case formBool:
			place.SetBool(x != 0)
		case formInt32, formUint32:
			place.SetInteger(4, x)
		case formVarint64:
			place.SetInteger(8, x)
		case formZigzag32:
			place.SetInteger(4, uint64(protowire.DecodeZigZag(uint64(uint32(x)))))
		case formZigzag64:
			place.SetInteger(8, uint64(protowire.DecodeZigZag(x)))
		case formFixed32:
			if i += 4; i <= end {
				place.SetInteger(4, uint64(d.view.Uint32(i-4)))
			}
		case formFixed64:
			if i += 8; i <= end {
				place.SetInteger(8, d.view.Uint64(i-8))
			}
		case formString:
			i = d.text(place, i, int(x), op.checkUTF8)
		case formBytes:
			i = d.bytes(place, i, int(x), op.emptyIsNil)
		case formMessage, formGroup:
			if place.IsNil() {
				d.Position = i
				place.Point(d.Message(op.field.Child, 1))
			}
			stop := end
			if op.hasVarint {
				stop = i + int(x)
			}
			i = d.message(op, place.Deref(), i, stop, depth-1)
		case readMessages:
			i = d.messages(op, place, i, i+int(x), end, depth-1)
		case readGroupElement:
			i = d.groupElement(op, place, i, end, depth-1)
		case readStrings:
			i = d.strings(op, place, i, i+int(x), end)
		case readPacked:
			i = d.packed(op, place, i, i+int(x))
		case readNumbers:
			i = d.numbers(op, place, x, i, end)
		case readMap:
			i = d.entries(op, place, i, i+int(x), end, depth-1)
		}
	}
	if i > end || holder.endTag != 0 {
		return d.malformed()
	}
	d.checkRequired(p, m)
	return i
}

func (d *decoder) checkRequired(p *plan, m mem.Ref) {
	if p.needsCare {
		d.noteIfPartial(p, m)
	}
}

//go:noinline
func (d *decoder) noteIfPartial(p *plan, m mem.Ref) {
	d.mayBePartial = d.mayBePartial || !p.layout.HasRequired(m)
}

// longTag reads a tag of any length, which need not be the shortest for its value. It returns its operation, or nil.
func (d *decoder) longTag(p *plan, i int) (op *readOp, tag uint64, next int) {
	tag, next = d.varint(i)
	if tag < uint64(len(p.shortTags)) {
		return p.shortTags[tag], tag, next
	}
	return *p.longSlot(tag), tag, next
}

// unknown reads the value at i of a field that has no operation. It may be an extension, or have the wrong wire type.
func (d *decoder) unknown(p *plan, m mem.Ref, tag uint64, i, end, depth int) int {
	layout, number := p.layout, tag>>3
	if i > end || number == 0 || number > uint64(protowire.MaxValidNumber) || protowire.Type(tag&7) == protowire.EndGroupType {
		return d.malformed()
	}
	if layout.ExtensionsOffset != 0 || depth == 1 {
		var field protoreflect.FieldDescriptor
		if protowire.Number(number) <= p.highestNumber {
			field = layout.Descriptor.Fields().ByNumber(protowire.Number(number))
		}
		switch {
		case field == nil && layout.ExtensionsOffset != 0:
			if next, isKnown := d.extension(p, m, tag, i, end, depth); isKnown {
				return next
			}
		case field != nil && field.IsMap() && depth == 1:
			// Protobuf-go counts a map's level before it looks at the wire type.
			return d.fail(errTooDeep())
		}
	}
	next := d.skip(tag, i, end)
	if next > end {
		return d.malformed()
	}
	if d.options.DiscardUnknown {
		return next
	}
	if layout.ExtensionsOffset == 0 && depth > 1 {
		next = d.skipUnknown(p, next, end)
	}
	if d.memory == nil {
		d.memory = memories.Get().(*memory)
	}
	// As in protobuf-go, the tag is kept in its shortest encoding, and the value as it came.
	size := protowire.SizeVarint(tag) + next - i
	kept := d.Extend(m.Add(layout.UnknownOffset), msglayout.Bits8, size).ByteArray(size)
	copy(kept[len(protowire.AppendVarint(kept[:0], tag)):], d.data[i:next])
	return next
}

// skipUnknown returns the index after the unknown fields from i on that can be kept just as they are.
func (d *decoder) skipUnknown(p *plan, i, end int) int {
	for i < end {
		op, tag, value := d.longTag(p, i)
		if op != nil || value-i != protowire.SizeVarint(tag) {
			break
		}
		next := d.skip(tag, value, end)
		if next > end {
			break
		}
		i = next
	}
	return i
}
