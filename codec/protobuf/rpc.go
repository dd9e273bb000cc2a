package protobuf

// An RPCCodec is a Codec with the methods that RPC libraries ask for. RPC makes one.
type RPCCodec struct{ codec *Codec }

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

// Marshal is Codec.Marshal.
func (c RPCCodec) Marshal(v any) ([]byte, error) { return c.codec.Marshal(v) }

// MarshalAppend is Codec.Append, under the name by which connect-go reuses its buffers.
func (c RPCCodec) MarshalAppend(dst []byte, v any) ([]byte, error) { return c.codec.Append(dst, v) }

// Unmarshal is Codec.Unmarshal.
func (c RPCCodec) Unmarshal(data []byte, v any) error { return c.codec.Unmarshal(data, v) }
