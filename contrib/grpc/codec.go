// Package grpc gives grpc-go a faster Protobuf codec, for generated messages and plain structs alike.
//
//	import (
//		"google.golang.org/grpc"
//
//		yardgrpc "github.com/marshalyard/yard/contrib/grpc"
//	)
//
//	server := grpc.NewServer(grpc.ForceServerCodecV2(yardgrpc.Codec()))
//	conn, err := grpc.NewClient(target, credentials, grpc.WithDefaultCallOptions(grpc.ForceCodecV2(yardgrpc.Codec())))
//
// The bytes are ordinary Protobuf, so the other side needs no change. To replace grpc-go's codec in the
// whole program, call encoding.RegisterCodecV2(yardgrpc.Codec()) from an init function of package main.
package grpc

import (
	"reflect"
	"slices"
	"sync"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/protoadapt"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/compat/proto"
)

// Codec returns a codec named "proto", which is safe for concurrent use. It gives generated messages to compat/proto,
// as it does the messages of gogo and of the old golang/protobuf. It gives any other value to codec/protobuf.
//
// Messages are encoded into pooled buffers. Nothing that it decodes shares memory with grpc-go's.
func Codec() encoding.CodecV2 { return NewCodec(protobuf.Default()) }

// NewCodec is Codec with other options for plain structs, such as limits or a validation.
func NewCodec(structs *protobuf.Codec) encoding.CodecV2 { return codecV2{structs} }

type codecV2 struct{ structs *protobuf.Codec }

func (codecV2) Name() string { return "proto" }

func (c codecV2) Marshal(v any) (mem.BufferSlice, error) {
	chosen, v := c.choose(v)
	// Copying the finished bytes costs far less than the pass that would find their length first.
	s := scratches.Get().(*scratch)
	data, err := chosen.Append(s.empty, v)
	defer s.release(data)
	if err != nil {
		return nil, err
	}
	return mem.BufferSlice{mem.Copy(data, pool)}, nil
}

func (c codecV2) Unmarshal(data mem.BufferSlice, v any) error {
	chosen, v := c.choose(v)
	whole := data.MaterializeToBuffer(pool)
	defer whole.Free()
	return chosen.Unmarshal(whole.ReadOnlyData(), v)
}

// choose returns the codec for a value, and the value as that codec takes it.
func (c codecV2) choose(v any) (codec.Codec, any) {
	var message proto.Message
	switch v := v.(type) {
	case proto.Message:
		message = v
	case protoadapt.MessageV1:
		message = protoadapt.MessageV2Of(v)
	}
	if message == nil || extendsMessage(reflect.TypeOf(v)) {
		return c.structs, v
	}
	return proto.Codec(), message
}

// extending remembers the results of extendsMessage, by reflect.Type.
var extending sync.Map

// extendsMessage reports whether a type that has a message's methods is a plain struct, which embeds the
// message beside numbered fields of its own. To take it for the message would drop those fields.
func extendsMessage(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	extends, known := extending.Load(t)
	if !known {
		var fields []reflect.StructField
		if t.Kind() == reflect.Struct {
			fields = reflect.VisibleFields(t)
		}
		embeds := slices.ContainsFunc(fields, func(f reflect.StructField) bool { return f.Anonymous })
		extends = embeds && slices.ContainsFunc(fields, func(f reflect.StructField) bool { return f.Tag.Get("yard") != "" })
		extending.Store(t, extends)
	}
	return extends.(bool)
}
