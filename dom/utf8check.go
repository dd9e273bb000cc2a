package dom

import (
	"encoding"
	"encoding/json"
	"reflect"
	"unicode/utf8"
)

// hasInvalidUTF8 reports whether encoding/json, which has just marshalled v, had to
// replace bytes of a string in it.
func hasInvalidUTF8(v reflect.Value) bool {
	return invalidUTF8Within(v, 4*MaxDepth)
}

// The budget ends a cycle through a field that encoding/json left out for a reason not checked here.
func invalidUTF8Within(v reflect.Value, budget int) bool {
	if !v.IsValid() || budget == 0 || v.Kind() == reflect.Pointer && v.IsNil() {
		return false
	}
	self := v
	if v.CanAddr() {
		self = v.Addr()
	}
	if self.CanInterface() {
		switch x := self.Interface().(type) {
		case json.Marshaler:
			return false // its bytes are not replaced, and the parser checks them
		case encoding.TextMarshaler:
			text, _ := x.MarshalText()
			return !utf8.Valid(text)
		}
	}
	found := false
	visit := func(child reflect.Value) { found = found || invalidUTF8Within(child, budget-1) }
	switch v.Kind() {
	case reflect.String:
		return !utf8.ValidString(v.String())
	case reflect.Pointer, reflect.Interface:
		visit(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			visit(v.Index(i))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			visit(key)
			visit(value)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-" {
				visit(value)
			}
		}
	}
	return found
}
