// Package protojson replaces google.golang.org/protobuf/encoding/protojson by a change of import.
//
//	data, err := protojson.Marshal(request)
//	err = protojson.Unmarshal(data, request)
//
// It writes the same JSON value as that package, reads the same messages, and refuses the same input.
// Its output is also stable: one message always gives the same bytes, with no white space unless that is asked for.
//
// An error is a *codec.Error, which says where and why, and errors.Is finds it to be a proto.Error. The functions are safe for concurrent use.
package protojson

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/marshalyard/yard/internal/engine/msgjson"
)

// These spare the commonest calls a conversion of their options.
var (
	defaultMarshal   msgjson.MarshalOptions
	defaultUnmarshal msgjson.UnmarshalOptions
)

// Marshal returns the JSON of m in new memory.
func Marshal(m proto.Message) ([]byte, error) { return defaultMarshal.Append(nil, m) }

// Append adds the JSON of m to dst. On an error it returns dst as it was.
func Append(dst []byte, m proto.Message) ([]byte, error) {
	return MarshalOptions{}.append(dst, m)
}

// Format returns m as indented JSON, for people to read. It ignores errors.
func Format(m proto.Message) string { return MarshalOptions{Multiline: true}.Format(m) }

// Unmarshal clears m and fills it from data. Nothing in m shares memory with data.
// After an error m may be partly filled.
func Unmarshal(data []byte, m proto.Message) error { return defaultUnmarshal.Unmarshal(data, m) }

// MarshalOptions says how to write JSON. The zero value is ready to use.
type MarshalOptions struct {
	_ struct{} // This keeps literals keyed, so that fields can be added.

	// Multiline puts each member and element on a line of its own. The indent is two spaces unless Indent is set.
	Multiline bool
	// Indent is what each level of nesting is indented by, and may hold only spaces and tabs. Setting it implies Multiline.
	Indent string
	// AllowPartial writes a message that lacks required fields, which is otherwise an error.
	AllowPartial bool
	// UseProtoNames names fields as the .proto file does, and not in lowerCamelCase.
	UseProtoNames bool
	// UseEnumNumbers writes enums as numbers, and not as names.
	UseEnumNumbers bool
	// EmitUnpopulated also writes the fields that are not set: as null if they have presence, and otherwise as
	// their zero value. Extensions and the fields of a oneof, proto3's optional fields among them, are still left out.
	EmitUnpopulated bool
	// EmitDefaultValues is EmitUnpopulated without the nulls. EmitUnpopulated wins if both are set.
	EmitDefaultValues bool
	// Resolver finds the type inside each Any, and that type's extensions. If it is nil, protoregistry.GlobalTypes does.
	Resolver interface {
		protoregistry.ExtensionTypeResolver
		protoregistry.MessageTypeResolver
	}
}

// Marshal returns the JSON of m in new memory. If the only fault is a missing required field,
// it returns the JSON along with the error, as protojson does.
func (o MarshalOptions) Marshal(m proto.Message) ([]byte, error) { return o.MarshalAppend(nil, m) }

// MarshalAppend adds the JSON of m to dst. On an error it returns dst as it was, except where Marshal would return the JSON too.
func (o MarshalOptions) MarshalAppend(dst []byte, m proto.Message) ([]byte, error) {
	options := o.forEngine()
	return options.Append(dst, m)
}

// append is MarshalAppend with no exception to returning dst on an error.
func (o MarshalOptions) append(dst []byte, m proto.Message) ([]byte, error) {
	longer, err := o.MarshalAppend(dst, m)
	if err != nil {
		return dst, err
	}
	return longer, nil
}

func (o MarshalOptions) forEngine() msgjson.MarshalOptions {
	if o.Multiline && o.Indent == "" {
		o.Indent = "  "
	}
	return msgjson.MarshalOptions{
		Indent:            o.Indent,
		AllowPartial:      o.AllowPartial,
		UseProtoNames:     o.UseProtoNames,
		UseEnumNumbers:    o.UseEnumNumbers,
		EmitUnpopulated:   o.EmitUnpopulated,
		EmitDefaultValues: o.EmitDefaultValues,
		Resolver:          o.Resolver,
	}
}

// Format returns the JSON of m for people to read. It allows missing required fields and ignores errors.
func (o MarshalOptions) Format(m proto.Message) string {
	if m == nil || !m.ProtoReflect().IsValid() {
		return "<nil>"
	}
	o.AllowPartial = true
	text, _ := o.Marshal(m)
	return string(text)
}

// UnmarshalOptions says how to read JSON. The zero value is ready to use.
type UnmarshalOptions struct {
	_ struct{} // This keeps literals keyed, so that fields can be added.

	// AllowPartial accepts a message that lacks required fields, which is otherwise an error.
	AllowPartial bool
	// DiscardUnknown drops the fields and the enum names that the message's type does not have, which are otherwise errors.
	DiscardUnknown bool
	// Resolver finds extensions, and the type inside each Any. If it is nil, protoregistry.GlobalTypes does.
	Resolver interface {
		protoregistry.MessageTypeResolver
		protoregistry.ExtensionTypeResolver
	}
	// RecursionLimit is how deeply messages may nest. Zero means 10,000.
	RecursionLimit int
}

// Unmarshal clears m and fills it from data. Nothing in m shares memory with data.
// After an error m may be partly filled.
func (o UnmarshalOptions) Unmarshal(data []byte, m proto.Message) error {
	options := msgjson.UnmarshalOptions{
		AllowPartial:   o.AllowPartial,
		DiscardUnknown: o.DiscardUnknown,
		Resolver:       o.Resolver,
		RecursionLimit: o.RecursionLimit,
	}
	return options.Unmarshal(data, m)
}
