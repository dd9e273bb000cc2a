package fidelity

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"sync"

	"github.com/marshalyard/yard/internal/typeinfo"
)

// ownEncodings are the interfaces through which a type may keep a value where encoding/json does not write it.
var ownEncodings = []reflect.Type{
	reflect.TypeFor[encoding.BinaryMarshaler](),
	reflect.TypeFor[encoding.TextUnmarshaler](),
	reflect.TypeFor[json.Unmarshaler](),
	reflect.TypeFor[typeinfo.CBORMarshaler](),
	reflect.TypeFor[typeinfo.MsgPackMarshaler](),
	reflect.TypeFor[interface{ GobEncode() ([]byte, error) }](),
	reflect.TypeFor[interface{ MarshalMsg([]byte) ([]byte, error) }](),
}

// hiding caches HidesFields. It maps a reflect.Type to a bool.
var hiding sync.Map

// HidesFields reports whether t is a struct whose methods may encode its unexported fields,
// although its JSON does not show them.
func HidesFields(t *typeinfo.Type) bool {
	if t.Plain.Kind != typeinfo.Struct || t.Methods.HasAny(typeinfo.JSONMarshalers) {
		return false
	}
	hides, known := hiding.Load(t.Go)
	if !known {
		pointer := reflect.PointerTo(t.Go)
		// These two are found by name, since their arguments have the types of other libraries.
		_, encodesMsgPack := pointer.MethodByName("EncodeMsgpack")
		_, encodesJSON := pointer.MethodByName("MarshalJSONTo")
		hasMethods := encodesMsgPack || encodesJSON || slices.ContainsFunc(ownEncodings, pointer.Implements)
		hides = hasMethods && !IsGenerated(t.Go) // A message's unexported fields are its runtime's own.
		hiding.Store(t.Go, hides)
	}
	return hides.(bool)
}

// IsGenerated reports whether t is a generated Protobuf message, or embeds one.
func IsGenerated(t reflect.Type) bool {
	_, ok := reflect.PointerTo(t).MethodByName("ProtoReflect")
	return ok
}

// unexported reports each unexported field that is set in the struct want and not in got. It does not
// compare two values that are both set, since such a field may be a cache or hold a function.
func (c *comparison) unexported(want, got reflect.Value) {
	for i := range want.NumField() {
		f := want.Type().Field(i)
		if f.IsExported() || !isSet(want.Field(i)) || isSet(got.Field(i)) {
			continue
		}
		c.enter(member(f.Name))
		c.differ(Bypassed, func() (string, string) { return show(want.Field(i)), Absent })
		c.leave()
	}
}

// isSet reports whether v holds any data. An empty collection holds none, whether or not it is nil.
func isSet(v reflect.Value) bool {
	switch {
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Map:
		return v.Len() > 0
	case v.Type() == timeType && v.CanInterface():
		return !timeIn(v).IsZero()
	}
	return !v.IsZero()
}
