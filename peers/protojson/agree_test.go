package protojson

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"testing"

	theirs "google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/codec"
	ours "github.com/marshalyard/yard/compat/protojson"
	"github.com/marshalyard/yard/peers/messages"
	"github.com/marshalyard/yard/peers/pb/kinds"
	"github.com/marshalyard/yard/peers/pb/mapping"
)

var types = []proto.Message{
	new(mapping.Scalars), new(mapping.Maps), new(mapping.Known),
	new(kinds.Hidden), new(kinds.Scalars), new(kinds.Enums), new(kinds.HoldsRequired), new(kinds.Grouped),
	new(kinds.Extendable), new(kinds.Presence), new(kinds.Delimited), new(descriptorpb.FileDescriptorProto),
	new(anypb.Any), new(structpb.Value), new(structpb.Struct), new(structpb.ListValue), new(emptypb.Empty),
	new(timestamppb.Timestamp), new(durationpb.Duration), new(fieldmaskpb.FieldMask),
	new(wrapperspb.Int64Value), new(wrapperspb.FloatValue), new(wrapperspb.BytesValue),
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dynamic(like proto.Message) proto.Message {
	return dynamicpb.NewMessage(like.ProtoReflect().Descriptor())
}

// wire returns bytes that tell apart all that proto.Equal does, and also the two zeros.
func wire(t testing.TB, m proto.Message) []byte {
	t.Helper()
	data, err := proto.MarshalOptions{AllowPartial: true, Deterministic: true}.Marshal(m)
	check(t, err)
	return data
}

// sameVerdict fails unless both errors are nil or neither is, and ours is of the promised types.
func sameVerdict(t testing.TB, subject any, got, want error) {
	t.Helper()
	if (got == nil) != (want == nil) {
		t.Fatalf("%.2000s\nyard: %v\nprotojson: %v", subject, got, want)
	}
	if _, isOurs := errors.AsType[*codec.Error](got); got != nil && (!isOurs || !errors.Is(got, proto.Error)) {
		t.Fatalf("%v is not both a *codec.Error and a proto.Error", got)
	}
}

// agreeOnWriting compares the output for the options that some bits choose, and returns it.
func agreeOnWriting(t testing.TB, m proto.Message, bits uint) []byte {
	t.Helper()
	o := ours.MarshalOptions{
		AllowPartial: bits&1 != 0, UseProtoNames: bits&2 != 0, UseEnumNumbers: bits&4 != 0,
		EmitUnpopulated: bits&24 == 8, EmitDefaultValues: bits&24 == 16, Multiline: bits&96 == 32,
	}
	got, gotErr := o.Marshal(m)
	unstable, wantErr := theirs.MarshalOptions{
		AllowPartial: o.AllowPartial, UseProtoNames: o.UseProtoNames, UseEnumNumbers: o.UseEnumNumbers,
		EmitUnpopulated: o.EmitUnpopulated, EmitDefaultValues: o.EmitDefaultValues,
	}.Marshal(m)
	sameVerdict(t, m, gotErr, wantErr)

	var want bytes.Buffer
	switch {
	case unstable == nil:
	case o.Multiline:
		check(t, json.Indent(&want, unstable, "", "  "))
	default:
		check(t, json.Compact(&want, unstable))
	}
	if !bytes.Equal(got, want.Bytes()) {
		t.Fatalf("%T with %+v\n got %s\nwant %s", m, o, got, &want)
	}
	return got
}

// agreeOnReading compares the results for a generated and a dynamic message, with the options that some bits choose.
// It returns the generated one, or nil if the data is refused.
func agreeOnReading(t testing.TB, data []byte, like proto.Message, bits uint) (got proto.Message) {
	t.Helper()
	o := ours.UnmarshalOptions{AllowPartial: bits&1 != 0, DiscardUnknown: bits&2 != 0}
	if bits&12 == 4 {
		o.RecursionLimit = int(bits >> 4 & 7)
	}
	reference := theirs.UnmarshalOptions{AllowPartial: o.AllowPartial, DiscardUnknown: o.DiscardUnknown, RecursionLimit: o.RecursionLimit}
	for _, newMessage := range []func(proto.Message) proto.Message{dynamic, messages.New} {
		want, input := newMessage(like), bytes.Clone(data)
		got = newMessage(like)
		err := o.Unmarshal(input, got)
		clear(input) // Nothing may point into it.
		sameVerdict(t, data, err, reference.Unmarshal(data, want))
		if err != nil {
			got = nil
		} else if !proto.Equal(got, want) || !bytes.Equal(wire(t, got), wire(t, want)) {
			t.Fatalf("%s into %T with %+v\n got %v\nwant %v", data, got, o, got, want)
		}
	}
	return got
}

func rounds() int {
	if testing.Short() {
		return 10
	}
	return 60
}

func TestRandomMessagesAgreeWithProtojson(t *testing.T) {
	g := newGenerator(1)
	written := 0
	for range rounds() {
		for _, like := range types {
			m, bits := g.message(like), g.Rand.Uint()
			twin := dynamic(like)
			proto.Merge(twin, m)
			agreeOnWriting(t, twin, bits)
			if data := agreeOnWriting(t, m, bits); data != nil {
				written++
				agreeOnReading(t, data, like, g.Rand.Uint())
			}
		}
	}
	if all := rounds() * len(types); written < all/2 || written == all {
		t.Errorf("%d of %d messages were written, so the test sees too little of one verdict", written, all)
	}
}

func TestMutatedJSONAgreesWithProtojson(t *testing.T) {
	g := newGenerator(2)
	tried, accepted := 0, 0
	for range rounds() {
		for _, like := range types {
			data, err := ours.MarshalOptions{AllowPartial: true}.Marshal(g.message(like))
			for i := 0; i < 10 && err == nil && len(data) < 4000; i++ {
				tried++
				if agreeOnReading(t, mutated(g.Rand, data), like, g.Rand.Uint()) != nil {
					accepted++
				}
			}
		}
	}
	if accepted < tried/20 || accepted > tried/2 {
		t.Errorf("%d of %d inputs were accepted, so the test sees too little of one verdict", accepted, tried)
	}
}

func TestEveryFieldAgreesOnEveryAwkwardValue(t *testing.T) {
	for _, like := range []proto.Message{new(mapping.Scalars), new(mapping.Maps), new(mapping.Known)} {
		fields := like.ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			field := fields.Get(i)
			for j, value := range awkwardValues {
				forms := []string{value}
				if field.IsList() {
					forms = append(forms, "["+value+"]")
				}
				if field.IsMap() {
					forms = append(forms, `{"1":`+value+"}", "{"+value+":1}")
				}
				for _, form := range forms {
					agreeOnReading(t, []byte(`{"`+field.TextName()+`":`+form+"}"), like, uint(i+j)&2)
				}
			}
		}
	}
	for _, like := range types {
		for _, value := range awkwardValues {
			agreeOnReading(t, []byte(value), like, 0)
			agreeOnReading(t, []byte(value), like, 2)
		}
	}
}

