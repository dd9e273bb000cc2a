package compatproto

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	yard "github.com/marshalyard/yard/compat/proto"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/peers/pb/kinds"
)

func field(number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
}

func TestALazyFieldStaysAsItCame(t *testing.T) {
	const next, lazy = 14, 26
	twice := []byte{0x10, 1, 0x10, 2} // Decoding would drop the first value.
	for _, data := range [][]byte{field(lazy, twice), field(next, field(lazy, twice))} {
		m := new(kinds.Hidden)
		if err := yard.Unmarshal(data, m); err != nil {
			t.Fatal(err)
		}
		if got, err := yard.Marshal(m); err != nil || !bytes.Equal(got, data) {
			t.Errorf("got %x (%v), want %x", got, err, data)
		}
		if m.GetLazy().GetSmall()+m.GetNext().GetLazy().GetSmall() != 2 {
			t.Errorf("%x gives %v", data, m)
		}
	}
}

func TestSignallingNaNsHaveProtobufGosBits(t *testing.T) {
	const singles = 29
	nan := []byte{1, 0, 0x80, 0x7F}
	data := slices.Concat([]byte{0x4D}, nan, field(singles, slices.Concat([]byte{0x15}, nan)))
	checkUnmarshal(t, new(kinds.Hidden), data, proto.UnmarshalOptions{})
}

func TestNestingThroughExtensionsIsBounded(t *testing.T) {
	if !mem.HasRawAccess() {
		t.Skip("in this build every message goes to protobuf-go, which has no bound")
	}
	nested := func(levels int) (reversed []byte) {
		for range levels {
			head := protowire.AppendVarint(protowire.AppendTag(nil, 100, protowire.BytesType), uint64(len(reversed)))
			slices.Reverse(head)
			reversed = append(reversed, head...)
		}
		slices.Reverse(reversed)
		return reversed
	}
	checkUnmarshal(t, new(kinds.Hidden), nested(20), proto.UnmarshalOptions{RecursionLimit: 2})
	if err := yard.Unmarshal(nested(100_001), new(kinds.Hidden)); !errors.Is(err, proto.Error) {
		t.Errorf("got %v", err)
	}
}
