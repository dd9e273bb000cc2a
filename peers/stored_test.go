package peers

import (
	"encoding/hex"
	"errors"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
)

// The bytes here are what the first release wrote.
func TestGeneratedValuesThatWereStoredAsJSONStillRead(t *testing.T) {
	object, _ := structpb.NewStruct(map[string]any{"a": 1})
	for stored, want := range map[string]proto.Message{
		"22030a0132":               &descriptorpb.FieldDescriptorProto{Label: descriptorpb.FieldDescriptorProto_LABEL_REQUIRED.Enum()},
		"9a01030a01319a01030a0133": &descriptorpb.FieldOptions{Targets: []descriptorpb.FieldOptions_OptionTargetType{1, 3}},
		"0a090a077b2261223a317d":   object,
	} {
		data, _ := hex.DecodeString(stored)
		got := want.ProtoReflect().New().Interface()
		if err := protobuf.Unmarshal(data, got); err != nil || !proto.Equal(got, want) {
			t.Errorf("%s gave %v, %v", stored, got, err)
		}
	}

	var holder struct {
		Object *structpb.Struct `yard:"1"`
		Flag   *structpb.Value  `yard:"2"`
	}
	data, _ := hex.DecodeString("0a090a077b2261223a317d12060a0474727565")
	if err := protobuf.Unmarshal(data, &holder); err != nil || !proto.Equal(holder.Object, object) || !holder.Flag.GetBoolValue() {
		t.Errorf("got %v, %v", holder, err)
	}

	native, _ := proto.Marshal(object)
	if err := protobuf.Unmarshal(native, new(structpb.Struct)); !errors.Is(err, codec.ErrType) {
		t.Errorf("protobuf-go's bytes gave %v", err)
	}
}