func TestRealisticMessagesAgreeWithProtojson(t *testing.T) {
	for _, set := range messages.All {
		t.Run(set.Name, func(t *testing.T) {
			all, err := set.Load(os.Getenv("YARD_TEST_DATA"))
			if errors.Is(err, messages.ErrNoFolder) {
				t.Skip(err)
			}
			check(t, err)
			for _, m := range all[:min(len(all), 3)] {
				if agreeOnReading(t, agreeOnWriting(t, m, 0), m, 0) == nil {
					t.Fatal("the output is refused")
				}
			}
		})
	}
}

func TestNilMessagesInsideAMessageAgreeWithProtojson(t *testing.T) {
	for _, m := range []proto.Message{
		nil,
		(*mapping.Known)(nil),
		(*structpb.Value)(nil),
		(*timestamppb.Timestamp)(nil),
		&mapping.Known{Children: []*mapping.Known{nil}, Timestamps: []*timestamppb.Timestamp{nil}},
		&mapping.Known{NamedAnys: map[string]*anypb.Any{"a": nil}},
		&mapping.Known{Values: []*structpb.Value{nil}},
		&mapping.Known{Choice: &mapping.Known_ChosenKnown{}},
		&mapping.Known{Choice: (*mapping.Known_ChosenKnown)(nil)},
		&structpb.Value{Kind: &structpb.Value_StructValue{}},
		&kinds.HoldsRequired{List: []*kinds.Required{nil}},
		&kinds.HoldsRequired{ByName: map[string]*kinds.Required{"a": nil}},
	} {
		for bits := range uint(32) {
			agreeOnWriting(t, m, bits)
		}
	}
}

func TestALazyFieldIsDecodedBeforeItIsWritten(t *testing.T) {
	g := newGenerator(3)
	g.Invalid = false
	for range rounds() {
		m := new(kinds.Hidden)
		if (proto.UnmarshalOptions{AllowPartial: true}).Unmarshal(wire(t, g.Message(m)), m) == nil {
			agreeOnWriting(t, m, 1)
		}
	}
}

func TestAnysAgreeAtEveryDepthOfNesting(t *testing.T) {
	g := newGenerator(4)
	g.Invalid = false
	for depth := range 12 {
		m := proto.Message(&mapping.Known{StringValue: wrapperspb.String("the innermost")})
		for range depth {
			inner := g.pack(m)
			switch g.Rand.IntN(3) {
			case 0:
				m = inner
			case 1:
				m = &mapping.Known{Anys: []*anypb.Any{{}, inner, g.pack(new(emptypb.Empty))}, Scalars: &mapping.Scalars{X: 1}}
			default:
				child := &mapping.Known{NamedAnys: map[string]*anypb.Any{"a": inner, "b": g.pack(durationpb.New(1))}}
				m = &mapping.Known{Choice: &mapping.Known_ChosenKnown{ChosenKnown: child}}
			}
		}
		if got := agreeOnReading(t, agreeOnWriting(t, m, 0), m, 0); !proto.Equal(got, m) {
			t.Fatalf("at depth %d, %v came back as %v", depth, m, got)
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	g := newGenerator(5)
	for i, like := range types {
		for range 4 {
			if data, err := ours.Marshal(g.message(like)); err == nil && len(data) < 1000 {
				f.Add(data, uint8(i), uint8(g.Rand.Uint()))
			}
		}
	}
	for i, value := range awkwardValues {
		f.Add([]byte(value), uint8(i), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, which, bits uint8) {
		if m := agreeOnReading(t, data, types[int(which)%len(types)], uint(bits)); m != nil {
			agreeOnWriting(t, m, uint(bits))
		}
	})
}
