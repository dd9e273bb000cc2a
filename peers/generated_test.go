package peers

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	gogodescriptor "github.com/gogo/protobuf/protoc-gen-gogo/descriptor"
	gogotypes "github.com/gogo/protobuf/types"
	_ "go.opentelemetry.io/proto/slim/otlp/collector/logs/v1"
	_ "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	_ "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	_ "google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"
	_ "google.golang.org/protobuf/types/gofeaturespb"
	_ "google.golang.org/protobuf/types/known/apipb"
	_ "google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	_ "google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	_ "google.golang.org/protobuf/types/known/timestamppb"
	_ "google.golang.org/protobuf/types/known/wrapperspb"
	_ "google.golang.org/protobuf/types/pluginpb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/peers/pb/kinds"
)

var sorted, _ = protobuf.New(codec.Options{Deterministic: true})

// A messageFiller sets a message's fields to seeded values, among them zeros, extremes and unknown fields.
type messageFiller struct{ *rand.Rand }

func pick[T any](f messageFiller, choices ...T) T { return choices[f.IntN(len(choices))] }

func (f messageFiller) fill(m protoreflect.Message, depth int) {
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		isLeftOut := f.IntN(3) == 0 || depth <= 0 && field.Message() != nil
		switch {
		case isLeftOut && field.Cardinality() != protoreflect.Required:
		case field.IsMap():
			entries := m.Mutable(field).Map()
			for range f.IntN(3) {
				entries.Set(f.value(field.MapKey(), nil, 0).MapKey(), f.value(field.MapValue(), entries.NewValue, depth))
			}
		case field.IsList():
			list := m.Mutable(field).List()
			for range f.IntN(3) {
				list.Append(f.value(field, list.NewElement, depth))
			}
		default:
			m.Set(field, f.value(field, func() protoreflect.Value { return m.NewField(field) }, depth))
		}
	}
	if m.Descriptor().ExtensionRanges().Len() == 0 && f.IntN(3) == 0 {
		unknown := protowire.AppendVarint(protowire.AppendTag(nil, 5000, protowire.VarintType), f.Uint64())
		m.SetUnknown(protowire.AppendString(protowire.AppendTag(unknown, 4000, protowire.BytesType), "\xff"))
	}
}

func (f messageFiller) value(field protoreflect.FieldDescriptor, newMessage func() protoreflect.Value, depth int) protoreflect.Value {
	bits := pick(f, 0, 1, math.MaxUint64, 1<<31, 1<<63, f.Uint64())
	float := pick(f, 0, math.Copysign(0, -1), math.Inf(1), f.NormFloat64())
	text := pick(f, "", "é", strings.Repeat("long", 40))
	switch field.Kind() {
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(bits&1 == 1)
	case protoreflect.EnumKind:
		return protoreflect.ValueOf(protoreflect.EnumNumber(bits))
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOf(int32(bits))
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		return protoreflect.ValueOf(int64(bits))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(bits))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(bits)
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(float32(float))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(float)
	case protoreflect.StringKind:
		return protoreflect.ValueOf(text)
	case protoreflect.BytesKind:
		return protoreflect.ValueOf([]byte(text))
	default:
		v := newMessage()
		f.fill(v.Message(), depth-1)
		return v
	}
}

func isRefusal(err error) bool {
	return err != nil && strings.Contains(err.Error(), "compat/proto") && !strings.Contains(err.Error(), "give it a tag")
}

