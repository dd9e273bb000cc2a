package peers

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/gofeaturespb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/peers/pb/kinds"
)

func delimited(number protowire.Number, contents []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), contents)
}

type everywhere[M proto.Message] struct {
	One   M            `yard:"1"`
	List  []M          `yard:"2"`
	ByKey map[string]M `yard:"3"`
	After int          `yard:"4"`
}

// travelsEverywhere checks that a message has protobuf-go's bytes both alone and in a plain struct.
func travelsEverywhere[M proto.Message](t *testing.T, message M) {
	t.Helper()
	want, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	check(t, err)
	decoded := message.ProtoReflect().New().Interface()
	check(t, proto.Unmarshal(want, decoded))

	alone := message.ProtoReflect().New().Interface()
	got, err := sorted.Marshal(message)
	if err := errors.Join(err, sorted.Unmarshal(want, alone)); err != nil || !bytes.Equal(got, want) || !proto.Equal(alone, decoded) {
		t.Errorf("%T: wrote %x and read %v, not %x: %v", message, got, alone, want, err)
	}

	entry := append(delimited(1, []byte("k")), delimited(2, want)...)
	want = bytes.Join([][]byte{delimited(1, want), delimited(2, want), delimited(2, want), delimited(3, entry), {4 << 3, 7}}, nil)
	var back everywhere[M]
	got, err = sorted.Marshal(everywhere[M]{message, []M{message, message}, map[string]M{"k": message}, 7})
	if err := errors.Join(err, sorted.Unmarshal(want, &back)); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%T: wrote %x, not %x: %v", message, got, want, err)
	}
	for _, held := range []M{back.One, back.List[0], back.List[1], back.ByKey["k"]} {
		if !proto.Equal(held, decoded) || back.After != 7 {
			t.Errorf("%T: read %v", message, back)
		}
	}
}

func TestWhatTheEngineCannotFollowHasProtobufGosBytesEverywhere(t *testing.T) {
	object, _ := structpb.NewStruct(map[string]any{"a": []any{1, nil}, `{"b":2}`: strings.Repeat("long", 50)})
	extended, features := &kinds.Extendable{Id: new(int32(1))}, new(descriptorpb.FeatureSet)
	proto.SetExtension(extended, kinds.E_Note, "x")
	proto.SetExtension(features, gofeaturespb.E_Go, &gofeaturespb.GoFeatures{LegacyUnmarshalJsonEnum: new(true)})
	unregistered := new(kinds.Extendable)
	unregistered.ProtoReflect().SetUnknown(delimited(150, []byte("y")))

	travelsEverywhere(t, kinds.Opaque_builder{Id: new(int32(1)), Blob: []byte{}}.Build())
	travelsEverywhere(t, object)
	travelsEverywhere(t, new(structpb.Struct))
	travelsEverywhere(t, structpb.NewNullValue())
	travelsEverywhere(t, &kinds.Choice{Value: &kinds.Choice_Number{}})
	travelsEverywhere(t, &kinds.Grouped{Part: &kinds.Grouped_Part{Id: new(int32(2))}})
	travelsEverywhere(t, extended)
	travelsEverywhere(t, unregistered)
	travelsEverywhere(t, &descriptorpb.FileDescriptorProto{Dependency: []string{"a"}, Options: &descriptorpb.FileOptions{Features: features}})
	travelsEverywhere(t, &kinds.Scalars{Text: new("\xff")})
	travelsEverywhere(t, &descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{nil}})
	travelsEverywhere(t, &kinds.Scalars3{OptionalBlob: []byte{}})
}

func TestSeveralGoroutinesMayEncodeOneMessage(t *testing.T) {
	object, _ := structpb.NewStruct(map[string]any{"a": []any{1, "b"}})
	want, _ := proto.Marshal(object)
	dynamic := dynamicpb.NewMessage(object.ProtoReflect().Descriptor())
	check(t, proto.Unmarshal(want, dynamic))
	var group sync.WaitGroup
	for _, message := range slices.Repeat([]proto.Message{object, dynamic}, 4) {
		group.Go(func() {
			if got, err := protobuf.Marshal(message); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%T gave %x, %v", message, got, err)
			}
		})
	}
	group.Wait()
}

