// Package program turns a Go type into the list of operations that encodes it.
//
// Every encoder works from such a list, which is a Routine. All that can be known from
// the type is decided when the routine is compiled: each field's key, when the field is
// left out, and whether a marshaler is called. A struct, a slice or a map refers to the
// routine of what it holds, so a recursive type needs nothing special.
//
// The routine for struct{ ID string; Items []Item } in JSON has three operations:
//
//	String     key `{"ID":`     at offset 0
//	Slice      key `"Items":`   at offset 16, with the routine of Item
//	EndObject
//
// A routine has two executors, which write the same bytes. Each engine has one in Go,
// which can run any operation. On amd64 there is also a kernel in assembly. It runs the
// common operations, and hands any other to the Go executor and then goes on.
package program

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Code says what an operation writes after its key.
type Code uint8

// The kernel runs these. Its dispatch depends on their order.
const (
	String Code = iota
	Int
	Bool
	Uint
	Float64
	Float32

	Call      // It runs another routine on the value.
	Slice     // It runs another routine on each element.
	Head      // It writes only its key, which starts a struct.
	Count     // It writes the head of a map, with the number of fields that are not left out.
	Array     // It is Slice for an array.
	End       // It ends a routine, and writes nothing.
	EndObject // It ends the routine of a struct in JSON, with its closing brace.
	Null      // It is what the kernel makes of a Nullable operation whose value is nil.
)

// Only the Go executors run these.
const (
	Bytes Code = Null + 1 + iota
	ByteArray
	Floats // It writes a slice or an array of float64 in JSON.
	Time
	EmbeddedTime // It writes a struct whose MarshalJSON is that of the time that it embeds.
	Duration
	Number
	Quoted // It runs another routine, and puts the result in a string.
	Map
	Interface
	Marshaler     // It calls the format's own method, such as MarshalJSON or MarshalCBOR.
	MarshalerTo   // It calls MarshalJSONTo, and runs another routine if that declines.
	TextMarshaler // It calls AppendText or MarshalText.
	// Rest writes the members in a struct's Rest. In CBOR and MessagePack, whose head must count
	// them, it is the struct's only operation, and runs another routine for the named fields.
	Rest
	ThroughJSON // It writes in a binary format what JSON makes of the value.
	Zigzag      // It and the rest, up to Unsupported, are Protobuf's alone.
	Fixed32
	Fixed64
	Integers  // It writes a packed list whose elements have one of the three codes above.
	Generated // It writes a message that protobuf-go may have to encode.
	Unsupported
)

// Flags adjust an operation.
type Flags uint8

// The flags.
const (
	// Indirect means that the operation's place holds a pointer to the value.
	Indirect Flags = 1 << iota
	// Delimited makes the last byte of the key the start of a Protobuf length, which
	// covers all that the operation writes after it.
	Delimited
	// NewLine starts an indented line before the key.
	NewLine

	// The others are for the kernel, and Routine.Add works them out.

	// Tested means that the field is left out if the word at Test has no bit of Mask.
	Tested
	// Nullable means that the value is null if the first word at its place is zero.
	Nullable
	// LongKey means that the key goes on in KeyRest.
	LongKey
	// InGo means that the kernel hands the operation back, unless Tested leaves it out.
	InGo
	// Ends marks an End and an EndObject. It is the top bit, which the kernel tests as a sign.
	Ends
)

// An Omission says when a field is left out.
type Omission uint8

// The omissions.
const (
	IfNil Omission = iota + 1
	IfNoLength
	IfZeroBits  // It is an integer, a bool, or a float whose negative zero is written.
	IfZeroFloat // It is a zero of either sign.
	IfNoEntries
	IfAsked // Source.IsOmitted decides.
)

// KeyRoom is how much of a key an Op holds.
const KeyRoom = 32

