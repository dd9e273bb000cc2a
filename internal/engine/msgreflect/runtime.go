// Package msgreflect registers protobuf-go's reflection with package protomsg. It has no API: each
// codec for messages imports it, so that the guard and a rollout understand what that codec is given.
package msgreflect

import (
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/base/protomsg"
)

func init() { protomsg.Registered = runtime{} }

// runtime implements protomsg.Runtime.
type runtime struct{}

func reflectionOf(m any) protoreflect.Message { return m.(proto.Message).ProtoReflect() }

func (runtime) IsMessage(v any) bool {
	_, ok := v.(proto.Message)
	return ok
}

func (runtime) Name(m any) string {
	descriptor := reflectionOf(m).Descriptor()
	if descriptor == nil { // It is a zero dynamicpb.Message.
		return ""
	}
	return string(descriptor.FullName())
}

func (runtime) New(m any) any { return reflectionOf(m).New().Interface() }

func (runtime) Marshal(format string, m any) ([]byte, error) {
	if format == mediatype.ProtoJSON {
		return protojson.Marshal(m.(proto.Message))
	}
	return proto.Marshal(m.(proto.Message))
}

func (runtime) Unmarshal(format string, data []byte, m any) error {
	if format == mediatype.ProtoJSON {
		return protojson.Unmarshal(data, m.(proto.Message))
	}
	return proto.Unmarshal(data, m.(proto.Message))
}

func (runtime) HideData(m any, steps []string) {
	message := reflectionOf(m).Descriptor()
	isInCollection := false
	for i, name := range steps {
		steps[i] = "*"
		if isInCollection {
			isInCollection = false
			continue
		}
		field := fieldInJSON(message, name)
		message = nil
		if field != nil {
			steps[i] = nameOf(field)
			message, isInCollection = messageIn(field), field.IsList() || field.IsMap()
		}
	}
}

// fieldInJSON returns the field that a key stands for, or nil. message may be nil.
func fieldInJSON(message protoreflect.MessageDescriptor, key string) protoreflect.FieldDescriptor {
	if message == nil {
		return nil
	}
	// The keys in the JSON of these types are data, even if one happens to be a field's name.
	switch name, _ := strings.CutPrefix(string(message.FullName()), "google.protobuf."); name {
	case "Any", "Struct", "Value", "ListValue":
		return nil
	}
	if field := message.Fields().ByJSONName(key); field != nil {
		return field
	}
	return message.Fields().ByTextName(key)
}

// nameOf returns a field's step in a path: its name in the .proto file, or an extension's full name in brackets.
func nameOf(field protoreflect.FieldDescriptor) string {
	if field.IsExtension() {
		return field.TextName()
	}
	return string(field.Name())
}

// messageIn returns the message that a field, its elements or its map's values are. It returns nil if they are scalars.
func messageIn(field protoreflect.FieldDescriptor) protoreflect.MessageDescriptor {
	if field.IsMap() {
		return field.MapValue().Message()
	}
	return field.Message()
}
