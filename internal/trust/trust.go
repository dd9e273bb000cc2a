// Package trust decides which codecs need codec.Guard. yard's own check their input themselves.
package trust

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/internal/engine/binengine"
	"github.com/marshalyard/yard/internal/engine/pbengine"
)

// Guarded is codec.Guard, unless c is one of yard's own and the limits are the defaults.
// It goes by the type, since a wrapper around such a codec has its methods and its name.
func Guarded(c codec.Codec, limits codec.Limits) codec.Codec {
	switch c.(type) {
	case *json.Codec, *cbor.Codec, *msgpack.Codec, *protobuf.Codec, *binengine.Codec, *pbengine.InOrderCodec:
		if limits == (codec.Limits{}) {
			return c
		}
	}
	return codec.Guard(c, limits)
}
