package proto

// An RPCCodec has the methods that RPC libraries ask of a codec. RPC makes one.
type RPCCodec struct{}

// RPC returns a codec for grpc-go and connect-go:
//
//	conn.Invoke(ctx, "/shop.Orders/Get", request, reply, grpc.ForceCodec(proto.RPC()))
//	shopconnect.NewOrdersClient(http.DefaultClient, url, connect.WithCodec(proto.RPC()))
func RPC() RPCCodec { return RPCCodec{} }

// Name returns "proto", the only name that stock servers accept.
func (RPCCodec) Name() string { return "proto" }

// Marshal is the package's function, for a v that must be a Message.
func (RPCCodec) Marshal(v any) ([]byte, error) { return messageCodec{}.Marshal(v) }

// MarshalAppend is Append, under the name by which connect-go reuses its buffers.
func (RPCCodec) MarshalAppend(dst []byte, v any) ([]byte, error) {
	return messageCodec{}.Append(dst, v)
}

// Unmarshal is the package's function, for a v that must be a Message.
func (RPCCodec) Unmarshal(data []byte, v any) error { return messageCodec{}.Unmarshal(data, v) }
