package guard

import (
	"reflect"
	"strings"
	"sync"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/syntax/binary"
)

// Extensions returns an error if MessagePack that has passed Scan has an extension value
// where the target has a map. vmihailenco/msgpack then reads the extension's content as
// the map, so a huge length or deep nesting could hide there from any scan.
func Extensions(data []byte, target any) error {
	if target == nil {
		return nil
	}
	var trail fault.Trail
	extensions(&trail, data, 0, plan.Of(target))
	return trail.Err()
}

var withMaps sync.Map // of *plan.Type to bool

func holdsMaps(t *plan.Type) bool {
	found, ok := withMaps.Load(t)
	if !ok {
		found = reachesMap(t, map[*plan.Type]bool{})
		withMaps.Store(t, found)
	}
	return found.(bool)
}

func reachesMap(t *plan.Type, seen map[*plan.Type]bool) bool {
	if t == nil || seen[t] {
		return false
	}
	seen[t] = true
	if t = t.Plain; t.Kind != plan.Struct {
		return t.Kind == plan.Map || reachesMap(t.Elem, seen)
	}
	found := false
	for i := range t.Steps {
		found = found || reachesMap(t.Steps[i].Type, seen)
	}
	for _, f := range t.Withheld {
		found = found || reachesMap(plan.For(f.Type), seen)
	}
	return found
}

// extensions returns the index after the value at i, or -1. t is nil where the type is not known.
func extensions(trail *fault.Trail, data []byte, i int, t *plan.Type) int {
	const f = binary.MsgPack
	for t != nil && t.Kind == plan.Pointer {
		t = t.Elem
	}
	h, next, _ := f.Head(data, i)
	switch {
	case t == nil || t.Methods.Has(plan.UnmarshalMsgPack) || !holdsMaps(t):
	case h.Kind == binary.Extension && t.Plain.Kind == plan.Map:
		return trail.Fail(fault.New(f.String(), fault.ErrKind, "an extension value where a map should be", "").Near(i))
	case h.Kind == binary.Array || h.Kind == binary.Map:
		for n := 0; n < int(h.N) && next >= 0; n++ {
			child := t.Plain.Elem
			if h.Kind == binary.Map {
				key := next
				if next = extensions(trail, data, key, nil); t.Plain.Kind == plan.Struct {
					_, start, _ := f.Head(data, key)
					child = fieldNamed(t.Plain, data[start:next])
				}
			} else if t.Plain.Kind == plan.Struct && n < len(t.Plain.Steps) {
				child = t.Plain.Steps[n].Type
			}
			next = extensions(trail, data, next, child)
		}
		return next
	}
	if i == 0 {
		return len(data)
	}
	next, _ = f.Skip(data, i, fault.MaxDepth, fault.MaxDepth)
	return next
}

// fieldNamed finds a field by any name that the library may know it by.
func fieldNamed(t *plan.Type, key []byte) *plan.Type {
	named := func(f *reflect.StructField) bool {
		tag, _, _ := strings.Cut(f.Tag.Get("msgpack"), ",")
		return f.Name == string(key) || tag != "" && tag == string(key)
	}
	for i := range t.Steps {
		if f := &t.Steps[i]; f.Name == string(key) || named(f.Declared) {
			return f.Type
		}
	}
	for i := range t.Withheld {
		if f := &t.Withheld[i]; named(f) {
			return plan.For(f.Type)
		}
	}
	return nil
}
