package proto_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	yard "github.com/marshalyard/yard/compat/proto"
)

// nested returns messages that each hold the next in the same field, below a top one.
func nested(number protowire.Number, levels int) []byte {
	var reversed []byte
	for range levels {
		head := protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.BytesType), uint64(len(reversed)))
		slices.Reverse(head)
		reversed = append(reversed, head...)
	}
	slices.Reverse(reversed)
	return reversed
}

func TestTheRecursionLimitIsProtobufGos(t *testing.T) {
	const nestedType = 3
	for _, c := range []struct{ limit, levels int }{{0, 9_999}, {0, 10_000}, {0, 200_000}, {3, 2}, {3, 3}, {-1, 0}, {20_000, 15_000}} {
		data, options := nested(nestedType, c.levels), proto.UnmarshalOptions{RecursionLimit: c.limit}
		got := yard.UnmarshalOptions(options).Unmarshal(data, new(descriptorpb.DescriptorProto))
		if want := options.Unmarshal(data, new(descriptorpb.DescriptorProto)); !errors.Is(got, want) {
			t.Errorf("%+v: got %v, want %v", c, got, want)
		}
	}
}

// dynamicExtensions returns a resolver with extensions of FileOptions whose types are made at run time.
func dynamicExtensions(t *testing.T) *protoregistry.Types {
	file := new(descriptorpb.FileDescriptorProto)
	check(t, prototext.Unmarshal([]byte(`name: "dynamic.proto" dependency: "google/protobuf/descriptor.proto"
		message_type { name: "Part" field { name: "id" number: 1 type: TYPE_INT32 label: LABEL_REQUIRED } }
		extension { name: "message" number: 5000 type: TYPE_MESSAGE type_name: ".Part" extendee: ".google.protobuf.FileOptions" }
		extension { name: "part" number: 5001 type: TYPE_GROUP type_name: ".Part" label: LABEL_REPEATED extendee: ".google.protobuf.FileOptions" }
		extension { name: "text" number: 5002 type: TYPE_STRING extendee: ".google.protobuf.FileOptions" }`), file))
	described, err := protodesc.NewFile(file, protoregistry.GlobalFiles)
	check(t, err)
	types := new(protoregistry.Types)
	for i := range described.Extensions().Len() {
		check(t, types.RegisterExtension(dynamicpb.NewExtensionType(described.Extensions().Get(i))))
	}
	return types
}

func TestAResolversExtensionsAreReadAndWritten(t *testing.T) {
	options, id := proto.UnmarshalOptions{Resolver: dynamicExtensions(t)}, []byte{8, 7}
	group := protowire.AppendGroup(protowire.AppendTag(nil, 5001, protowire.StartGroupType), 5001, id)
	for _, data := range [][]byte{
		slices.Concat(field(5002, []byte("text")), group, field(5000, id), group),
		field(5000, nil), // Its required field is missing.
		group[:len(group)-1],
	} {
		got, want := new(descriptorpb.FileOptions), new(descriptorpb.FileOptions)
		gotErr, wantErr := yard.UnmarshalOptions(options).Unmarshal(data, got), options.Unmarshal(data, want)
		if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || wantErr == nil && (!proto.Equal(got, want) || len(got.ProtoReflect().GetUnknown()) > 0) {
			t.Errorf("%x gives %v (%v), want %v (%v)", data, got, gotErr, want, wantErr)
		}
		gotBytes, gotErr := yard.Marshal(want)
		wantBytes, wantErr := proto.Marshal(want)
		if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || !bytes.Equal(gotBytes, wantBytes) {
			t.Errorf("%v gives %x (%v), want %x (%v)", want, gotBytes, gotErr, wantBytes, wantErr)
		}
	}
}

type brokenResolver struct{ *protoregistry.Types }

func (brokenResolver) FindExtensionByNumber(protoreflect.FullName, protoreflect.FieldNumber) (protoreflect.ExtensionType, error) {
	return nil, errors.New("the registry is away")
}

func TestAResolversErrorReadsAsProtobufGos(t *testing.T) {
	options := proto.UnmarshalOptions{Resolver: brokenResolver{}}
	got := yard.UnmarshalOptions(options).Unmarshal(field(5000, nil), new(descriptorpb.FileOptions))
	want := options.Unmarshal(field(5000, nil), new(descriptorpb.FileOptions))
	if !errors.Is(got, proto.Error) || got.Error() != want.Error() {
		t.Errorf("got %v, want %v", got, want)
	}
}
