package schema

import (
	"cmp"
	"math/bits"

	"github.com/marshalyard/yard/internal/base/display"
)

// Infer returns the types that hold every sample so far, and a few notes for the user on
// choices that may surprise. name is any text, from which the root type's name is made.
//
// Through encoding/json the types give each sample back, with two exceptions. A member
// that is null in some samples and absent from others comes back absent. A number or a
// time may be spelled another way.
func (s *Samples) Infer(name string) (*Schema, []string) {
	name = typeName(name, "Message")
	return s.infer(name, cmp.Or(singular(name), name)) // The file orders.ndjson holds values of Order.
}

// InferAs is Infer with the exact name of the root type, for which IsTypeName must hold.
func (s *Samples) InferAs(name string) (*Schema, []string) { return s.infer(name, name) }

func (s *Samples) infer(name, nameIfStruct string) (*Schema, []string) {
	var in inference
	schema := &Schema{Name: name}
	schema.Root = in.element(&s.root, site{})
	if schema.Root.Kind == Object {
		schema.Name = nameIfStruct
	}
	schema.Structs = in.shapes.declare(schema)
	return schema, in.remarks.notes()
}

type inference struct {
	shapes  shapes
	remarks remarks
}

// A site says where a place is.
type site struct {
	path       string // A JSON Pointer, with * for an index or a map's key.
	key, outer string // The keys of the nearest field, and of the field around that.
	element    bool   // Whether an array or a map lies between the nearest field and the place.
}

func (s site) field(key string) site {
	return site{path: s.path + display.PointerStep(key), key: key, outer: s.key}
}

func (s site) inside() site {
	s.path, s.element = s.path+"/*", true
	return s
}

// element returns the type for a place that cannot be absent.
func (in *inference) element(p *place, at site) *Type {
	t := in.value(p, at)
	if p.seen.any(sawNull) && !t.nilable() {
		t = &Type{Kind: Pointer, Elem: t}
	}
	return t.foundAt(p)
}

// foundAt notes which kinds the place lacks, if the type leaves that open.
func (t *Type) foundAt(p *place) *Type {
	if t.nilable() && !p.seen.any(sawTooDeep) {
		t.Unseen = (sawNull | valueKinds) &^ p.seen
	}
	return t
}

// value returns the type for a place's values other than null.
func (in *inference) value(p *place, at site) *Type {
	switch kinds := p.seen & valueKinds; {
	case p.seen.any(sawTooDeep):
		in.remarks.add(tooDeep, at.path)
		return &Type{Kind: Raw}
	case bits.OnesCount(uint(kinds)) > 1:
		t := untyped(p)
		why := mixedAsAny
		if t.Kind == Raw {
			why = mixedAsRaw
		}
		in.remarks.add(why, at.path)
		return t
	case kinds == sawBool:
		return &Type{Kind: Basic, Name: "bool"}
	case kinds == sawNumber:
		t := numberType(p.seen)
		if t.Kind == Number {
			in.remarks.add(longNumber, at.path)
		}
		return t
	case kinds == sawString && p.seen.any(sawText):
		return &Type{Kind: Basic, Name: "string"}
	case kinds == sawString:
		return &Type{Kind: Time}
	case kinds == sawArray:
		return &Type{Kind: Slice, Elem: in.element(p.elements, at.inside())}
	case kinds == sawObject:
		return in.object(p, at)
	}
	return &Type{Kind: Any}
}

func (in *inference) object(p *place, at site) *Type {
	if values, why := p.asMap(); values != nil {
		in.remarks.add(why, at.path)
		return &Type{Kind: Map, Key: &Type{Kind: Basic, Name: "string"}, Elem: in.element(values, at.inside())}
	}
	fields, names := make([]Field, len(p.members)), newFieldNames()
	for i, m := range p.members {
		optional := m.present < p.objects
		fields[i] = Field{
			Name: names.unique(fieldName(m.key)), Key: m.key, Number: i + 1,
			Type: in.member(m, optional, at.field(m.key)), OmitEmpty: optional,
		}
	}
	return in.shapes.intern(fields, at)
}

func (in *inference) member(m *member, optional bool, at site) *Type {
	if m.repeated && m.seen.any(sawArray|sawObject) {
		// encoding/json decodes the second value on top of the first, unless it has no type.
		in.remarks.add(repeatedKey, at.path)
		return untyped(&m.place).foundAt(&m.place)
	}
	if !optional {
		return in.element(&m.place, at)
	}
	t := in.value(&m.place, at)
	// omitempty drops an empty slice or map as well as a nil one.
	wouldDropEmpty := (t.Kind == Slice || t.Kind == Map) && m.seen.any(sawEmpty)
	if !t.nilable() || wouldDropEmpty {
		t = &Type{Kind: Pointer, Elem: t}
	}
	return t.foundAt(&m.place)
}

// untyped returns a type that holds any value. In an any, every number is a float64.
func untyped(p *place) *Type {
	if p.holds(sawInexact | sawTooDeep) {
		return &Type{Kind: Raw}
	}
	return &Type{Kind: Any}
}
