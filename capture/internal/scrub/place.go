package scrub

import (
	"reflect"
	"strings"
	"sync"
)

// A place is what is known of a value from the way to it.
type place struct {
	goType reflect.Type // It is nil if it is not known, and then every key below is data.
	field  string
	depth  int
}

// indirect returns what a type's pointers lead to.
func indirect(t reflect.Type) reflect.Type {
	for range maxDepth { // A named pointer type can point at itself.
		if t == nil || t.Kind() != reflect.Pointer {
			return t
		}
		t = t.Elem()
	}
	return nil
}

// owner returns the place's type if that is a struct, and otherwise nil.
func (p place) owner() reflect.Type {
	if t := indirect(p.goType); t != nil && t.Kind() == reflect.Struct {
		return t
	}
	return nil
}

// member returns the place of the value under a key, and whether the key is the name of a field.
func (p place) member(key string) (inner place, isField bool) {
	inner = place{field: p.field, depth: p.depth + 1}
	if t := indirect(p.goType); t != nil && t.Kind() == reflect.Map {
		inner.goType = t.Elem()
		return inner, false
	}
	inner.goType, isField = fieldType(p.owner(), key)
	if isField {
		inner.field = key
	} else {
		inner.field += "/*"
	}
	return inner, isField
}

// element returns the place of an array's element.
func (p place) element(i int) place {
	inner := place{field: p.field, depth: p.depth + 1}
	t := indirect(p.goType)
	switch {
	case t == nil:
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		inner.goType = t.Elem()
	case t.Kind() == reflect.Struct && i < len(fieldsOf(t).inOrder): // Some libraries can write a struct as an array.
		inner.goType = fieldsOf(t).inOrder[i]
	}
	return inner
}

// structFields has every name under which some library writes a struct's fields. All of them come from the
// program's source, so one that the codec at hand does not use gives nothing away.
type structFields struct {
	byName      map[string]reflect.Type
	byLowerCase map[string]reflect.Type
	inOrder     []reflect.Type
}

// knownStructs caches fieldsOf. It maps a reflect.Type to a *structFields.
var knownStructs sync.Map

// fieldType looks a key up in a struct, which may be nil.
func fieldType(owner reflect.Type, key string) (t reflect.Type, ok bool) {
	if owner == nil {
		return nil, false
	}
	fields := fieldsOf(owner)
	if t, ok = fields.byName[key]; !ok {
		t, ok = fields.byLowerCase[strings.ToLower(key)]
	}
	return t, ok
}

func fieldsOf(t reflect.Type) *structFields {
	if fields, ok := knownStructs.Load(t); ok {
		return fields.(*structFields)
	}
	fields := &structFields{byName: map[string]reflect.Type{}, byLowerCase: map[string]reflect.Type{}}
	var all []reflect.StructField
	// The search is by breadth, so that a field hides those that are embedded more deeply.
	queue := []reflect.Type{t}
	isQueued := map[reflect.Type]bool{t: true}
	for i := 0; i < len(queue); i++ {
		for field := range queue[i].Fields() {
			inner := place{goType: field.Type}.owner()
			if inner != nil && isFlattened(field) && !isQueued[inner] {
				isQueued[inner] = true
				queue = append(queue, inner)
			}
			if field.IsExported() || field.Anonymous {
				all = append(all, field)
			}
			if field.IsExported() && i == 0 {
				fields.inOrder = append(fields.inOrder, field.Type)
			}
		}
	}
	for _, field := range all {
		for _, name := range taggedNames(field.Tag) {
			fields.add(name, field.Type)
		}
	}
	for _, field := range all {
		fields.add(field.Name, field.Type)
	}
	knownStructs.Store(t, fields)
	return fields
}

func (f *structFields) add(name string, t reflect.Type) {
	if f.byName[name] == nil {
		f.byName[name] = t
	}
	if lower := strings.ToLower(name); f.byLowerCase[lower] == nil {
		f.byLowerCase[lower] = t
	}
}

func isFlattened(field reflect.StructField) bool {
	return field.Anonymous || strings.Contains(string(field.Tag), ",inline") || strings.Contains(string(field.Tag), ",embed")
}

func taggedNames(tags reflect.StructTag) []string {
	var names []string
	for _, key := range []string{"json", "cbor", "msgpack", "msg", "codec"} {
		if name, _, _ := strings.Cut(tags.Get(key), ","); name != "" {
			names = append(names, name)
		}
	}
	for option := range strings.SplitSeq(tags.Get("protobuf"), ",") {
		if name, ok := strings.CutPrefix(option, "json="); ok {
			names = append(names, name)
		}
	}
	return names
}
