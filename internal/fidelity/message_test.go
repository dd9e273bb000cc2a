package fidelity_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/gofeaturespb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	_ "github.com/marshalyard/yard/internal/engine/msgreflect"
	"github.com/marshalyard/yard/internal/fidelity"
)

func fieldsThatDiffer(want, got any) (found []string) {
	fidelity.Values(want, got, func(d fidelity.Difference) { found = append(found, fmt.Sprint(d.Field, " ", d.Kind)) })
	return found
}

func withUnknown(fields string) *wrapperspb.StringValue {
	m := wrapperspb.String("text")
	m.ProtoReflect().SetUnknown([]byte(fields))
	return m
}

func asDynamic(m proto.Message) *dynamicpb.Message {
	dynamic := dynamicpb.NewMessage(m.ProtoReflect().Descriptor())
	proto.Merge(dynamic, m)
	return dynamic
}

func TestMessagesDifferJustWhereProtoEqualSaysSo(t *testing.T) {
	type file = descriptorpb.FileDescriptorProto
	object := func(key string, value *structpb.Value) *structpb.Struct {
		return &structpb.Struct{Fields: map[string]*structpb.Value{key: value}}
	}
	extended := new(descriptorpb.FeatureSet)
	proto.SetExtension(extended, gofeaturespb.E_Go, &gofeaturespb.GoFeatures{})

	for _, test := range []struct {
		want, got proto.Message
		found     []string
	}{
		{&file{Dependency: []string{}}, &file{}, nil},
		{wrapperspb.Double(math.NaN()), wrapperspb.Double(math.NaN()), nil},
		{withUnknown("\x10\x01\x18\x02"), withUnknown("\x18\x02\x10\x01"), nil},
		{withUnknown("\x10\x01"), withUnknown(""), []string{"/(unknown fields) drops values"}},
		{withUnknown("\x10\x01"), withUnknown("\x10\x02"), []string{"/(unknown fields) changes values"}},
		{extended, new(descriptorpb.FeatureSet), []string{"/[pb.go] drops values"}},
		{&file{Name: new("")}, &file{Package: new("")}, []string{"/name drops values", "/package changes values"}},
		{&file{Dependency: []string{"a", "b"}}, &file{Dependency: []string{"a", "c"}}, []string{"/dependency/* changes values"}},
		{&file{Dependency: []string{"a"}}, &file{}, []string{"/dependency drops values"}},
		{wrapperspb.Bytes([]byte("a")), wrapperspb.Bytes([]byte("b")), []string{"/value changes values"}},
		{object("secret", structpb.NewNumberValue(0.1)), object("secret", structpb.NewNumberValue(float64(float32(0.1)))), []string{"/fields/*/number_value cuts digits"}},
		{object("secret", structpb.NewNullValue()), object("secret", structpb.NewBoolValue(false)), []string{"/fields/*/null_value drops values", "/fields/*/bool_value changes values"}},
		{object("a", structpb.NewNullValue()), object("b", structpb.NewNullValue()), []string{"/fields/* drops values", "/fields/* changes values"}},
	} {
		if proto.Equal(test.want, test.got) != (test.found == nil) {
			t.Fatalf("proto.Equal disagrees with the case of %v and %v", test.want, test.got)
		}
		if found := fieldsThatDiffer(test.want, test.got); !slices.Equal(found, test.found) {
			t.Errorf("%v and %v: got %q, want %q", test.want, test.got, found, test.found)
		}
		if found := fieldsThatDiffer(asDynamic(test.want), asDynamic(test.got)); !slices.Equal(found, test.found) {
			t.Errorf("%v and %v as dynamic messages: got %q, want %q", test.want, test.got, found, test.found)
		}
	}
}

func TestMessagesOfOtherDescriptorsDiffer(t *testing.T) {
	found := fieldsThatDiffer(asDynamic(wrapperspb.Int32(0)), asDynamic(wrapperspb.Int64(0)))
	if !slices.Equal(found, []string{" changes values"}) {
		t.Errorf("got %q", found)
	}
}

func TestMessagesAreComparedWhereverAPlainStructHoldsThem(t *testing.T) {
	type holder struct {
		*wrapperspb.StringValue
		Own     string                             `json:"own"`
		Pointer *wrapperspb.StringValue            `json:"pointer"`
		List    []wrapperspb.StringValue           `json:"list"`
		Map     map[string]*wrapperspb.StringValue `json:"map"`
		Any     any                                `json:"any"`
	}
	holding := func(unknown string) *holder {
		h := &holder{
			StringValue: withUnknown(unknown), Own: unknown, Pointer: withUnknown(unknown), List: make([]wrapperspb.StringValue, 1),
			Map: map[string]*wrapperspb.StringValue{"secret": withUnknown(unknown)}, Any: withUnknown(unknown),
		}
		proto.Merge(&h.List[0], withUnknown(unknown))
		return h
	}
	if found := fieldsThatDiffer(holding("\x10\x01"), holding("\x10\x01")); found != nil {
		t.Errorf("equal values gave %q", found)
	}
	const dropped = "/(unknown fields) drops values"
	want := []string{dropped, "/own changes values", "/pointer" + dropped, "/list/*" + dropped, "/map/*" + dropped, "/any" + dropped}
	if found := fieldsThatDiffer(holding("\x10\x01"), holding("")); !slices.Equal(found, want) {
		t.Errorf("got %q, want %q", found, want)
	}
	found := fieldsThatDiffer(&holder{StringValue: wrapperspb.String("text")}, &holder{})
	if !slices.Equal(found, []string{"/value drops values"}) {
		t.Errorf("an embedded message that went missing gave %q", found)
	}
}
