package msglayout

import (
	"bytes"
	"reflect"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/marshalyard/yard/internal/base/mem"
)

// generatedInfo returns protobuf-go's record of a message's type. It returns nil if the message has reflection
// or methods of its own, since it may then mean something other than its struct says.
func generatedInfo(pointer any) *protoimpl.MessageInfo {
	message, ok := pointer.(proto.Message)
	if !ok {
		return nil
	}
	reflected, usual := message.ProtoReflect(), new(emptypb.Empty).ProtoReflect()
	if reflect.TypeOf(reflected) != reflect.TypeOf(usual) || reflected.Interface() != message {
		return nil
	}
	methods, usualMethods := reflected.ProtoMethods(), usual.ProtoMethods()
	if methods != nil && usualMethods != nil { // Both are nil under protobuf-go's build tag protoreflect.
		isUsual := sameCode(methods.Marshal, usualMethods.Marshal) &&
			sameCode(methods.Unmarshal, usualMethods.Unmarshal) &&
			sameCode(methods.CheckInitialized, usualMethods.CheckInitialized)
		if !isUsual {
			return nil
		}
	}
	info, _ := reflected.Type().(*protoimpl.MessageInfo)
	return info
}

func sameCode[Func any](a, b Func) bool {
	return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer()
}

// verify sets each field of a new message through protobuf-go, and reports whether the layout finds it there.
func verify(l *Layout) bool {
	for _, f := range l.Fields {
		m := l.New()
		populate(l.Message(m).ProtoReflect(), f)
		for _, other := range l.Fields {
			if other.Has(m) != (other == f) {
				return false
			}
		}
		if !holdsProbe(f, f.Value(m)) {
			return false
		}
	}
	m := l.New()
	unknown := []byte{8, 1}
	l.Message(m).ProtoReflect().SetUnknown(unknown)
	return bytes.Equal(l.Unknown(m), unknown)
}

// populate gives a field one value that is not zero.
func populate(m protoreflect.Message, f *Field) {
	switch {
	case f.Shape == Map:
		entries := m.Mutable(f.Descriptor).Map()
		entries.Set(probe(f.KeyKind).MapKey(), entries.NewValue())
	case f.Shape == List:
		list := m.Mutable(f.Descriptor).List()
		list.Append(list.NewElement())
	case f.Storage == Pointer:
		m.Mutable(f.Descriptor)
	default:
		m.Set(f.Descriptor, probe(f.Kind))
	}
}

// holdsProbe reports whether a place has what populate has put in the field.
func holdsProbe(f *Field, place mem.Ref) bool {
	switch {
	case f.Shape == Map:
		return len(f.Entries.Append(nil, place)) == 1
	case f.Shape == List, f.Storage == Text, f.Storage == Bytes:
		return place.Len() == 1
	case f.Storage == Pointer:
		return !place.IsNil()
	}
	return !place.HasZeroBits(uint8(f.Storage.Size()))
}

// probe returns a value of a scalar kind that is 1, or has the length 1.
func probe(kind protoreflect.Kind) protoreflect.Value {
	switch kind {
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(true)
	case protoreflect.EnumKind:
		return protoreflect.ValueOfEnum(1)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOfInt32(1)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOfUint32(1)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return protoreflect.ValueOfInt64(1)
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOfUint64(1)
	case protoreflect.FloatKind:
		return protoreflect.ValueOfFloat32(1)
	case protoreflect.DoubleKind:
		return protoreflect.ValueOfFloat64(1)
	case protoreflect.StringKind:
		return protoreflect.ValueOfString("1")
	}
	return protoreflect.ValueOfBytes([]byte{1})
}
