package peers

import (
	"encoding/hex"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/structpb"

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