func TestAMessageThatIsHeldByValueIsNotWrittenTo(t *testing.T) {
	for range 2 { // The second call finds the type prepared.
		data, err := protobuf.Marshal(holder[kinds.Choice]{})
		if err != nil || string(data) != "\x0a\x00" {
			t.Errorf("got %x, %v", data, err)
		}
	}
}

func TestADynamicMessageInAPlainStructIsWrittenButCannotBeRead(t *testing.T) {
	message := dynamicpb.NewMessage(new(kinds.Zigzag).ProtoReflect().Descriptor())
	check(t, protobuf.Unmarshal([]byte{8, 3}, message))
	held := holder[*dynamicpb.Message]{message}
	data, err := protobuf.Marshal(&held)
	if err != nil || string(data) != "\x0a\x02\x08\x03" {
		t.Errorf("got %x, %v", data, err)
	}
	if err := protobuf.Unmarshal(data, &held); !isRefusal(err) {
		t.Errorf("got %v", err)
	}
}

func TestAMessageInSeveralPartsIsMerged(t *testing.T) {
	var lists holder[*kinds.Lists]
	err := protobuf.Unmarshal(append(delimited(1, []byte{8, 1}), delimited(1, []byte{8, 2})...), &lists)
	if err != nil || !reflect.DeepEqual(lists.Held.GetNumbers(), []int32{1, 2}) {
		t.Errorf("got %v, %v", lists, err)
	}
	var required kinds.HoldsRequired
	err = protobuf.Unmarshal(append(delimited(1, []byte{8, 1}), delimited(1, delimited(2, []byte("b")))...), &required)
	if err != nil || required.GetOne().GetId() != 1 || string(required.GetOne().GetBlob()) != "b" {
		t.Errorf("got %v, %v", &required, err)
	}
}

