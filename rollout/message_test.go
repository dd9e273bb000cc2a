package rollout

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/protojson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	yardproto "github.com/marshalyard/yard/compat/proto"
	yardjson "github.com/marshalyard/yard/compat/protojson"
)

const messageComparisons = 3

// switchBetween returns a switch that compares every call, and whose canary takes them all once their type is approved.
func switchBetween(t *testing.T, stable, candidate codec.Codec) *Switch {
	t.Helper()
	policy := Policy{
		Stable: stable.Name(), Candidate: candidate.Name(),
		ShadowPercent: 100, CanaryPercent: 100, CleanComparisons: new(messageComparisons), MinCalls: 20,
	}
	stoppedClock := func() time.Time { return time.Time{} }
	s, err := New(policy, []codec.Codec{stable, candidate}, Options{Logger: slog.New(slog.DiscardHandler), Now: stoppedClock})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func candidateStatus(s *Switch) CodecStatus { return s.Status().Codecs[1] }

func faulty(c codec.Codec) *puppet { return &puppet{Codec: c, name: "faulty", clock: new(time.Time)} }

func asDynamic(m proto.Message) proto.Message {
	dynamic := dynamicpb.NewMessage(m.ProtoReflect().Descriptor())
	proto.Merge(dynamic, m)
	return dynamic
}

// manyKeys returns a message with oneofs and a map, whose bytes differ from one encoding to the next.
func manyKeys() *structpb.Struct {
	object := &structpb.Struct{Fields: map[string]*structpb.Value{"text": structpb.NewStringValue("é")}}
	for i := range 10 {
		object.Fields["secret"+strconv.Itoa(i)] = structpb.NewNumberValue(float64(i) / 7)
	}
	return object
}

// passThrough encodes a message and decodes it into a copy of itself, and fails the test if that changes it.
func passThrough(t *testing.T, s *Switch, m proto.Message) {
	t.Helper()
	data, contentType, err := s.Marshal("", m)
	if err != nil {
		t.Fatal(err)
	}
	got := proto.Clone(m)
	if err := s.Unmarshal("", contentType, data, got); err != nil || !proto.Equal(got, m) {
		t.Fatalf("%v came back as %v, %v", m, got, err)
	}
}

func TestAnyTwoCodecsForMessagesRollOutCleanly(t *testing.T) {
	codecs := []codec.Codec{protobufgo.Codec(), protojson.Codec(), yardproto.Codec(), yardjson.Codec()}
	file := &descriptorpb.FileDescriptorProto{Name: new(""), Dependency: []string{"a"}, MessageType: []*descriptorpb.DescriptorProto{{}}}
	messages := []proto.Message{manyKeys(), file, asDynamic(file), asDynamic(timestamppb.New(time.Unix(1, 2)))}
	names := []string{"structpb.Struct", "descriptorpb.FileDescriptorProto", "google.protobuf.FileDescriptorProto (dynamic)", "google.protobuf.Timestamp (dynamic)"}

	for _, stable := range codecs {
		for _, candidate := range codecs {
			if stable == candidate {
				continue
			}
			t.Run(stable.Name()+" to "+candidate.Name(), func(t *testing.T) {
				s := switchBetween(t, stable, candidate)
				for range 3 * messageComparisons {
					for _, m := range messages {
						passThrough(t, s, m)
					}
				}
				var approved []string
				for _, status := range s.Status().Types {
					if status.Encode.State == Approved {
						approved = append(approved, status.Name)
					}
				}
				seen := candidateStatus(s)
				unclean := seen.Shadow.Mismatched + seen.Shadow.Failed + seen.Shadow.Skipped
				if !slices.Equal(approved, names) || unclean > 0 || seen.Encode.Calls == 0 || seen.Decode.Calls == 0 {
					t.Errorf("%q were approved, and the candidate has %+v", approved, seen)
				}
			})
		}
	}
}

func TestEachDynamicMessageNeedsItsOwnApproval(t *testing.T) {
	s := switchBetween(t, protobufgo.Codec(), yardproto.Codec())
	for range 2 * messageComparisons {
		passThrough(t, s, asDynamic(wrapperspb.Int32(1)))
	}
	before := candidateStatus(s)
	passThrough(t, s, asDynamic(wrapperspb.Int64(1)))
	after := candidateStatus(s)
	if before.Encode.Calls == 0 || after.Encode.Calls != before.Encode.Calls || after.Decode.Calls != before.Decode.Calls {
		t.Errorf("the candidate had %+v, and after a new message %+v", before, after)
	}
}

func TestADynamicTargetIsEmptiedAndStaysUsable(t *testing.T) {
	s := switchBetween(t, protobufgo.Codec(), yardproto.Codec())
	const contentType = "application/x-protobuf"
	target := asDynamic(timestamppb.New(time.Unix(1, 2)))
	if err := s.Unmarshal("", contentType, []byte("\x08\x05\x10"), target); err == nil || proto.Size(target) != 0 {
		t.Fatalf("a message that is cut short gave %v and %v", target, err)
	}
	if err := s.Unmarshal("", contentType, []byte("\x08\x05"), target); err != nil || !proto.Equal(target, &timestamppb.Timestamp{Seconds: 5}) {
		t.Errorf("got %v and %v", target, err)
	}
}

func pathsOfMismatches(s *Switch) (paths []string) {
	for _, m := range candidateStatus(s).Mismatches {
		paths = append(paths, fmt.Sprint(m.Path, " ", m.What))
	}
	return paths
}

func TestACandidateThatDropsUnknownFieldsIsRolledBack(t *testing.T) {
	object := manyKeys()
	object.Fields["secret1"].ProtoReflect().SetUnknown([]byte("\xf8\x7f\x01"))
	for _, m := range []proto.Message{object, asDynamic(object)} {
		candidate := faulty(protobufgo.Codec())
		candidate.decoded = func(v any) error {
			data, err := proto.Marshal(v.(proto.Message))
			return errors.Join(err, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, v.(proto.Message)))
		}
		s := switchBetween(t, yardproto.Codec(), candidate)
		for range 20 {
			passThrough(t, s, m)
		}
		paths := pathsOfMismatches(s)
		if s.Status().State != RolledBack || !slices.Equal(paths, []string{"/fields/*/(unknown fields) drops values"}) {
			t.Errorf("with a %T the state is %s, and the mismatches are %q", m, s.Status().State, paths)
		}
	}
}

