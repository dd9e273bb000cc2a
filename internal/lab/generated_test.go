package lab

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/protojson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

func messageOptions(reference codec.Codec) CheckOptions {
	equal := func(want, got any) bool { return proto.Equal(want.(proto.Message), got.(proto.Message)) }
	return CheckOptions{Reference: reference, Generated: true, Equal: equal}
}

// withUnknownField returns a message that also has an empty list, which comes back nil and is still equal.
func withUnknownField() []*descriptorpb.EnumDescriptorProto {
	m := &descriptorpb.EnumDescriptorProto{Name: new("E"), ReservedName: []string{}}
	m.ProtoReflect().SetUnknown([]byte("\xf8\x07\x01"))
	return []*descriptorpb.EnumDescriptorProto{m}
}

var discarding = library("discards", mediatype.Protobuf, protobufgo.Codec().Marshal, func(data []byte, v any) error {
	return proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, v.(proto.Message))
})

func TestProtoEqualGradesAGeneratedMessage(t *testing.T) {
	wire := messageOptions(protobufgo.Codec())
	if r := Check(protobufgo.Codec(), withUnknownField(), wire); r.Fidelity != Exact {
		t.Errorf("got %+v", r)
	}
	if r := Check(discarding, withUnknownField(), wire); r.Fidelity != Lossy {
		t.Errorf("got %+v", r)
	}
	r := Check(protojson.Codec(), withUnknownField(), messageOptions(protojson.Codec()))
	if r.Fidelity != Equivalent || !strings.HasSuffix(r.Differences[0].What, SharedLoss) {
		t.Errorf("got %+v", r)
	}
}

func TestNoOtherCodecIsSaidToHaveProtojsonsBytes(t *testing.T) {
	twin := library("twin", mediatype.ProtoJSON, protojson.Codec().Marshal, protojson.Codec().Unmarshal)
	if r := Check(twin, withUnknownField(), messageOptions(protojson.Codec())); r.BytesMatch != SameMeaning {
		t.Errorf("got %+v", r)
	}
}

// An instantParser wins any race.
type instantParser struct{ codec.Codec }

func (instantParser) Name() string       { return "parser" }
func (instantParser) Parse([]byte) error { return nil }

func TestAReadOnlyLibraryIsCheckedAndTimedButNeverRanked(t *testing.T) {
	options := CompareOptions{CheckOptions: messageOptions(protobufgo.Codec()), MeasureOptions: MeasureOptions{Time: time.Millisecond}}
	c, err := Compare(t.Context(), []codec.Codec{instantParser{protobufgo.Codec()}}, withUnknownField(), options)
	if err != nil {
		t.Fatal(err)
	}
	decoding := c.Result("parser", Decode)
	if !decoding.ReadOnly || decoding.Timing == nil || decoding.BytesMatch != "" || c.Result("parser", Encode).Timing != nil {
		t.Errorf("got %+v", c.Results)
	}
	if len(c.Standings) != 1 || c.AnyFormat != "protobuf-go" {
		t.Errorf("%s is recommended of %+v", c.AnyFormat, c.Standings)
	}
	if r := Check(instantParser{discarding}, withUnknownField(), options.CheckOptions); r.Fidelity != Lossy {
		t.Errorf("got %+v", r)
	}
}