// agrees reports whether yard writes and reads messages of a type as protobuf-go does.
// The test fails unless it does that or refuses the type in both directions.
func agrees(t *testing.T, messageType protoreflect.MessageType) bool {
	t.Helper()
	goValue := func(m protoreflect.Message) any { return protoadapt.MessageV1Of(m.Interface()) }
	name, filler := messageType.Descriptor().FullName(), messageFiller{rand.New(rand.NewPCG(1, 2))}
	for range 30 {
		sent, received := messageType.New(), messageType.New()
		filler.fill(sent, 3)
		want, err := proto.MarshalOptions{Deterministic: true}.Marshal(sent.Interface())
		check(t, err)
		got, encodeErr := sorted.RPC().Marshal(goValue(sent))
		decodeErr := sorted.RPC().Unmarshal(want, goValue(received))
		if errors.Is(encodeErr, codec.ErrType) && isRefusal(encodeErr) && isRefusal(decodeErr) {
			return false
		}
		again, err := proto.MarshalOptions{Deterministic: true}.Marshal(received.Interface())
		err = errors.Join(encodeErr, decodeErr, err)
		if err != nil || !bytes.Equal(got, want) || !bytes.Equal(again, want) || !proto.Equal(sent.Interface(), received.Interface()) {
			t.Errorf("%s: %v\nwant  %.300x\nwrote %.300x\nread  %.300x", name, err, want, got, again)
			break
		}
	}
	return true
}

func TestEveryMessageOfProtobufGoHasItsBytes(t *testing.T) {
	testkit.EachKernel(t, func(t *testing.T) {
		protoregistry.GlobalTypes.RangeMessages(func(messageType protoreflect.MessageType) bool {
			if !agrees(t, messageType) {
				t.Errorf("%s is refused", messageType.Descriptor().FullName())
			}
			return true
		})
	})
}

func TestEveryDynamicMessageHasProtobufGosBytes(t *testing.T) {
	protoregistry.GlobalTypes.RangeMessages(func(messageType protoreflect.MessageType) bool {
		if !agrees(t, dynamicpb.NewMessageType(messageType.Descriptor())) {
			t.Errorf("%s is refused", messageType.Descriptor().FullName())
		}
		return true
	})
}

func TestGogosMessagesAreRightOrRefused(t *testing.T) {
	for message, works := range map[protoadapt.MessageV1]bool{
		new(gogotypes.Any): true, new(gogotypes.Api): true, new(gogotypes.Timestamp): true, new(gogotypes.BytesValue): true,
		new(gogodescriptor.SourceCodeInfo): true, new(gogodescriptor.UninterpretedOption): true, new(gogotypes.Struct): false,
	} {
		data, err := protobuf.Marshal(message)
		switch {
		case !works && !isRefusal(err):
			t.Errorf("%T gave %x, %v", message, data, err)
		case works && !agrees(t, protoadapt.MessageV2Of(message).ProtoReflect().Type()):
			t.Errorf("%T is refused: %v", message, err)
		}
	}
}

type holder[T any] struct {
	Held T `yard:"1"`
}

type embedsOpaque struct {
	*kinds.Opaque
	More int `yard:"9"`
}

// readsJSON travels as its JSON, since it has a JSON method.
type readsJSON struct{ Held *kinds.Opaque }

func (*readsJSON) UnmarshalJSON([]byte) error { return nil }

func TestAMessageThatCannotTravelIsRefusedWhereverItIs(t *testing.T) {
	opaque := kinds.Opaque_builder{Id: new(int32(1))}.Build()
	for _, v := range []any{
		new(dynamicpb.Message),
		&holder[proto.Message]{opaque}, &embedsOpaque{Opaque: opaque}, &struct{ *structpb.Struct }{}, &holder[readsJSON]{},
		new(any(opaque)), new(proto.Message(opaque)), new(any(new(structpb.Struct))),
	} {
		if data, err := protobuf.Marshal(v); !isRefusal(err) {
			t.Errorf("encoding %T gave %x, %v", v, data, err)
		}
		if err := protobuf.Unmarshal(nil, v); !isRefusal(err) {
			t.Errorf("decoding %T gave %v", v, err)
		}
	}
	for _, held := range []any{opaque, []any{1, opaque}, map[string]any{"k": new(kinds.Maps)}, holder[[]*kinds.Opaque]{}, embedsOpaque{}} {
		if data, err := protobuf.Marshal(holder[any]{held}); !isRefusal(err) {
			t.Errorf("%T in an interface gave %q, %v", held, data, err)
		}
	}
}

