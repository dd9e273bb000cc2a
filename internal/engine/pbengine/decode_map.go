package pbengine

import (
	"fmt"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// mapping decodes a run of a map's entries.
func (d *decoder) mapping(f *field, r mem.Ref, i, end int) int {
	count := d.count(f, i, end, false)
	if !d.slab.SpendOnMap(f.holder, count, r.IsNil()) {
		return d.overspent(i)
	}
	var filler engine.Filler
	d.slab.StartFilling(&filler, f.holder, r, count)
	defer d.slab.EndFilling(&filler)
	for k := range count {
		if k > 0 {
			i += int(f.tagLen)
		}
		from, to := d.delimited(i, end)
		if from < 0 {
			return from
		}
		if i = d.entry(f.entry, filler.Key, filler.Value, from, to); i < 0 {
			return i
		}
		filler.Add()
	}
	return i
}

// absentValue returns end, unless an entry that ends there lacks a generated message that has required fields.
func (d *decoder) absentValue(f *field, r mem.Ref, end int) int {
	switch m := f.message; {
	case f.kind == kindGenerated:
		return d.nestedGenerated(f, r, end, end)
	case m != nil && m.generated != nil && m.required != 0:
		return d.Fail(fault.At(end, m.missing(0)))
	default:
		return end
	}
}

// entry decodes a key and a value. Either may be absent, which stands for zero.
func (d *decoder) entry(m *message, key, value mem.Ref, start, end int) int {
	t, keyField, valueField := m.t, &m.fields[0], &m.fields[1]
	if valueField.indirect {
		if !d.slab.SpendOnPointee(t.Elem.Elem, value) {
			return d.overspent(start)
		}
		value = d.slab.Pointee(t.Elem.Elem, value)
	}
	if valueField.asJSON != nil && d.entryHoldsStoredEnum(valueField, start, end) {
		valueField = valueField.asJSON
	}
	var text string
	hasValue := false
	wanted := func(number int) pbwire.WireType {
		return [...]pbwire.WireType{keyField.wire, valueField.wire}[number-1]
	}
	end = d.eachField(start, end, 2, wanted, func(number, i int) int {
		switch {
		case number == 2:
			hasValue = true
			i = d.value(valueField, value, i, end)
			if i < 0 && keyField.kind != kindString {
				text = fmt.Sprint(key.Value(&t.Key.Type))
			}
			if i < 0 {
				return d.Key(text)
			}
			return i
		case keyField.kind != kindString:
			return d.value(keyField, key, i, end)
		}
		text, i = d.text(i, end)
		return i
	})
	if end >= 0 && !hasValue {
		end = d.absentValue(valueField, value, end)
	}
	if end >= 0 && keyField.kind == kindString {
		if err := t.SetKey(key, text); err != nil {
			return d.Fail(fault.At(start, engine.BadKey(pbwire.Format, t, text, err)))
		}
	}
	return end
}
