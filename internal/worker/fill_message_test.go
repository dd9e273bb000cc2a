package worker

import (
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/apipb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

func TestMadeUpMessagesAreValidOnTheWireAndInJSON(t *testing.T) {
	for _, blank := range []proto.Message{
		new(anypb.Any), new(apipb.Api), new(durationpb.Duration), new(fieldmaskpb.FieldMask), new(timestamppb.Timestamp),
		new(structpb.Struct), new(structpb.Value), new(descriptorpb.UninterpretedOption), // The last has required fields.
	} {
		for seed := range uint64(20) {
			m, again, back := proto.Clone(blank), proto.Clone(blank), proto.Clone(blank)
			fillMessage(m, seed, true)
			fillMessage(again, seed, true)
			if proto.Size(m) == 0 || !proto.Equal(m, again) || proto.CheckInitialized(m) != nil {
				t.Fatalf("the seed %d gave %v, and then %v", seed, m, again)
			}
			data, err := protojson.Marshal(m)
			if err == nil {
				err = protojson.Unmarshal(data, back)
			}
			if err != nil || !proto.Equal(m, back) {
				t.Fatalf("%T, from the seed %d: %v", m, seed, err)
			}
		}
	}
}

func TestEveryMemberOfAOneofIsChosen(t *testing.T) {
	chosen := map[string]bool{}
	kind := new(structpb.Value).ProtoReflect().Descriptor().Oneofs().Get(0)
	for seed := range uint64(60) {
		chosen[string(seeded[structpb.Value](seed).ProtoReflect().WhichOneof(kind).Name())] = true
	}
	if len(chosen) != kind.Fields().Len() {
		t.Errorf("got only %v", chosen)
	}
}
