package peers

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/runtime/protoimpl"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/peers/pb/kinds"
)

// The bytes here are what the first release wrote.
func TestGeneratedValuesThatWereStoredAsJSONStillRead(t *testing.T) {
	object, _ := structpb.NewStruct(map[string]any{"a": 1})
	for stored, want := range map[string]proto.Message{
		"22030a0132":               &descriptorpb.FieldDescriptorProto{Label: descriptorpb.FieldDescriptorProto_LABEL_REQUIRED.Enum()},
		"9a01030a01319a01030a0133": &descriptorpb.FieldOptions{Targets: []descriptorpb.FieldOptions_OptionTargetType{1, 3}},
		"0a090a077b2261223a317d":   object,
		"0a060a046e756c6c":         structpb.NewNullValue(),
		"0a050a035b315d":           &structpb.ListValue{Values: []*structpb.Value{structpb.NewNumberValue(1)}},
		"1a040a022d321a030a0130":   &kinds.Enums{Packed: []kinds.Colour{kinds.Colour_BLUE, kinds.Colour_RED}},
		"2208080112040a022d32":     &kinds.Enums{ByFlag: map[bool]kinds.Colour{true: kinds.Colour_BLUE}},
	} {
		data, _ := hex.DecodeString(stored)
		got := want.ProtoReflect().New().Interface()
		if err := protobuf.Unmarshal(data, got); err != nil || !proto.Equal(got, want) {
			t.Errorf("%s gave %v, %v", stored, got, err)
		}
	}

	var holder struct {
		Object *structpb.Struct            `yard:"1"`
		Flag   *structpb.Value             `yard:"2"`
		List   []*structpb.Value           `yard:"3"`
		ByKey  map[string]*structpb.Struct `yard:"4"`
	}
	data, _ := hex.DecodeString("0a090a077b2261223a317d12060a0474727565" + "1a050a030a0137" + "22100a016b120b0a090a077b2261223a317d")
	if err := protobuf.Unmarshal(data, &holder); err != nil || !proto.Equal(holder.Object, object) || !holder.Flag.GetBoolValue() {
		t.Errorf("got %v, %v", holder, err)
	}
	if len(holder.List) != 1 || holder.List[0].GetNumberValue() != 7 || !proto.Equal(holder.ByKey["k"], object) {
		t.Errorf("got %v and %v", holder.List, holder.ByKey)
	}
}

// A label is a generated message with JSON methods, whose one field is a string.
type label struct {
	state protoimpl.MessageState //nolint:unused // It marks the struct as generated.
	Value string                 `protobuf:"bytes,1,opt,name=value,proto3"`
}

var labelInfo = protoimpl.MessageInfo{GoReflectType: reflect.TypeFor[*label](), Desc: new(wrapperspb.StringValue).ProtoReflect().Descriptor()}

func (l *label) ProtoReflect() protoreflect.Message { return labelInfo.MessageOf(l) }
func (l *label) MarshalJSON() ([]byte, error)       { return json.Marshal(l.Value) }
func (l *label) UnmarshalJSON(text []byte) error    { return json.Unmarshal(text, &l.Value) }

func TestStoredJSONIsNeverMistakenForAString(t *testing.T) {
	var alone label
	if err := protobuf.Unmarshal(delimited(1, delimited(1, []byte(`"a"`))), &alone); err != nil || alone.Value != "a" {
		t.Errorf("the stored form gave %q, %v", alone.Value, err)
	}
	var held holder[*label]
	if err := protobuf.Unmarshal(delimited(1, delimited(1, []byte("a"))), &held); err != nil || held.Held.Value != "a" {
		t.Errorf("protobuf-go's form gave %v, %v", held.Held, err)
	}
	if err := protobuf.Unmarshal(delimited(1, delimited(1, []byte(`"a"`))), &held); !errors.Is(err, codec.ErrKind) {
		t.Errorf("bytes that could be either gave %v, %v", held.Held, err)
	}
}

func TestAMessageWithItsOwnJSONStillTravelsInAnInterface(t *testing.T) {
	const stored = "0a140a127b2261223a5b312c2278222c6e756c6c5d7d"
	object, err := structpb.NewStruct(map[string]any{"a": []any{1, "x", nil}})
	check(t, err)
	data, err := protobuf.Marshal(holder[any]{object})
	if err != nil || hex.EncodeToString(data) != stored {
		t.Errorf("got %x, %v", data, err)
	}
}
