// Package typeinfo works out a Go type's fields, tags and custom methods, once for all formats.
package typeinfo

import (
	"reflect"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/internal/base/mem"
)

// A Kind says how an engine handles a type.
type Kind uint8

// The kinds.
const (
	Unsupported Kind = iota // see Type.Problem
	Bool
	Int
	Uint
	Float32
	Float64
	String
	Number // json.Number
	Bytes
	Time
	Slice
	Array
	Map
	Pointer
	Interface
	Struct
	Custom // it has Methods; Plain is the type without them
)

// A TimeFormat is how a time travels.
type TimeFormat uint8

// The time formats.
const (
	NativeTime TimeFormat = iota
	Unix
	UnixMilli
	RFC3339
)

// String returns the format's option in a yard tag.
func (f TimeFormat) String() string { return [...]string{"", "unix", "unixmilli", "rfc3339"}[f] }

// Time returns the time that is n units of Unix or UnixMilli, in UTC.
func (f TimeFormat) Time(n int64) time.Time {
	if f == Unix {
		return time.Unix(n, 0).UTC()
	}
	return time.UnixMilli(n).UTC()
}

// Counts reports whether a time travels as an integer.
func (f TimeFormat) Counts() bool { return f == Unix || f == UnixMilli }

// A Type is the plan for one Go type. It does not change once it is handed out.
type Type struct {
	Kind Kind
	mem.Type
	// Steps is a struct's fields.
	Steps []Field
	// Rest is the last of Steps, if that is a map or a RawMessage that holds the members which no other field has.
	Rest *Field

	Elem *Type // of a pointer, slice, array or map, and of Bytes
	Key  *Type // of a map
	Len  int   // of an array

	// For a map:
	Map mem.Map
	// KeyKind is how its keys are written: as a String, an Int, a Uint, or the text of a Custom type.
	KeyKind Kind

	Methods      Methods // of a pointer to it, or of an interface type itself
	ValueMethods Methods // those that need no address
	// HasPointerMethods is whether encoding can call a method with a pointer into the value.
	HasPointerMethods bool
	// HasUnmarshalers is the same for decoding, and leaves out the methods of time.Time.
	HasUnmarshalers bool
	// MarshalsAsTime is whether its MarshalJSON is that of a time that it embeds, at TimeOffset.
	MarshalsAsTime bool
	TimeOffset     mem.Offset
	Plain          *Type
	// Older is the type without MarshalJSONTo and UnmarshalJSONFrom, for when they decline.
	Older      *Type
	TimeFormat TimeFormat
	Unnamed    bool // Whether the Go type has no name.
	// Problem says why the type is Unsupported, if not simply for its kind.
	Problem string
	// FormatField is the field for whose format option encoding/json refuses a struct.
	FormatField *reflect.StructField

	// For a struct:
	Names      Names
	Required   uint64 // the fields' Required bits
	Reserved   []int  // Protobuf numbers
	Renumbered bool   // whether NumberInOrder gave any field its number
	// Withheld is the exported fields that are tagged json:"-".
	Withheld []reflect.StructField

	// Routines holds what package program has compiled for the type.
	Routines [Forms]atomic.Value
	// Nested is the struct as Protobuf has it, if that differs: a field that has both the embed option and a number stays whole.
	Nested *Type
	// Protobuf is that engine's own table for the type.
	Protobuf atomic.Value

	// Index is a small number that no other plan has.
	Index   int
	Dialect Dialect
	id      uintptr
}

// Forms bounds the forms of package program.
const Forms = 32

// Receiver returns what the type's custom methods can be called on. It is nil only for a nil interface.
func (t *Type) Receiver(r mem.Ref) any {
	if t.Plain.Kind == Interface {
		return r.Value(&t.Type).Interface()
	}
	return r.Pointer(&t.Type)
}

// Dynamic returns the value in an interface.
func (t *Type) Dynamic(r mem.Ref) any {
	if t.IsAny() {
		return r.Any()
	}
	return r.Value(&t.Type).Interface()
}

// SetNull does what null does in encoding/json: it clears what can be nil, and leaves the rest.
func (t *Type) SetNull(r mem.Ref) {
	switch t.Kind {
	case Pointer, Slice, Bytes, Map, Interface:
		if !r.IsNil() {
			r.Value(&t.Type).SetZero()
		}
	default:
	}
}

// Held returns the pointer that an interface holds and its target, if a decoder should
// write there instead of replacing the interface's value. cyclic is whether following
// pointers and interfaces from there never ends.
func (t *Type) Held(r mem.Ref, null bool) (pointer *Type, target mem.Ref, ok, cyclic bool) {
	if r.IsNil() {
		return nil, r, false, false
	}
	v := t.Dynamic(r)
	pointer = t.Dialect.Of(v)
	if pointer.Kind != Pointer || null && pointer.Elem.Kind != Pointer || v == r.Pointer(&t.Type) {
		return nil, r, false, false
	}
	target, ok = mem.Target(v)
	hops := 0
	for at := reflect.ValueOf(v); hops < mostHops && (at.Kind() == reflect.Pointer || at.Kind() == reflect.Interface); hops++ {
		if next := at.Elem(); at.Kind() == reflect.Pointer && next.Kind() == reflect.Interface && next.Elem().Equal(at) {
			break // it points at itself, which ends the chain
		}
		at = at.Elem()
	}
	return pointer, target, ok, hops == mostHops
}
