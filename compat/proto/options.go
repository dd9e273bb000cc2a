package proto

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/runtime/protoiface"

	"github.com/marshalyard/yard/internal/engine/msgengine"
)

// MarshalOptions has the fields and methods of protobuf-go's: AllowPartial, Deterministic and UseCachedSize.
// Either type converts to the other.
type MarshalOptions proto.MarshalOptions

// Marshal returns the encoding of m in new memory.
func (o MarshalOptions) Marshal(m Message) ([]byte, error) {
	return msgengine.Marshal(m, proto.MarshalOptions(o))
}

// MarshalAppend adds the encoding of m to b. On an error it returns b as it was.
func (o MarshalOptions) MarshalAppend(b []byte, m Message) ([]byte, error) {
	return msgengine.Append(b, m, proto.MarshalOptions(o))
}

// MarshalState is protobuf-go's method, for the implementations of messages. It runs at protobuf-go's speed.
func (o MarshalOptions) MarshalState(in protoiface.MarshalInput) (protoiface.MarshalOutput, error) {
	return proto.MarshalOptions(o).MarshalState(in)
}

// Size returns the length of m's encoding.
func (o MarshalOptions) Size(m Message) int { return proto.MarshalOptions(o).Size(m) }

// UnmarshalOptions has the fields and methods of protobuf-go's: Merge, AllowPartial, DiscardUnknown, Resolver,
// RecursionLimit and NoLazyDecoding. Either type converts to the other.
type UnmarshalOptions proto.UnmarshalOptions

// Unmarshal decodes b into m, which must not be nil. Nothing in the result shares memory with b.
func (o UnmarshalOptions) Unmarshal(b []byte, m Message) error {
	return msgengine.Unmarshal(b, m, (*proto.UnmarshalOptions)(&o))
}

// UnmarshalState is protobuf-go's method, for the implementations of messages. It runs at protobuf-go's speed.
func (o UnmarshalOptions) UnmarshalState(in protoiface.UnmarshalInput) (protoiface.UnmarshalOutput, error) {
	return proto.UnmarshalOptions(o).UnmarshalState(in)
}
