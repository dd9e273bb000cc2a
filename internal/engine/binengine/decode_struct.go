package binengine

import (
	"math"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// openStruct returns one of these in place of a number of members.
const (
	untilBreak = -1
	notAMap    = math.MinInt
)

// openStruct reads the head of a struct's map. It decodes anything else whole.
func (d *decoder) openStruct(t *typeinfo.Type, r mem.Ref, i int) (members, next int) {
	h, next, err := d.format.Head(d.data, i)
	switch {
	case err != nil || h.Kind != binwire.Map:
		return notAMap, d.byHead(t, r, i)
	case d.levels == 0:
		return 0, d.tooDeep(i)
	case h.Indefinite:
		return untilBreak, next
	case h.N > uint64(len(d.data)):
		return 0, d.Fail(d.format.Truncated(d.data))
	}
	return int(h.N), next
}

// members decodes a struct's map, which starts at start and whose head ends at i. left is its count of entries, or is untilBreak.
func (d *decoder) members(t *typeinfo.Type, r mem.Ref, left, start, i int) int {
	var (
		seen   uint64 // It has the bits of the required fields so far.
		room   firstFields
		filled fieldSet     // It is set only where the first of repeated keys wins.
		first  *firstFields // It is the start of filled.
	)
	if d.dialect == typeinfo.Fxamacker {
		if t.IsTuple {
			return d.mismatch(binwire.Head{Kind: binwire.Map}, t.Go.String()+", which has the toarray option", start)
		}
		filled = room[:]
		if len(t.Fields) > typeinfo.TrackedFields {
			filled = make(fieldSet, len(t.Fields)/64+1)
		}
		first = (*firstFields)(filled)
	}

	expected := t.Names.First()
	d.levels--
	for ; left != 0; left-- {
		var m *typeinfo.Member
		if left > 0 {
			m, left, i = d.scalars(t, r, expected, left, i, first)
			if left == 0 {
				break
			}
		} else if i < len(d.data) && d.data[i] == binwire.BreakByte {
			i++
			break
		}
		var (
			f *typeinfo.Field
			p mem.Ref
		)
		if m != nil {
			f, p, expected = m.Field, r.Field(m.Offset), m.Next
		} else {
			f, p, i = d.lookUp(t, r, i, filled)
			if i < 0 {
				return i
			}
			if f == nil {
				continue
			}
		}
		i = d.value(f.Type, p, i)
		if i < 0 {
			return d.Key(f.Name)
		}
		seen |= f.Required
	}
	d.levels++
	if seen != t.Required {
		return d.Fail(fault.At(start, engine.Missing(d.format.String(), t, seen)))
	}
	return i
}

// A fieldSet has a bit for each field of a struct, by its Index.
type fieldSet []uint64

// firstFields is the part of a fieldSet that decoder.scalars can reach.
type firstFields [typeinfo.TrackedFields / 64]uint64

// add puts a field in the set, and reports whether it is new there.
func (s fieldSet) add(index int) bool {
	word, bit := &s[index/64], uint64(1)<<(index&63)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
}

// lookUp returns the field for the key at i, its place, and the index of its value. For a key that is unknown, or whose
// field is in filled already, it returns nil and the index after the value. After an error the index is -1.
func (d *decoder) lookUp(t *typeinfo.Type, r mem.Ref, i int, filled fieldSet) (f *typeinfo.Field, p mem.Ref, next int) {
	f, name, next := d.fieldFor(t, i)
	if next < 0 {
		return nil, p, next
	}
	if f != nil && filled != nil {
		isFirst := filled.add(f.Index)
		if !isFirst {
			f = nil
		}
	}
	if f != nil {
		if !d.slab.SpendOnEmbedded(f, r) {
			return nil, mem.Ref{}, d.overspent(i)
		}
		p, ok := f.Reach(r)
		if !ok {
			return nil, p, d.Fail(fault.At(i, engine.Unreachable(d.format.String(), f)))
		}
		return f, p, next
	}
	switch {
	case t.Rest != nil:
		next = d.rest(t, r, name, next)
	case d.options.DisallowUnknownFields:
		next = d.Fail(fault.At(i, engine.Unknown(d.format.String(), string(name))))
	default:
		next = d.skip(next)
	}
	if next < 0 {
		d.Key(string(name))
	}
	return nil, p, next
}

// fieldFor reads the key at i. It returns the field that the key fills or nil, the key as text, and the index after it.
func (d *decoder) fieldFor(t *typeinfo.Type, i int) (f *typeinfo.Field, name []byte, next int) {
	h, next, err := d.format.Head(d.data, i)
	isFxamacker := d.dialect == typeinfo.Fxamacker
	switch {
	case err != nil:
	case h.Kind == binwire.Text || h.Kind == binwire.Bytes && !isFxamacker:
		name, next, err = d.format.Content(d.data, h, next)
	case h.IsInteger() && isFxamacker && h.N <= math.MaxInt64:
		f = t.ByIntKey[int64(h.N)^-int64(h.Kind)]
		if f == nil {
			name, _, _ = d.format.AppendNumeral(nil, d.data, h, next)
		}
		return f, name, next
	case h.IsInteger() && !d.dialect.IsForeign():
		name, next, err = d.format.AppendNumeral(nil, d.data, h, next)
	default:
		return nil, nil, d.mismatch(h, "a field's name", i)
	}
	if err != nil {
		return nil, nil, d.Fail(err)
	}
	f, _ = d.fieldNamed(t, mem.String(name))
	return f, name, next
}

// fieldNamed returns the field for a key, or nil. A name comes first, then an alias, and then a name in another case.
// A struct's Rest takes what would be an alias, since yard writes any key that is in there.
func (d *decoder) fieldNamed(t *typeinfo.Type, name string) (f *typeinfo.Field, isAlias bool) {
	f = t.Lookup(name)
	if t.Rest != nil || f != nil && f.Name == name {
		return f, false
	}
	if aliased := t.Alias(d.format, name); aliased != nil {
		return aliased, true
	}
	return f, false
}
