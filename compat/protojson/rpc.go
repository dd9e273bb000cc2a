package protojson

import (
	"context"
	"io"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/buffers"
)

// An RPCCodec has the methods that connect-go asks of a codec. RPC and NewRPC make one.
// Its values must be proto.Messages, and any other is an error that wraps codec.ErrType.
type RPCCodec struct{ codec codec.Codec }

// RPC returns a JSON codec for both versions of connect-go. Like connect-go's own, it
// discards unknown fields, so that a client may have a newer schema than its server.
//
//	shopconnect.NewOrdersHandler(service, connect.WithCodec(protojson.RPC()))            // Version 1
//	connecthttp.Mount(mux, server, connecthttp.WithCodecs(proto.RPC(), protojson.RPC())) // Version 2
func RPC() RPCCodec { return NewRPC(MarshalOptions{}, UnmarshalOptions{DiscardUnknown: true}) }

// NewRPC is RPC with other options.
func NewRPC(marshal MarshalOptions, unmarshal UnmarshalOptions) RPCCodec {
	return RPCCodec{NewCodec(marshal, unmarshal)}
}

// Name returns "json".
func (RPCCodec) Name() string { return "json" }

// IsBinary returns false, so that connect-go puts a message in a URL as text.
func (RPCCodec) IsBinary() bool { return false }

// Marshal returns the JSON of v in new memory.
func (c RPCCodec) Marshal(v any) ([]byte, error) { return c.codec.Marshal(v) }

// MarshalAppend is Append, under the name by which connect-go 1 reuses its buffers.
func (c RPCCodec) MarshalAppend(dst []byte, v any) ([]byte, error) { return c.codec.Append(dst, v) }

// MarshalStable is Marshal, whose output is always stable. connect-go 1 needs it for GET requests.
func (c RPCCodec) MarshalStable(v any) ([]byte, error) { return c.codec.Marshal(v) }

// Unmarshal clears v and fills it from data.
func (c RPCCodec) Unmarshal(data []byte, v any) error { return c.codec.Unmarshal(data, v) }

// MarshalWrite is Marshal for connect-go 2. It writes nothing if encoding fails.
func (c RPCCodec) MarshalWrite(_ context.Context, dst io.Writer, v any) error {
	return buffers.WriteMessage(dst, v, c.codec.Append)
}

// MarshalWriteStable is MarshalStable for connect-go 2.
func (c RPCCodec) MarshalWriteStable(ctx context.Context, dst io.Writer, v any) error {
	return c.MarshalWrite(ctx, dst, v)
}

// UnmarshalRead is Unmarshal for connect-go 2. All of src is the message.
func (c RPCCodec) UnmarshalRead(_ context.Context, src io.Reader, v any) error {
	return buffers.ReadMessage(src, v, c.codec.Unmarshal)
}
