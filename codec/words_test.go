package codec_test

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
)

func only32Bit(t *testing.T) {
	t.Helper()
	if bits.UintSize != 32 {
		t.Skip("is for 32-bit processors; `make test` runs it as 386")
	}
}

func TestAnIntFromAWiderProcessorIsNotCut(t *testing.T) {
	only32Bit(t)
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		const wide = 1<<32 + 7
		wantError(t, into(c, &box[int64]{wide}, new(box[int])), codec.ErrRange, "")
		wantError(t, into(c, &box[int64]{-wide}, new(box[int])), codec.ErrRange, "")
		wantError(t, into(c, &box[uint64]{wide}, new(box[uint])), codec.ErrRange, "")
		wantError(t, into(c, &box[uint64]{wide}, new(box[uintptr])), codec.ErrRange, "")
		wantError(t, into(c, &box[[]int64]{[]int64{1, wide}}, new(box[[]int])), codec.ErrRange, "")
		wantError(t, into(c, &box[map[int64]bool]{map[int64]bool{wide: true}}, new(box[map[int]bool])), codec.ErrRange, "")
	})
}

func TestASliceLargerThanTheAddressSpaceIsAnError(t *testing.T) {
	only32Bit(t)
	// That many of these take 2^32 bytes, which a word would hold as 0.
	const count = 1 << 16
	type page struct {
		First int8 `yard:"1"`
		_     [count - 1]byte
	}
	length := binary.BigEndian.AppendUint32(nil, count)
	for c, data := range map[codec.Codec][]byte{
		json.Default():    append(append([]byte("["), bytes.Repeat([]byte("{},"), count-1)...), "{}]"...),
		cbor.Default():    append(append([]byte{0x9A}, length...), bytes.Repeat([]byte{0xA0}, count)...),
		msgpack.Default(): append(append([]byte{0xDD}, length...), bytes.Repeat([]byte{0x80}, count)...),
	} {
		wantError(t, c.Unmarshal(data, new([]page)), codec.ErrTooLarge, "")
	}
	wantError(t, protobuf.Unmarshal(bytes.Repeat([]byte{0x0A, 0}, count), new(box[[]page])), codec.ErrTooLarge, "")
}
