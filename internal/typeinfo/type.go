// Package typeinfo works out a Go type's fields, tags and custom methods, once for all formats.
//
// The result is a Type, which the comments call the type's plan. A plan follows the rules of encoding/json:
// members.go decides which fields a struct has, methods.go which methods count, and maps.go how a map's keys
// become text. keys.go builds the table in which a decoder finds the field for a key. A plan is built on
// the first use of a type, and Of finds it again in two loads.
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
	Unsupported Kind = iota // Type.Problem says why.
	Bool
	Int
	Uint
	Float32
	Float64
	String
	Number // It is a json.Number.
	Bytes
	Time
	Slice
	Array
	Map
	Pointer
	Interface
	Struct
	Custom // It has Methods, and Plain is the type without them.
)

// isScalar reports whether the kind is a bool, a number or a string.
func (k Kind) isScalar() bool { return k >= Bool && k <= String }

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
	// Fields is a struct's fields.
	Fields []Field
	// Rest is the last of Fields, if that is a map or a RawMessage that holds the members which no other field has.
	Rest *Field

	Elem *Type // It is set for a pointer, a slice, an array, a map and Bytes.
	Key  *Type // It is set for a map.
	Len  int   // It is set for an array.

	// Map has the operations on a map of this type.
	Map mem.Map
	// KeyKind is how its keys are written: as a String, an Int, a Uint, or the text of a Custom type.
	KeyKind Kind

	Methods      Methods // They are those of a pointer to the type, or of an interface type itself.
	ValueMethods Methods // They are those that need no address.
	// HasPointerMethods is whether encoding can call a method with a pointer into the value.
	HasPointerMethods bool
	// HasUnmarshalers is the same for decoding, and leaves out the methods of time.Time.
	HasUnmarshalers bool
	// MarshalsAsTime is whether its MarshalJSON is that of a time that it embeds, at TimeOffset.
	MarshalsAsTime bool
	TimeOffset     mem.Offset
	// Plain is the type without its methods. For any kind but Custom it is the type itself.
	Plain *Type
	// Older is the type without MarshalJSONTo and UnmarshalJSONFrom, for when they decline.
	Older      *Type
	TimeFormat TimeFormat
	Unnamed    bool // It says that the Go type has no name.
	// ReadsBinary is whether a pointer to the type has UnmarshalBinary, which any dialect may need for a byte string.
	ReadsBinary bool
	// EmbedsReference is whether a method of the type may be promoted through something that is nil.
	EmbedsReference bool
	// Problem says why the type is Unsupported, if not simply for its kind.
	Problem string
	// FormatField is the field for whose format option encoding/json refuses a struct.
	FormatField *reflect.StructField

	// Names finds a struct's field by its key.
	Names    Names
	Required uint64 // It has the Required bits of all the struct's fields.
	Reserved []int  // They are the Protobuf numbers that the struct has retired.
	// Unknown is the fields that are tagged yard:"unknown". They are in neither Fields nor Withheld.
	Unknown []Field
	// Withheld is the exported fields that are tagged json:"-".
	Withheld []reflect.StructField

	aliases [2]map[string]*Field // There is a map for CBOR and one for MessagePack. See Alias.

	// Only a foreign dialect sets the fields in this group.
	Builtin Builtin
	// HasFullWidth is whether an integer is written in all of its bytes, however small it is.
	HasFullWidth bool
	// IsTuple is whether a struct travels as an array of its fields, with no keys.
	IsTuple bool
	// WritesAllFields is whether a field behind a nil embedded pointer is written as null, and not left out.
	WritesAllFields bool
	// ByIntKey has the fields whose keys are integers.
	ByIntKey       map[int64]*Field
	hasValueIsZero bool

	// Routines holds what package program has compiled for the type.
	Routines [Forms]atomic.Value
	// Nested is the struct as Protobuf has it, if that differs: a field that has both the embed option and a number stays whole.
	Nested *Type
	// Protobuf is that engine's own table for the type, under each of its numberings.
	Protobuf [2]atomic.Value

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
	if pointer.Kind != Pointer || v == r.Pointer(&t.Type) {
		return nil, r, false, false
	}
	if null && pointer.Elem.Kind != Pointer {
		return nil, r, false, false // Null clears the interface itself.
	}
	target, ok = mem.Target(v)
	return pointer, target, ok, isEndless(reflect.ValueOf(v))
}

// isEndless reports whether following pointers and interfaces from a value never ends.
func isEndless(at reflect.Value) bool {
	for range mostHops {
		if at.Kind() != reflect.Pointer && at.Kind() != reflect.Interface {
			return false
		}
		next := at.Elem()
		pointsAtInterface := at.Kind() == reflect.Pointer && next.Kind() == reflect.Interface
		if pointsAtInterface && next.Elem().Equal(at) {
			return false // An interface that holds a pointer to itself is replaced, which ends the chain.
		}
		at = next
	}
	return true
}
