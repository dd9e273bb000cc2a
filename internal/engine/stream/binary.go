package stream

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// Items frames CBOR or MessagePack values that follow each other with nothing between.
type Items struct{ binwire.Splitter }

// NewItems returns the framing for a format.
func NewItems(f binwire.Format) *Items { return &Items{binwire.Splitter{Format: f}} }

// NewItemDecoder is NewDecoder with NewItems, in one allocation.
func NewItemDecoder(r io.Reader, f binwire.Format, values Unmarshaler, limits codec.Limits) *Decoder {
	both := &struct {
		Decoder
		framing Items
	}{framing: *NewItems(f)}
	both.Decoder = *NewDecoder(r, &both.framing, values, limits)
	return &both.Decoder
}

// Next implements Framing.
func (f *Items) Next(b *Buffer, limit int) (n int, lost bool, err error) {
	for {
		n, err := f.Split(b.Unread(), limit)
		switch {
		case err != nil:
			return 0, true, err
		case n > limit, n == 0 && len(b.Unread()) > limit: // An n of 0 means that the item has not ended yet.
			return 0, true, fault.TooLarge(f.String(), limit)
		case n > 0:
			return n, false, nil
		case !b.More():
			return ended(b, f.String())
		}
	}
}

// Delimited frames Protobuf messages that each follow a varint of their length.
type Delimited struct{}

// Next implements Framing.
func (Delimited) Next(b *Buffer, limit int) (n int, lost bool, err error) {
	for {
		length, size := binary.Uvarint(b.Unread())
		switch {
		case size < 0:
			return 0, true, pbwire.Malformed(0, "malformed length")
		case length > uint64(limit):
			return 0, true, fault.TooLarge(pbwire.Format, limit)
		case size > 0 && size+int(length) <= len(b.Unread()):
			b.Consume(size)
			return int(length), false, nil
		case !b.More():
			return ended(b, pbwire.Format)
		}
	}
}

// AppendDelimited appends what appendTo gives for v, after its length.
func AppendDelimited(dst []byte, v any, appendTo func([]byte, any) ([]byte, error)) ([]byte, error) {
	out, err := appendTo(dst, v)
	if err != nil {
		return dst, err
	}
	var room [binary.MaxVarintLen64]byte
	length := binary.AppendUvarint(room[:0], uint64(len(out)-len(dst)))
	return slices.Insert(out, len(dst), length...), nil
}
