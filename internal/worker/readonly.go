package worker

import (
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/adapter/protobufgo"
	"github.com/marshalyard/yard/codec"
)

// ReadOnly returns a lab.ReadOnly for a library that parses the generated message T into messages of its own type.
// compile returns that type. It is called on first use, so that a failure stays with this contender.
func ReadOnly[T any](name string, compile func(protoreflect.MessageDescriptor) protoreflect.MessageType) codec.Codec {
	descriptor := any(new(T)).(proto.Message).ProtoReflect().Descriptor()
	return readOnly{protobufgo.Codec(), name, sync.OnceValue(func() protoreflect.MessageType { return compile(descriptor) })}
}

type readOnly struct {
	codec.Codec // This is protobuf-go, which writes the input.
	name        string
	ownType     func() protoreflect.MessageType
}

func (r readOnly) Name() string { return r.name }

func (r readOnly) Parse(data []byte) error {
	return proto.Unmarshal(data, r.ownType().New().Interface())
}

// Unmarshal has protobuf-go read every field of the library's message through reflection, as its users would.
func (r readOnly) Unmarshal(data []byte, v any) error {
	parsed := r.ownType().New().Interface()
	if err := proto.Unmarshal(data, parsed); err != nil {
		return err
	}
	copied, err := proto.Marshal(parsed)
	if err != nil {
		return err
	}
	return r.Codec.Unmarshal(copied, v)
}
