// Package proto marshals and unmarshals generated Protobuf messages as google.golang.org/protobuf/proto does, but faster.
// It needs no new code generation: the messages of protoc-gen-go work as they are.
//
//	data, err := proto.Marshal(order)
//	err = proto.Unmarshal(data, order)
//
// It writes protobuf-go's bytes, reads its values, and returns its errors. A message whose layout it does not
// recognize, such as a dynamicpb.Message, is handed to protobuf-go. Either library can use a message after the other.
//
// The functions are safe for concurrent use, and many goroutines may marshal one message at once.
package proto

import (
	"google.golang.org/protobuf/proto"
)

// A Message is any Protobuf message. It is protobuf-go's type.
type Message = proto.Message

// Marshal returns the encoding of m in new memory.
func Marshal(m Message) ([]byte, error) { return MarshalOptions{}.Marshal(m) }

// Append adds the encoding of m to dst. On an error it returns dst as it was.
func Append(dst []byte, m Message) ([]byte, error) { return MarshalOptions{}.MarshalAppend(dst, m) }

// Size returns the length of m's encoding.
func Size(m Message) int { return MarshalOptions{}.Size(m) }

// Unmarshal resets m and decodes b into it. m must not be nil. Nothing in the result shares memory with b.
func Unmarshal(b []byte, m Message) error { return UnmarshalOptions{}.Unmarshal(b, m) }
