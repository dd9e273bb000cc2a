package msgengine

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/runtime/protoimpl"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// Inside an extension, protobuf-go counts levels afresh from its default limit. Hostile input could then overflow
// the stack, so the decoder also counts the levels that lead through extensions.
type extensionNesting struct {
	outside      int // It is how many levels are outside the innermost extension.
	depthAtStart int // It is the depth at which that extension was entered.
}

// mostLevelsOutside is how deep a message in an extension may lie.
const mostLevelsOutside = 10 * protowire.DefaultRecursionLimit

// extension reads the value at i into an extension of m. It reports false, and reads nothing,
// if the resolver does not know the field or the wire type does not suit it.
func (d *decoder) extension(layout *msglayout.Layout, m mem.Ref, tag uint64, i, end, depth int) (next int, isKnown bool) {
	number, wire := protowire.DecodeTag(tag)
	all := layout.Extensions(m)
	extension := (*all)[int32(number)]
	extensionType := extension.Type()
	if extensionType == nil {
		var err error
		extensionType, err = d.findExtension(layout.Descriptor.FullName(), number)
		if err == protoregistry.NotFound { //nolint:errorlint // Protobuf-go compares it so.
			return i, false
		}
		if err != nil {
			return d.fail(protoimpl.X.NewError("%v: unable to resolve extension %v: %v", layout.Descriptor.FullName(), number, err)), true
		}
	}

	field := extensionType.TypeDescriptor()
	f, isList := formsByKind[field.Kind()], field.IsList()
	isPacked := isList && f.isNumber() && wire == protowire.BytesType
	if wire != f.wireType() && !isPacked {
		return i, false
	}
	value := extension.Value()
	if !value.IsValid() && (isList || f >= formMessage) {
		value = extensionType.New()
	}
	switch {
	case isPacked:
		next = d.packedExtension(field.Kind(), value.List(), i, end)
	case isList:
		var element protoreflect.Value
		if f >= formMessage {
			element = value.List().NewElement()
		}
		element, next = d.reflected(field, element, i, end, depth)
		if next <= end {
			value.List().Append(element)
		}
	default:
		value, next = d.reflected(field, value, i, end, depth)
	}
	if next > end {
		return d.malformed(), true
	}
	if *all == nil {
		*all = protoimpl.ExtensionFields{}
	}
	extension.Set(extensionType, value)
	(*all)[int32(number)] = extension
	return next, true
}

func (d *decoder) findExtension(message protoreflect.FullName, number protowire.Number) (protoreflect.ExtensionType, error) {
	if d.options.Resolver == nil {
		return protoregistry.GlobalTypes.FindExtensionByNumber(message, number)
	}
	return d.options.Resolver.FindExtensionByNumber(message, number)
}

func (d *decoder) packedExtension(kind protoreflect.Kind, list protoreflect.List, i, end int) int {
	i, stop := d.delimited(i, end)
	for i < stop && stop <= end {
		var bits uint64
		bits, i = d.number(formsByKind[kind], i, stop)
		if i > stop {
			return beyond
		}
		list.Append(valueOf(kind, bits))
	}
	return stop
}

// reflected reads one value of an extension. For a message, it merges into the one that it is given.
func (d *decoder) reflected(field protoreflect.FieldDescriptor, message protoreflect.Value, i, end, depth int) (protoreflect.Value, int) {
	kind := field.Kind()
	f := formsByKind[kind]
	if f.isNumber() {
		bits, next := d.number(f, i, end)
		return valueOf(kind, bits), next
	}
	if f == formGroup {
		return message, d.reflectedMessage(message, protowire.EncodeTag(field.Number(), protowire.EndGroupType), i, end, depth)
	}
	start, stop := d.delimited(i, end)
	switch {
	case stop > end:
		return message, stop
	case f == formString:
		var text string
		// Protobuf-go checks no string in an extension's list.
		next := d.text(mem.RefTo(&text), start, stop-start, !field.IsList() && msglayout.ChecksUTF8(field))
		return protoreflect.ValueOfString(text), next
	case f == formBytes:
		var bytes []byte
		next := d.bytes(mem.RefTo(&bytes), start, stop-start, false)
		return protoreflect.ValueOfBytes(bytes), next
	}
	return message, d.reflectedMessage(message, 0, start, stop, depth)
}

func (d *decoder) reflectedMessage(value protoreflect.Value, endTag uint64, i, end, depth int) int {
	const freshDepth = protowire.DefaultRecursionLimit
	message, outer := value.Message().Interface(), d.nesting
	layout, m := msglayout.Of(message)
	if layout == nil {
		return d.handOver(message, endTag, i, end, freshDepth)
	}
	d.nesting = extensionNesting{outside: outer.outside + outer.depthAtStart - depth + 1, depthAtStart: freshDepth}
	if d.nesting.outside > mostLevelsOutside {
		return d.fail(errTooDeep())
	}
	next := d.message(&readOp{child: planOf(layout), endTag: endTag}, m, i, end, freshDepth)
	d.nesting = outer
	return next
}

// valueOf is the inverse of bitsOf.
func valueOf(kind protoreflect.Kind, bits uint64) protoreflect.Value {
	switch kind {
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(bits != 0)
	case protoreflect.EnumKind:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(bits))
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOfInt32(int32(bits))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOfUint32(uint32(bits))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOfUint64(bits)
	case protoreflect.FloatKind:
		return protoreflect.ValueOfFloat32(math.Float32frombits(uint32(bits)))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOfFloat64(math.Float64frombits(bits))
	}
	return protoreflect.ValueOfInt64(int64(bits))
}
