package msglayout

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/marshalyard/yard/internal/base/mem"
)

func needRawAccess(t *testing.T) {
	t.Helper()
	if !mem.HasRawAccess() {
		t.Skip("this build recognizes no layout")
	}
}

func TestGeneratedMessagesAndAllThatTheyHoldAreRecognized(t *testing.T) {
	needRawAccess(t)
	seen := map[*Layout]bool{}
	var visit func(*Layout)
	visit = func(l *Layout) {
		if l == nil || !l.Recognized {
			t.Fatalf("%v is not recognized", l)
		}
		seen[l] = true
		for _, f := range l.Fields {
			if f.Child != nil && !seen[f.Child] {
				visit(f.Child)
			}
		}
	}
	for _, m := range []proto.Message{new(descriptorpb.FileDescriptorSet), new(structpb.Struct)} {
		l, _ := Of(m)
		visit(l)
	}
}

type embedsPointer struct{ *structpb.Value }

type embedsStruct struct{ structpb.Value }

type embedsInterface struct{ proto.Message }

func TestOtherMessagesAreNotRecognized(t *testing.T) {
	value := structpb.NewBoolValue(true)
	dynamic := dynamicpb.NewMessage(value.ProtoReflect().Descriptor())
	for _, m := range []proto.Message{nil, dynamic, embedsPointer{value}, &embedsPointer{value}, new(embedsStruct), &embedsInterface{value}} {
		if l, _ := Of(m); l != nil {
			t.Errorf("%T is recognized", m)
		}
	}
}

func TestVerificationFindsAWrongOffset(t *testing.T) {
	needRawAccess(t)
	right, _ := Of(new(descriptorpb.EnumValueDescriptorProto))
	name, number := *right.Fields[0], *right.Fields[1]
	name.TestOffset, number.TestOffset = number.TestOffset, name.TestOffset
	wrong := &Layout{Struct: right.Struct, UnknownOffset: right.UnknownOffset, Fields: []*Field{&name, &number}}
	if !verify(right) || verify(wrong) {
		t.Errorf("the right layout gives %v, and the wrong one %v", verify(right), verify(wrong))
	}
}

func TestAMessageIsFilledThroughItsLayout(t *testing.T) {
	needRawAccess(t)
	got := &structpb.ListValue{Values: []*structpb.Value{structpb.NewNullValue()}}
	list, m := Of(got)
	values := list.Fields[0]
	text, object := values.Child.Fields[2], values.Child.Fields[4]
	members := object.Child.Fields[0]

	var a Allocator
	a.Start(100)
	list.Reset(m)
	add := func() mem.Ref {
		slot := a.Extend(values.Mutable(m, &a), Pointer, 1)
		slot.Point(a.Message(values.Child, 1))
		return slot.Deref()
	}
	text.Mutable(add(), &a).SetText("one")
	inner := a.Message(object.Child, 1)
	object.Mutable(add(), &a).Point(inner)
	members.Entries.Make(members.Mutable(inner, &a), 1)
	members.Entries.Put(members.Value(inner), Entry{KeyText: "key", Message: add()})
	text.Mutable(members.Entries.Append(nil, members.Value(inner))[0].Message, &a).SetText("two")
	a.Finish()

	want, err := structpb.NewList([]any{"one", map[string]any{"key": "two"}, "two"})
	if err != nil || !proto.Equal(got, want) {
		t.Errorf("got %v, want %v (%v)", got, want, err)
	}
}
