package messages

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// A Generator makes random messages of any type. The same seed gives the same messages.
// It knows nothing of the well-known types, so a Timestamp may be out of range.
type Generator struct {
	Rand *rand.Rand
	// Unknown lets messages have unknown fields.
	Unknown bool
	// Invalid lets a few strings not be UTF-8, and a few required fields be missing.
	Invalid bool

	budget int // It is how many more values the message may have.
}

// Message returns a random message of like's type. It may have any extension that is registered.
func (g *Generator) Message(like proto.Message) proto.Message {
	m := like.ProtoReflect().New()
	g.budget = 400
	g.fill(m, 5)
	return m.Interface()
}

func (g *Generator) oneIn(n int) bool { return g.Rand.IntN(n) == 0 }

func (g *Generator) fill(m protoreflect.Message, depth int) {
	fields := fieldsOf(m.Descriptor())
	g.Rand.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	sparseness := 1 + g.Rand.IntN(2+len(fields)/8)
	for _, field := range fields {
		wanted := g.budget > 0 && depth > 0 && g.oneIn(sparseness)
		if field.Cardinality() == protoreflect.Required {
			wanted = depth > -5 && (!g.Invalid || !g.oneIn(100))
		}
		if wanted {
			g.set(m, field, depth-1)
		}
	}
	if g.Unknown && g.oneIn(8) {
		m.SetUnknown(g.unknownField(2))
	}
}

// fieldsOf returns a message's fields and registered extensions, by number.
func fieldsOf(message protoreflect.MessageDescriptor) (fields []protoreflect.FieldDescriptor) {
	for i := range message.Fields().Len() {
		fields = append(fields, message.Fields().Get(i))
	}
	protoregistry.GlobalTypes.RangeExtensionsByMessage(message.FullName(), func(extension protoreflect.ExtensionType) bool {
		fields = append(fields, extension.TypeDescriptor())
		return true
	})
	slices.SortFunc(fields, func(a, b protoreflect.FieldDescriptor) int { return cmp.Compare(a.Number(), b.Number()) })
	return fields
}

func (g *Generator) set(m protoreflect.Message, field protoreflect.FieldDescriptor, depth int) {
	switch {
	case field.IsMap():
		entries := m.Mutable(field).Map()
		for range g.count() {
			key := g.value(field.MapKey(), nil, depth).MapKey()
			entries.Set(key, g.value(field.MapValue(), entries.NewValue, depth))
		}
	case field.IsList():
		list := m.Mutable(field).List()
		for range g.count() {
			list.Append(g.value(field, list.NewElement, depth))
		}
	default:
		m.Set(field, g.value(field, func() protoreflect.Value { return m.NewField(field) }, depth))
	}
}

func (g *Generator) count() int {
	if g.oneIn(30) {
		return g.Rand.IntN(150)
	}
	return g.Rand.IntN(5)
}

func (g *Generator) value(field protoreflect.FieldDescriptor, newMessage func() protoreflect.Value, depth int) protoreflect.Value {
	g.budget--
	switch field.Kind() {
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(g.oneIn(2))
	case protoreflect.EnumKind:
		values := field.Enum().Values()
		if g.oneIn(8) {
			return protoreflect.ValueOfEnum(protoreflect.EnumNumber(g.bits()))
		}
		return protoreflect.ValueOfEnum(values.Get(g.Rand.IntN(values.Len())).Number())
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOfInt32(int32(g.bits()))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOfUint32(uint32(g.bits()))
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return protoreflect.ValueOfInt64(int64(g.bits()))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOfUint64(g.bits())
	case protoreflect.FloatKind:
		return protoreflect.ValueOfFloat32(float32(g.float()))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOfFloat64(g.float())
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(g.text())
	case protoreflect.BytesKind:
		return protoreflect.ValueOfBytes(g.bytes())
	}
	value := newMessage()
	g.fill(value.Message(), depth)
	return value
}

// bits returns a number of any length, and often one next to a power of two.
func (g *Generator) bits() uint64 {
	x := g.Rand.Uint64() >> g.Rand.IntN(65)
	switch g.Rand.IntN(6) {
	case 0:
		return 0
	case 1:
		return 1<<g.Rand.IntN(65) - g.Rand.Uint64N(2)
	case 2:
		return -x
	}
	return x
}

func (g *Generator) float() float64 {
	special := []float64{0, math.Copysign(0, -1), 1, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat32, math.MaxFloat64, 5e-324, 1e21, 1e-7}
	switch g.Rand.IntN(4) {
	case 0:
		return special[g.Rand.IntN(len(special))]
	case 1:
		return math.Float64frombits(g.Rand.Uint64())
	}
	return math.Round(g.Rand.NormFloat64()*1e5) / 100
}

func (g *Generator) length() int {
	switch {
	case g.oneIn(6):
		return 0
	case g.oneIn(200):
		return g.Rand.IntN(20_000)
	case g.oneIn(8):
		return g.Rand.IntN(300)
	}
	return g.Rand.IntN(40)
}

func (g *Generator) text() string {
	unusual := []string{"é", "世", "😀", "\"", "\\", "\n", "\x00", "\x7f", "<", "\u2028", "\ufffd"}
	var text strings.Builder
	isPlain, length := g.oneIn(2), g.length()
	for text.Len() < length {
		if !isPlain && g.oneIn(12) {
			text.WriteString(unusual[g.Rand.IntN(len(unusual))])
		} else {
			text.WriteByte('a' + byte(g.Rand.IntN(26)))
		}
	}
	if g.Invalid && g.oneIn(200) {
		at := g.Rand.IntN(text.Len() + 1)
		return text.String()[:at] + "\xff" + text.String()[at:]
	}
	return text.String()
}

func (g *Generator) bytes() []byte {
	data := make([]byte, g.length())
	for i := range data {
		data[i] = byte(g.Rand.Uint32())
	}
	return data
}

// unknownField returns a field with a number that no test message declares.
func (g *Generator) unknownField(depth int) []byte {
	number := protowire.Number(400_000_000 + g.Rand.IntN(100))
	switch choice := g.Rand.IntN(5); {
	case choice == 0:
		return protowire.AppendFixed32(protowire.AppendTag(nil, number, protowire.Fixed32Type), g.Rand.Uint32())
	case choice == 1:
		return protowire.AppendFixed64(protowire.AppendTag(nil, number, protowire.Fixed64Type), g.Rand.Uint64())
	case choice == 2:
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), g.bytes())
	case choice == 3 && depth > 0:
		return protowire.AppendGroup(protowire.AppendTag(nil, number, protowire.StartGroupType), number, g.unknownField(depth-1))
	}
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), g.bits())
}
