package msgengine

import (
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// extensions writes a message's extensions, in the order of their numbers.
// Their types may be made at run time and dropped again, so nothing is compiled for them.
func (e *encoder) extensions(place mem.Ref, pos int) int {
	all := *mem.As[protoimpl.ExtensionFields](place)
	numbers := make([]int32, 0, 16)
	for number := range all {
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	for _, number := range slices.Backward(numbers) {
		extension := all[number]
		pos = e.extension(extension.Type().TypeDescriptor(), extension.Value(), pos)
	}
	return pos
}

func (e *encoder) extension(field protoreflect.FieldDescriptor, value protoreflect.Value, pos int) int {
	kind, number := field.Kind(), field.Number()
	op := newWrite(number, formsByKind[kind], false)
	if !field.IsList() {
		// Protobuf-go checks no string in an extension's list.
		op.checkUTF8 = kind == protoreflect.StringKind && msglayout.ChecksUTF8(field)
		return e.reflected(&op, kind, value, pos)
	}
	list, following := value.List(), e.length(pos)
	isPacked := field.IsPacked() && list.Len() > 0
	if isPacked {
		op.tagLength = 0
	}
	for i := list.Len() - 1; i >= 0; i-- {
		pos = e.reflected(&op, kind, list.Get(i), pos)
	}
	if isPacked {
		op.setTag(number, protowire.BytesType)
		pos = putTagged(e.view, pos, &op, uint64(e.length(pos)-following))
	}
	return pos
}

// reflected writes one value of an extension.
func (e *encoder) reflected(op *writeOp, kind protoreflect.Kind, value protoreflect.Value, pos int) int {
	pos = e.room(pos)
	switch op.form {
	case formString:
		return e.text(op, value.String(), pos)
	case formBytes:
		return e.text(op, mem.String(value.Bytes()), pos)
	case formMessage, formGroup:
		return e.reflectedMessage(op, value.Message().Interface(), pos)
	}
	return e.number(op, bitsOf(kind, value), pos)
}

func (e *encoder) reflectedMessage(op *writeOp, message protoreflect.ProtoMessage, pos int) int {
	if layout, m := msglayout.Of(message); layout != nil {
		op.child = planOf(layout)
		return e.message(op, m, pos)
	}
	if op.form == formGroup {
		e.view.PutUint64(pos-8, op.endTag())
		pos = e.room(e.handOver(message, pos-int(op.tagLength)))
		return putTag(e.view, pos, op)
	}
	following := e.length(pos)
	pos = e.room(e.handOver(message, pos))
	return putTagged(e.view, pos, op, uint64(e.length(pos)-following))
}

// bitsOf returns a number or a bool as it would lie in memory.
func bitsOf(kind protoreflect.Kind, value protoreflect.Value) uint64 {
	switch kind {
	case protoreflect.BoolKind:
		return protowire.EncodeBool(value.Bool())
	case protoreflect.EnumKind:
		return uint64(value.Enum())
	case protoreflect.FloatKind:
		return uint64(math.Float32bits(float32(value.Float())))
	case protoreflect.DoubleKind:
		return math.Float64bits(value.Float())
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind, protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return value.Uint()
	}
	return uint64(value.Int())
}
