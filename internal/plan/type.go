// Package plan works out a Go type's fields, tags and custom methods, once for all formats.
package plan

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/internal/mem"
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

// Methods is a set of the custom methods that a type, or a pointer to it, has.
type Methods uint8

// The methods.
const (
	MarshalJSON Methods = 1 << iota
	UnmarshalJSON
	MarshalText
	UnmarshalText
	MarshalCBOR
	UnmarshalCBOR
	MarshalMsgPack
	UnmarshalMsgPack

	// JSONMethods are those that encoding/json calls.
	JSONMethods = MarshalJSON | UnmarshalJSON | MarshalText | UnmarshalText
	marshalers  = MarshalJSON | MarshalText | MarshalCBOR | MarshalMsgPack
)

// Has reports whether m has all of some methods.
func (m Methods) Has(some Methods) bool { return m&some == some }

// HasJSON reports whether m has MarshalJSON or UnmarshalJSON. Such a type passes through JSON both ways
// in the binary formats, so that the method that it has sees the same text as under encoding/json.
func (m Methods) HasJSON() bool { return m&(MarshalJSON|UnmarshalJSON) != 0 }

// TextOnly reports whether encoding/json both writes and reads the type as text.
func (m Methods) TextOnly() bool { return m&JSONMethods == MarshalText|UnmarshalText }

// The CBOR methods are those of fxamacker/cbor, and the MessagePack ones those of vmihailenco/msgpack.
type (
	CBORMarshaler      interface{ MarshalCBOR() ([]byte, error) }
	CBORUnmarshaler    interface{ UnmarshalCBOR([]byte) error }
	MsgPackMarshaler   interface{ MarshalMsgpack() ([]byte, error) }
	MsgPackUnmarshaler interface{ UnmarshalMsgpack([]byte) error }
)

var interfaces = map[Methods]reflect.Type{
	MarshalJSON: reflect.TypeFor[json.Marshaler](), UnmarshalJSON: reflect.TypeFor[json.Unmarshaler](),
	MarshalText: reflect.TypeFor[encoding.TextMarshaler](), UnmarshalText: reflect.TypeFor[encoding.TextUnmarshaler](),
	MarshalCBOR: reflect.TypeFor[CBORMarshaler](), UnmarshalCBOR: reflect.TypeFor[CBORUnmarshaler](),
	MarshalMsgPack: reflect.TypeFor[MsgPackMarshaler](), UnmarshalMsgPack: reflect.TypeFor[MsgPackUnmarshaler](),
}

func methodsOf(t reflect.Type) (m Methods) {
	for method, face := range interfaces {
		if t.Implements(face) {
			m |= method
		}
	}
	return m
}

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
	TimeFormat     TimeFormat
	Unnamed        bool // Whether the Go type has no name.
	// Problem says why the type is Unsupported, if not simply for its kind.
	Problem string

	// For a struct:
	Names      Names
	Required   uint64 // the fields' Required bits
	Reserved   []int  // Protobuf numbers
	Renumbered bool   // whether NumberInOrder gave any field its number
	// Withheld is the exported fields that are tagged json:"-".
	Withheld []reflect.StructField

	// Routines holds what package program has compiled for the type.
	Routines [Forms]atomic.Value
	// Protobuf is that engine's own table for the type.
	Protobuf atomic.Value

	// Index is a small number that no other plan has.
	Index int
	id    uintptr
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
	pointer = Of(v)
	if pointer.Kind != Pointer || null && pointer.Elem.Kind != Pointer || v == r.Pointer(&t.Type) {
		return nil, r, false, false
	}
	target, ok = mem.Target(v)
	const endless = 1000
	hops := 0
	for at := reflect.ValueOf(v); hops < endless && (at.Kind() == reflect.Pointer || at.Kind() == reflect.Interface); hops++ {
		if next := at.Elem(); at.Kind() == reflect.Pointer && next.Kind() == reflect.Interface && next.Elem().Equal(at) {
			break // it points at itself, which ends the chain
		}
		at = at.Elem()
	}
	return pointer, target, ok, hops == endless
}
