package typeinfo

import (
	"errors"
	"fmt"
	"math/bits"
	"reflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
)

func (b *builder) fillStruct(p *Type) {
	switch {
	case b.dialect == Fxamacker:
		b.fillFxamackerStruct(p)
	case b.dialect.IsVmihailenco():
		b.fillVmihailencoStruct(p)
	default:
		b.fillJSONStruct(p)
	}
}

// fillJSONStruct finds a struct's fields by the rules of encoding/json.
func (b *builder) fillJSONStruct(p *Type) {
	s := survey{ignoresYardTags: b.dialect != Yard}
	b.fillFields(p, &s)
	if s.embedsNumbered && b.dialect == Yard {
		p.Nested = b.add(p.Go)
		b.fillFields(p.Nested, &survey{nestsNumbered: true})
	}
}

func (b *builder) fillFields(p *Type, s *survey) {
	s.run(p.Go)
	p.Kind, p.Withheld = Struct, s.withheld
	for _, c := range s.winners {
		b.addField(p, c)
	}
	if s.rest != nil {
		// The other options mean nothing beside embed.
		b.addField(p, candidate{StructField: s.rest.StructField, isRest: true})
	}
	if len(s.refused) > 0 {
		p.refuseTag(s.refused[0])
	}
	if b.dialect != Yard {
		return
	}
	b.addTagAliases(p, s.embedded)
	for _, c := range s.unknown {
		if !canKeepUnknown(c) {
			p.refuse(c.StructField, errUnknownTag)
		}
		f := Field{Name: c.Name, Type: b.build(c.Type, NativeTime), Declared: &c.StructField}
		f.locate(p.Go, c.Index)
		p.Unknown = append(p.Unknown, f)
	}
	for _, f := range s.blanks {
		reserved, err := ParseReserved(f.Name, f.Tag)
		if err != nil {
			p.refuse(f, err)
		}
		p.Reserved = append(p.Reserved, reserved...)
	}
}

func (t *Type) refuse(f reflect.StructField, err error) {
	t.Kind, t.Problem = Unsupported, fmt.Sprintf("field %s: %v", f.Name, err)
}

func (t *Type) refuseTag(c candidate) {
	if !c.tag.format {
		t.refuse(c.StructField, doubtAboutTag(c.StructField))
		return
	}
	t.FormatField = &c.StructField
	t.refuse(c.StructField, errors.New("its json tag has the format option, which encoding/json refuses; remove it"))
}

func (b *builder) addField(p *Type, c candidate) {
	var tag YardTag
	if b.dialect == Yard {
		var err error
		tag, err = yardTagOf(c.StructField)
		if err != nil {
			p.refuse(c.StructField, err)
		}
	}
	f := Field{
		Name:      c.name(),
		Number:    tag.Number,
		Integers:  tag.integers,
		Type:      b.build(c.Type, tag.times),
		Declared:  &c.StructField,
		ExactCase: c.tag.exactCase,
	}
	if !c.IsExported() && c.Type.Kind() == reflect.Struct {
		f.Type = f.Type.Plain // Reflection cannot call its methods, so neither does encoding/json.
	}
	f.Quoted = c.tag.quoted && takesStringOption(c.Type)
	f.IsRest = c.isRest
	f.IsNested = c.tag.Embed && c.tag.Name == ""
	if tag.required && !f.IsRest {
		f.Required = 1 << bits.OnesCount64(p.Required)
		if f.Required == 0 {
			p.refuse(c.StructField, errors.New("a struct may have at most 64 required fields"))
		}
		p.Required |= f.Required
	} else {
		f.omitEmpty, f.omitZero, f.isZero = c.tag.omitEmpty, c.tag.omitZero, zeroTest(f.Type)
	}
	f.locate(p.Go, c.Index)
	p.Fields = append(p.Fields, f)
}

// takesStringOption reports whether that option has an effect on a field of type t.
func takesStringOption(t reflect.Type) bool {
	// From Go 1.27 a json/v2 method can see the option, and it makes "null" clear a pointer to any type with methods.
	affected := MarshalJSONTo | UnmarshalJSONFrom
	if t.Kind() == reflect.Pointer && release.V2 {
		t, affected = t.Elem(), JSONMethods
	} else {
		t = withoutPointer(t)
	}
	isScalar := t.Kind() <= reflect.Float64 || t.Kind() == reflect.String
	return isScalar || t != timeType && methodsOf(reflect.PointerTo(t)).HasAny(affected)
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