// An Op writes one field, one element, or a bracket. It holds what is needed for a common
// value, and leaves the rest in its Source so that a routine takes few cache lines.
type Op struct {
	Key    [KeyRoom]byte // It is the start of the key, padded.
	Offset mem.Offset    // It is the place of the value, inside the routine's value.
	Code   Code
	Flags  Flags
	Omit   Omission // It is 0 for a value that is always written.
	KeyLen uint8    // It stops at twice KeyRoom, past which the kernel takes no key.
	Size   uint8    // It is the count of bytes in an integer or a float. For an EndObject, it is 1 if some field is always written.
	// Prefix is MessagePack's first byte for an integer that is written in all of its Size. It is otherwise 0.
	Prefix uint8
	Levels uint8 // It is how much deeper the values of Routine nest than this one.

	Test  int64  // It is for Tested: an offset from the routine's value, or for one that Ends, that value's size.
	Mask  uint64 // It is for Tested.
	First *Op    // It is the first operation of Routine, or for one that Ends, of its own.
	*Source
}

// A Source is the part of an Op that is not needed for a common value.
type Source struct {
	KeyRest [KeyRoom]byte
	KeyText string // It is the whole key.

	Type  *typeinfo.Type  // It is the type of the value, after any Indirect.
	Field *typeinfo.Field // It is nil unless the value is a field.
	// Routine encodes the value of a Call or a Quoted, or an element of a slice, an array or a map.
	Routine *Routine
	// KeyRoutine encodes a map's key, if that is not written as text.
	KeyRoutine *Routine
	IsOmitted  func(mem.Ref) bool

	Stride uintptr // It is the size of an element.
	Length int64   // It is the length of an array. For a Count, it is how many fields are always written.
	Tests  []Test  // For a Count, it has one for each other field.

	// Handed is what the Go executor runs when the kernel stops here: this operation,
	// and those right after it that the kernel could not run either. It goes on at After.
	Handed []Op
	After  *Op

	// Table is the Protobuf engine's own table for the message that a Generated or a Rest needs.
	Table any
	// HasNamedPointer is whether an Indirect goes through a named pointer type, which has no methods itself.
	HasNamedPointer bool
	// Methods are those of Type that may be called here.
	Methods typeinfo.Methods
}

// A Test is the Test and Mask of a field, for a Count.
type Test struct {
	Offset int64
	Mask   uint64
}

// Omits reports whether the field at r is left out. Omit must not be 0.
func (op *Op) Omits(r mem.Ref) bool {
	switch op.Omit {
	case IfNil:
		return r.IsNil()
	case IfNoLength:
		return r.Len() == 0
	case IfZeroBits:
		return r.HasZeroBits(op.Size)
	case IfZeroFloat:
		if op.Size == 4 {
			return r.Float32() == 0
		}
		return r.Float64() == 0
	case IfNoEntries:
		return r.IsNil() || op.Type.Plain.Map.Len(r) == 0
	default:
		return op.IsOmitted(r)
	}
}

// PutKey writes the key at buffer[n:], which must have room for it, and returns where it
// ends. It may write KeyRoom bytes for a shorter key.
func (op *Op) PutKey(buffer []byte, n int) int {
	if op.KeyLen > KeyRoom {
		return n + copy(buffer[n:], op.KeyText)
	}
	mem.View(buffer).Put32(n, &op.Key)
	return n + int(op.KeyLen)
}

// Within adds the operation's field, if it has one, to an error's path. It returns -1.
func (op *Op) Within(trail *fault.Trail) int {
	if op.Field != nil {
		trail.Key(op.Field.Name)
	}
	return -1
}

// Elements returns the array and the length of the slice or the array at r.
func (op *Op) Elements(r mem.Ref) (array mem.Ref, length int) {
	if op.Type.Kind == typeinfo.Array {
		return r, op.Type.Len
	}
	return r.Elements(), r.Len()
}

// IsTooDeep reports whether a slice or an array of the length needs more levels than are left.
// Structs as elements count here, so that the error's path is that of the list.
func (op *Op) IsTooDeep(length, levels int) bool {
	return levels == 0 || levels == 1 && length > 0 && op.Type.Elem.Kind == typeinfo.Struct
}
