package msgjson

import (
	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
)

// members writes a message's fields, without the braces.
func (e *encoder) members(p *plan, m mem.Ref, n int) int {
	for _, s := range p.steps {
		f := s.field
		if m.Word(s.offset)&s.mask == 0 {
			if e.emitsUnset {
				n = e.unset(f, n)
			}
			continue
		}
		place := m.Add(f.Offset)
		switch f.reach {
		case reachDirect:
		case reachPointer:
			place = place.Deref()
		case reachOneof:
			f = f.member(place)
			if f == nil {
				continue
			}
			place = place.Add(mem.WordSize).Deref()
		case reachChecked:
			if f.IsUndecoded(m) {
				p.reflection(m).Get(f.Descriptor)
			}
			if !f.Has(m) {
				n = e.unset(f, n)
				continue
			}
			place = f.Value(m)
		}

		// The commonest fields are spelled out here, because a call for each would cost as much as the work.
		key := &f.keys[e.naming&1]
		e.Reserve(n + len(key.text))
		out := mem.View(e.Buffer)
		out.Put32(n, &key.padded)
		if len(key.text) > len(key.padded) {
			copy(e.Buffer[n:], key.text)
		}
		n += len(key.text)
		switch f.whole {
		case kindString:
			n = e.text(place.Text(), n)
		case kindMessage:
			n = e.planned(f.child, place.DerefAtomically(), n) // The field may be lazy.
		case kindBool:
			n = putBool(out, n, place.Bool())
		case kindInt32:
			n = putComma(out, decimal.PutInt(out, n, place.Int(4)))
		case kindInt64:
			out.Put(n, '"')
			n = putClosingQuote(out, decimal.PutInt(out, n+1, place.Int(8)))
		case kindList:
			n = e.list(f, place, n)
		case kindMap:
			n = e.mapping(f, place, n)
		default:
			n = e.value(f, place, n)
		}
		if n < 0 {
			return e.Key(e.nameOf(f.Descriptor))
		}
	}
	if len(p.layout.Required) > 0 && !p.layout.HasRequired(m) {
		e.mayLackRequired = true
	}
	if p.layout.HasExtensions(m) {
		return e.extensions(p.reflection(m), n)
	}
	return n
}

// member returns the field that the oneof at a place holds, or nil. f must be the oneof's first.
func (f *field) member(oneof mem.Ref) *field {
	wrapper := oneof.Deref()
	for _, m := range f.members {
		if m.wrapper == wrapper {
			return m.field
		}
	}
	return nil
}

// writesUnset reports whether the options ask for a field that is not set, given its unsetText.
func (e *encoder) writesUnset(text string) bool {
	return e.emitsUnset && text != "" && (e.EmitUnpopulated || text != unsetNull)
}

// unset writes a field that is not set, if the options ask for it.
func (e *encoder) unset(f *field, n int) int {
	if !e.writesUnset(f.unset) {
		return n
	}
	n = e.literal(&f.keys[e.naming&1], n)
	if f.unset == unsetEnum {
		return e.enum(f.enum, 0, n)
	}
	return n + copy(e.Buffer[n:], f.unset)
}

// value writes one value of a field.
func (e *encoder) value(f *field, place mem.Ref, n int) int {
	switch f.kind {
	case kindMessage:
		return e.planned(f.child, place.Deref(), n)
	case kindString:
		return e.text(place.Text(), n)
	case kindBytes:
		return e.bytes(place.Bytes(), n)
	case kindEnum:
		return e.enum(f.enum, int32(place.Int(4)), n)
	case kindBool:
		return e.word(kindBool, place.Uint(1), n)
	case kindInt32, kindUint32, kindFloat:
		return e.word(f.kind, place.Uint(4), n)
	default:
		return e.word(f.kind, place.Uint(8), n)
	}
}

func (e *encoder) list(f *field, list mem.Ref, n int) int {
	n = e.open(n, '[')
	if f.kind == kindDouble || f.kind == kindInt32 || f.kind == kindInt64 {
		return e.close(e.numbers(f.kind, list, n), ']')
	}
	elements, size := list.Elements(), f.Storage.Size()
	for i := range list.Len() {
		switch element := elements.Index(i, size); f.kind {
		case kindMessage:
			n = e.planned(f.child, element.Deref(), n)
		case kindString:
			n = e.text(element.Text(), n)
		default:
			n = e.value(f, element, n)
		}
		if n < 0 {
			return e.Index(i)
		}
	}
	return e.close(n, ']')
}

// numbers writes the elements of the commonest lists of numbers.
func (e *encoder) numbers(k kind, list mem.Ref, n int) int {
	switch k {
	case kindInt32:
		for _, x := range *mem.As[[]int32](list) {
			e.Reserve(n)
			out := mem.View(e.Buffer)
			n = putComma(out, decimal.PutInt(out, n, int64(x)))
		}
	case kindInt64:
		for _, x := range *mem.As[[]int64](list) {
			e.Reserve(n)
			out := mem.View(e.Buffer)
			out.Put(n, '"')
			n = putClosingQuote(out, decimal.PutInt(out, n+1, x))
		}
	default:
		for _, x := range *mem.As[[]float64](list) {
			e.Reserve(n)
			out := mem.View(e.Buffer)
			if end := decimal.PutFloat(out, n, x); end >= 0 {
				n = putComma(out, end)
			} else {
				n = e.float(x, 64, n)
			}
		}
	}
	return n
}

// dynamicValue writes a Value, whose first field is given.
func (e *encoder) dynamicValue(first *field, m mem.Ref, n int) int {
	oneof := m.Add(first.Offset)
	f, value := first.member(oneof), oneof.Add(mem.WordSize).Deref()
	switch {
	case f == nil || !value.Exists():
		return e.emptyValue()
	case f.kind == kindString:
		return e.text(value.Text(), n)
	case f.kind == kindDouble:
		return e.numberValue(value.Float64(), n)
	}
	return e.value(f, value, n)
}

// wellKnown writes a message that is not an object of its fields.
func (e *encoder) wellKnown(p *plan, m mem.Ref, n int) int {
	f := &p.fields[0]
	first := m.Add(f.Offset)
	switch p.form {
	case formStruct:
		return e.mapping(f, first, n)
	case formListValue:
		return e.list(f, first, n)
	case formTimestamp, formDuration:
		return e.time(p.form, first.Int(8), m.Add(p.fields[1].Offset).Int(4), n)
	case formAny:
		return e.any(first.Text(), m.Add(p.fields[1].Offset).Bytes(), n)
	case formFieldMask:
		return e.fieldMask(*mem.As[[]string](first), n)
	default:
		return e.value(f, first, n)
	}
}
