// Testee answers the runner of Protobuf's conformance suite, with the library that the variable LIBRARY names.
//
// The suite's messages are not part of this project. The test generates their Go code and links it in,
// so this program finds each type in the registry.
package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	yardproto "github.com/marshalyard/yard/compat/proto"
	yardjson "github.com/marshalyard/yard/compat/protojson"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// A library is one implementation of the binary format and of JSON.
type library struct {
	marshal, marshalJSON                         func(proto.Message) ([]byte, error)
	unmarshal, unmarshalJSON, unmarshalKnownJSON func([]byte, proto.Message) error

	// needsLayout is whether the library runs its own code only on a message whose layout it recognizes.
	needsLayout bool
}

var libraries = map[string]library{
	"protobuf-go": {
		marshal:            proto.Marshal,
		marshalJSON:        protojson.Marshal,
		unmarshal:          proto.Unmarshal,
		unmarshalJSON:      protojson.Unmarshal,
		unmarshalKnownJSON: protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal,
	},
	"yard": {
		marshal:            yardproto.Marshal,
		marshalJSON:        yardjson.Marshal,
		unmarshal:          yardproto.Unmarshal,
		unmarshalJSON:      yardjson.Unmarshal,
		unmarshalKnownJSON: yardjson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal,
		needsLayout:        true,
	},
}

func main() {
	l, ok := libraries[os.Getenv("LIBRARY")]
	if !ok {
		log.Fatal("set LIBRARY to yard or protobuf-go")
	}
	if err := l.serve(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// serve answers requests until the runner closes its end. Each message follows its length, in four little-endian bytes.
func (l library) serve(in io.Reader, out io.Writer) error {
	for {
		var size uint32
		err := binary.Read(in, binary.LittleEndian, &size)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		data := make([]byte, size)
		if _, err := io.ReadFull(in, data); err != nil {
			return err
		}
		request := newMessage("conformance.ConformanceRequest")
		if err := proto.Unmarshal(data, request.Interface()); err != nil {
			return err
		}

		response := newMessage("conformance.ConformanceResponse")
		result, value := l.answer(request)
		response.Set(response.field(result), protoreflect.ValueOf(value))
		if data, err = proto.Marshal(response.Interface()); err != nil {
			return err
		}
		frame := binary.LittleEndian.AppendUint32(nil, uint32(len(data)))
		if _, err := out.Write(append(frame, data...)); err != nil {
			return err
		}
	}
}

// answer returns which field of the response to set, and its value.
func (l library) answer(request message) (result protoreflect.Name, value any) {
	defer func() {
		if cause := recover(); cause != nil {
			result, value = "runtime_error", fmt.Sprintf("panic: %q", fmt.Sprint(cause))
		}
	}()
	m := newMessage(request.get("message_type").String()).Interface()
	if layout, _ := msglayout.Of(m); l.needsLayout && layout == nil {
		return "runtime_error", "yard does not recognize the message's layout, so the case would only test protobuf-go"
	}

	var err error
	switch {
	case request.has("protobuf_payload"):
		err = l.unmarshal(request.get("protobuf_payload").Bytes(), m)
	case !request.has("json_payload"):
		return "skipped", "the input is neither binary nor JSON"
	case request.enum("test_category") == "JSON_IGNORE_UNKNOWN_PARSING_TEST":
		err = l.unmarshalKnownJSON([]byte(request.get("json_payload").String()), m)
	default:
		err = l.unmarshalJSON([]byte(request.get("json_payload").String()), m)
	}
	if err != nil {
		return "parse_error", fmt.Sprintf("%q", err)
	}

	var data []byte
	switch request.enum("requested_output_format") {
	case "PROTOBUF":
		data, err = l.marshal(m)
		result, value = "protobuf_payload", data
	case "JSON":
		data, err = l.marshalJSON(m)
		result, value = "json_payload", string(data)
	default:
		return "skipped", "the output is neither binary nor JSON"
	}
	if err != nil {
		return "serialize_error", fmt.Sprintf("%q", err)
	}
	return result, value
}

// A message gives its fields by name.
type message struct{ protoreflect.Message }

func newMessage(name string) message {
	t, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(name))
	if err != nil {
		log.Fatalf("%s is not linked in: %v", name, err)
	}
	return message{t.New()}
}

func (m message) field(name protoreflect.Name) protoreflect.FieldDescriptor {
	return m.Descriptor().Fields().ByName(name)
}

func (m message) has(name protoreflect.Name) bool { return m.Has(m.field(name)) }

func (m message) get(name protoreflect.Name) protoreflect.Value { return m.Get(m.field(name)) }

func (m message) enum(name protoreflect.Name) protoreflect.Name {
	return m.field(name).Enum().Values().ByNumber(m.get(name).Enum()).Name()
}