func TestTheOptionsHoldForAMessageThatProtobufGoEncodes(t *testing.T) {
	with := func(options codec.Options) *protobuf.Codec {
		c, err := protobuf.New(options)
		check(t, err)
		return c
	}
	encode := func(c *protobuf.Codec, v any) error {
		_, err := c.Marshal(v)
		return err
	}
	nested, _ := structpb.NewValue([]any{[]any{1}}) // It has four levels below its own.
	nestedData, _ := proto.Marshal(nested)
	cycle := new(structpb.ListValue)
	cycle.Values = []*structpb.Value{structpb.NewListValue(cycle), structpb.NewListValue(cycle)}
	shallow, deepEnough := with(codec.Options{Limits: codec.Limits{MaxDepth: 3}}), with(codec.Options{Limits: codec.Limits{MaxDepth: 4}})
	small := with(codec.Options{Limits: codec.Limits{MaxMemory: 10_000}})

	for name, c := range map[string]struct{ got, want error }{
		"deep output":     {encode(shallow, nested), codec.ErrTooDeep},
		"deep input":      {shallow.Unmarshal(nestedData, new(structpb.Value)), codec.ErrTooDeep},
		"output in limit": {encode(deepEnough, nested), nil},
		"input in limit":  {deepEnough.Unmarshal(nestedData, new(structpb.Value)), nil},
		"cycle":           {encode(sorted, cycle), codec.ErrTooDeep},
		"NaN":             {encode(with(codec.Options{NaN: codec.NaNError}), structpb.NewNumberValue(math.NaN())), codec.ErrUnsupported},
		"invalid UTF-8":   {encode(sorted, structpb.NewStringValue("\xff")), codec.ErrUnsupported},
		"unknown field":   {with(codec.Options{DisallowUnknownFields: true}).Unmarshal([]byte{0x78, 1}, new(kinds.Choice)), codec.ErrUnknownField},
		"memory":          {small.Unmarshal(bytes.Repeat([]byte{0x0a, 0}, 1000), new(structpb.ListValue)), codec.ErrTooLarge},
		"wire type":       {sorted.Unmarshal([]byte{0x0a, 0}, new(kinds.Choice)), codec.ErrKind},
		"cut short":       {sorted.Unmarshal([]byte{0x0b, 0x10, 1}, new(kinds.Grouped)), codec.ErrSyntax},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

// cyclesOf returns a message of kinds.Hidden's descriptor for each way in which one can hold itself.
func cyclesOf(kind protoreflect.MessageType) map[string]proto.Message {
	fields := kind.Descriptor().Fields()
	cycles := map[string]proto.Message{}
	for _, f := range []protoreflect.FieldDescriptor{
		fields.ByName("next"), fields.ByName("chosen_message"), fields.ByName("group"), fields.ByName("lazy"),
		fields.ByName("list"), fields.ByName("lazy_list"), fields.ByName("by_name"),
	} {
		m := kind.New()
		switch itself := protoreflect.ValueOfMessage(m); {
		case f.IsList():
			m.Mutable(f).List().Append(itself)
		case f.IsMap():
			m.Mutable(f).Map().Set(protoreflect.ValueOfString("key").MapKey(), itself)
		default:
			m.Set(f, itself)
		}
		cycles[fmt.Sprintf("%s of %T", f.Name(), m.Interface())] = m.Interface()
	}
	return cycles
}

func TestACycleIsAnErrorWhereverItLies(t *testing.T) {
	generated := new(kinds.Hidden).ProtoReflect().Type()
	cycles := cyclesOf(generated)
	maps.Copy(cycles, cyclesOf(dynamicpb.NewMessageType(generated.Descriptor())))

	extended := new(kinds.Hidden)
	proto.SetExtension(extended, kinds.E_Nested, extended)
	cycles["extension"] = extended

	// The engine follows FileOptions until it meets the extension, and the descriptor shows no way back.
	options := new(descriptorpb.FileOptions)
	file, err := protodesc.NewFile(&descriptorpb.FileDescriptorProto{
		Name: new("again.proto"), Dependency: []string{"google/protobuf/descriptor.proto"},
		Extension: []*descriptorpb.FieldDescriptorProto{{
			Name: new("again"), Number: new(int32(5000)), Extendee: new(".google.protobuf.FileOptions"),
			Label: descriptorpb.FieldDescriptorProto_LABEL_OPTIONAL.Enum(), TypeName: new(".google.protobuf.FileOptions"),
		}},
	}, protoregistry.GlobalFiles)
	check(t, err)
	proto.SetExtension(options, dynamicpb.NewExtensionType(file.Extensions().Get(0)), options.ProtoReflect())
	cycles["extension of an open struct"] = options

	for name, cycle := range cycles {
		if _, err := protobuf.Marshal(cycle); !errors.Is(err, codec.ErrTooDeep) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := protobuf.Marshal(holder[*kinds.Hidden]{extended}); !errors.Is(err, codec.ErrTooDeep) {
		t.Errorf("in a plain struct: got %v", err)
	}
}

func TestAMessageWithLazyFieldsMayNestUpToTheLimit(t *testing.T) {
	inner := kinds.Hidden_builder{ByName: map[string]*kinds.Hidden{"key": {}, "nil": nil}, Singles: map[int32]float32{1: 2}}.Build()
	twoLevels := kinds.Hidden_builder{List: []*kinds.Hidden{inner, nil, inner}}.Build() // To hold a message twice is no cycle.
	for limit, want := range map[int]error{1: codec.ErrTooDeep, 2: nil} {
		limited, err := protobuf.New(codec.Options{Limits: codec.Limits{MaxDepth: limit}})
		check(t, err)
		if _, err := limited.Marshal(twoLevels); !errors.Is(err, want) {
			t.Errorf("with a limit of %d: got %v, want %v", limit, err, want)
		}
	}
}

func TestAnErrorInsideSuchAMessageHasItsPlace(t *testing.T) {
	err := protobuf.Unmarshal(delimited(1, delimited(1, []byte{0x1a, 5})), new(holder[*structpb.ListValue]))
	failure, ok := errors.AsType[*codec.Error](err)
	if !ok || failure.Path != "/Held/values/string_value" || failure.Offset != 5 {
		t.Errorf("got %v", err)
	}
}

func TestSuchAMessageIsDescribedByItsNameOrAsBytes(t *testing.T) {
	text, err := protobuf.Describe(reflect.TypeFor[struct {
		Object *structpb.Struct `yard:"1"`
		Choice *kinds.Choice    `yard:"2"`
	}](), "p")
	for _, want := range []string{
		`import "google/protobuf/struct.proto";`, "  .google.protobuf.Struct Object = 1;\n",
		"  optional bytes Choice = 2; // yard: message=kinds.proto3.Choice\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s: %v", want, text, err)
		}
	}
}
