package proto_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/marshalyard/yard/codec"
	yard "github.com/marshalyard/yard/compat/proto"
	"github.com/marshalyard/yard/internal/base/mem"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needEngine(t *testing.T) {
	t.Helper()
	if !mem.HasRawAccess() {
		t.Skip("in this build every message goes to protobuf-go")
	}
}

// sample returns a message with strings, numbers behind pointers, and lists of messages and of numbers.
func sample() *descriptorpb.FileDescriptorProto {
	file := &descriptorpb.FileDescriptorProto{Name: new("shop.proto"), Dependency: []string{"a.proto", "b.proto"}, PublicDependency: []int32{0, 1}}
	for i := range 3 {
		file.MessageType = append(file.MessageType, &descriptorpb.DescriptorProto{
			Name:  new(fmt.Sprint("Message", i)),
			Field: []*descriptorpb.FieldDescriptorProto{{Name: new("id"), Number: new(int32(i))}},
		})
	}
	return file
}

func encoded(t *testing.T, m proto.Message) []byte {
	t.Helper()
	data, err := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(m)
	check(t, err)
	return data
}

func Example() {
	data, _ := yard.Marshal(wrapperspb.String("hi"))
	var text wrapperspb.StringValue
	err := yard.Unmarshal(data, &text)
	fmt.Printf("%x %s %v\n", data, text.GetValue(), err)
	// Output: 0a026869 hi <nil>
}

func TestNilAndEmptyMessagesGiveProtobufGosResults(t *testing.T) {
	for _, m := range []proto.Message{
		nil, (*structpb.Value)(nil), new(structpb.Value), (*descriptorpb.UninterpretedOption_NamePart)(nil),
		&structpb.Value{Kind: (*structpb.Value_BoolValue)(nil)},
		&structpb.Value{Kind: &structpb.Value_ListValue{}},
		&structpb.ListValue{Values: []*structpb.Value{nil}},
		&structpb.Struct{Fields: map[string]*structpb.Value{"": nil}},
		&descriptorpb.UninterpretedOption{Name: []*descriptorpb.UninterpretedOption_NamePart{nil}},
		&descriptorpb.UninterpretedOption{StringValue: []byte{}},
	} {
		got, gotErr := yard.Marshal(m)
		want, wantErr := proto.Marshal(m)
		if !reflect.DeepEqual(got, want) || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || yard.Size(m) != len(want) {
			t.Errorf("%#v gives %#v (%v), want %#v (%v)", m, got, gotErr, want, wantErr)
		}
	}
}

func TestADynamicMessageIsRight(t *testing.T) {
	want := encoded(t, sample())
	dynamic := dynamicpb.NewMessage(sample().ProtoReflect().Descriptor())
	check(t, yard.Unmarshal(want, dynamic))
	got, err := yard.MarshalOptions{Deterministic: true}.Marshal(dynamic)
	if err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %x (%v), want %x", got, err, want)
	}
}

func TestOutputOfEverySizeIsWhole(t *testing.T) {
	// The sizes lie on both sides of those at which a length grows, a string is not copied, and a segment is full.
	for _, size := range []int{0, 1, 100, 126, 127, 128, 1023, 1024, 1025, 16_383, 16_384, 40_000} {
		inner := new(descriptorpb.SourceCodeInfo_Location)
		for i := range min(100_000/(size+1), 20_000) {
			inner.LeadingDetachedComments = append(inner.LeadingDetachedComments, strings.Repeat(string(rune('a'+i%26)), size))
			inner.Path = append(inner.Path, int32(i*i*i), -1)
		}
		m := &descriptorpb.SourceCodeInfo{Location: []*descriptorpb.SourceCodeInfo_Location{inner, {}, inner}}
		want := encoded(t, m)
		got, err := yard.Marshal(m)
		check(t, err)
		appended, err := yard.Append([]byte{1}, m)
		check(t, err)
		back := new(descriptorpb.SourceCodeInfo)
		check(t, yard.Unmarshal(want, back))
		if !bytes.Equal(got, want) || !bytes.Equal(appended[1:], want) || !proto.Equal(back, m) {
			t.Errorf("strings of %d bytes have changed", size)
		}
	}
}

func TestAppendReturnsItsBufferOnAnError(t *testing.T) {
	for _, m := range []proto.Message{wrapperspb.String("\xff"), &descriptorpb.UninterpretedOption_NamePart{NamePart: new("a")}} {
		got, err := yard.Append([]byte("kept"), m)
		if string(got) != "kept" || !errors.Is(err, proto.Error) {
			t.Errorf("%T gives %q and %v", m, got, err)
		}
	}
}

func TestMarshalWritesNothingToTheMessage(t *testing.T) {
	needEngine(t)
	m := sample()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if _, err := yard.Marshal(m); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	// Unlike proto.Equal, this sees the cached sizes.
	if !reflect.DeepEqual(m, sample()) {
		t.Error("the message has changed")
	}
}

func TestBothLibrariesMarshalOneMessageAtOnce(t *testing.T) {
	m, want := new(descriptorpb.FileDescriptorProto), encoded(t, sample())
	check(t, yard.Unmarshal(want, m))
	var group sync.WaitGroup
	for _, marshal := range []func(proto.Message) ([]byte, error){yard.Marshal, proto.Marshal, yard.Marshal, proto.Marshal} {
		group.Go(func() {
			for range 100 {
				if got, err := marshal(m); err != nil || !bytes.Equal(got, want) {
					t.Errorf("got %x (%v), want %x", got, err, want)
				}
			}
		})
	}
	group.Wait()
}

func TestSizeServesProtobufGosUseCachedSize(t *testing.T) {
	m := sample()
	encoded(t, m)
	m.MessageType[0].Name = new("a longer name than the cached size allows for")
	size := yard.Size(m)
	got, err := proto.MarshalOptions{UseCachedSize: true}.Marshal(m)
	if err != nil || len(got) != size || !bytes.Equal(got, encoded(t, m)) {
		t.Errorf("got %x (%v) for the size %d", got, err, size)
	}
}

func TestADecodedMessageIsDeeplyEqualToProtobufGos(t *testing.T) {
	got, want := sample(), sample()
	got.Syntax = new("to be reset")
	data := encoded(t, sample())
	check(t, yard.Unmarshal(data, got))
	check(t, proto.Unmarshal(data, want))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestACycleIsAnError(t *testing.T) {
	needEngine(t)
	list := new(structpb.ListValue)
	object := &structpb.Struct{Fields: map[string]*structpb.Value{"list": structpb.NewListValue(list)}}
	list.Values = []*structpb.Value{structpb.NewStructValue(object), structpb.NewListValue(list)}
	if _, err := yard.Marshal(list); !errors.Is(err, proto.Error) || !errors.Is(err, codec.ErrTooDeep) {
		t.Errorf("got %v", err)
	}
}

func TestADeepMessageThatSharesAPartIsNoCycle(t *testing.T) {
	shared := &descriptorpb.DescriptorProto{Name: new("shared")}
	m := shared
	for range 3000 {
		m = &descriptorpb.DescriptorProto{NestedType: []*descriptorpb.DescriptorProto{shared, m, shared}}
	}
	if got, err := yard.Marshal(m); err != nil || !bytes.Equal(got, encoded(t, m)) {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
}
