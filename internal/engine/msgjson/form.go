package msgjson

import (
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// Format is the name that errors carry.
const Format = "protojson"

// A Resolver finds extensions, and the type inside an Any.
type Resolver interface {
	protoregistry.ExtensionTypeResolver
	protoregistry.MessageTypeResolver
}

func orGlobal(r Resolver) Resolver {
	if r == nil {
		return protoregistry.GlobalTypes
	}
	return r
}

// A form says what JSON stands for a message. Only some well-known types are not an object of their fields.
type form uint8

const (
	formObject form = iota
	// formEmpty is an object too, but inside an Any it may also be read from a "value" member.
	formEmpty
	formAny
	formTimestamp
	formDuration
	formWrapper
	formFieldMask
	formStruct
	formListValue
	formValue
	// formMessageSet is a relic of proto1, which protobuf-go refuses.
	formMessageSet
)

const (
	anyName       = "google.protobuf.Any"
	valueName     = "google.protobuf.Value"
	emptyName     = "google.protobuf.Empty"
	nullValueName = "google.protobuf.NullValue"
)

func formOf(md protoreflect.MessageDescriptor) form {
	switch md.FullName() {
	case emptyName:
		return formEmpty
	case anyName:
		return formAny
	case "google.protobuf.Timestamp":
		return formTimestamp
	case "google.protobuf.Duration":
		return formDuration
	case "google.protobuf.BoolValue", "google.protobuf.StringValue", "google.protobuf.BytesValue",
		"google.protobuf.Int32Value", "google.protobuf.Int64Value", "google.protobuf.UInt32Value", "google.protobuf.UInt64Value",
		"google.protobuf.FloatValue", "google.protobuf.DoubleValue":
		return formWrapper
	case "google.protobuf.FieldMask":
		return formFieldMask
	case "google.protobuf.Struct":
		return formStruct
	case "google.protobuf.ListValue":
		return formListValue
	case valueName:
		return formValue
	}
	if set, ok := md.(interface{ IsMessageSet() bool }); ok && set.IsMessageSet() {
		return formMessageSet
	}
	return formObject
}

// takesNull reports whether null is a value of the field. For any other field, null means that it is not set.
func takesNull(fd protoreflect.FieldDescriptor) bool {
	if md := fd.Message(); md != nil {
		return md.FullName() == valueName
	}
	return fd.Enum() != nil && fd.Enum().FullName() == nullValueName
}

// numbered returns a field of a well-known type.
func numbered(m protoreflect.Message, number protoreflect.FieldNumber) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByNumber(number)
}

// A kind is a protoreflect.Kind without the differences that only the wire format has.
type kind uint8

// The kinds. Those up to kindEnum fit a word.
const (
	kindBool kind = iota
	kindInt32
	kindUint32
	kindInt64
	kindUint64
	kindFloat
	kindDouble
	kindEnum
	kindString
	kindBytes
	kindMessage
	// These two describe a whole field, and never one value.
	kindList
	kindMap
	kinds
)

func kindOf(fd protoreflect.FieldDescriptor) kind {
	switch fd.Kind() {
	case protoreflect.BoolKind:
		return kindBool
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return kindInt32
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return kindUint32
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return kindInt64
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return kindUint64
	case protoreflect.FloatKind:
		return kindFloat
	case protoreflect.DoubleKind:
		return kindDouble
	case protoreflect.EnumKind:
		return kindEnum
	case protoreflect.StringKind:
		return kindString
	case protoreflect.BytesKind:
		return kindBytes
	default:
		return kindMessage
	}
}
