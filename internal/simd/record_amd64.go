//go:build !purego && !nounsafe

package simd

import "github.com/marshalyard/yard/internal/program"

// Record runs a program from s until an End, a Call, or an operation that it cannot
// do or has no room for. It has then written that operation's key, if there was room.
func Record(d Dialect, ops []program.Op, s *program.State, buffer []byte) {
	if active == AVX512 {
		d += 4
	}
	switch first := &ops[0]; d {
	case CBOR:
		recordCBORAVX2(first, s, buffer)
	case MsgPack:
		recordMsgPackAVX2(first, s, buffer)
	case JSON:
		recordJSONAVX2(first, s, buffer)
	case Protobuf:
		recordProtobufAVX2(first, s, buffer)
	case CBOR + 4:
		recordCBORAVX512(first, s, buffer)
	case MsgPack + 4:
		recordMsgPackAVX512(first, s, buffer)
	case JSON + 4:
		recordJSONAVX512(first, s, buffer)
	case Protobuf + 4:
		recordProtobufAVX512(first, s, buffer)
	}
}

//go:noescape
func recordCBORAVX2(ops *program.Op, s *program.State, buffer []byte)

//go:noescape
func recordMsgPackAVX2(ops *program.Op, s *program.State, buffer []byte)

//go:noescape
func recordJSONAVX2(ops *program.Op, s *program.State, buffer []byte)

//go:noescape
func recordProtobufAVX2(ops *program.Op, s *program.State, buffer []byte)

//go:noescape
func recordCBORAVX512(ops *program.Op, s *program.State, buffer []byte)

//go:noescape
func recordMsgPackAVX512(ops *program.Op, s *program.State, buffer []byte)

//go:noescape
func recordJSONAVX512(ops *program.Op, s *program.State, buffer []byte)

//go:noescape
func recordProtobufAVX512(ops *program.Op, s *program.State, buffer []byte)
