package protobuf

import "github.com/marshalyard/yard/codec"

// An RPCCodec is a Codec under the name that RPC libraries put in the content type.
type RPCCodec struct{ *Codec }

// RPC returns the default codec for grpc-go and connect-go, which then send plain
// structs to any server that has the matching .proto:
//
//	conn.Invoke(ctx, "/shop.Orders/Get", &request, &reply, grpc.ForceCodec(protobuf.RPC()))
//	connect.NewClient[Request, Reply](http.DefaultClient, url, connect.WithCodec(protobuf.RPC()))
func RPC() RPCCodec { return plain.RPC() }

// RPC is the package's function with c's options.
func (c *Codec) RPC() RPCCodec { return RPCCodec{c} }

// Name returns "proto", the only name that stock servers accept.
func (RPCCodec) Name() string { return "proto" }

// MarshalAppend lets connect-go reuse its buffers.
func (c RPCCodec) MarshalAppend(dst []byte, v any) ([]byte, error) { return c.Append(dst, v) }

var _ codec.Codec = RPCCodec{}
