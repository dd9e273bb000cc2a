package capturefile

import (
	"fmt"
	"reflect"
)

// A Kind says which fields of a Type are set.
type Kind string

// The kinds.
const (
	Named   Kind = "named"   // It has a Name, and a Package unless it is predeclared, as string and any are.
	Pointer Kind = "pointer" // It has an Elem.
	Slice   Kind = "slice"   // It has an Elem.
	Array   Kind = "array"   // It has a Len and an Elem.
	Map     Kind = "map"     // It has a Key and an Elem.
	Literal Kind = "literal" // It is any other type without a name, such as a struct. Name has reflect's text for it.
)

// A Type describes a Go type well enough for another program to name it.
type Type struct {
	Kind Kind `json:"kind"`
	// Package is an import path, or "main" for the package that File.Program names.
	Package string `json:"package,omitempty"`
	// Name includes a generic type's arguments, with their import paths: Page[example.com/shop.Order].
	Name string `json:"name,omitempty"`
	Len  int    `json:"len,omitempty"`
	Key  *Type  `json:"key,omitempty"`
	Elem *Type  `json:"elem,omitempty"`
}

// TypeOf describes t.
func TypeOf(t reflect.Type) Type {
	if t.Name() != "" {
		return Type{Kind: Named, Package: t.PkgPath(), Name: t.Name()}
	}
	if t == reflect.TypeFor[any]() {
		return Type{Kind: Named, Name: "any"}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return Type{Kind: Pointer, Elem: new(TypeOf(t.Elem()))}
	case reflect.Slice:
		return Type{Kind: Slice, Elem: new(TypeOf(t.Elem()))}
	case reflect.Array:
		return Type{Kind: Array, Len: t.Len(), Elem: new(TypeOf(t.Elem()))}
	case reflect.Map:
		return Type{Kind: Map, Key: new(TypeOf(t.Key())), Elem: new(TypeOf(t.Elem()))}
	default:
		return Type{Kind: Literal, Name: t.String()}
	}
}

// String spells the type as Go does, but with whole import paths.
func (t Type) String() string {
	switch {
	case t.Kind == Pointer:
		return "*" + t.Elem.String()
	case t.Kind == Slice:
		return "[]" + t.Elem.String()
	case t.Kind == Array:
		return fmt.Sprintf("[%d]%s", t.Len, t.Elem)
	case t.Kind == Map:
		return fmt.Sprintf("map[%s]%s", t.Key, t.Elem)
	case t.Package != "":
		return t.Package + "." + t.Name
	}
	return t.Name
}

// isWhole reports whether the type has all the fields that its kind needs.
func (t *Type) isWhole() bool {
	if t == nil {
		return false
	}
	switch t.Kind {
	case Named, Literal:
		return t.Name != ""
	case Pointer, Slice, Array:
		return t.Elem.isWhole()
	case Map:
		return t.Key.isWhole() && t.Elem.isWhole()
	}
	return false
}
