package binwire

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
)

// MessagePack's extension types that have a meaning here.
const (
	ExtTimestamp = -1
	// ExtNumber is yard's own: the JSON text of a number that no integer or float holds.
	ExtNumber = 'N'
	// ExtMsgpTime and ExtFluentdTime are those programs' times. Others use the numbers too, so they count only for a time.Time.
	ExtMsgpTime    = 5
	ExtFluentdTime = 0
)

// typed describes the first bytes from 0xC0 to 0xDF: the kind, and the size of the number that follows.
var typed = [32]struct {
	kind Kind
	size uint8
}{
	{Null, 0}, {Break, 0}, {Bool, 0}, {Bool, 0}, {Bytes, 1}, {Bytes, 2}, {Bytes, 4}, {Extension, 1}, {Extension, 2}, {Extension, 4},
	{Float, 4}, {Float, 8}, {Uint, 1}, {Uint, 2}, {Uint, 4}, {Uint, 8}, {NegInt, 1}, {NegInt, 2}, {NegInt, 4}, {NegInt, 8},
	{Extension, 0}, {Extension, 0}, {Extension, 0}, {Extension, 0}, {Extension, 0},
	{Text, 1}, {Text, 2}, {Text, 4}, {Array, 2}, {Array, 4}, {Map, 2}, {Map, 4},
}

// msgpackHead is head for MessagePack.
func msgpackHead(data []byte, i int) (h Head, next int, err *fault.Error) {
	c := data[i]
	switch {
	case c < 0x80:
		return Head{Kind: Uint, N: uint64(c)}, i + 1, nil
	case c < 0x90:
		return Head{Kind: Map, N: uint64(c & 15)}, i + 1, nil
	case c < 0xA0:
		return Head{Kind: Array, N: uint64(c & 15)}, i + 1, nil
	case c < 0xC0:
		return Head{Kind: Text, N: uint64(c & 31)}, i + 1, nil
	case c >= 0xE0:
		return Head{Kind: NegInt, N: uint64(^c)}, i + 1, nil
	}
	size := int(typed[c&31].size)
	n, ok := bigEndian(data, i+1, size)
	h = Head{Kind: typed[c&31].kind, N: n}
	next = i + 1 + size
	lacksType := h.Kind == Extension && next == len(data)
	if !ok || lacksType {
		return h, i, MsgPack.Truncated(data)
	}
	switch h.Kind {
	case Break:
		return Head{}, i, MsgPack.malformed(i, "reserved byte 0xC1")
	case Bool:
		h.N = uint64(c & 1)
	case Float:
		if size == 4 {
			h.N = widen(uint32(h.N))
		}
	case NegInt: // It is a signed integer, which need not be negative.
		if x := int64(h.N<<(64-8*size)) >> (64 - 8*size); x < 0 {
			h.N = uint64(^x)
		} else {
			h.Kind = Uint
		}
	case Extension:
		h.Type = int8(data[next])
		next++
		if size == 0 {
			// The first byte gives the length, from 1 to 16.
			h.N = 1 << (c - 0xD4)
		}
	default:
	}
	return h, next, nil
}

// heads gives for each kind the first byte of its short form and the limit of that
// form, and the first byte that its long form would have with a one-byte number.
var heads = [8]struct{ short, limit, long, leastClass uint8 }{
	Uint: {0, 128, 0xCC, 0}, Bytes: {0, 0, 0xC4, 0}, Text: {0xA0, 32, 0xD9, 0}, Array: {0x90, 16, 0xDB, 1}, Map: {0x80, 16, 0xDD, 1},
}

// MaxLength is the longest string, array or map that MessagePack can declare.
const MaxLength = 1<<32 - 1

// PutMsgPackHead is PutHead for MessagePack.
func PutMsgPackHead(out mem.Bytes, n int, kind Kind, x uint64) int {
	if kind == NegInt {
		if x < 32 {
			out.Put(n, ^byte(x))
			return n + 1
		}
		class := sizeClass[(bits.Len64(x)+1)&127]
		return putSized(out, n, 0xD0+class, class, ^x)
	}
	form := &heads[kind&7]
	if x < uint64(form.limit) {
		out.Put(n, form.short|byte(x))
		return n + 1
	}
	class := max(sizeClass[bits.Len64(x)&127], form.leastClass)
	return putSized(out, n, form.long+class, class, x)
}

// FullWidthPrefix returns the first byte of an integer that is written in size bytes.
func FullWidthPrefix(signed bool, size uint8) byte {
	class := byte(bits.TrailingZeros8(size))
	if signed {
		return 0xD0 + class
	}
	return 0xCC + class
}

// PutFullWidth writes such a prefix and then the low size bytes of x. It needs HeadRoom bytes at n.
func PutFullWidth(out mem.Bytes, n int, prefix, size uint8, x uint64) int {
	return putSized(out, n, prefix, uint8(bits.TrailingZeros8(size)), x)
}

// AppendExtension appends a MessagePack extension value.
func AppendExtension(dst []byte, extensionType int8, content []byte) []byte {
	if n := uint(len(content)); n <= 16 && bits.OnesCount(n) == 1 {
		dst = append(dst, 0xD4+byte(bits.TrailingZeros(n)))
	} else {
		// Its heads are three after those of a byte string.
		start := len(dst)
		dst = MsgPack.AppendHead(dst, Bytes, uint64(n))
		dst[start] += 3
	}
	return append(append(dst, byte(extensionType)), content...)
}
