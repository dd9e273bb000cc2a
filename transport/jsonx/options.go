package jsonx

import (
	"bytes"
	"reflect"
	"sync"
)

// decoderOptions are those of a Decoder, which a codec.Codec lacks.
type decoderOptions struct{ useNumber, disallowUnknownFields bool }

func (o decoderOptions) areOff() bool { return o == decoderOptions{} }

// decodeWith has a library decode one value under the options.
func (o decoderOptions) decodeWith(library Library, data []byte, v any) error {
	if o.areOff() {
		return library.Unmarshal(data, v)
	}
	d := library.NewDecoder(bytes.NewReader(data))
	if o.useNumber {
		d.UseNumber()
	}
	if o.disallowUnknownFields {
		d.DisallowUnknownFields()
	}
	return d.Decode(v)
}

// holdsNumber has the answer of canHoldNumber for each reflect.Type.
var holdsNumber sync.Map

// canHoldNumber reports whether UseNumber can make a difference to a target, which it does only inside an interface.
func canHoldNumber(v any) bool {
	t := reflect.TypeOf(v)
	if t == nil {
		return false
	}
	answer, known := holdsNumber.Load(t)
	if !known {
		answer = reachesInterface(t, map[reflect.Type]bool{})
		holdsNumber.Store(t, answer)
	}
	return answer.(bool)
}

func reachesInterface(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Interface:
		return true
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return reachesInterface(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if (field.IsExported() || field.Anonymous) && reachesInterface(field.Type, seen) {
				return true
			}
		}
	}
	return false
}

// pointee returns what v points at. The result is not valid if v is nil or no pointer.
func pointee(v any) reflect.Value {
	if pointer := reflect.ValueOf(v); pointer.Kind() == reflect.Pointer {
		return pointer.Elem()
	}
	return reflect.Value{}
}
