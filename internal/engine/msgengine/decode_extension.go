package msgengine

import (
	"maps"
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

// An extensionField is what the decoder needs to know of an extension.
type extensionField struct {
	goType    protoreflect.ExtensionType
	number    protowire.Number
	kind      protoreflect.Kind
	isList    bool
	checkUTF8 bool
}

func describeExtension(goType protoreflect.ExtensionType) extensionField {
	descriptor := goType.TypeDescriptor()
	field := extensionField{goType: goType, number: descriptor.Number(), kind: descriptor.Kind(), isList: descriptor.IsList()}
	// Protobuf-go checks no string in an extension's list.
	field.checkUTF8 = !field.isList && field.kind == protoreflect.StringKind && msglayout.ChecksUTF8(descriptor)
	return field
}

// registeredExtensions remembers the extensions of one message that have been found in the global registry, which never
// drops one. That saves its lock and its look-ups by name. A resolver's own may be temporary, and are not remembered.
type registeredExtensions struct {
	registry *protoregistry.Types // A program may replace the global one.
	byNumber map[protowire.Number]extensionField
}

// findExtension returns the field for a number. current is the type of the value that the message has for it, or nil.
func (d *decoder) findExtension(p *plan, number protowire.Number, current protoreflect.ExtensionType) (extensionField, error) {
	resolver, global := d.options.Resolver, protoregistry.GlobalTypes
	isGlobal := resolver == nil || resolver == global
	known := p.extensions.Load()
	if known == nil || known.registry != global {
		known = &noExtensions
	}
	if field, ok := known.byNumber[number]; ok && (current == nil && isGlobal || current == field.goType) {
		return field, nil
	}
	if current != nil {
		return describeExtension(current), nil
	}
	if isGlobal {
		resolver = global
	}
	goType, err := resolver.FindExtensionByNumber(p.layout.Descriptor.FullName(), number)
	if err != nil {
		return extensionField{}, err
	}
	field := describeExtension(goType)
	if isGlobal {
		byNumber := map[protowire.Number]extensionField{number: field}
		maps.Copy(byNumber, known.byNumber)
		p.extensions.Store(&registeredExtensions{global, byNumber})
	}
	return field, nil
}

var noExtensions registeredExtensions

// extension reads the value at i into an extension of m. It reports false, and reads nothing,
// if the resolver does not know the field or the wire type does not suit it.
func (d *decoder) extension(p *plan, m mem.Ref, tag uint64, i, end, depth int) (next int, isKnown bool) {
	number, wire := protowire.DecodeTag(tag)
	all := p.layout.Extensions(m)
	extension := (*all)[int32(number)]
	field, err := d.findExtension(p, number, extension.Type())
	if err == protoregistry.NotFound { //nolint:errorlint // Protobuf-go compares it so.
		return i, false
	}
	if err != nil {
		return d.fail(protoimpl.X.NewError("%v: unable to resolve extension %v: %v", p.layout.Descriptor.FullName(), number, err)), true
	}

	f, isList := formsByKind[field.kind], field.isList
	isPacked := isList && f.isNumber() && wire == protowire.BytesType
	if wire != f.wireType() && !isPacked {
		return i, false
	}
	value := extension.Value()
	if !value.IsValid() && (isList || f >= formMessage) {
		value = field.goType.New()
	}
	switch {
	case isPacked:
		next = d.packedExtension(field.kind, value.List(), i, end)
	case isList:
		var element protoreflect.Value
		if f >= formMessage {
			element = value.List().NewElement()
		}
		element, next = d.reflected(&field, element, i, end, depth)
		if next <= end {
			value.List().Append(element)
		}
	default:
		value, next = d.reflected(&field, value, i, end, depth)
	}
	if next > end {
		return d.malformed(), true
	}
	if *all == nil {
		*all = protoimpl.ExtensionFields{}
	}
	extension.Set(field.goType, value)
	(*all)[int32(number)] = extension
	return next, true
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
func (d *decoder) reflected(field *extensionField, message protoreflect.Value, i, end, depth int) (protoreflect.Value, int) {
	kind := field.kind
	f := formsByKind[kind]
	if f.isNumber() {
		bits, next := d.number(f, i, end)
		return valueOf(kind, bits), next
	}
	if f == formGroup {
		return message, d.reflectedMessage(message, protowire.EncodeTag(field.number, protowire.EndGroupType), i, end, depth)
	}
	start, stop := d.delimited(i, end)
	switch {
	case stop > end:
		return message, stop
	case f == formString:
		var text string
		next := d.text(mem.RefTo(&text), start, stop-start, field.checkUTF8)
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
