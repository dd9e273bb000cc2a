package msgreflect

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/marshalyard/yard/internal/base/protomsg"
)

// unknownFields is the step in a path for all of a message's unknown fields. Their numbers come from the data.
const unknownFields = "(unknown fields)"

// Compare leaves the verdict to proto.Equal, and walks the messages only to say where they differ.
func (runtime) Compare(want, got any, visitor protomsg.Visitor) {
	if proto.Equal(want.(proto.Message), got.(proto.Message)) {
		return
	}
	c := comparison{Visitor: visitor}
	c.messages(reflectionOf(want), reflectionOf(got))
	if !c.found {
		c.differ(false, "a message", "another message")
	}
}

type comparison struct {
	protomsg.Visitor
	found bool
}

func (c *comparison) differ(isLoss bool, want, got string) {
	c.found = true
	c.Differ(isLoss, want, got)
}

func (c *comparison) messages(want, got protoreflect.Message) {
	if want.Descriptor() != got.Descriptor() {
		c.differ(false, "a "+string(want.Descriptor().FullName()), "a "+string(got.Descriptor().FullName())+" of another descriptor")
		return
	}
	var fields []protoreflect.FieldDescriptor
	for field := range want.Range {
		fields = append(fields, field)
	}
	for field := range got.Range {
		if !want.Has(field) {
			fields = append(fields, field)
		}
	}
	slices.SortFunc(fields, func(x, y protoreflect.FieldDescriptor) int { return cmp.Compare(x.Number(), y.Number()) })

	for _, field := range fields {
		c.Field(nameOf(field))
		switch {
		case field.IsList():
			c.lists(want.Get(field).List(), got.Get(field).List())
		case field.IsMap():
			c.maps(want.Get(field).Map(), got.Get(field).Map())
		default:
			c.values(valueIfSet(want, field), valueIfSet(got, field))
		}
		c.Leave()
	}
	c.unknown(want.GetUnknown(), got.GetUnknown())
}

// valueIfSet returns a field's value, or the invalid Value.
func valueIfSet(m protoreflect.Message, field protoreflect.FieldDescriptor) protoreflect.Value {
	if !m.Has(field) {
		return protoreflect.Value{}
	}
	return m.Get(field)
}

func (c *comparison) lists(want, got protoreflect.List) {
	if want.Len() != got.Len() {
		const words = "a list of length %d"
		c.differ(got.Len() < want.Len(), fmt.Sprintf(words, want.Len()), fmt.Sprintf(words, got.Len()))
		return
	}
	for i := range want.Len() {
		c.Element(i)
		c.values(want.Get(i), got.Get(i))
		c.Leave()
	}
}

func (c *comparison) maps(want, got protoreflect.Map) {
	var keys []protoreflect.MapKey
	for key := range want.Range {
		keys = append(keys, key)
	}
	for key := range got.Range {
		if !want.Has(key) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(x, y protoreflect.MapKey) int { return cmp.Compare(x.String(), y.String()) })
	for _, key := range keys {
		c.Entry(key.String())
		c.values(want.Get(key), got.Get(key))
		c.Leave()
	}
}

// values compares two messages or two scalars. One of them may be invalid, which means that it is not set.
func (c *comparison) values(want, got protoreflect.Value) {
	wantMessage, hasWant := want.Interface().(protoreflect.Message)
	gotMessage, hasGot := got.Interface().(protoreflect.Message)
	switch {
	case hasWant && hasGot:
		c.messages(wantMessage, gotMessage)
	case hasWant:
		c.differ(true, "a message", "nothing")
	case hasGot:
		c.differ(false, "nothing", "a message")
	case !want.Equal(got):
		c.found = true
		c.Scalars(want.Interface(), got.Interface())
	}
}

// unknown compares unknown fields as proto.Equal does, to which the order of different numbers does not matter.
func (c *comparison) unknown(want, got protoreflect.RawFields) {
	holding := func(fields protoreflect.RawFields) proto.Message {
		m := new(emptypb.Empty)
		m.ProtoReflect().SetUnknown(fields)
		return m
	}
	if bytes.Equal(want, got) || proto.Equal(holding(want), holding(got)) {
		return
	}
	c.Field(unknownFields)
	c.differ(len(got) < len(want), fmt.Sprint(len(want), " bytes"), fmt.Sprint(len(got), " bytes"))
	c.Leave()
}
