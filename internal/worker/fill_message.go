package worker

import (
	"math/rand/v2"
	"reflect"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/lab/randvalue"
)

// fillMessage is fill.Varied for a generated message, whose oneofs and hidden fields Go's reflection cannot set.
func fillMessage(m proto.Message, seed uint64) {
	f := messageFiller{random: rand.New(rand.NewPCG(seed, 0)), within: map[protoreflect.FullName]int{}}
	f.message(m.ProtoReflect())
}

type messageFiller struct {
	random *rand.Rand
	within map[protoreflect.FullName]int
	values int
}

func (f *messageFiller) message(m protoreflect.Message) {
	const mostRecursion, mostValues = 2, 20_000
	name, fields := m.Descriptor().FullName(), m.Descriptor().Fields()
	f.within[name]++
	for i := range fields.Len() {
		field := fields.Get(i)
		held := field.Message()
		if field.IsMap() {
			held = field.MapValue().Message()
		}
		switch oneof := field.ContainingOneof(); {
		case held != nil && (f.within[held.FullName()] >= mostRecursion || f.values > mostValues):
		case oneof != nil && m.WhichOneof(oneof) != nil && f.random.IntN(2) == 0:
		case field.IsMap():
			entries := m.Mutable(field).Map()
			for range 1 + f.random.IntN(3) {
				entries.Set(f.value(field.MapKey(), field.MapKey().Default()).MapKey(), f.value(field.MapValue(), entries.NewValue()))
			}
		case field.IsList():
			list := m.Mutable(field).List()
			for range 1 + f.random.IntN(4) {
				list.Append(f.value(field, list.NewElement()))
			}
		default:
			m.Set(field, f.value(field, m.NewField(field)))
		}
	}
	f.within[name]--
}

// value returns a value of the same type as blank.
func (f *messageFiller) value(field protoreflect.FieldDescriptor, blank protoreflect.Value) protoreflect.Value {
	f.values++
	switch {
	case field.Message() != nil:
		f.message(blank.Message())
		return blank
	case field.Enum() != nil:
		choices := field.Enum().Values()
		return protoreflect.ValueOfEnum(choices.Get(f.random.IntN(choices.Len())).Number())
	}
	v := randvalue.New(reflect.TypeOf(blank.Interface()), randvalue.Varied, f.random.Uint64())
	return protoreflect.ValueOf(reflect.ValueOf(v).Elem().Interface())
}
