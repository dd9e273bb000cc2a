package plan

import (
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/mem"
)

// A candidate is a field, at any depth of embedding, that may yet lose its name to another.
type candidate struct {
	reflect.StructField // with the Index from the outer struct
	tag                 JSONTag
	ambiguous           bool // its struct is embedded twice at one depth
}

func (c candidate) name() string {
	if c.tag.Name != "" {
		return c.tag.Name
	}
	return c.Name
}

// members returns the fields of t by the rules of encoding/json: of those with one
// name the shallowest wins, then the one with a tag, and a tie hides them all.
// It also returns the fields whose tags may reserve numbers, and the exported
// ones that are tagged json:"-".
func members(t reflect.Type) (winners []candidate, blanks, withheld []reflect.StructField) {
	type embedding struct {
		t     reflect.Type
		index []int
		twice bool
	}
	settled, expanded := map[string]bool{}, map[reflect.Type]bool{t: true}
	for level := []*embedding{{t: t}}; len(level) > 0; {
		var deeper []*embedding
		rivals := map[string][]candidate{}
		for _, e := range level {
			for f := range e.t.Fields() {
				f.Index = slices.Concat(e.index, f.Index)
				tag, inner := ParseJSONTag(f.Tag), withoutPointer(f.Type)
				embedsStruct := f.Anonymous && inner.Kind() == reflect.Struct
				switch {
				case Reserves(f.Name, f.Tag):
					blanks = append(blanks, f)
				case tag.Skip && f.IsExported():
					withheld = append(withheld, f)
				case tag.Skip || !f.IsExported() && !embedsStruct:
				case !embedsStruct || tag.Name != "":
					c := candidate{f, tag, e.twice}
					rivals[c.name()] = append(rivals[c.name()], c)
				case !expanded[inner]:
					expanded[inner] = true
					deeper = append(deeper, &embedding{t: inner, index: f.Index})
				default:
					if i := slices.IndexFunc(deeper, func(d *embedding) bool { return d.t == inner }); i >= 0 {
						deeper[i].twice = true
					}
				}
			}
		}
		for name, all := range rivals {
			if tagged := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return c.tag.Name == "" }); len(tagged) > 0 {
				all = tagged
			}
			if !settled[name] && len(all) == 1 && !all[0].ambiguous {
				winners = append(winners, all[0])
			}
			settled[name] = true
		}
		level = deeper
	}
	slices.SortFunc(winners, func(x, y candidate) int { return slices.Compare(x.Index, y.Index) })
	return winners, blanks, withheld
}

func withoutPointer(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer && t.Name() == "" {
		return t.Elem()
	}
	return t
}

func (b *builder) fillStruct(p *Type) {
	p.Kind = Struct
	refuse := func(f reflect.StructField, err error) {
		p.Kind, p.Problem = Unsupported, fmt.Sprintf("field %s: %v", f.Name, err)
	}
	winners, blanks, withheld := members(p.Go)
	p.Withheld = withheld
	for _, f := range blanks {
		reserved, err := ParseReserved(f.Name, f.Tag)
		if p.Reserved = append(p.Reserved, reserved...); err != nil {
			refuse(f, err)
		}
	}
	for _, c := range winners {
		tag, err := yardTagOf(c.StructField)
		if err != nil {
			refuse(c.StructField, err)
		}
		f := Field{Name: c.name(), Number: tag.Number, Type: b.build(c.Type, tag.times), Declared: &c.StructField}
		if !c.IsExported() && c.Type.Kind() == reflect.Struct {
			f.Type = f.Type.Plain // reflection cannot call its methods, so neither does encoding/json
		}
		kind := withoutPointer(c.Type).Kind()
		f.Quoted = c.tag.quoted && (kind <= reflect.Float64 || kind == reflect.String)
		if tag.required {
			if f.Required = 1 << bits.OnesCount64(p.Required); f.Required == 0 {
				refuse(c.StructField, errors.New("a struct may have at most 64 required fields"))
			}
			p.Required |= f.Required
		} else {
			f.omitEmpty, f.omitZero, f.isZero = c.tag.omitEmpty, c.tag.omitZero, zeroTest(f.Type)
		}
		f.locate(p.Go, c.Index)
		p.Steps = append(p.Steps, f)
	}
	if NumberInOrder {
		p.numberInOrder()
	}
}

// locate cuts the way to a field at each embedded pointer.
func (f *Field) locate(t reflect.Type, index []int) {
	base, from := t, 0
	for depth, i := range index {
		field := t.Field(i)
		t, f.GoPath = field.Type, append(f.GoPath, field.Name)
		if t.Kind() == reflect.Pointer && depth < len(index)-1 {
			t = t.Elem()
			f.Via = append(f.Via, Hop{mem.OffsetOf(base, index[from:depth+1]), mem.TypeOf(t), index[:depth+1], field.IsExported()})
			base, from = t, depth+1
		}
	}
	f.Offset, f.Indirect = mem.OffsetOf(base, index[from:]), len(f.Via) > 0
}
