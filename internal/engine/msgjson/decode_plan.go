package msgjson

import (
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// planned fills the empty message at m.
func (d *decoder) planned(p *plan, m mem.Ref, i int) int {
	switch {
	case p.isReflected:
		return d.reflected(p.reflection(m), i)
	case d.levels <= 0:
		return d.tooDeep(i)
	}
	d.levels--
	d.memory.Position = i
	switch p.form {
	case formObject:
		i = d.members(p, m, i)
	case formValue:
		i = d.value(p, m, i)
	default:
		i = d.wellKnown(p, m, i)
	}
	d.levels++
	return i
}

// members fills a message from the object at start.
func (d *decoder) members(p *plan, m mem.Ref, start int) int {
	if d.Tape[start].Tag() != tape.Object {
		return d.mismatch(start, p.layout.Descriptor.FullName(), "an object")
	}
	var seen marks
	isAny := d.typed == start
	entries := d.Tape[:start+d.Tape[start].Size()]
	in, expected := mem.View(d.Text), p.first
	i := start + tape.ContainerLen
	for i < len(entries) {
		// Keys mostly come in the order of the fields, so the next field is tried before the table.
		key, f := entries[i], expected
		from, length := key.Offset(), key.Size()
		isPlain := key.Tag() == tape.String
		if !isPlain || from+16 > len(d.Text) || !f.name.startsAt(in, from, length) || !f.name.endsAt(in, from+length) {
			index, found := int32(0), false
			if isPlain {
				index, found = p.names.find(d.Text, from, length)
			}
			if !found {
				i = d.otherMember(p, m, &seen, isAny, i)
				continue
			}
			f = &p.fields[index]
		}
		expected = f.next
		if !seen.add(f.index) {
			return d.duplicate(i, "field")
		}
		e := entries[i+1]
		if e.Tag() == tape.Null && !f.takesNull {
			i += 2
			continue
		}
		if f.Oneof != nil && !seen.add(f.oneofMark) {
			return d.secondOfOneof(i, f.Oneof.Descriptor)
		}

		i++
		switch {
		case f.whole == kindString && e.Tag() == tape.String:
			text := d.text(i)
			d.mutable(f, m).SetText(text)
			i++
		case f.whole == kindMessage:
			child := d.memory.Message(f.Child, 1)
			d.mutable(f, m).Point(child)
			i = d.planned(f.child, child, i)
		case f.whole == kindList:
			i = d.list(f, m, i)
		case f.whole == kindMap:
			i = d.mapping(p, f, m, i)
		case f.whole == kindBool && e.Tag() == tape.Bool:
			d.mutable(f, m).SetBool(isTrue(e))
			i++
		default:
			i = d.scalar(f, m, i)
		}
	}
	if len(p.layout.Required) > 0 && !p.layout.HasRequired(m) {
		d.mayLackRequired = true
	}
	return i
}

// otherMember reads a member whose key, at i, is not among the plan's names.
func (d *decoder) otherMember(p *plan, m mem.Ref, seen *marks, isAny bool, i int) int {
	if isAny && d.borrow(i) == typeKey {
		return d.skip(d.skip(i))
	}
	return d.reflectedMember(p.reflection(m), seen, i)
}

// mutable is Field.Mutable, without a call for the commonest fields.
func (d *decoder) mutable(f *field, m mem.Ref) mem.Ref {
	if f.isPlain {
		return m.Add(f.Offset)
	}
	return d.marked(f, m)
}

// marked is mutable for a field that has a pointer, a wrapper or a presence bit. It is quicker than
// Field.Mutable because the decoder never sets a field twice.
func (d *decoder) marked(f *field, m mem.Ref) mem.Ref {
	if f.HasBit || f.Shape != msglayout.Single {
		return f.Mutable(m, &d.memory)
	}
	var value mem.Ref
	if block, size := &d.memory.Blocks[f.Storage&7], f.Storage.Size(); block.Has(size) {
		value = block.Take(size)
	} else {
		value = d.memory.Value(f.Storage)
	}
	place := m.Add(f.Offset)
	if f.Oneof != nil {
		place.Point(f.Wrapper)
		place = place.Add(mem.WordSize)
	}
	place.Point(value)
	return value
}

// scalar sets a field that holds one value, which is not a message.
func (d *decoder) scalar(f *field, m mem.Ref, i int) int {
	switch f.kind {
	case kindString:
		if !isString(d.Tape[i]) {
			return d.invalid(i, f.value)
		}
		text := d.text(i)
		d.mutable(f, m).SetText(text)
	case kindBytes:
		b, ok := d.bytes(i)
		if !ok {
			return d.invalid(i, f.value)
		}
		if len(b) > 0 || f.Descriptor.HasPresence() {
			d.mutable(f, m).SetBytes(b)
		}
	default:
		bits, ok := d.word(f.kind, f.enum, i)
		if !ok {
			return d.dropOrRefuse(i, f.value)
		}
		d.mutable(f, m).SetInteger(uint8(f.Storage.Size()), bits)
	}
	return d.skip(i)
}

// list fills a repeated field from the array at start.
func (d *decoder) list(f *field, m mem.Ref, start int) int {
	if d.Tape[start].Tag() != tape.Array {
		return d.mismatch(start, f.Descriptor.FullName(), "an array")
	}
	count, i := d.count(start), start+tape.ContainerLen
	if count == 0 {
		return i
	}
	list := d.mutable(f, m)
	elements, size := d.memory.Array(f.Storage, count), f.Storage.Size()
	// An enum that is dropped leaves the list shorter than the array.
	length := 0
	for left := count; left > 0 && i != stopped; left-- {
		element := elements.Index(length, size)
		switch f.kind {
		case kindMessage:
			child := d.memory.Message(f.Child, left)
			element.Point(child)
			i, length = d.planned(f.child, child, i), length+1
			continue
		case kindString:
			if !isString(d.Tape[i]) {
				return d.invalid(i, f.value)
			}
			element.SetText(d.text(i))
		case kindBytes:
			b, ok := d.bytes(i)
			if !ok {
				return d.invalid(i, f.value)
			}
			element.SetBytes(b)
		default:
			bits, ok := d.word(f.kind, f.enum, i)
			if !ok {
				i = d.dropOrRefuse(i, f.value)
				continue
			}
			element.SetInteger(uint8(size), bits)
		}
		i, length = d.skip(i), length+1
	}
	list.SetSlice(elements, length, length)
	return i
}

// mapping fills a map field from the object at start.
func (d *decoder) mapping(p *plan, f *field, m mem.Ref, start int) int {
	if d.Tape[start].Tag() != tape.Object {
		return d.mismatch(start, f.Descriptor.FullName(), "an object")
	}
	if f.kind == kindEnum && d.DiscardUnknown {
		// The key of an entry that is dropped must be looked up without being stored, which only protoreflect offers.
		return d.reflectedField(p.reflection(m), f.Descriptor, start)
	}
	if f.keyKind == kindString && f.kind == kindMessage {
		return d.namedMessages(f, m, start)
	}
	place, count := d.mutable(f, m), d.count(start)
	f.Entries.Make(place, count)
	i := start + tape.ContainerLen
	for left := count; left > 0; left-- {
		key, value := i, d.skip(i)
		var entry msglayout.Entry
		ok := true
		if f.keyKind == kindString {
			entry.KeyText = d.text(key)
		} else if entry.KeyBits, ok = wordKey(f.keyKind, d.borrow(key)); !ok {
			return d.invalidKey(key, f.Descriptor.MapKey())
		}
		switch f.kind {
		case kindMessage:
			entry.Message = d.memory.Message(f.Child, left)
			if d.planned(f.child, entry.Message, value) == stopped {
				return stopped
			}
		case kindString:
			if ok = isString(d.Tape[value]); ok {
				entry.Text = d.text(value)
			}
		case kindBytes:
			var b []byte
			b, ok = d.bytes(value)
			entry.Text = mem.String(b)
		default:
			entry.Bits, ok = d.word(f.kind, f.enum, value)
		}
		if !ok {
			return d.invalid(value, f.value)
		}
		if !f.Entries.Put(place, entry) {
			return d.duplicate(key, "map key")
		}
		i = d.skip(value)
	}
	return i
}

// namedMessages is mapping for a map from strings to messages, as a Struct's is.
func (d *decoder) namedMessages(f *field, m mem.Ref, start int) int {
	count := d.count(start)
	entries := make(map[string]mem.Ref, count)
	*mem.As[map[string]mem.Ref](d.mutable(f, m)) = entries
	i := start + tape.ContainerLen
	for done := 0; done < count && i != stopped; done++ {
		child := d.memory.Message(f.Child, count-done)
		entries[d.text(i)] = child
		if len(entries) == done {
			return d.duplicate(i, "map key")
		}
		i = d.planned(f.child, child, d.skip(i))
	}
	return i
}

// wellKnown fills a message that is not an object of its fields.
func (d *decoder) wellKnown(p *plan, m mem.Ref, i int) int {
	switch p.form {
	case formStruct:
		return d.mapping(p, &p.fields[0], m, i)
	case formListValue:
		return d.list(&p.fields[0], m, i)
	case formTimestamp, formDuration:
		seconds, nanos, next := d.time(p.form, i)
		m.Add(p.fields[0].Offset).SetInteger(8, uint64(seconds))
		m.Add(p.fields[1].Offset).SetInteger(4, uint64(nanos))
		return next
	case formAny:
		url, wire, next := d.any(i)
		m.Add(p.fields[0].Offset).SetText(url)
		m.Add(p.fields[1].Offset).SetBytes(wire)
		return next
	case formFieldMask:
		paths, next := d.fieldMask(i)
		*mem.As[[]string](m.Add(p.fields[0].Offset)) = paths
		return next
	case formEmpty:
		return d.empty(i)
	default:
		return d.scalar(&p.fields[0], m, i)
	}
}

// value fills a Value. As in protojson, a Struct or a ListValue in it does not count towards the limit.
func (d *decoder) value(p *plan, m mem.Ref, i int) int {
	e := d.Tape[i]
	f := &p.fields[valueFields[e.Tag()]-1]
	switch {
	case e.Tag() == tape.String:
		text := d.text(i)
		d.mutable(f, m).SetText(text)
		return i + 1
	case f.kind != kindMessage:
		return d.scalar(f, m, i)
	}
	child := d.memory.Message(f.Child, 1)
	d.mutable(f, m).Point(child)
	if e.Tag() == tape.Object {
		return d.namedMessages(&f.child.fields[0], child, i)
	}
	return d.list(&f.child.fields[0], child, i)
}

// valueFields has the number of the field of a Value that holds each kind of JSON.
var valueFields = [16]uint8{
	tape.Null: 1, tape.ShortNumber: 2, tape.Number: 2, tape.String: 3, tape.Escaped: 3, tape.Bool: 4, tape.Object: 5, tape.Array: 6,
}

// empty reads a google.protobuf.Empty.
func (d *decoder) empty(start int) int {
	if d.Tape[start].Tag() != tape.Object {
		return d.mismatch(start, emptyName, "an object")
	}
	i := start + tape.ContainerLen
	for end := d.skip(start); i < end; {
		i = d.unknown(i, emptyName)
	}
	return i
}
