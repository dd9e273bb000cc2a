package randvalue

import (
	"reflect"

	"github.com/marshalyard/yard/internal/typeinfo"
)

// unexported fills those unexported fields of the struct v that hold plain data. It leaves
// pointers and nested structs alone, since they may be locks or have rules of their own.
func (f *filler) unexported(v reflect.Value) {
	for i := range v.NumField() {
		declared := v.Type().Field(i)
		if declared.IsExported() || declared.Name == "_" {
			continue
		}
		t := typeinfo.For(declared.Type).Plain
		if isPlainData(t) {
			// A second pointer to the field lets reflection set it.
			field := reflect.NewAt(declared.Type, v.Field(i).Addr().UnsafePointer()).Elem()
			f.name = declared.Name
			f.value(t, field)
		}
	}
}

// isPlainData reports whether t is a scalar, or a collection of them.
func isPlainData(t *typeinfo.Type) bool {
	if t.Kind == typeinfo.Slice || t.Kind == typeinfo.Array || t.Kind == typeinfo.Map {
		t = t.Elem
	}
	return t.Kind != typeinfo.Unsupported && t.Kind < typeinfo.Slice
}
