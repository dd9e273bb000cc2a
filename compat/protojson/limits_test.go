package protojson_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	theirs "google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/typepb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/compat/protojson"
)

func nested(open, middle, end string, depth int) []byte {
	return []byte(strings.Repeat(open, depth) + middle + strings.Repeat(end, depth))
}

func TestNestingIsRefusedJustWhereProtojsonRefusesIt(t *testing.T) {
	for name, c := range map[string]struct {
		message proto.Message
		input   func(depth int) []byte
	}{
		// Each message is two levels of JSON, so this passes the scanner's usual limit.
		"messages in lists": {new(descriptorpb.DescriptorProto), func(depth int) []byte { return nested(`{"nestedType":[`, "", "]}", depth) }},
		"values":            {new(structpb.Value), func(depth int) []byte { return nested("[", "", "]", depth) }},
		"an unknown field": {new(typepb.Field), func(depth int) []byte {
			return []byte(`{"x":` + string(nested("[", "", "]", depth-1)) + "}")
		}},
	} {
		for _, depth := range []int{10_000, 10_001} {
			input := c.input(depth)
			if err := (theirs.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(input, c.message); (err == nil) != (depth == 10_000) {
				t.Fatalf("%s, %d deep: protojson gives %v", name, depth, err)
			}
			for _, m := range bothPaths(c.message.ProtoReflect().New().Interface()) {
				err := protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(input, m)
				if depth == 10_000 && err != nil || depth > 10_000 && (!errors.Is(err, codec.ErrTooDeep) || len(err.Error()) > 400) {
					t.Errorf("%s, %d deep, into %T: %v", name, depth, m, err)
				}
			}
		}
	}
}

func TestRecursionLimitCanBeRaised(t *testing.T) {
	input, m := nested(`{"nestedType":[`, "{}", "]}", 12_000), new(descriptorpb.DescriptorProto)
	check(t, protojson.UnmarshalOptions{RecursionLimit: 12_001}.Unmarshal(input, m))
	if got, err := protojson.Marshal(m); err != nil || string(got) != string(input) {
		t.Errorf("got %d bytes for %d (%v)", len(got), len(input), err)
	}
}

// allocatedBy returns how many bytes a call allocates. Each copy of a value needs new memory, so that also counts the copying.
func allocatedBy(call func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestNestedAnysAreNotCopiedAtEachLevel(t *testing.T) {
	const depth, size = 1000, 1 << 20
	innermost := `{"@type":"/google.protobuf.StringValue","value":"` + strings.Repeat("x", size) + `"}`
	for _, input := range [][]byte{
		nested(`{"@type":"/google.protobuf.Any","value":`, innermost, "}", depth),
		nested(`{"@type":"/google.protobuf.Type","options":[{"name":"n","value":`, innermost, "}]}", depth),
	} {
		for _, m := range bothPaths(new(anypb.Any)) {
			var output []byte
			var err error
			reading := allocatedBy(func() { check(t, protojson.Unmarshal(input, m)) })
			writing := allocatedBy(func() { output, err = protojson.Marshal(m) })
			if err != nil || string(output) != string(input) || max(reading, writing) > 50*size {
				t.Errorf("%T: reading takes %d bytes, and writing %d, to give %d for %d (%v)", m, reading, writing, len(output), len(input), err)
			}
		}
	}
}

func TestMalformedBytesDeepInsideAnysAreRefused(t *testing.T) {
	for depth := range 8 {
		m := &anypb.Any{TypeUrl: "/google.protobuf.Option", Value: []byte{2<<3 | byte(protowire.BytesType), 2, 2<<3 | byte(protowire.BytesType), 9}}
		for range depth {
			var err error
			m, err = anypb.New(m)
			check(t, err)
		}
		_, err := protojson.Marshal(m)
		if refusal, ok := errors.AsType[*codec.Error](err); !ok || refusal.Path != strings.Repeat("/value", depth) {
			t.Errorf("at depth %d: %v", depth, err)
		}
	}
}

func TestAMessageThatContainsItselfIsRefused(t *testing.T) {
	list := new(structpb.ListValue)
	list.Values = append(list.Values, structpb.NewListValue(list))
	if _, err := protojson.Marshal(list); !errors.Is(err, proto.Error) || len(err.Error()) > 400 {
		t.Errorf("got %v", err)
	}
}

func TestAMessageThatIsSharedIsNoCycle(t *testing.T) {
	shared := new(descriptorpb.DescriptorProto)
	m := shared
	for range 300 {
		m = &descriptorpb.DescriptorProto{NestedType: []*descriptorpb.DescriptorProto{shared, m, shared}}
	}
	_, err := protojson.Marshal(m)
	check(t, err)
}
