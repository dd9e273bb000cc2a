package convert

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/engine/pbengine"
	"github.com/marshalyard/yard/internal/schema/protofile"
)

func loadMessage(importPath protofile.ImportPath, name, message string) (protoreflect.MessageDescriptor, error) {
	file, err := importPath.Load(context.Background(), name)
	if err != nil {
		return nil, fmt.Errorf("--proto: %w", err)
	}
	return protofile.Find(file, message)
}

// keyOf returns a field's name in a document: its json_name if the file sets one, and else its own.
func keyOf(f protoreflect.FieldDescriptor) string {
	if name := string(f.Name()); f.JSONName() == pbengine.CamelCase(name) {
		return name
	}
	return f.JSONName()
}

// onlyField returns the field that a message stands for, if it is one of Protobuf's
// wrappers or of those that protobuf.Describe writes.
func onlyField(m protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	if m.Fields().Len() != 1 {
		return nil
	}
	f := m.Fields().Get(0)
	fromYard := f.Name() == pbengine.WrappedField || f.Name() == pbengine.JSONTextField
	if fromYard || m.ParentFile().Path() == "google/protobuf/wrappers.proto" {
		return f
	}
	return nil
}

// isJSONText reports whether a message's only field holds a value as JSON text.
func isJSONText(f protoreflect.FieldDescriptor) bool {
	return f.Name() == pbengine.JSONTextField && f.Kind() == protoreflect.StringKind && !f.IsList()
}

// canBeAbsent reports whether a field has a state that can stand for null.
func canBeAbsent(f protoreflect.FieldDescriptor) bool {
	return f.HasPresence() || f.IsList() || f.IsMap()
}

// holdsNull reports whether a field is a single google.protobuf.Value, which has a null of its own.
func holdsNull(f protoreflect.FieldDescriptor) bool {
	return !f.IsList() && f.Message() != nil && f.Message().FullName() == "google.protobuf.Value"
}

const (
	timestampName = "google.protobuf.Timestamp"
	durationName  = "google.protobuf.Duration"
)

// isDynamicJSON reports whether a message is one of Protobuf's own types for JSON.
func isDynamicJSON(m protoreflect.MessageDescriptor) bool {
	return m.ParentFile().Path() == "google/protobuf/struct.proto"
}
