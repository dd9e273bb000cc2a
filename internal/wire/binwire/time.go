package binwire

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/rfc3339"
)

// AppendRFC3339 appends the text of t. An offset with seconds, which the text cannot
// hold, gives way to UTC so that the instant is kept.
func AppendRFC3339(dst []byte, t time.Time, format string) ([]byte, *fault.Error) {
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC()
	}
	var room [rfc3339.Room]byte
	if n := rfc3339.Put(mem.View(room[:]), 0, t); n >= 0 {
		return append(dst, room[:n]...), nil
	}
	text, err := t.AppendText(dst)
	if err != nil {
		return dst, fault.New(format, fault.ErrUnsupported, "the time "+t.String(), "RFC 3339 has only the years 0 to 9999")
	}
	return text, nil
}

// AppendTime appends a time. CBOR's is text, which keeps the offset from UTC.
// MessagePack's is a timestamp, which does not, unless asText is set.
func (f Format) AppendTime(dst []byte, t time.Time, asText bool) ([]byte, *fault.Error) {
	var room [40]byte
	if f == CBOR || asText {
		text, err := AppendRFC3339(room[:0], t, f.String())
		if f == CBOR {
			dst = f.AppendHead(dst, Tag, TagTimeText)
		}
		return append(f.AppendHead(dst, Text, uint64(len(text))), text...), err
	}
	const timestamp = ExtTimestamp & 0xFF
	switch seconds, nanos := uint64(t.Unix()), uint64(t.Nanosecond()); {
	case seconds>>32 == 0 && nanos == 0:
		return binary.BigEndian.AppendUint32(append(dst, 0xD6, timestamp), uint32(seconds)), nil
	case seconds>>34 == 0:
		return binary.BigEndian.AppendUint64(append(dst, 0xD7, timestamp), nanos<<34|seconds), nil
	default:
		dst = binary.BigEndian.AppendUint32(append(dst, 0xC7, 12, timestamp), uint32(nanos))
		return binary.BigEndian.AppendUint64(dst, seconds), nil
	}
}

// IsTime reports whether the item is marked as a time.
func (h Head) IsTime() bool {
	return h.Kind == Tag && h.N <= TagTimeEpoch || h.Kind == Extension && h.Type == ExtTimestamp
}

// Time reads an item that IsTime, or a string in RFC 3339, whose head ends at i.
// What has no offset comes back in UTC.
func (f Format) Time(data []byte, h Head, i int) (t time.Time, next int, err *fault.Error) {
	bad := func(why string) (time.Time, int, *fault.Error) {
		return time.Time{}, i, fault.At(i-1, fault.New(f.String(), fault.ErrKind, "malformed time", why))
	}
	if h.Kind == Tag {
		epoch := h.N == TagTimeEpoch
		if h, i, err = f.Head(data, i); err != nil {
			return t, i, err
		}
		switch seconds := math.Float64frombits(h.N); {
		case !epoch && h.Kind == Text:
		case epoch && h.Kind <= NegInt && h.N < 1<<62:
			return time.Unix(int64(h.N)^-int64(h.Kind), 0).UTC(), i, nil
		case epoch && h.Kind == Float && math.Abs(seconds) < 1<<62:
			whole, fraction := math.Modf(seconds)
			return time.Unix(int64(whole), int64(math.Round(fraction*1e9))).UTC(), i, nil
		default:
			return bad("tag 0 takes a string, and tag 1 a number of seconds")
		}
	}
	content, next, err := f.Content(data, h, i)
	if err != nil {
		return t, i, err
	}
	var seconds, nanos uint64
	switch {
	case h.Kind == Text:
		if when, ok := rfc3339.ParseUTC(content); ok {
			return when, next, nil
		}
		if failure := t.UnmarshalText(content); failure != nil {
			return bad(display.Excerpt(failure.Error()))
		}
		return t, next, nil
	case len(content) == 4:
		seconds = uint64(binary.BigEndian.Uint32(content))
	case len(content) == 8:
		both := binary.BigEndian.Uint64(content)
		seconds, nanos = both&(1<<34-1), both>>34
	case len(content) == 12:
		seconds, nanos = binary.BigEndian.Uint64(content[4:]), uint64(binary.BigEndian.Uint32(content))
	default:
		return bad("a timestamp has 4, 8 or 12 bytes")
	}
	if nanos >= 1e9 {
		return bad("its nanoseconds make a whole second")
	}
	return time.Unix(int64(seconds), int64(nanos)).UTC(), next, nil
}
