package schema

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"time"

	"github.com/marshalyard/yard/internal/typeinfo"
)

// FromGo returns the shape of a Go type. Named scalars and collections lose their
// names, and a generic struct becomes an ordinary one.
func FromGo(t reflect.Type) (*Schema, error) {
	r := reader{schema: new(Schema), names: nameSet{}, structs: map[*typeinfo.Type]string{}, open: map[*typeinfo.Type]bool{}}
	root := r.shape(typeinfo.For(t), "Message")
	r.schema.Root, r.schema.Name = root, root.Name
	if root.Kind != Object {
		r.schema.Name = r.names.unique(typeName(packagePath.ReplaceAllString(t.Name(), " "), "Message"))
	}
	return r.schema, r.err
}

// packagePath matches what qualifies a type's argument in reflection's name for it.
var packagePath = regexp.MustCompile(`[\w./%~-]*\.`)

// A reader builds a schema from a Go type. It keeps the first error, and goes on.
type reader struct {
	schema  *Schema
	names   nameSet
	structs map[*typeinfo.Type]string
	open    map[*typeinfo.Type]bool // The collections that have been entered since the last struct.
	err     error
}

func (r *reader) refuse(t *typeinfo.Type, why string) *Type {
	r.err = cmp.Or(r.err, fmt.Errorf("type %v: %s", t.Go, why))
	return &Type{Kind: Any}
}

// shape returns the schema's type for t. hint names the struct that t may hold, if that has no name of its own.
func (r *reader) shape(t *typeinfo.Type, hint string) *Type {
	switch kind := t.Kind; {
	case t.Go == reflect.TypeFor[time.Duration]():
		return &Type{Kind: Basic, Name: Duration}
	case t.Go == reflect.TypeFor[json.RawMessage]():
		return &Type{Kind: Raw}
	case t.Go.Kind() == reflect.Interface:
		return &Type{Kind: Any}
	case kind == typeinfo.Custom:
		return r.custom(t, hint)
	case kind == typeinfo.Unsupported:
		return r.refuse(t, cmp.Or(t.Problem, "no format can carry it"))
	case kind == typeinfo.Number:
		return &Type{Kind: Number}
	case kind == typeinfo.Bytes:
		return &Type{Kind: Bytes}
	case kind == typeinfo.Time:
		return &Type{Kind: Time, Times: t.TimeFormat}
	case kind == typeinfo.Struct:
		return r.object(t, hint)
	case kind < typeinfo.Slice: // The kinds before Slice are scalars.
		return &Type{Kind: Basic, Name: t.Go.Kind().String()}
	case r.open[t]:
		return r.refuse(t, "it holds itself with no struct in between")
	}
	r.open[t] = true
	defer delete(r.open, t)
	kinds := map[typeinfo.Kind]Kind{typeinfo.Slice: Slice, typeinfo.Array: Array, typeinfo.Map: Map, typeinfo.Pointer: Pointer}
	shape := &Type{Kind: kinds[t.Kind], Len: t.Len, Elem: r.shape(t.Elem, hint)}
	if t.Kind == typeinfo.Map {
		shape.Key = r.key(t, hint)
	}
	return shape
}

// key returns the shape of a map's keys.
func (r *reader) key(t *typeinfo.Type, hint string) *Type {
	if t.KeyKind == typeinfo.Custom || t.KeyKind == typeinfo.Unsupported {
		return r.shape(t.Key, hint)
	}
	return &Type{Kind: Basic, Name: t.Key.Go.Kind().String()}
}

func (r *reader) custom(t *typeinfo.Type, hint string) *Type {
	switch {
	case t.Methods&typeinfo.JSONMethods == 0:
		return r.shape(t.Plain, hint)
	case t.Go.Name() == "":
		return r.refuse(t, "it has a marshaler but no name")
	}
	type binary interface {
		encoding.BinaryMarshaler
		encoding.BinaryUnmarshaler
	}
	return &Type{
		Kind: Custom, Name: t.Go.PkgPath() + "." + t.Go.Name(), Methods: t.Methods,
		Binary: reflect.PointerTo(t.Go).Implements(reflect.TypeFor[binary]()),
	}
}

func (r *reader) object(t *typeinfo.Type, hint string) *Type {
	if name, ok := r.structs[t]; ok {
		return &Type{Kind: Object, Name: name}
	}
	s := &Struct{Name: r.names.unique(typeName(packagePath.ReplaceAllString(t.Go.Name(), " "), hint)), Reserved: t.Reserved}
	r.structs[t] = s.Name
	r.schema.Structs = append(r.schema.Structs, s)
	outer := r.open
	r.open = map[*typeinfo.Type]bool{}
	s.Fields = r.fields(cmp.Or(t.Nested, t), s.Name)
	if t.Nested != nil {
		s.Flat, s.Reserved = r.fields(t, s.Name), t.Nested.Reserved
	}
	if unknown := cmp.Or(t.Nested, t).Unknown; len(unknown) > 0 {
		names := newFieldNames()
		for _, f := range s.Fields {
			names.unique(f.Name)
		}
		s.Unknown = names.unique(fieldName(unknown[0].Name))
	}
	r.open = outer
	return &Type{Kind: Object, Name: s.Name}
}

func (r *reader) fields(t *typeinfo.Type, structName string) []Field {
	var fields []Field
	names := newFieldNames()
	numbers := t.NumbersInOrder()
	for i := range t.Fields {
		source := &t.Fields[i]
		f := Field{
			Name: names.unique(fieldName(source.Declared.Name)), Key: source.Name, Number: numbers[i],
			Quoted: source.Quoted, ExactCase: source.ExactCase, Required: source.Required != 0, Integers: source.Integers,
		}
		f.Type = r.shape(source.Type, typeName(structName+" "+f.Name, "Message"))
		f.OmitEmpty, f.OmitZero = source.Omits()
		f.Embed = source.IsRest || source.IsNested
		// Such a field is absent when its embedded struct is nil, which takes a type that can be nil.
		if source.Indirect {
			f.OmitZero, f.Required = true, false
			if !f.Type.nilable() {
				f.Type = &Type{Kind: Pointer, Elem: f.Type}
			}
		}
		fields = append(fields, f)
	}
	return fields
}

func (t *Type) nilable() bool {
	return t.Kind == Pointer || t.Kind == Slice || t.Kind == Map || t.Kind == Bytes || t.Kind == Any || t.Kind == Raw
}
