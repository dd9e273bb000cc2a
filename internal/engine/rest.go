package engine

import (
	"bytes"
	"reflect"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// From Go 1.27, a map or a RawMessage with the embed option holds the members that a struct has no field for.

// ReachRest returns that map or RawMessage in the struct of type t at r, and makes the
// pointers on the way. It returns false if one of them is to an unexported type.
func (s *Slab) ReachRest(t *typeinfo.Type, r mem.Ref) (*typeinfo.Type, mem.Ref, bool) {
	place, ok := t.Rest.Reach(r)
	if rest := t.Rest.Type; ok && rest.Kind == typeinfo.Pointer {
		return rest.Elem.Plain, s.Pointee(rest.Elem, place), true
	}
	return t.Rest.Type.Plain, place, ok
}

// UpdateEntry lets decode change a copy of an entry's value in the map of type t at r, and then
// stores that copy. It makes the map and the entry if they are missing, and returns what decode does.
func UpdateEntry(t *typeinfo.Type, r mem.Ref, name string, decode func(value mem.Ref) int) int {
	if r.IsNil() {
		t.Map.Make(r, 0)
	}
	entries, key := r.Value(&t.Type), reflect.ValueOf(name).Convert(t.Key.Go)
	value := mem.New(&t.Elem.Type)
	if old := entries.MapIndex(key); old.IsValid() {
		value.Value(&t.Elem.Type).Set(old)
	}
	next := decode(value)
	entries.SetMapIndex(key, value.Value(&t.Elem.Type))
	return next
}

// AddMember adds a member to the RawMessage at r, and reports whether that was empty or an object.
func AddMember(r mem.Ref, quotedName, value []byte) bool {
	const space = " \t\r\n"
	object := r.Bytes()
	if len(object) == 0 {
		object = append(object, "{}"...)
	}
	object, isObject := bytes.CutSuffix(bytes.TrimRight(object, space), []byte("}"))
	if !isObject {
		r.SetBytes(object)
		return false
	}
	object = bytes.TrimRight(object, space)
	if !bytes.HasSuffix(object, []byte("{")) && !bytes.HasSuffix(object, []byte(",")) {
		object = append(object, ',')
	}
	object = append(append(object, quotedName...), ':')
	r.SetBytes(append(append(object, value...), '}'))
	return true
}

// NotAnObject returns the error for a RawMessage with the embed option that holds something else.
func NotAnObject(format string, t *typeinfo.Type) *fault.Error {
	return fault.New(format, fault.ErrUnsupported, "field "+t.Rest.Name+" of "+t.Go.String()+" is not a JSON object", "it has the embed option")
}
