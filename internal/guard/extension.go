package guard

import (
	"reflect"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

const msgpack = binwire.MsgPack

// Extensions returns an error if MessagePack that has passed Scan has an extension value
// that may be read as a map. Where its target is a map, vmihailenco/msgpack passes over an
// extension's head and goes on, so a huge length or deep nesting could hide there from any scan.
func Extensions(data []byte, target any) error {
	for i := 0; i < len(data) && target != nil; {
		h, next, _ := msgpack.Head(data, i)
		if passesForMap(data, h, next) {
			// One timestamp in fifteen looks like a map, so the target's type must decide.
			var trail fault.Trail
			extensions(&trail, data, 0, []reflect.Type{reflect.TypeOf(target)})
			return trail.Err()
		}
		i = next
		if h.HasContent() {
			i += int(h.N)
		}
	}
	return nil
}

// passesForMap reports whether h is an extension whose content, at next, starts like a map or nil.
func passesForMap(data []byte, h binwire.Head, next int) bool {
	if h.Kind != binwire.Extension || next >= len(data) {
		return false
	}
	const fixMap, null, map16, map32 = 0x80, 0xC0, 0xDE, 0xDF
	first := data[next]
	return first&0xF0 == fixMap || first == null || first == map16 || first == map32
}

// extensions checks the value at i against every type that it may be decoded into. It returns
// the index after the value, or -1 with the error in trail.
func extensions(trail *fault.Trail, data []byte, i int, types []reflect.Type) int {
	h, next, _ := msgpack.Head(data, i)
	isContainer := h.Kind == binwire.Array || h.Kind == binwire.Map
	if len(types) == 0 || !isContainer {
		if passesForMap(data, h, next) && slices.ContainsFunc(types, isMap) {
			return trail.Fail(fault.At(i, fault.New(msgpack.String(), fault.ErrKind, "an extension value where a map should be", "")))
		}
		next, _ = msgpack.Skip(data, i, fault.MaxDepth, fault.MaxDepth)
		return next
	}
	for n := 0; n < int(h.N) && next >= 0; n++ {
		var key []byte
		if h.Kind == binwire.Map {
			_, start, _ := msgpack.Head(data, next)
			next = extensions(trail, data, next, nil)
			key = data[start:next:next]
		}
		var children []reflect.Type
		for _, t := range types {
			for _, child := range childrenOf(pointee(t), h.Kind == binwire.Map, key, n) {
				if !slices.Contains(children, child) {
					children = append(children, child)
				}
			}
		}
		next = extensions(trail, data, next, children)
	}
	return next
}

func isMap(t reflect.Type) bool { return pointee(t).Kind() == reflect.Map }

// pointee returns the type that t leads to through any pointers.
func pointee(t reflect.Type) reflect.Type {
	for hops := 0; t.Kind() == reflect.Pointer && hops < 100; hops++ { // A type can point at itself.
		t = t.Elem()
	}
	return t
}

// childrenOf returns the types that a key's value, or else the nth element, may go into under any of the library's options.
func childrenOf(t reflect.Type, keyed bool, key []byte, n int) (types []reflect.Type) {
	switch t.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map:
		return []reflect.Type{t.Elem()}
	case reflect.Struct:
	default:
		return nil
	}
	fields := allFields(t, map[reflect.Type]bool{})
	// If the library may skip or flatten a field, an element's position does not tell which field gets it.
	positional := !slices.ContainsFunc(fields, func(f reflect.StructField) bool {
		return f.Anonymous || !f.IsExported() || strings.Contains(string(f.Tag), `:"-`)
	})
	for i, f := range fields {
		matches := i == n || !positional
		if keyed {
			// The key may be the Go name, or a name or an alias in any tag.
			matches = f.Name == string(key) || mentions(f.Tag, string(key))
		}
		if matches {
			types = append(types, f.Type)
		}
	}
	return types
}

func mentions(tag reflect.StructTag, name string) bool {
	return slices.ContainsFunc([]string{`"` + name + `"`, `"` + name + ",", ":" + name, "'" + name + "'"}, func(form string) bool {
		return name != "" && strings.Contains(string(tag), form)
	})
}

// allFields returns a struct's fields. It includes embedded structs as well as their fields, hidden or not.
func allFields(t reflect.Type, seen map[reflect.Type]bool) (fields []reflect.StructField) {
	seen[t] = true
	for f := range t.Fields() {
		fields = append(fields, f)
		inner := pointee(f.Type)
		if f.Anonymous && inner.Kind() == reflect.Struct && !seen[inner] {
			fields = append(fields, allFields(inner, seen)...)
		}
	}
	return fields
}
