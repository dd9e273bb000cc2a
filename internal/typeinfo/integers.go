package typeinfo

import (
	"fmt"
	"reflect"
	"time"
)

// An IntegerEncoding is how an integer travels in Protobuf.
type IntegerEncoding uint8

// The encodings.
const (
	Varint IntegerEncoding = iota
	Zigzag                 // It is Protobuf's sint32 or sint64.
	Fixed                  // It is Protobuf's fixed32, fixed64, sfixed32 or sfixed64.
)

// String returns the encoding's option in a yard tag.
func (e IntegerEncoding) String() string { return [...]string{"", "zigzag", "fixed"}[e] }

// keySuffix makes an option one for a map's keys.
const keySuffix = "key"

// Integers says how the integers in a field travel, at any depth of pointers, lists and maps.
type Integers struct{ Values, Keys IntegerEncoding }

// Options returns the options of a yard tag that stand for i.
func (i Integers) Options() []string {
	var options []string
	if i.Values != Varint {
		options = append(options, i.Values.String())
	}
	if i.Keys != Varint {
		options = append(options, i.Keys.String()+keySuffix)
	}
	return options
}

// slot returns the part of i that an option sets and the encoding that it names, or nil for any other option.
func (i *Integers) slot(option string) (*IntegerEncoding, IntegerEncoding) {
	for _, encoding := range []IntegerEncoding{Zigzag, Fixed} {
		switch option {
		case encoding.String():
			return &i.Values, encoding
		case encoding.String() + keySuffix:
			return &i.Keys, encoding
		}
	}
	return nil, Varint
}

// check returns an error if an option would have no effect on a field of type t.
func (i Integers) check(t reflect.Type) error {
	hasKeys := false
	for hops := 0; hops < mostHops && isContainer(t); hops++ { // A type can be its own element.
		hasKeys = hasKeys || t.Kind() == reflect.Map && i.Keys.Suits(t.Key())
		t = t.Elem()
	}
	kinds := map[IntegerEncoding]string{Zigzag: "signed integers", Fixed: "integers"}
	if i.Keys != Varint && !hasKeys {
		return fmt.Errorf("the yard option %v%s is for a map whose keys are %s", i.Keys, keySuffix, kinds[i.Keys])
	}
	if i.Values != Varint && (!i.Values.Suits(t) || t == reflect.TypeFor[time.Duration]()) {
		return fmt.Errorf("the yard option %v is for values that travel as %s; for a map's keys, write %[1]v%[3]s", i.Values, kinds[i.Values], keySuffix)
	}
	return nil
}

// isContainer reports whether t travels as the values that it holds.
func isContainer(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Map:
		return !hasJSONMethods(t)
	case reflect.Slice, reflect.Array:
		return !hasJSONMethods(t) && t.Elem().Kind() != reflect.Uint8
	default:
		return false
	}
}

// Suits reports whether values of type t can have the encoding.
func (e IntegerEncoding) Suits(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return (zero.CanInt() || zero.CanUint() && e != Zigzag) && !hasJSONMethods(t)
}
