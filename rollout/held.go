package rollout

import (
	stdencoding "encoding"
	"encoding/json"
	"math/big"
	"reflect"
	"slices"
	"sync"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/base/protomsg"
)

// oddTypes are what a client's CBOR or MessagePack leaves in an interface if it has a key that is
// no string, an unknown tag or extension, or an integer past 64 bits. Few formats can carry those.
var oddTypes = []reflect.Type{
	reflect.TypeFor[map[any]any](),
	reflect.TypeFor[cbor.RawMessage](),
	reflect.TypeFor[msgpack.RawMessage](),
	reflect.TypeFor[big.Int](),
}

func isOddType(t reflect.Type) bool { return slices.Contains(oddTypes, t) }

// holdsOddType reports whether v has one of oddTypes in an interface.
func holdsOddType(v any) bool { return v != nil && slices.ContainsFunc(heldTypes(v), isOddType) }

// heldTypes returns the types that a value holds in interfaces, each once and without its pointers.
// It leaves out those that JSON decodes to, since a client chooses among them and every codec knows them.
func heldTypes(v any) []reflect.Type {
	var search heldSearch
	search.value(reflect.ValueOf(v), 0)
	return search.found
}

// A heldSearch visits a value's interfaces. Each method reports whether to go on. The search
// ends at a depth that no encoder gets past, as it would in a cycle.
type heldSearch struct{ found []reflect.Type }

// dynamic searches the value in an interface.
func (s *heldSearch) dynamic(v any, depth int) bool {
	if depth > maxSearchDepth {
		return false
	}
	switch v := v.(type) {
	case nil, bool, float64, string, json.Number:
		return true
	case []any:
		return !slices.ContainsFunc(v, func(element any) bool { return !s.dynamic(element, depth+1) })
	case map[string]any:
		for _, member := range v {
			if !s.dynamic(member, depth+1) {
				return false
			}
		}
		return true
	}
	if t := withoutPointers(reflect.TypeOf(v)); !slices.Contains(s.found, t) {
		s.found = append(s.found, t)
	}
	return s.value(reflect.ValueOf(v), depth+1)
}

func (s *heldSearch) value(v reflect.Value, depth int) bool {
	if depth > maxSearchDepth {
		return false
	}
	if !holdsInterfaces(v.Type()) {
		return true
	}
	switch v.Kind() {
	case reflect.Interface:
		return s.dynamic(v.Interface(), depth+1)
	case reflect.Pointer:
		return v.IsNil() || s.value(v.Elem(), depth+1)
	case reflect.Struct:
		for _, i := range fieldsWithInterfaces(v.Type()) {
			if !s.value(v.Field(i), depth+1) {
				return false
			}
		}
	default: // It is a slice, an array or a map.
		for _, element := range v.Seq2() {
			if !s.value(element, depth+1) {
				return false
			}
		}
	}
	return true
}

func withoutPointers(t reflect.Type) reflect.Type {
	// A named pointer type stays, since it may point at itself.
	for t.Kind() == reflect.Pointer && t.Name() == "" {
		t = t.Elem()
	}
	return t
}

// These remember the results of the functions of the same names, by reflect.Type.
var knownHoldsInterfaces, knownFieldsWithInterfaces sync.Map

// holdsInterfaces reports whether a codec can come to an interface when it encodes a value of a type.
func holdsInterfaces(t reflect.Type) bool {
	holds, ok := knownHoldsInterfaces.Load(t)
	if !ok {
		holds = leadsToInterface(t, map[reflect.Type]bool{})
		knownHoldsInterfaces.Store(t, holds)
	}
	return holds.(bool)
}

// fieldsWithInterfaces returns the indexes of the struct's fields that are encoded and hold interfaces.
func fieldsWithInterfaces(t reflect.Type) []int {
	if indexes, ok := knownFieldsWithInterfaces.Load(t); ok {
		return indexes.([]int)
	}
	var indexes []int
	for field := range t.Fields() {
		if isEncoded(field) && holdsInterfaces(field.Type) {
			indexes = append(indexes, field.Index[0])
		}
	}
	knownFieldsWithInterfaces.Store(t, indexes)
	return indexes
}

func leadsToInterface(t reflect.Type, seen map[reflect.Type]bool) bool {
	// A message's only interfaces are its oneofs, which its descriptor fixes.
	if seen[t] || marshalsItself(t) || protomsg.KindOf(t) != protomsg.None {
		return false
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Interface:
		return true
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return leadsToInterface(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if isEncoded(field) && leadsToInterface(field.Type, seen) {
				return true
			}
		}
	}
	return false
}

// marshalsItself reports whether a type has a marshaler. Such a method may take a lock, so the search must not look inside.
func marshalsItself(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	return pointer.Implements(reflect.TypeFor[json.Marshaler]()) || pointer.Implements(reflect.TypeFor[stdencoding.TextMarshaler]())
}

func isEncoded(field reflect.StructField) bool {
	promotesFields := field.Anonymous && withoutPointers(field.Type).Kind() == reflect.Struct
	return (field.IsExported() || promotesFields) && field.Tag.Get("json") != "-"
}
