package pbengine

import (
	"sync/atomic"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/pbruntime"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// A kind is how one value travels.
type kind uint8

const (
	kindString kind = iota
	kindInt
	kindUint
	kindFloat64
	kindBool
	kindMessage
	kindFloat32
	kindBytes
	kindByteArray
	kindTimestamp
	kindDuration
	kindCount    // A time travels as an int64.
	kindTimeText // A time travels as a string.
	kindText     // A type with text marshalers travels as a string.
	kindJSON     // Any value travels as a message that holds its JSON.
	kindZigzag
	kindFixed     // Its wire type gives its width.
	kindGenerated // It is kindMessage where protobuf-go may take over. See handover.go.
	// kindShaped stands in field.op for any field that is not one plain value.
	kindShaped
)

// A shape is how many values a field has, and where they are.
type shape uint8

const (
	single  shape = iota
	pointer       // A nil pointer is an absent field.
	slice
	array
	mapping
)

// A message is a struct, or a wrapper: a message whose one field is a whole Go value
// that Protobuf cannot nest directly.
type message struct {
	t       *typeinfo.Type
	wrapper bool
	fields  []field  // They are sorted by number.
	byTag   []*field // It is indexed by the small tags, with the wire type that the encoder writes.
	routine atomic.Pointer[program.Routine]

	required  uint64       // It has the bits of all the required fields.
	generated []*generated // It is empty for a plain struct that embeds no generated message.
	// hasProto2Text says that protobuf-go may accept a string in it that is not UTF-8. It is set only at the top level.
	hasProto2Text bool
	unknown       *typeinfo.Field // It keeps a plain struct's unknown fields, and may be nil.
	verdict       verdict         // It is kept for a second use of the message, since a handover may have dropped the first.

	runtime      *pbruntime.Type // It is set for a message of protobuf-go.
	hasState     bool            // It says that protoc-gen-go wrote that message.
	isHandedOver bool            // It says that the engine never follows that message, which then has no fields here.
	// holdsRuntime says that it or a message inside it has a runtime. It is set only at the top level.
	holdsRuntime bool
}

// A field is one numbered member of a message. What the decoder's inner loop reads comes first.
type field struct {
	// op is kind for a field that is one plain value, and otherwise kindShaped.
	op kind
	// scalarOp is the op that decoder.scalars sees. It is kindShaped for a required field, which that loop must not take.
	scalarOp kind
	size     uint8 // It is the size of an integer in bytes.
	always   bool  // It says that a zero is written too.
	tagLen   uint8
	tag      uint64 // It holds the tag's varint, with the first byte lowest.
	offset   mem.Offset

	kind     kind
	shape    shape
	packed   bool // It says that a list's numbers share one tag and one length.
	indirect bool // It says that each element is a pointer to the value.
	wire     pbwire.WireType
	number   int
	required uint64 // It is the field's bit in its message's required, or 0.

	// These are set only in a generated message.
	writesUnpacked bool // It says that a list which may come packed is written with a tag for each number.
	nilIsAbsent    bool // It says that empty bytes are a value, and only nil ones are left out.

	holder  *typeinfo.Type  // It is the field's own type, such as []*Item.
	t       *typeinfo.Type  // It is the type of each value, such as Item.
	message *message        // It describes a value of kindMessage or kindGenerated.
	asJSON  *field          // It reads a proto2 enum that has been stored as its JSON.
	entry   *message        // It describes a map's key and value, both at offset zero.
	source  *typeinfo.Field // It is nil in a wrapper.
}

// find returns the field with a number, or nil.
func (m *message) find(number int) *field {
	if i := number - 1; i < len(m.fields) && m.fields[i].number == number {
		return &m.fields[i]
	}
	low, high := 0, len(m.fields)
	for low < high {
		middle := (low + high) / 2
		if m.fields[middle].number < number {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low < len(m.fields) && m.fields[low].number == number {
		return &m.fields[low]
	}
	return nil
}

// accepts reports whether the field may come with a wire type. A list of numbers may come packed or not.
func (f *field) accepts(wireType pbwire.WireType) bool {
	return wireType == f.wire || f.packed && wireType == pbwire.Delimited
}

// within adds the field to the path of the error in trail, and returns -1.
func (f *field) within(trail *fault.Trail) int {
	if f.source != nil {
		trail.Key(f.source.Name)
	}
	return -1
}
