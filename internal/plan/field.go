package plan

import (
	"reflect"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/program"
)

// A Field is one member of a struct, as encoding/json sees it.
type Field struct {
	Kind Kind
	Size uint8 // of a scalar, in bytes
	// Conditional is whether Find must be asked for the field's place, when encoding.
	Conditional bool
	// Indirect is whether it lies behind an embedded pointer, so that Reach must be asked when decoding.
	Indirect bool
	Quoted   bool // the json tag's string option
	Offset   mem.Offset
	Type     *Type
	Required uint64 // a bit of its own, or 0
	Keys     [forms]Key

	Index  int
	Name   string
	GoPath []string // the Go names of the embedded structs, and then its own
	Number int      // for Protobuf; 0 if it has none
	// Declared is the field itself, with its Index from the outer struct.
	Declared *reflect.StructField

	via                 []hop
	omitEmpty, omitZero bool
	isZero              func(mem.Ref) bool
}

// A hop is an embedded pointer on the way to a field.
type hop struct {
	offset   mem.Offset
	target   mem.Type
	settable bool
}

// Place returns the field of the struct at r, or false if it is behind a nil pointer.
func (f *Field) Place(r mem.Ref) (mem.Ref, bool) {
	for i := range f.via {
		if r = r.Field(f.via[i].offset); r.IsNil() {
			return r, false
		}
		r = r.Deref()
	}
	return r.Field(f.Offset), true
}

// Find is Place, but also returns false if the field's tag says to leave it out.
func (f *Field) Find(r mem.Ref) (mem.Ref, bool) {
	r, ok := f.Place(r)
	return r, ok && (!f.omitEmpty || !f.Type.Plain.isEmpty(r)) && (!f.omitZero || !f.isZero(r))
}

// Reach is Place for decoding: it makes the embedded structs that are missing. It
// returns false if one is of an unexported type.
func (f *Field) Reach(r mem.Ref) (mem.Ref, bool) {
	for i := range f.via {
		h := &f.via[i]
		if r = r.Field(h.offset); r.IsNil() {
			if !h.settable {
				return r, false
			}
			r.Point(mem.New(&h.target))
		}
		r = r.Deref()
	}
	return r.Field(f.Offset), true
}

// Emptiness says which bytes of the field are zero when it is to be left out, if that
// is all there is to it. It is for record kernels, so words have 8 bytes.
func (f *Field) Emptiness() (offset int64, size uint8, simple bool) {
	t := f.Type.Plain
	switch kind := t.Kind; {
	case f.Indirect || f.omitZero && (t != f.Type || t.Go.NumMethod()+reflect.PointerTo(t.Go).NumMethod() > 0 || kind > String && kind != Pointer):
		return 0, 0, false
	case kind == String || kind == Number || kind == Slice || kind == Bytes:
		return 8, 8, true
	case kind == Pointer || kind == Interface:
		return 0, 8, true
	case kind == Float64:
		return 0, program.NegativeZero, true
	default:
		return 0, uint8(t.Size), kind >= Bool && kind <= Uint && t.Size != 2
	}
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

// Present returns how many fields of the struct at r are to be written.
func (t *Type) Present(r mem.Ref) int {
	n := len(t.Steps)
	for _, f := range t.conditional {
		if _, present := f.Find(r); !present {
			n--
		}
	}
	return n
}

// Missing returns the first required field whose bit is not in seen.
func (t *Type) Missing(seen uint64) *Field {
	for i := range t.Steps {
		if f := &t.Steps[i]; f.Required&^seen != 0 {
			return f
		}
	}
	return nil
}

// Omits returns the field's omitempty and omitzero options, as far as they apply.
func (f *Field) Omits() (empty, zero bool) { return f.omitEmpty, f.omitZero }
