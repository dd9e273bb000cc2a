package guardtest

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/adapter/protojson"
	"github.com/marshalyard/yard/codec"
	yardproto "github.com/marshalyard/yard/compat/proto"
	yardjson "github.com/marshalyard/yard/compat/protojson"
	"github.com/marshalyard/yard/internal/trust"
)

// cyclicMessages returns messages that hold themselves where Go's reflection does not look, or where a marshaler hides it.
func cyclicMessages(t *testing.T) map[string]proto.Message {
	object := &structpb.Struct{Fields: map[string]*structpb.Value{}}
	object.Fields["self"] = structpb.NewStructValue(object)

	dynamic := dynamicpb.NewMessage(new(descriptorpb.DescriptorProto).ProtoReflect().Descriptor())
	dynamic.Mutable(dynamic.Descriptor().Fields().ByName("nested_type")).List().Append(protoreflect.ValueOfMessage(dynamic))

	const extendee = ".google.protobuf.FeatureSet"
	file, err := protodesc.NewFile(&descriptorpb.FileDescriptorProto{
		Name:       new("self.proto"),
		Dependency: []string{"google/protobuf/descriptor.proto"},
		Extension:  []*descriptorpb.FieldDescriptorProto{{Name: new("self"), Number: new(int32(9995)), Extendee: new(extendee), TypeName: new(extendee)}},
	}, protoregistry.GlobalFiles)
	if err != nil {
		t.Fatal(err)
	}
	extended := new(descriptorpb.FeatureSet)
	proto.SetExtension(extended, dynamicpb.NewExtensionType(file.Extensions().Get(0)), extended.ProtoReflect())

	return map[string]proto.Message{"/fields/self/struct_value/": object, "/nested_type/0/": dynamic, "/[self]/": extended}
}

func TestAMessageThatHoldsItselfIsRefused(t *testing.T) {
	for _, c := range []codec.Codec{protobufgo.Codec(), protojson.Codec()} {
		for path, m := range cyclicMessages(t) {
			_, err := codec.Guard(c, codec.Limits{}).Marshal(m)
			refusal, ok := errors.AsType[*codec.Error](err)
			if !ok || !errors.Is(err, codec.ErrTooDeep) || !strings.HasPrefix(refusal.Path, path) {
				t.Errorf("%s at %s: got %.200v", c.Name(), path, err)
			}
		}
	}
}

// nestedLists returns a Value that is an odd number of messages deep.
func nestedLists(depth int) *structpb.Value {
	v := structpb.NewNullValue()
	for range depth / 2 {
		v = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{v}})
	}
	return v
}

func TestEachMessageIsOneLevel(t *testing.T) {
	for _, limit := range []int{5, codec.MaxDepth - 1} {
		guarded := codec.Guard(protobufgo.Codec(), codec.Limits{MaxDepth: limit})
		if _, err := guarded.Marshal(nestedLists(limit)); err != nil {
			t.Errorf("%d levels were refused: %.200v", limit, err)
		}
		if _, err := guarded.Marshal(nestedLists(limit + 2)); !errors.Is(err, codec.ErrTooDeep) {
			t.Errorf("%d levels gave %.200v", limit+2, err)
		}
	}
}

func TestAMessageThatIsHeldTwiceIsNoCycle(t *testing.T) {
	shared := nestedLists(201)
	twice := &structpb.ListValue{Values: []*structpb.Value{shared, nil, shared}}
	for _, m := range []proto.Message{twice, (*structpb.Value)(nil)} {
		if _, err := codec.Guard(protobufgo.Codec(), codec.Limits{}).Marshal(m); err != nil {
			t.Errorf("got %.200v", err)
		}
	}
}

func TestYardsOwnCodecsRefuseACycleWithWhatGuardTheyGet(t *testing.T) {
	for _, c := range []codec.Codec{yardproto.Codec(), yardjson.Codec()} {
		for path, m := range cyclicMessages(t) {
			if _, err := trust.Guarded(c, codec.Limits{}).Marshal(m); err == nil {
				t.Errorf("%s encoded the cycle at %s", c.Name(), path)
			}
		}
	}
}

func TestOnlyYardsOwnCodecsDecodeMessagesWithNoGuard(t *testing.T) {
	type wrapper struct{ codec.Codec }
	// A guard's scan would refuse this input first, and with yard's type of error.
	isScanned := func(c codec.Codec) bool {
		data := []byte("\x0a\x05")
		own := c.Unmarshal(data, new(structpb.Struct))
		return trust.Guarded(c, codec.Limits{}).Unmarshal(data, new(structpb.Struct)).Error() != own.Error()
	}
	if isScanned(yardproto.Codec()) {
		t.Error("yard/proto got a guard")
	}
	if !isScanned(wrapper{yardproto.Codec()}) {
		t.Error("a wrapper around yard/proto got no guard")
	}
}
