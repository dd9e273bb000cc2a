package lab

import (
	"reflect"
	"strings"
)

// eachPart visits v and each value inside it that a codec would carry. isKey marks a map's key and its parts.
func eachPart(v any, visit func(part reflect.Value, isKey bool)) {
	type place struct {
		t       reflect.Type
		address uintptr
	}
	seen := map[place]bool{} // A type's own unmarshaler may make a cycle.
	var walk func(v reflect.Value, isKey bool)
	walk = func(v reflect.Value, isKey bool) {
		if !v.IsValid() {
			return
		}
		if v.Kind() == reflect.Pointer || v.Kind() == reflect.Map {
			at := place{v.Type(), v.Pointer()}
			if seen[at] {
				return
			}
			seen[at] = true
		}
		visit(v, isKey)
		switch v.Kind() {
		case reflect.Pointer, reflect.Interface:
			walk(v.Elem(), isKey)
		case reflect.Slice, reflect.Array:
			for i := range v.Len() {
				walk(v.Index(i), isKey)
			}
		case reflect.Map:
			for entry := v.MapRange(); entry.Next(); {
				walk(entry.Key(), true)
				walk(entry.Value(), false)
			}
		case reflect.Struct:
			for declared, field := range v.Fields() {
				if holdsData(declared) {
					walk(field, isKey)
				}
			}
		default:
		}
	}
	walk(reflect.ValueOf(v), false)
}

// holdsData reports whether codecs fill a field. The Opaque API of Protobuf has its data in unexported fields with a prefix.
func holdsData(f reflect.StructField) bool {
	visible := f.IsExported() || f.Anonymous || strings.HasPrefix(f.Name, "xxx_hidden_")
	return visible && f.Tag.Get("json") != "-"
}