func TestAMessageInsideAPlainStructIsComparedInFull(t *testing.T) {
	type event struct {
		Name *wrapperspb.StringValue `json:"name" yard:"1"`
	}
	candidate := faulty(protobuf.Default())
	candidate.decoded = func(v any) error {
		v.(*event).Name.ProtoReflect().SetUnknown(nil)
		return nil
	}
	s := switchBetween(t, protobuf.Default(), candidate)
	if err := s.Unmarshal("", "application/x-protobuf", []byte("\x0a\x02\x10\x01"), new(event)); err != nil {
		t.Fatal(err)
	}
	if paths := pathsOfMismatches(s); !slices.Equal(paths, []string{"/name/(unknown fields) drops values"}) {
		t.Errorf("got %q", paths)
	}
}

func TestEqualMessagesWithOtherJSONAreAMismatch(t *testing.T) {
	s := switchBetween(t, protojson.Codec(), yardjson.NewCodec(yardjson.MarshalOptions{UseEnumNumbers: true}, yardjson.UnmarshalOptions{}))
	field := &descriptorpb.FieldDescriptorProto{Type: descriptorpb.FieldDescriptorProto_TYPE_BOOL.Enum()}
	passThrough(t, s, &descriptorpb.FileDescriptorProto{MessageType: []*descriptorpb.DescriptorProto{{Field: []*descriptorpb.FieldDescriptorProto{field}}}})
	if paths := pathsOfMismatches(s); !slices.Equal(paths, []string{"/message_type/*/field/*/type changes values"}) {
		t.Errorf("got %q", paths)
	}
}

func TestAMessageThatJSONCannotCarryIsNotTheCandidatesFault(t *testing.T) {
	s := switchBetween(t, protobufgo.Codec(), yardjson.Codec())
	for range 20 {
		passThrough(t, s, &timestamppb.Timestamp{Seconds: 1 << 60})
		passThrough(t, s, &anypb.Any{TypeUrl: "type.googleapis.com/no.Such"})
	}
	if seen := candidateStatus(s); s.Status().State == RolledBack || seen.Shadow.Failed > 0 || seen.Shadow.Skipped == 0 {
		t.Errorf("the state is %s, and the candidate has %+v", s.Status().State, seen)
	}
}

func TestACandidateThatFailsOnGoodMessagesIsRolledBack(t *testing.T) {
	for _, format := range []codec.Codec{protobufgo.Codec(), protojson.Codec()} {
		candidate := faulty(format)
		candidate.encodes = func(any) (any, error) { return nil, errors.New("broken") }
		s := switchBetween(t, yardproto.Codec(), candidate)
		for range 20 {
			passThrough(t, s, manyKeys())
		}
		if state := s.Status().State; state != RolledBack {
			t.Errorf("in %s the state is %s", format.ContentType(), state)
		}
	}
}
