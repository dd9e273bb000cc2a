package protobuf

import (
	"context"
	"io"

	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/engine"
)

// An RPCCodec is a Codec with the methods that RPC libraries ask for. RPC makes one.
type RPCCodec struct{ codec *Codec }

// RPC returns the default codec for grpc-go and for both versions of connect-go, which then
// send plain structs to any server that has the matching .proto:
//
//	conn.Invoke(ctx, "/shop.Orders/Get", &request, &reply, grpc.ForceCodec(protobuf.RPC()))
//	connect.NewClient[Request, Reply](http.DefaultClient, url, connect.WithCodec(protobuf.RPC())) // Version 1
//	connecthttp.NewTransport(http.DefaultClient, url, connecthttp.WithCodecs(protobuf.RPC()))     // Version 2
func RPC() RPCCodec { return plain.RPC() }

// RPC is the package's function with c's options.
func (c *Codec) RPC() RPCCodec { return RPCCodec{c} }

// Name returns "proto", the only name that stock servers accept.
func (RPCCodec) Name() string { return "proto" }

// IsBinary returns true, so that connect-go puts a message in a URL as base64.
func (RPCCodec) IsBinary() bool { return true }

// Marshal is Codec.Marshal.
func (c RPCCodec) Marshal(v any) ([]byte, error) { return c.codec.Marshal(v) }

// MarshalAppend is Codec.Append, under the name by which connect-go 1 reuses its buffers.
func (c RPCCodec) MarshalAppend(dst []byte, v any) ([]byte, error) { return c.codec.Append(dst, v) }

// MarshalStable is Marshal with sorted maps. connect-go 1 needs it for GET requests.
func (c RPCCodec) MarshalStable(v any) ([]byte, error) {
	return engine.Marshal(c.codec.engine.AppendStable, v)
}

// Unmarshal is Codec.Unmarshal.
func (c RPCCodec) Unmarshal(data []byte, v any) error { return c.codec.Unmarshal(data, v) }

// MarshalWrite is Marshal for connect-go 2. It writes nothing if encoding fails.
func (c RPCCodec) MarshalWrite(_ context.Context, dst io.Writer, v any) error {
	return buffers.WriteMessage(dst, v, c.codec.Append)
}

// MarshalWriteStable is MarshalStable for connect-go 2.
func (c RPCCodec) MarshalWriteStable(_ context.Context, dst io.Writer, v any) error {
	return buffers.WriteMessage(dst, v, c.codec.engine.AppendStable)
}

// UnmarshalRead is Unmarshal for connect-go 2. All of src is the message, and it is read no further than the limit on size.
func (c RPCCodec) UnmarshalRead(_ context.Context, src io.Reader, v any) error {
	// The one byte more makes Unmarshal refuse a message that is too large.
	limited := io.LimitReader(src, int64(c.codec.limits.Size())+1)
	return buffers.ReadMessage(limited, v, c.codec.Unmarshal)
}
