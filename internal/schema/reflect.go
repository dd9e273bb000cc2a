package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"
)

// GoType returns the root type, built at run time, so that none of its structs has a
// name. The schema must come from Infer: it panics on a type that Infer never gives.
func (s *Schema) GoType() reflect.Type { return newReflector(s).of(s.Root) }

// A reflector builds reflect types for a schema's types, and each struct only once.
type reflector struct {
	declared map[string]*Struct
	built    map[string]reflect.Type
}

func newReflector(s *Schema) reflector {
	r := reflector{map[string]*Struct{}, map[string]reflect.Type{}}
	for _, declared := range s.Structs {
		r.declared[declared.Name] = declared
	}
	return r
}

var leafTypes = map[Type]reflect.Type{
	{Kind: Basic, Name: "bool"}:    reflect.TypeFor[bool](),
	{Kind: Basic, Name: "string"}:  reflect.TypeFor[string](),
	{Kind: Basic, Name: "int64"}:   reflect.TypeFor[int64](),
	{Kind: Basic, Name: "uint64"}:  reflect.TypeFor[uint64](),
	{Kind: Basic, Name: "float64"}: reflect.TypeFor[float64](),
	{Kind: Time}:                   reflect.TypeFor[time.Time](),
	{Kind: Number}:                 reflect.TypeFor[json.Number](),
	{Kind: Raw}:                    reflect.TypeFor[json.RawMessage](),
	{Kind: Any}:                    reflect.TypeFor[any](),
}

func (r reflector) of(t *Type) reflect.Type {
	switch t.Kind {
	case Pointer:
		return reflect.PointerTo(r.of(t.Elem))
	case Slice:
		return reflect.SliceOf(r.of(t.Elem))
	case Map:
		return reflect.MapOf(r.of(t.Key), r.of(t.Elem))
	case Object:
		return r.structNamed(t.Name)
	}
	leaf, ok := leafTypes[Type{Kind: t.Kind, Name: t.Name}]
	if !ok {
		panic(fmt.Sprintf("schema: the %s type %q does not come from samples; use the Go type that the schema was made from", t.Kind, t.Name))
	}
	return leaf
}

func (r reflector) structNamed(name string) reflect.Type {
	if r.built[name] == nil {
		var fields []reflect.StructField
		for _, f := range r.declared[name].Fields {
			fields = append(fields, reflect.StructField{Name: f.Name, Type: r.of(f.Type), Tag: reflect.StructTag(f.Tag())})
		}
		r.built[name] = reflect.StructOf(fields)
	}
	return r.built[name]
}
