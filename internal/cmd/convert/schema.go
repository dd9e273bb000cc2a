package convert

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine/pbengine"
)

// A schema says how Protobuf messages and documents correspond.
type schema struct {
	root protoreflect.MessageDescriptor
	// types has every extension, and every message that an Any may hold.
	types *protoregistry.Types
	// protoJSON is whether documents follow Protobuf's JSON mapping where yard's own differs.
	protoJSON bool
}

const (
	anyName       = "google.protobuf.Any"
	durationName  = "google.protobuf.Duration"
	emptyName     = "google.protobuf.Empty"
	fieldMaskName = "google.protobuf.FieldMask"
	listValueName = "google.protobuf.ListValue"
	nullValueName = "google.protobuf.NullValue"
	structName    = "google.protobuf.Struct"
	timestampName = "google.protobuf.Timestamp"
	valueName     = "google.protobuf.Value"
)

// maxAnyDepth bounds how many Anys may lie inside one another, since each level copies all that is inside it.
const maxAnyDepth = 100

// keyOf returns a field's name in a document. Outside Protobuf's JSON mapping, that is
// its json_name if the file sets one, and else its own.
func (s *schema) keyOf(f protoreflect.FieldDescriptor) string {
	switch name := string(f.Name()); {
	case f.IsExtension():
		return "[" + string(f.FullName()) + "]"
	case !s.protoJSON && f.JSONName() == pbengine.CamelCase(name):
		return name
	}
	return f.JSONName()
}

// fieldOf returns the field or extension of a message that a key names.
func (s *schema) fieldOf(m protoreflect.MessageDescriptor, key string) (protoreflect.FieldDescriptor, *fault.Error) {
	if f := m.Fields().ByJSONName(key); f != nil {
		return f, nil
	}
	if f := m.Fields().ByTextName(key); f != nil {
		return f, nil
	}
	hint := fmt.Sprintf("%s does not have it, so converting would drop it", m.FullName())
	if strings.HasPrefix(key, "[") && strings.HasSuffix(key, "]") {
		x, err := s.types.FindExtensionByName(protoreflect.FullName(key[1 : len(key)-1]))
		switch {
		case err != nil:
			hint += "; name the extension's file with another --proto"
		case isMessageSet(m):
			return nil, newFault(fault.ErrUnsupported, "an extension of a MessageSet", "that wire format is not supported")
		case x.TypeDescriptor().ContainingMessage().FullName() == m.FullName():
			return x.TypeDescriptor(), nil
		}
	} else if m.FullName() == anyName {
		hint = `an Any needs "@type" to say what it holds`
	}
	return nil, newFault(fault.ErrUnknownField, "unknown field", hint)
}

// heldType returns the type that an Any's URL names. depth counts the Anys around this one.
func (s *schema) heldType(url string, depth int) (protoreflect.MessageType, *fault.Error) {
	if depth >= maxAnyDepth {
		return nil, newFault(fault.ErrUnsupported, fmt.Sprintf("an Any inside %d others", depth), "that is too deep to convert")
	}
	held, err := s.types.FindMessageByURL(url)
	if err != nil {
		cause := "an Any of the unknown type " + display.Excerpt(fmt.Sprintf("%q", url[strings.LastIndexByte(url, '/')+1:]))
		return nil, newFault(fault.ErrUnsupported, cause, "name the file that declares it with another --proto")
	}
	return held, nil
}

// onlyField returns the field that a message stands for, if it is one of Protobuf's wrappers
// or, outside Protobuf's JSON mapping, one of those that protobuf.Describe writes.
func (s *schema) onlyField(m protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	if m.Fields().Len() != 1 {
		return nil
	}
	f := m.Fields().Get(0)
	fromYard := f.Name() == pbengine.WrappedField || f.Name() == pbengine.JSONTextField
	// A message that may have extensions can hold more than its one field.
	if isWrapper(m) || fromYard && !s.protoJSON && m.ExtensionRanges().Len() == 0 {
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

// holdsNull reports whether a field is a single Value or NullValue, which have a null of their own.
func holdsNull(f protoreflect.FieldDescriptor) bool {
	isValue := f.Message() != nil && f.Message().FullName() == valueName
	return !f.IsList() && (isValue || isNullValue(f))
}

func isNullValue(f protoreflect.FieldDescriptor) bool {
	return f.Enum() != nil && f.Enum().FullName() == nullValueName
}

// isDynamicJSON reports whether a message is one of Protobuf's own types for JSON.
func isDynamicJSON(m protoreflect.MessageDescriptor) bool {
	return m.FullName() == structName || m.FullName() == valueName || m.FullName() == listValueName
}

func isWrapper(m protoreflect.MessageDescriptor) bool {
	switch m.Name() {
	case "BoolValue", "BytesValue", "DoubleValue", "FloatValue", "Int32Value", "Int64Value", "StringValue", "UInt32Value", "UInt64Value":
		return m.FullName().Parent() == "google.protobuf"
	}
	return false
}

// hasSpecialJSON reports whether Protobuf's JSON mapping has a rule of its own for a message.
// An Any holds such a message under the key "value".
func hasSpecialJSON(m protoreflect.MessageDescriptor) bool {
	switch m.FullName() {
	case anyName, durationName, emptyName, fieldMaskName, timestampName:
		return true
	}
	return isWrapper(m) || isDynamicJSON(m)
}

func isMessageSet(m protoreflect.MessageDescriptor) bool {
	options, _ := m.Options().(*descriptorpb.MessageOptions)
	return options.GetMessageSetWireFormat()
}