func TestAMessageInAPlainStructHasProtobufGosBytes(t *testing.T) {
	type plain struct {
		List []*kinds.Enums `yard:"1"`
	}
	message := &kinds.Enums{One: kinds.Colour_BLUE.Enum(), Unpacked: []kinds.Colour{1, 5}}
	message.ProtoReflect().SetUnknown([]byte{0x78, 1})
	inner, err := proto.Marshal(message)
	check(t, err)
	data, err := protobuf.Marshal(plain{[]*kinds.Enums{message}})
	var back plain
	check(t, errors.Join(err, protobuf.Unmarshal(data, &back)))
	if !bytes.Equal(data, protowire.AppendBytes([]byte{0x0a}, inner)) || !proto.Equal(back.List[0], message) {
		t.Errorf("got %x and %v", data, back)
	}
}

func TestAnEmbeddedMessageWorksUntilItHasUnknownFields(t *testing.T) {
	type outer struct {
		*kinds.Lists
		More int `yard:"9"`
	}
	sent, back := outer{&kinds.Lists{Numbers: []int32{1, 2}}, 3}, outer{}
	data, err := protobuf.Marshal(sent)
	check(t, errors.Join(err, protobuf.Unmarshal(data, &back)))
	if string(data) != "\x08\x01\x08\x02\x48\x03" || !reflect.DeepEqual(back, sent) {
		t.Errorf("got %x and %v", data, back)
	}
	sent.ProtoReflect().SetUnknown([]byte{0x48, 4})
	_, err = protobuf.Marshal(sent)
	if decodeErr := protobuf.Unmarshal([]byte{0x78, 1}, &back); !isRefusal(err) || !isRefusal(decodeErr) {
		t.Errorf("got %v and %v", err, decodeErr)
	}
}

func TestAMissingRequiredFieldIsAnErrorBothWays(t *testing.T) {
	for _, message := range []proto.Message{
		&kinds.Required{Id: new(int32(0))}, &kinds.Required{Blob: []byte{}}, new(kinds.Presence), &kinds.Delimited{Inner: new(kinds.Presence)},
		dynamicpb.NewMessage(new(kinds.Required).ProtoReflect().Descriptor()),
		&kinds.HoldsRequired{List: []*kinds.Required{{}}}, &kinds.HoldsRequired{ByName: map[string]*kinds.Required{"k": {}}},
	} {
		data, err := proto.MarshalOptions{AllowPartial: true}.Marshal(message)
		check(t, err)
		_, err = protobuf.Marshal(message)
		if decodeErr := protobuf.Unmarshal(data, message); !errors.Is(err, codec.ErrRequired) || !errors.Is(decodeErr, codec.ErrRequired) {
			t.Errorf("%x gave %v and %v", data, err, decodeErr)
		}
	}
	const entryWithNoValue = "\x1a\x03\x0a\x01k"
	if err := protobuf.Unmarshal([]byte(entryWithNoValue), new(kinds.HoldsRequired)); !errors.Is(err, codec.ErrRequired) {
		t.Errorf("got %v", err)
	}
}

func TestKeepingUnknownFieldsAllocatesLittle(t *testing.T) {
	data := bytes.Repeat([]byte{0x78, 1}, 10_000)
	var m emptypb.Empty
	allocations := testing.AllocsPerRun(1, func() {
		if err := protobuf.Unmarshal(data, &m); err != nil {
			t.Fatal(err)
		}
	})
	if kept := m.ProtoReflect().GetUnknown(); allocations > 100 || !bytes.Equal(kept, data) {
		t.Errorf("it kept %d bytes with %v allocations", len(kept), allocations)
	}
}
