package pbruntime

import (
	"encoding/binary"
	"reflect"
	"sync/atomic"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// Two things take protobuf-go's package proto, and no method of a message leads there: a message that has no ProtoMethods,
// as dynamicpb's has none, and the global registry in which extensions are found. But when a generated message has a
// field whose Go type protobuf-go did not generate, it calls that package for the field, with the default registry.
//
// A carrier is such a message, made at run time. It is a struct with the fields of google.protobuf.OneofDescriptorProto,
// the smallest message of descriptor.proto that holds one other. Its field options takes any proto.Message.
// It is set up as generated code sets up a type: with the GoReflectType and the Desc of a protoimpl.MessageInfo.

// A carrierType makes carriers.
type carrierType struct {
	goType    reflect.Type
	messageOf reflect.Value // It returns the protoreflect.Message for a pointer to a carrier.
	methods   *methods
}

// carriedTag starts the field in which a carrier holds its message.
const carriedTag = 2<<3 | byte(pbwire.Delimited)

var sharedCarrierType atomic.Pointer[carrierType]

// carry returns the protoreflect.Message of a new carrier that holds the message at pointer, and the carrier's methods.
func (c *class) carry(pointer reflect.Value) (reflect.Value, *methods, *fault.Error) {
	t := sharedCarrierType.Load()
	if t == nil {
		t = newCarrierType(c.descriptor)
		sharedCarrierType.CompareAndSwap(nil, t)
	}
	if t == nil {
		cause := "the message " + c.name + " is dynamic or has extensions, and the program lacks protobuf-go's package descriptorpb"
		hint := `import _ "google.golang.org/protobuf/types/descriptorpb", or ` + Advice
		return reflect.Value{}, nil, fault.New(pbwire.Format, fault.ErrType, cause, hint)
	}
	carrier := reflect.New(t.goType)
	carrier.Elem().Field(1).Set(pointer)
	return call(t.messageOf, carrier), t.methods, nil
}

// newCarrierType finds descriptor.proto through the options of any message's descriptor. It returns nil if
// the program has not linked that file, which protobuf-go tells only by a nil result or a panic.
func newCarrierType(descriptor reflect.Value) (t *carrierType) {
	defer func() {
		if recover() != nil {
			t = nil
		}
	}()
	options := call(descriptor.MethodByName("Options"))
	generated := call(options.MethodByName("ProtoReflect"))
	file := call(call(generated.MethodByName("Descriptor")).MethodByName("ParentFile"))
	borrowed := call(call(file.MethodByName("Messages")).MethodByName("ByName"), reflect.ValueOf("OneofDescriptorProto"))

	goType := reflect.StructOf([]reflect.StructField{
		{Name: "Name", Type: reflect.TypeFor[*string](), Tag: `protobuf:"bytes,1,opt,name=name"`},
		{Name: "Options", Type: options.Type(), Tag: `protobuf:"bytes,2,opt,name=options"`},
	})
	info := reflect.New(call(generated.MethodByName("Type")).Elem().Type().Elem())
	info.Elem().FieldByName("GoReflectType").Set(reflect.ValueOf(reflect.PointerTo(goType)))
	info.Elem().FieldByName("Desc").Set(borrowed)
	messageOf := info.MethodByName("MessageOf")
	found := methodsOf(call(messageOf, reflect.New(goType)))
	if found == nil {
		return nil
	}
	return &carrierType{goType, messageOf, found}
}

// marshalInCarrier always sorts, since protobuf-go would otherwise write a dynamic message's fields in a random order.
func (c *class) marshalInCarrier(dst []byte, pointer reflect.Value) ([]byte, *fault.Error) {
	carrier, m, refusal := c.carry(pointer)
	if refusal != nil {
		return dst, refusal
	}
	out, refusal := m.marshal(dst, carrier, true, c.mayLackFields)
	if refusal != nil {
		return dst, refusal
	}
	from, to := pbwire.ReadLength(out, len(dst)+1)
	return append(out[:len(dst)], out[from:to]...), nil
}

func (c *class) unmarshalInCarrier(data []byte, pointer reflect.Value) *fault.Error {
	carrier, m, refusal := c.carry(pointer)
	if refusal != nil {
		return refusal
	}
	head := binary.AppendUvarint([]byte{carriedTag}, uint64(len(data)))
	return m.unmarshal(append(head, data...), carrier, c.mayLackFields)
}
