package protojson_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/typepb"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/compat/protojson"
)

// The tests that compare many messages and inputs with protojson are in peers/protojson.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bothPaths returns m, and a copy that can be reached only through protoreflect.
func bothPaths(m proto.Message) []proto.Message {
	twin := dynamicpb.NewMessage(m.ProtoReflect().Descriptor())
	proto.Merge(twin, m)
	return []proto.Message{m, twin}
}

func Example() {
	field := new(typepb.Field)
	err := protojson.Unmarshal([]byte(`{"kind": "TYPE_BOOL", "number": "7", "json_name": "isNew"}`), field)
	fmt.Println(field.GetNumber(), err)

	data, err := protojson.Marshal(field)
	fmt.Println(string(data), err)
	// Output:
	// 7 <nil>
	// {"kind":"TYPE_BOOL","number":7,"jsonName":"isNew"} <nil>
}

func TestEachOptionGivesStableText(t *testing.T) {
	field := &typepb.Field{Kind: typepb.Field_TYPE_BOOL, JsonName: `a:"{b},\`, Options: []*typepb.Option{{}}}
	option := &typepb.Option{Name: "n"}
	for _, c := range []struct {
		options protojson.MarshalOptions
		message proto.Message
		want    string
	}{
		{protojson.MarshalOptions{}, field, `{"kind":"TYPE_BOOL","options":[{}],"jsonName":"a:\"{b},\\"}`},
		{protojson.MarshalOptions{UseProtoNames: true, UseEnumNumbers: true}, field, `{"kind":8,"options":[{}],"json_name":"a:\"{b},\\"}`},
		{protojson.MarshalOptions{Indent: "\t"}, field, "{\n\t\"kind\": \"TYPE_BOOL\",\n\t\"options\": [\n\t\t{}\n\t],\n\t\"jsonName\": \"a:\\\"{b},\\\\\"\n}"},
		{protojson.MarshalOptions{Multiline: true}, option, "{\n  \"name\": \"n\"\n}"},
		{protojson.MarshalOptions{EmitUnpopulated: true, EmitDefaultValues: true}, new(typepb.Option), `{"name":"","value":null}`},
		{protojson.MarshalOptions{EmitDefaultValues: true}, new(typepb.Option), `{"name":""}`},
		{protojson.MarshalOptions{AllowPartial: true}, new(descriptorpb.UninterpretedOption_NamePart), `{}`},
	} {
		for _, m := range bothPaths(c.message) {
			got, err := c.options.MarshalAppend([]byte("> "), m)
			if err != nil || string(got) != "> "+c.want {
				t.Errorf("%T with %+v gives %s (%v), want %s", m, c.options, got, err, c.want)
			}
		}
	}
	if got := protojson.Format(nil) + protojson.Format(option); got != "<nil>{\n  \"name\": \"n\"\n}" {
		t.Errorf("Format gives %q", got)
	}
	if _, err := (protojson.MarshalOptions{Indent: "->"}).Marshal(option); !errors.Is(err, proto.Error) {
		t.Errorf("an Indent that is not white space gives %v", err)
	}
}

func TestOnlyTheGivenResolverIsAsked(t *testing.T) {
	const text = `{"@type":"example.com/google.protobuf.Duration","value":"1.500s"}`
	types := new(protoregistry.Types)
	reading, writing := protojson.UnmarshalOptions{Resolver: types}, protojson.MarshalOptions{Resolver: types}
	m := new(anypb.Any)
	if err := reading.Unmarshal([]byte(text), m); !errors.Is(err, protoregistry.NotFound) {
		t.Errorf("reading with no types gives %v", err)
	}
	check(t, protojson.Unmarshal([]byte(text), m))
	if _, err := writing.Marshal(m); !errors.Is(err, protoregistry.NotFound) {
		t.Errorf("writing with no types gives %v", err)
	}

	check(t, types.RegisterMessage(dynamicpb.NewMessageType(new(durationpb.Duration).ProtoReflect().Descriptor())))
	check(t, reading.Unmarshal([]byte(text), m))
	if got, err := writing.Marshal(m); string(got) != text {
		t.Errorf("got %s (%v)", got, err)
	}
}

func TestAnErrorInTheInputSaysWhereAndWhy(t *testing.T) {
	for _, c := range []struct {
		input string
		class error
		want  string
	}{
		{"\n{\"fields\": [{},\n {\"numbr\": 1}]}", codec.ErrUnknownField, `line 3, column 3: unknown field "numbr" in /fields/1: google.protobuf.Field has no such field`},
		{`{"fields":[{"number":1.5}]}`, codec.ErrRange, `column 22: invalid value for int32 field number: 1.5 in /fields/0/number: it must be a whole number`},
		{`{"name":7}`, codec.ErrKind, `invalid value for string field name: 7 in /name: it must be a string`},
		{`{"syntax":"NEW"}`, codec.ErrKind, `"NEW" in /syntax: it must be the name or the number of a value of google.protobuf.Syntax`},
		{`{"fields":{}}`, codec.ErrKind, `google.protobuf.Type.fields: an object in /fields: it must be an array`},
		{`{"name":"a","name":"b"}`, codec.ErrSyntax, `column 13: duplicate field "name"`},
		{`{"name":"a",}`, codec.ErrSyntax, `column 12: trailing comma`},
		{`{"name":"\ud800"}`, codec.ErrSyntax, `column 10: invalid escape \ud800 in /name`},
		{`{"options":[{"value":{"@type":"x/y"}}]}`, protoregistry.NotFound, `unable to resolve "x/y" (not found) in /options/0/value/@type`},
		{`{"options":[{"value":{"a":1}}]}`, codec.ErrRequired, `missing "@type" field of a google.protobuf.Any in /options/0/value`},
	} {
		for _, m := range bothPaths(new(typepb.Type)) {
			err := protojson.Unmarshal([]byte(c.input), m)
			if !errors.Is(err, c.class) || !errors.Is(err, proto.Error) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s into %T gives %v, want %s", c.input, m, err, c.want)
			}
		}
	}
}

func TestAValueWithNoJSONIsRefusedWithItsPath(t *testing.T) {
	for want, value := range map[string]*structpb.Value{
		"invalid UTF-8 in /a~1b/1":          structpb.NewStringValue("\xff"),
		"holds the number NaN in /a~1b/1":   structpb.NewNumberValue(math.NaN()),
		"its oneof's fields set in /a~1b/1": {},
	} {
		list := structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{structpb.NewNullValue(), value}})
		for _, m := range bothPaths(&structpb.Struct{Fields: map[string]*structpb.Value{"a/b": list}}) {
			got, err := protojson.Append([]byte("kept"), m)
			if string(got) != "kept" || !errors.Is(err, proto.Error) || !strings.Contains(err.Error(), want) {
				t.Errorf("%T gives %q and %v, want %s", m, got, err, want)
			}
		}
	}
}

func TestAMissingRequiredFieldIsNamed(t *testing.T) {
	const text, want = `{"name":[{"namePart":"a"}]}`, "required field google.protobuf.UninterpretedOption.NamePart.is_extension not set"
	for _, m := range bothPaths(new(descriptorpb.UninterpretedOption)) {
		readErr := protojson.Unmarshal([]byte(text), m)
		marshalled, marshalErr := protojson.Marshal(m)
		appended, appendErr := protojson.Append(nil, m)
		for _, err := range []error{readErr, marshalErr, appendErr} {
			if !errors.Is(err, codec.ErrRequired) || !strings.Contains(err.Error(), want) {
				t.Errorf("%T gives %v", m, err)
			}
		}
		if string(marshalled) != text || appended != nil {
			t.Errorf("Marshal gives %s, and Append %s", marshalled, appended)
		}
	}
}

func TestUnmarshalClearsTheMessageAndRefusesNil(t *testing.T) {
	for _, m := range bothPaths(&typepb.Field{Name: "old", Number: 1}) {
		check(t, protojson.Unmarshal([]byte(`{"number":2}`), m))
		if !proto.Equal(m, &typepb.Field{Number: 2}) {
			t.Errorf("got %v", m)
		}
	}
	for _, m := range []proto.Message{nil, (*typepb.Field)(nil)} {
		if err := protojson.Unmarshal([]byte("{}"), m); !errors.Is(err, codec.ErrType) {
			t.Errorf("%T gives %v", m, err)
		}
	}
}

func TestADecodedMessageCanBeChangedWithoutHarmToItsOtherParts(t *testing.T) {
	var file descriptorpb.FileDescriptorProto
	check(t, protojson.Unmarshal([]byte(`{"publicDependency":[1],"weakDependency":[2],"dependency":["a"],"optionDependency":["b"]}`), &file))
	file.PublicDependency = append(file.PublicDependency, 9, 9, 9)
	file.Dependency = append(file.Dependency, "c")
	if file.GetWeakDependency()[0] != 2 || file.GetOptionDependency()[0] != "b" {
		t.Errorf("appending has changed another list: %v", &file)
	}

	var object structpb.Struct
	check(t, protojson.Unmarshal([]byte("{}"), &object))
	if object.Fields == nil {
		t.Error("the map of an empty object is nil, so a program that adds to it would panic")
	}
}

func TestOneMessageIsWrittenByManyGoroutines(t *testing.T) {
	const text = `{"a":[1,"b",{"c":null}],"d":true}`
	shared := new(structpb.Struct)
	check(t, protojson.Unmarshal([]byte(text), shared))
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for range 200 {
				data, err := protojson.Marshal(shared)
				own := new(structpb.Struct)
				if err != nil || string(data) != text || protojson.Unmarshal(data, own) != nil || !proto.Equal(own, shared) {
					t.Errorf("got %s (%v), which reads as %v", data, err, own)
					return
				}
			}
		})
	}
	all.Wait()
}

func TestAppendFillsACapacityThatIsJustEnough(t *testing.T) {
	const want = `{"name":"n"}`
	room := make([]byte, 0, len(want))
	got, err := protojson.Append(room, &typepb.Option{Name: "n"})
	if err != nil || string(got) != want || &got[0] != &room[:1][0] {
		t.Errorf("got %s (%v), in other memory or not", got, err)
	}
}
