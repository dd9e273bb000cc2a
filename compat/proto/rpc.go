package proto

import (
	"context"
	"io"

	"github.com/marshalyard/yard/internal/base/buffers"
)

// An RPCCodec has the methods that RPC libraries ask of a codec. RPC makes one.
// Its values must be Messages, and any other is an error that wraps codec.ErrType.
type RPCCodec struct{}

// RPC returns a codec for both versions of connect-go:
//
//	shopconnect.NewOrdersClient(http.DefaultClient, url, connect.WithCodec(proto.RPC())) // Version 1
//	connecthttp.Mount(mux, server, connecthttp.WithCodecs(proto.RPC(), protojson.RPC())) // Version 2
//
// It also fits grpc.ForceCodec. The module contrib/grpc has a codec for grpc-go that pools its buffers.
func RPC() RPCCodec { return RPCCodec{} }

// Name returns "proto", the only name that stock servers accept.
func (RPCCodec) Name() string { return "proto" }

// IsBinary returns true, so that connect-go puts a message in a URL as base64.
func (RPCCodec) IsBinary() bool { return true }

// Marshal is the package's function.
func (RPCCodec) Marshal(v any) ([]byte, error) { return Codec().Marshal(v) }

// MarshalAppend is Append, under the name by which connect-go 1 reuses its buffers.
func (RPCCodec) MarshalAppend(dst []byte, v any) ([]byte, error) { return Codec().Append(dst, v) }

// MarshalStable is Marshal with the option Deterministic. connect-go 1 needs it for GET requests.
func (RPCCodec) MarshalStable(v any) ([]byte, error) { return appendStable(nil, v) }

// Unmarshal is the package's function.
func (RPCCodec) Unmarshal(data []byte, v any) error { return Codec().Unmarshal(data, v) }

// MarshalWrite is Marshal for connect-go 2. It writes nothing if encoding fails.
func (c RPCCodec) MarshalWrite(_ context.Context, dst io.Writer, v any) error {
	return buffers.WriteMessage(dst, v, c.MarshalAppend)
}

// MarshalWriteStable is MarshalStable for connect-go 2.
func (RPCCodec) MarshalWriteStable(_ context.Context, dst io.Writer, v any) error {
	return buffers.WriteMessage(dst, v, appendStable)
}

// UnmarshalRead is Unmarshal for connect-go 2. All of src is the message.
func (c RPCCodec) UnmarshalRead(_ context.Context, src io.Reader, v any) error {
	return buffers.ReadMessage(src, v, c.Unmarshal)
}

func appendStable(dst []byte, v any) ([]byte, error) {
	m, ok := v.(Message)
	if !ok {
		return dst, notAMessage(v)
	}
	return MarshalOptions{Deterministic: true}.MarshalAppend(dst, m)
}
