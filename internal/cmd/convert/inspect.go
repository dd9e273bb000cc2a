package convert

import (
	"fmt"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/fault"
)

// An inspector decodes a message, and looks in it for what converting would drop.
// Its methods report whether they found nothing of the kind.
type inspector struct {
	*schema
	trail
	anyDepth int
	// triesJSON is whether to look for what protojson refuses too. Its own errors have no path.
	triesJSON bool
}

// decode fills m from data, and inspects it.
func (in *inspector) decode(m protoreflect.Message, data []byte) bool {
	if !in.mapEntries(m.Descriptor(), data, 0) {
		return false
	}
	// Protobuf's JSON mapping does not ask for the required fields of what an Any holds.
	options := proto.UnmarshalOptions{Resolver: in.types, AllowPartial: in.anyDepth > 0}
	if err := options.Unmarshal(data, m.Interface()); err != nil {
		return in.fail(fault.ErrSyntax, "not a "+string(m.Descriptor().FullName()), reason(err))
	}
	return in.message(m)
}

func (in *inspector) unknownField(number protowire.Number, holder string) bool {
	return in.fail(fault.ErrUnknownField, fmt.Sprintf("field %d is not in %s, or has another type", number, holder),
		"converting would drop it; use the .proto that the writer had")
}

func (in *inspector) message(m protoreflect.Message) bool {
	d := m.Descriptor()
	if unknown := m.GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		return in.unknownField(number, string(d.FullName()))
	}
	// Outside Protobuf's JSON mapping an Any keeps its bytes, so nothing in them is dropped.
	if d.FullName() == anyName && in.protoJSON {
		return in.insideAny(m)
	}
	hasKeys := !isDynamicJSON(d) && in.onlyField(d) == nil
	for _, f := range fieldsOf(m) {
		mayBeAtFault := f.Message() != nil || isNullValue(f) || in.triesJSON
		if !mayBeAtFault || !m.Has(f) || in.field(f, m.Get(f)) {
			continue
		}
		if hasKeys {
			in.Key(in.keyOf(f))
		}
		return false
	}
	if in.triesJSON && isJSONScalar(m) {
		if _, err := protojson.Marshal(m.Interface()); err != nil {
			return in.fail(fault.ErrUnsupported, "a "+string(d.FullName()), reason(err))
		}
	}
	return true
}

// isJSONScalar reports whether Protobuf's JSON mapping writes a message as neither an object nor an array.
func isJSONScalar(m protoreflect.Message) bool {
	switch d := m.Descriptor(); d.FullName() {
	case timestampName, durationName, fieldMaskName:
		return true
	case valueName:
		return !m.Has(d.Fields().ByName("struct_value")) && !m.Has(d.Fields().ByName("list_value"))
	}
	return false
}

func (in *inspector) insideAny(m protoreflect.Message) bool {
	fields := m.Descriptor().Fields()
	url, data := m.Get(fields.ByName("type_url")).String(), m.Get(fields.ByName("value")).Bytes()
	if url == "" && len(data) == 0 {
		return true
	}
	held, failure := in.heldType(url, in.anyDepth)
	if failure != nil {
		return in.failWith(failure)
	}
	in.anyDepth++
	ok := in.decode(held.New(), data)
	in.anyDepth--
	if !ok && hasSpecialJSON(held.Descriptor()) {
		in.Key("value")
	}
	return ok
}

func (in *inspector) field(f protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	switch {
	case f.IsList():
		for i := range v.List().Len() {
			if !in.value(f, v.List().Get(i)) {
				return in.inElement(i)
			}
		}
	case f.IsMap():
		for _, key := range sortedKeys(v.Map()) {
			if !in.value(f.MapKey(), key.Value()) || !in.value(f.MapValue(), v.Map().Get(key)) {
				return in.inMember(key.String())
			}
		}
	default:
		return in.value(f, v)
	}
	return true
}

func (in *inspector) value(f protoreflect.FieldDescriptor, v protoreflect.Value) bool {
	switch {
	case f.Message() != nil:
		return in.message(v.Message())
	case in.triesJSON && f.Kind() == protoreflect.StringKind && !utf8.ValidString(v.String()):
		return in.failWith(fault.InvalidUTF8(string(Protobuf), fault.ErrUnsupported))
	case isNullValue(f) && v.Enum() != 0 && (in.protoJSON || isDynamicJSON(f.ContainingMessage())):
		return in.fail(fault.ErrRange, fmt.Sprint("a NullValue of ", v.Enum()), "it would come back from null as 0")
	}
	return true
}

// mapEntries looks in a message's bytes for a map entry with an unknown field, of which protobuf-go
// leaves no trace. Bytes that are malformed or too deep are left for protobuf-go to report.
func (in *inspector) mapEntries(d protoreflect.MessageDescriptor, data []byte, depth int) bool {
	for len(data) > 0 && depth <= protowire.DefaultRecursionLimit {
		number, wireType, tagSize := protowire.ConsumeTag(data)
		if tagSize < 0 {
			break
		}
		size := protowire.ConsumeFieldValue(number, wireType, data[tagSize:])
		if size < 0 {
			break
		}
		content := data[tagSize : tagSize+size]
		data = data[tagSize+size:]

		f := in.fieldNumbered(d, number)
		isKnown := f != nil && wireType == wireTypeOf(f.Kind())
		if !isKnown && d.IsMapEntry() {
			return in.unknownField(number, string(d.FullName()))
		}
		if !isKnown || f.Message() == nil {
			continue
		}
		if wireType == protowire.BytesType {
			content, _ = protowire.ConsumeBytes(content)
		}
		// A group's content ends with its closing tag, where the walk stops.
		if !in.mapEntries(f.Message(), content, depth+1) {
			return false
		}
	}
	return true
}

// fieldNumbered returns a message's field or extension, or nil if it has none of that number.
func (in *inspector) fieldNumbered(d protoreflect.MessageDescriptor, number protowire.Number) protoreflect.FieldDescriptor {
	if f := d.Fields().ByNumber(number); f != nil {
		return f
	}
	if x, err := in.types.FindExtensionByNumber(d.FullName(), number); err == nil {
		return x.TypeDescriptor()
	}
	return nil
}

// wireTypeOf returns the wire type of one value that is not packed.
func wireTypeOf(kind protoreflect.Kind) protowire.Type {
	switch kind {
	case protoreflect.StringKind, protoreflect.BytesKind, protoreflect.MessageKind:
		return protowire.BytesType
	case protoreflect.GroupKind:
		return protowire.StartGroupType
	case protoreflect.FloatKind, protoreflect.Fixed32Kind, protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type
	case protoreflect.DoubleKind, protoreflect.Fixed64Kind, protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type
	default:
		return protowire.VarintType
	}
}
