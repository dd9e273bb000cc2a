package typeinfo

import (
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/mem"
)

// A Field is one member of a struct, as encoding/json sees it.
type Field struct {
	// Indirect is whether it lies behind an embedded pointer, so that Reach must be asked when decoding.
	Indirect bool
	Quoted   bool // It says that the json tag has the string option.
	Offset   mem.Offset
	Type     *Type
	Required uint64 // It is a bit of its own if the field is required, and otherwise 0.

	// IsRest marks the field that holds a struct's other members. Only Protobuf knows it by its Name.
	IsRest bool
	// IsNested marks a struct that the embed option flattens in every format but Protobuf. See Type.Nested.
	IsNested bool
	// ExactCase is whether a key that differs from Name in case is another key.
	ExactCase bool

	// IsIntKey is whether the key is the integer IntKey, and not Name.
	IsIntKey bool
	IntKey   int64
	// IsRenamed is whether other libraries write the field under another key, which is an alias.
	IsRenamed bool
	// isShadowed is whether the field is written, but its name fills another when it is read.
	isShadowed bool

	Index  int
	Name   string
	GoPath []string // It has the Go names of the embedded structs, and then its own.
	Number int      // It is the Protobuf number, or 0 if the field has none.
	// Integers says how its integers travel in Protobuf.
	Integers Integers
	// Declared is the field itself, with its Index from the outer struct.
	Declared *reflect.StructField
	// Via is the embedded pointers on the way to it. Offset counts from the last one's target.
	Via []Hop

	omitEmpty, omitZero bool
	isZero              func(mem.Ref) bool

	// In a foreign dialect taggedOmitEmpty is what the tag says. omitEmpty is then set if encoding/json's test will do,
	// and isEmpty if the library has its own.
	taggedOmitEmpty bool
	isEmpty         func(mem.Ref) bool
}

// A Hop is an embedded pointer on the way to a field.
type Hop struct {
	Offset   mem.Offset
	Target   mem.Type
	index    []int // It leads there from the outer struct.
	settable bool
}

// SharesHop reports whether another field of the same struct lies behind the pointer that is f.Via[i].
func (f *Field) SharesHop(other *Field, i int) bool {
	return i < len(other.Via) && slices.Equal(f.Via[i].index, other.Via[i].index)
}

// IsOmitted reports whether the field's tag says to leave out the value at r.
func (f *Field) IsOmitted(r mem.Ref) bool {
	return f.isLeftOutAsEmpty(r) || f.omitZero && f.isZero(r)
}

func (f *Field) isLeftOutAsEmpty(r mem.Ref) bool {
	if f.isEmpty != nil {
		return f.isEmpty(r)
	}
	return f.omitEmpty && f.Type.Plain.isEmpty(r)
}

// NeedsAsking reports whether only a call of IsOmitted can tell if the field is left out.
func (f *Field) NeedsAsking() bool { return f.isEmpty != nil || f.omitZero && f.Type.HasIsZero() }

// isReadByName reports whether a key with the field's name fills it.
func (f *Field) isReadByName() bool { return !f.IsIntKey && !f.isShadowed }

// Reach returns the field of the struct at r, and makes the embedded structs that are
// missing on the way. It returns false if one is of an unexported type.
func (f *Field) Reach(r mem.Ref) (mem.Ref, bool) {
	for i := range f.Via {
		h := &f.Via[i]
		r = r.Field(h.Offset)
		if r.IsNil() {
			if !h.settable {
				return r, false
			}
			r.Point(mem.New(&h.Target))
		}
		r = r.Deref()
	}
	return r.Field(f.Offset), true
}

// Unsettable returns the unexported type for which Reach can return false.
func (f *Field) Unsettable() reflect.Type {
	i := slices.IndexFunc(f.Via, func(h Hop) bool { return !h.settable })
	return f.Via[i].Target.Go
}

// Contents returns the map or the RawMessage that a field with IsRest has in the struct at r,
// with its type. It returns false if a pointer on the way is nil.
func (f *Field) Contents(r mem.Ref) (*Type, mem.Ref, bool) {
	r, ok := f.in(r)
	if !ok {
		return nil, r, false
	}
	if f.Type.Kind != Pointer {
		return f.Type.Plain, r, true
	}
	if r.IsNil() {
		return nil, r, false
	}
	return f.Type.Elem.Plain, r.Deref(), true
}

// Named returns a struct's fields, but for its Rest.
func (t *Type) Named() []Field {
	if t.Rest != nil {
		return t.Fields[:len(t.Fields)-1]
	}
	return t.Fields
}

func (t *Type) isEmpty(r mem.Ref) bool {
	switch t.Kind {
	case String, Number:
		return r.Text() == ""
	case Bool:
		return !r.Bool()
	case Int:
		return r.Int(uint8(t.Size)) == 0
	case Uint:
		return r.Uint(uint8(t.Size)) == 0
	case Float32:
		return r.Float32() == 0
	case Float64:
		return r.Float64() == 0
	case Slice, Bytes:
		return r.Len() == 0
	case Array:
		return t.Len == 0
	case Map:
		return r.IsNil() || r.Value(&t.Type).Len() == 0
	case Pointer, Interface:
		return r.IsNil()
	default:
		return false
	}
}

type zeroer interface{ IsZero() bool }

// HasIsZero reports whether omitzero asks a method of the type.
func (t *Type) HasIsZero() bool {
	face := reflect.TypeFor[zeroer]()
	return t.Go.Implements(face) || reflect.PointerTo(t.Go).Implements(face)
}

// zeroTest returns the test behind omitzero, which prefers the type's own IsZero.
func zeroTest(t *Type) func(mem.Ref) bool {
	face := reflect.TypeFor[zeroer]()
	switch kind := t.Go.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Interface) && t.Go.Implements(face):
		return func(r mem.Ref) bool {
			v := reflect.ValueOf(r.Value(&t.Type).Interface())
			return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() || v.Interface().(zeroer).IsZero()
		}
	case reflect.PointerTo(t.Go).Implements(face):
		return func(r mem.Ref) bool { return r.Pointer(&t.Type).(zeroer).IsZero() }
	}
	return func(r mem.Ref) bool { return r.Value(&t.Type).IsZero() }
}

// Missing returns the first required field whose bit is not in seen.
func (t *Type) Missing(seen uint64) *Field {
	for i := range t.Fields {
		if f := &t.Fields[i]; f.Required&^seen != 0 {
			return f
		}
	}
	return nil
}

// Omits returns the field's omitempty and omitzero options, as far as they apply.
func (f *Field) Omits() (empty, zero bool) { return f.omitEmpty, f.omitZero }
