package mem

import "reflect"

// HasPointers reports whether the collector must scan values of type t.
func HasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && HasPointers(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if HasPointers(field.Type) {
				return true
			}
		}
		return false
	default:
		// The kinds up to Complex128 are the booleans and the numbers.
		return t.Kind() > reflect.Complex128
	}
}
