package msgengine

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// foreignOptions returns the options with which protobuf-go is to write a message at the top, or an error for a cycle.
func foreignOptions(message proto.Message, options proto.MarshalOptions) (proto.MarshalOptions, error) {
	mayBePartial, err := checkDynamic(message)
	if !mayBePartial {
		// This spares protobuf-go its own search for required fields, which pays for the one just made.
		options.AllowPartial = true
	}
	return options, err
}

// handOver has protobuf-go write the fields of a message.
func (e *encoder) handOver(message proto.Message, pos int) int {
	mayBePartial, err := checkDynamic(message)
	if err != nil {
		e.fail(err)
		return pos
	}
	e.mayBePartial = e.mayBePartial || mayBePartial

	options := proto.MarshalOptions{AllowPartial: true, Deterministic: e.deterministic}
	data, err := options.MarshalAppend(e.spare[:0], message)
	// Protobuf-go makes this check of each message inside another. It finds the unknown fields that a MessageSet has lost.
	options.UseCachedSize = true
	if err == nil && options.Size(message) != len(data) {
		err = protoimpl.X.NewError("marshaling %s: size mismatch", proto.MessageName(message))
	}
	if err != nil {
		e.fail(err)
		return pos
	}
	return e.fromSpare(data, pos)
}

// fromSpare writes bytes that protobuf-go has appended to the spare buffer.
func (e *encoder) fromSpare(data []byte, pos int) int {
	e.spare = data
	if len(data) > longestCopied {
		e.spare = nil // The output keeps it.
	}
	return e.raw(data, e.room(pos))
}

// lazy writes a lazy field of the message m. As in protobuf-go, one that has not been decoded
// is written as it came, unless the output must be deterministic.
func (e *encoder) lazy(op *writeOp, m mem.Ref, pos int) int {
	f, layout := op.field, op.child.layout
	if f.IsUndecoded(m) {
		if !e.deterministic {
			return e.undecoded(layout.LazyRecord(m), uint32(f.Descriptor.Number()), pos)
		}
		layout.Message(m).ProtoReflect().Get(f.Descriptor) // This decodes it.
	}
	decoded, place := &op.parts[0], f.Value(m)
	if f.Shape == msglayout.Single {
		return e.message(decoded, place.DerefAtomically(), pos)
	}
	list := *mem.As[[]mem.Ref](place)
	for i := len(list) - 1; i >= 0; i-- {
		pos = e.message(decoded, list[i], pos)
	}
	return pos
}

// undecoded writes the bytes, tags included, that a record has for a field.
func (e *encoder) undecoded(record msglayout.LazyRecord, number uint32, pos int) int {
	// Unless the decode allowed partial messages, it has checked the required fields in these bytes.
	e.mayBePartial = e.mayBePartial || record.AllowedPartial()
	data, _ := record.AppendField(e.spare[:0], number)
	return e.fromSpare(data, pos)
}

// checkDynamic returns an error for a dynamic message that contains itself, on which protobuf-go would overflow the stack.
// It also reports whether a required field may be missing, as one may in a message of any other type.
func checkDynamic(message proto.Message) (mayBePartial bool, err error) {
	m, ok := message.(*dynamicpb.Message)
	if !ok || m == nil {
		return true, nil
	}
	var s dynamicSearch
	s.message(m, nil, 1)
	return s.mayBePartial, s.err
}

// A dynamicSearch visits the dynamic messages inside one another. It finds a cycle as isOwnAncestor does:
// its functions take the depth, and as the landmark the message at the last depth that was a power of two.
type dynamicSearch struct {
	err          error
	mayBePartial bool // It is whether a required field may be missing.
}

func (s *dynamicSearch) message(m, landmark *dynamicpb.Message, depth int) {
	if m == landmark {
		s.err = cycleError{m.Descriptor().FullName()}
		return
	}
	if depth&(depth-1) == 0 {
		landmark = m
	}
	descriptor := m.Descriptor()
	required := descriptor.RequiredNumbers()
	for i := range required.Len() {
		s.mayBePartial = s.mayBePartial || !m.Has(descriptor.Fields().ByNumber(required.Get(i)))
	}
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		s.field(field, value, landmark, depth+1)
		return s.err == nil
	})
}

func (s *dynamicSearch) field(field protoreflect.FieldDescriptor, value protoreflect.Value, landmark *dynamicpb.Message, depth int) {
	switch {
	case field.Message() == nil, field.IsMap() && field.MapValue().Message() == nil:
	case field.IsMap():
		value.Map().Range(func(_ protoreflect.MapKey, entry protoreflect.Value) bool {
			s.child(entry, landmark, depth)
			return s.err == nil
		})
	case field.IsList():
		list := value.List()
		for i := 0; i < list.Len() && s.err == nil; i++ {
			s.child(list.Get(i), landmark, depth)
		}
	default:
		s.child(value, landmark, depth)
	}
}

// child passes over a generated message, which would take longer to search through protoreflect than to write.
func (s *dynamicSearch) child(value protoreflect.Value, landmark *dynamicpb.Message, depth int) {
	if m, ok := value.Message().(*dynamicpb.Message); ok {
		s.message(m, landmark, depth)
	} else {
		s.mayBePartial = true
	}
}
