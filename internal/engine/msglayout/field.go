package msglayout

import (
	"math/bits"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/mem"
)

const wordSize = mem.WordSize

// A Shape is how many values a field holds.
type Shape uint8

// The shapes.
const (
	Single Shape = iota // The place holds one value.
	List                // The place holds a slice of values.
	Map                 // The place holds a map, which the field's Entries reads and fills.
)

// A Storage is how one value lies in memory.
type Storage uint8

// The storages. Those up to Bits64 hold no pointer.
const (
	Bits8   Storage = iota // A bool, or a byte of unknown fields.
	Bits32                 // An int32, uint32, float32 or enum.
	Bits64                 // An int64, uint64 or float64.
	Text                   // A string.
	Bytes                  // A []byte.
	Pointer                // A pointer to a message. It may be nil even in a list, a map or a oneof, and then means an empty one.
)

// Size returns the size of one value in bytes.
func (s Storage) Size() uintptr { return uintptr(sizes[s&7]) }

var sizes = [8]uint8{Bits8: 1, Bits32: 4, Bits64: 8, Text: 16, Bytes: 24, Pointer: 8}

// A Field is one field of a Layout.
type Field struct {
	// The field is unset if the word at TestOffset in the message has none of the bits of TestMask. See MayHave.
	TestOffset uintptr
	TestMask   uint64
	// Offset is that of the struct's field. For a member of a oneof, that is the oneof's interface.
	Offset uintptr
	// Indirect is whether the struct's field is a pointer to the place of the value: an optional scalar
	// such as a *int32, or the *[]*T of the Opaque API.
	Indirect bool
	// HasBit is whether TestMask is a presence bit of the Opaque API, which must be set along with the value.
	HasBit bool
	// Lazy is whether protobuf-go may have left the field as bytes. See IsUndecoded.
	Lazy bool
	// CheckUTF8 is whether the wire format refuses a string of the field that is not UTF-8. It covers a map's keys too.
	CheckUTF8 bool

	Shape   Shape
	Storage Storage           // For a list it is that of an element, and for a map that of a value.
	Kind    protoreflect.Kind // It describes the same value as Storage.
	Child   *Layout           // It is nil unless Storage is Pointer, and need not be Recognized.

	KeyKind protoreflect.Kind // It is 0 unless the field is a map.
	Entries Entries           // It is nil unless the field is a map.

	Oneof *Oneof // It is nil unless the field is a member of one.
	// Wrapper is the first word of the oneof's interface when it holds this member. The second points at the value.
	Wrapper mem.Ref

	Descriptor protoreflect.FieldDescriptor
}

// MayHave is the quick half of Has: one load and a mask. It is exact, but may also be true for a member of a oneof
// that holds another, for an empty map, and for an empty list that is Indirect.
func (f *Field) MayHave(m mem.Ref) bool { return m.Word(f.TestOffset)&f.TestMask != 0 }

// Has reports whether the field is populated, as protoreflect defines that.
func (f *Field) Has(m mem.Ref) bool {
	switch {
	case !f.MayHave(m):
		return false
	case f.Oneof != nil:
		return m.Add(f.Offset).Deref() == f.Wrapper
	case f.Shape == Map:
		return f.Entries.Len(m.Add(f.Offset)) > 0
	case f.Shape == List && f.Indirect:
		return f.IsUndecoded(m) || f.Value(m).Len() > 0
	}
	return true
}

// IsUndecoded reports whether protobuf-go has left the field as bytes. Its Value must then not be used, until
// a Get through protoreflect has decoded it.
func (f *Field) IsUndecoded(m mem.Ref) bool {
	return f.Lazy && f.MayHave(m) && !m.Add(f.Offset).DerefAtomically().Exists()
}

// Value returns the place of a field that the message Has: of its value, its slice or its map.
// The pointer to a lazy field's message must be read atomically, since another reader may be trying to decode it too.
func (f *Field) Value(m mem.Ref) mem.Ref {
	place := m.Add(f.Offset)
	switch {
	case f.Oneof != nil:
		return place.Add(wordSize).Deref()
	case f.Indirect:
		return place.DerefAtomically()
	}
	return place
}

// Mutable marks the field as present and returns its place, which holds the earlier value or else zero.
// The caller must then store a message in a Pointer that is nil, and a slice that is not nil in Bytes with presence.
func (f *Field) Mutable(m mem.Ref, a *Allocator) mem.Ref {
	place := m.Add(f.Offset)
	if f.HasBit {
		*mem.As[uint64](m.Add(f.TestOffset)) |= f.TestMask
	}
	switch {
	case f.Oneof != nil:
		value := place.Add(wordSize)
		if place.Deref() != f.Wrapper || value.IsNil() {
			value.Point(a.Value(f.Storage))
			place.SetMethodTable(f.Wrapper)
		}
		return value.Deref()
	case !f.Indirect:
		return place
	case !place.IsNil():
	case f.Shape == List:
		place.Point(a.Value(Bytes)) // All slices look alike to the collector.
	default:
		place.Point(a.Value(f.Storage))
	}
	return place.Deref()
}

// A Oneof is a set of fields that share an interface. Each has a wrapper type, which is a struct of just its value.
type Oneof struct {
	Offset     uintptr
	Members    []*Field // They are in the descriptor's order.
	Descriptor protoreflect.OneofDescriptor

	// byWrapper is a hash table with linear probing, which is never full.
	byWrapper []*Field
	shift     uint8
}

// Which returns the member that is set, or nil.
func (o *Oneof) Which(m mem.Ref) *Field {
	place := m.Add(o.Offset)
	if place.Add(wordSize).IsNil() {
		return nil
	}
	return o.byWrapper[o.slotOf(place.Deref())]
}

// slotOf returns the slot that has the member with a wrapper, or else the free one where it belongs.
func (o *Oneof) slotOf(wrapper mem.Ref) int {
	i := int(uint64(wrapper.Address()) * goldenRatio >> (o.shift & 63))
	for o.byWrapper[i] != nil && o.byWrapper[i].Wrapper != wrapper {
		i = (i + 1) & (len(o.byWrapper) - 1)
	}
	return i
}

func (o *Oneof) indexMembers() {
	width := bits.Len(uint(4 * len(o.Members)))
	o.byWrapper, o.shift = make([]*Field, 1<<width), uint8(64-width)
	for _, f := range o.Members {
		o.byWrapper[o.slotOf(f.Wrapper)] = f
	}
}

// ChecksUTF8 reports whether protobuf-go refuses a string of the field that is not UTF-8, in the wire format.
func ChecksUTF8(field protoreflect.FieldDescriptor) bool {
	if field.Kind() != protoreflect.StringKind {
		return false
	}
	// No public method gives the resolved feature of an edition.
	if resolved, ok := field.(interface{ EnforceUTF8() bool }); ok && field.Syntax() == protoreflect.Editions {
		return resolved.EnforceUTF8()
	}
	return field.Syntax() == protoreflect.Proto3
}
