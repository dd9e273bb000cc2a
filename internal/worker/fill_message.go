package worker

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/internal/lab/randvalue"
)

// fillMessage is randvalue.Varied for a generated message, whose oneofs and hidden fields Go's reflection cannot set.
// The result is valid on the wire and in JSON, unless the type requires itself. With extend, it also has the
// extensions that the user's package brings.
func fillMessage(m proto.Message, seed uint64, extend bool) {
	f := messageFiller{random: rand.New(rand.NewPCG(seed, 0)), extend: extend, within: map[protoreflect.FullName]int{}}
	f.message(m.ProtoReflect())
}

// A message is nested in itself at most mostRecursion deep, and after mostValues values no more messages are added.
// A required field may go past both, by requiredSlack times.
const (
	mostRecursion = 2
	mostValues    = 20_000
	requiredSlack = 4
)

type messageFiller struct {
	random *rand.Rand
	extend bool
	within map[protoreflect.FullName]int // within counts how many enclosing messages have each type.
	values int                           // values counts how many values have been made.
}

func (f *messageFiller) message(m protoreflect.Message) {
	descriptor := m.Descriptor()
	if known := f.wellKnown(descriptor.FullName()); known != nil {
		proto.Merge(m.Interface(), known)
		return
	}
	f.within[descriptor.FullName()]++
	for _, field := range f.choose(descriptor) {
		f.field(m, field)
	}
	f.within[descriptor.FullName()]--
}

// choose returns the fields to set. They are all that the limits allow, but only one of each oneof.
func (f *messageFiller) choose(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	var chosen []protoreflect.FieldDescriptor
	members := make([][]protoreflect.FieldDescriptor, message.Oneofs().Len())
	for _, field := range f.candidates(message) {
		switch oneof := field.ContainingOneof(); {
		case !f.mayEnter(field):
		case oneof != nil:
			members[oneof.Index()] = append(members[oneof.Index()], field)
		default:
			chosen = append(chosen, field)
		}
	}
	for _, choices := range members {
		if len(choices) > 0 {
			chosen = append(chosen, choices[f.random.IntN(len(choices))])
		}
	}
	return chosen
}

// candidates returns a message's fields and any extensions, in an order that is the same on every run.
func (f *messageFiller) candidates(message protoreflect.MessageDescriptor) []protoreflect.FieldDescriptor {
	var all []protoreflect.FieldDescriptor
	for i := range message.Fields().Len() {
		all = append(all, message.Fields().Get(i))
	}
	if f.extend {
		protoregistry.GlobalTypes.RangeExtensionsByMessage(message.FullName(), func(extension protoreflect.ExtensionType) bool {
			// Protobuf's own extensions are in every measuring program, whether or not the user has them.
			field := extension.TypeDescriptor()
			if !strings.HasPrefix(field.ParentFile().Path(), "google/protobuf/") {
				all = append(all, field)
			}
			return true
		})
	}
	slices.SortFunc(all, func(x, y protoreflect.FieldDescriptor) int { return cmp.Compare(x.Number(), y.Number()) })
	return all
}

// mayEnter reports whether a value for the field stays within the limits.
func (f *messageFiller) mayEnter(field protoreflect.FieldDescriptor) bool {
	held := field.Message()
	if field.IsMap() {
		held = field.MapValue().Message()
	}
	slack := 1
	if field.Cardinality() == protoreflect.Required {
		slack = requiredSlack
	}
	return held == nil || f.within[held.FullName()] < slack*mostRecursion && f.values < slack*mostValues
}

func (f *messageFiller) field(m protoreflect.Message, field protoreflect.FieldDescriptor) {
	switch {
	case field.IsMap():
		entries := m.Mutable(field).Map()
		for range 1 + f.random.IntN(3) {
			key := f.value(field.MapKey(), field.MapKey().Default()).MapKey()
			entries.Set(key, f.value(field.MapValue(), entries.NewValue()))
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

// wellKnown returns a value for a type whose JSON allows less than its fields do, or nil for any other type.
func (f *messageFiller) wellKnown(name protoreflect.FullName) proto.Message {
	switch name {
	case "google.protobuf.Timestamp":
		return timestamppb.New(varied[time.Time](f))
	case "google.protobuf.Duration":
		return durationpb.New(time.Duration(varied[int64](f)) * time.Millisecond)
	case "google.protobuf.FieldMask":
		paths := []string{"name", "update_time", "owner.display_name"}
		return &fieldmaskpb.FieldMask{Paths: paths[:1+f.random.IntN(len(paths))]}
	case "google.protobuf.Any":
		packed, _ := anypb.New(wrapperspb.String(varied[string](f))) // Only invalid UTF-8 would fail.
		return packed
	}
	return nil
}

func varied[T any](f *messageFiller) T {
	return *randvalue.New(reflect.TypeFor[T](), randvalue.Varied, f.random.Uint64()).(*T)
}
