// Package msglayout knows where the fields of a generated Protobuf message lie in memory, and allocates such messages.
// The engines for the wire format and for JSON both build their plans from it.
//
// A message is a mem.Ref to its struct. To read one:
//
//	layout, m := msglayout.Of(message) // A nil layout means that protobuf-go must do the work.
//	for _, f := range layout.Fields {
//		if f.Has(m) {
//			place := f.Value(m) // f.Shape and f.Storage say what lies there.
//		}
//	}
//
// To fill one, with an Allocator a between its Start and Finish:
//
//	layout.Reset(m)
//	name.Mutable(m, a).SetText(a.Text(input))
//	a.Extend(items.Mutable(m, a), msglayout.Pointer, 1).Point(a.Message(items.Child, 1))
//
// The open struct, hybrid and Opaque APIs all look the same through a Field. A layout is worked out from the struct's
// tags, and then verified by setting each field through protobuf-go and looking for it. One that fails any check is
// not Recognized. Nor is any under the nounsafe tag, or where mem.HasRawAccess is false for another reason.
package msglayout

import (
	"reflect"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"

	"github.com/marshalyard/yard/internal/base/mem"
)

// A Layout describes one Go type of message. It does not change once it is built, apart from the two plans.
type Layout struct {
	// Recognized is whether the layout has been verified. If not, only the plans and the methods Message and
	// New may be used. It says nothing of the layouts of the fields' messages.
	Recognized bool
	// WirePlan and JSONPlan are where the two engines keep what they have compiled from the layout.
	WirePlan, JSONPlan atomic.Value

	Descriptor protoreflect.MessageDescriptor
	Struct     mem.Type
	Fields     []*Field // They are in the descriptor's order, and include the members of oneofs.
	Oneofs     []*Oneof // They are in the descriptor's order, without the synthetic ones of proto3's optional.
	Required   []*Field
	// UnknownOffset is the offset of the []byte of unknown fields.
	UnknownOffset uintptr
	// ExtensionsOffset is the offset of the map of extensions, or 0 if the message has no extension ranges.
	ExtensionsOffset uintptr

	lazyOffset uintptr // It is the offset of protobuf-go's record of the lazy fields, or 0.

	typeID uintptr  // It is the mem.TypeID of a pointer to the struct.
	index  int      // It is the place of the type's block in an Allocator.
	slice  mem.Type // It is a slice of the struct, by growing which a block is allocated.
	info   mem.Ref  // It is what protobuf-go keeps in the first word of a message that it has seen.
}

// Of returns the layout of m's type and the place of its struct. The place does not exist if m is a nil pointer.
// The layout is nil if m is nil or its type is not recognized.
func Of(m proto.Message) (*Layout, mem.Ref) {
	id := mem.TypeID(m)
	l := recent[slotOf(id)].Load()
	if l == nil || l.typeID != id {
		l = find(m)
	}
	if !l.Recognized {
		return nil, mem.Ref{}
	}
	place, _ := mem.Target(m)
	return l, place
}

const recentBits = 12

// recent is a hash table in front of all, in which a type may have any of a few neighbouring slots.
var recent [1 << recentBits]atomic.Pointer[Layout]

// all maps the reflect.Type of each message to its *Layout.
var all sync.Map

var unrecognized = new(Layout)

func slotOf(typeID uintptr) uint64 { return uint64(typeID) * goldenRatio >> (64 - recentBits) }

// goldenRatio is the multiplier of Fibonacci hashing.
const goldenRatio = 0x9E3779B97F4A7C15

// find is the slow half of Of.
func find(m proto.Message) *Layout {
	if m == nil {
		return unrecognized
	}
	const neighbours = 8
	id := mem.TypeID(m)
	for i := range uint64(neighbours) {
		slot := &recent[(slotOf(id)+i)%uint64(len(recent))]
		l := slot.Load()
		if l == nil {
			l = forType(reflect.TypeOf(m))
			slot.CompareAndSwap(nil, l)
		}
		if l.typeID == id {
			return l
		}
	}
	return forType(reflect.TypeOf(m))
}

// Message returns the message at a place, which need not exist. For the type of a field that is not Recognized, it may
// be one from before protobuf-go's present API, and is then wrapped.
func (l *Layout) Message(m mem.Ref) proto.Message {
	pointer := m.Pointer(&l.Struct)
	if message, ok := pointer.(proto.Message); ok {
		return message
	}
	return protoimpl.X.ProtoMessageV2Of(pointer)
}

// New returns an empty message with an allocation of its own.
func (l *Layout) New() mem.Ref { return mem.New(&l.Struct) }

// IsEmpty reports whether the message is as a new one is.
func (l *Layout) IsEmpty(m mem.Ref) bool {
	var bits uint64
	offset, size := uintptr(wordSize), l.Struct.Size
	for ; offset+4*wordSize <= size; offset += 4 * wordSize {
		words := mem.As[[4]uint64](m.Add(offset))
		bits |= words[0] | words[1] | words[2] | words[3]
	}
	for ; offset < size; offset += wordSize {
		bits |= m.Word(offset)
	}
	return bits == 0
}

// Reset does what the message's own Reset method does.
func (l *Layout) Reset(m mem.Ref) {
	if !l.IsEmpty(m) {
		m.Value(&l.Struct).SetZero()
	}
	m.Point(l.info)
}

// Unknown returns the message's unknown fields.
func (l *Layout) Unknown(m mem.Ref) []byte { return m.Add(l.UnknownOffset).Bytes() }

// A LazyRecord is protobuf-go's record of the lazy fields that it has left as bytes. protobuf-go does not promise
// these methods. If a release drops one, it must cost such messages their layout, and not break the build.
type LazyRecord interface {
	AllowedPartial() bool
	AppendField(dst []byte, number uint32) ([]byte, bool)
}

// LazyRecord returns the message's record. Some field must be IsUndecoded.
func (l *Layout) LazyRecord(m mem.Ref) LazyRecord {
	return any(*mem.As[protoimpl.LazyUnmarshalInfo](m.Add(l.lazyOffset))).(LazyRecord)
}

// Extensions returns the place of the message's extensions. ExtensionsOffset must not be 0.
func (l *Layout) Extensions(m mem.Ref) *protoimpl.ExtensionFields {
	return mem.As[protoimpl.ExtensionFields](m.Add(l.ExtensionsOffset))
}

// HasExtensions reports whether the message holds any extension.
func (l *Layout) HasExtensions(m mem.Ref) bool {
	return l.ExtensionsOffset != 0 && len(*l.Extensions(m)) > 0
}

// HasRequired reports whether the message's own required fields are all set.
func (l *Layout) HasRequired(m mem.Ref) bool {
	for _, f := range l.Required {
		if !f.MayHave(m) {
			return false
		}
	}
	return true
}
