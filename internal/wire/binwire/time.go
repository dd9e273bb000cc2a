package binwire

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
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

// CanBeTime reports whether Time reads the item. Some of those are times only where a time is expected.
func (h Head) CanBeTime() bool {
	switch h.Kind {
	case Tag:
		return h.N <= TagTimeEpoch || h.N == TagDays || h.N == TagDateText
	case Extension:
		return h.Type == ExtTimestamp || h.Type == ExtMsgpTime || h.Type == ExtFluentdTime
	default:
		return h.Kind == Text
	}
}

func (f Format) badTime(i int, why string) *fault.Error {
	return fault.At(i-1, fault.New(f.String(), fault.ErrKind, "malformed time", why))
}

// Time reads an item that CanBeTime, whose head ends at i. A string must be in RFC 3339.
// What has no offset comes back in UTC, and a date is its midnight there.
func (f Format) Time(data []byte, h Head, i int) (t time.Time, next int, err *fault.Error) {
	if h.Kind == Tag {
		return f.taggedTime(data, h.N, i)
	}
	content, next, err := f.Content(data, h, i)
	if err != nil {
		return t, i, err
	}
	if h.Kind == Extension {
		t, why := extensionTime(h.Type, content)
		if why != "" {
			return t, i, f.badTime(i, why)
		}
		return t, next, nil
	}
	if when, ok := rfc3339.ParseUTC(content); ok {
		return when, next, nil
	}
	if failure := t.UnmarshalText(content); failure != nil {
		return time.Time{}, i, f.badTime(i, display.Excerpt(failure.Error()))
	}
	return t, next, nil
}

// taggedTime is Time for the content of a tag, which starts at i.
func (f Format) taggedTime(data []byte, tag uint64, i int) (time.Time, int, *fault.Error) {
	const secondsInDay = 24 * 60 * 60
	h, next, err := f.Head(data, i)
	count, seconds := int64(h.N)^-int64(h.Kind), math.Float64frombits(h.N)
	switch {
	case err != nil:
		return time.Time{}, i, err
	case tag == TagTimeText && h.Kind == Text:
		return f.Time(data, h, next)
	case tag == TagTimeEpoch && h.IsInteger() && h.N < 1<<62:
		return time.Unix(count, 0).UTC(), next, nil
	case tag == TagTimeEpoch && h.Kind == Float && math.Abs(seconds) < 1<<62:
		return fromFloatSeconds(seconds), next, nil
	case tag == TagDays && h.IsInteger() && h.N < 1<<62/secondsInDay:
		return time.Unix(count*secondsInDay, 0).UTC(), next, nil
	case tag == TagDateText && h.Kind == Text:
		return f.date(data, h, next)
	case tag <= TagTimeEpoch:
		return time.Time{}, i, f.badTime(next, "tag 0 takes a string, and tag 1 a number of seconds")
	}
	return time.Time{}, i, f.badTime(next, "tag 100 takes a number of days, and tag 1004 a string")
}

func (f Format) date(data []byte, h Head, i int) (time.Time, int, *fault.Error) {
	text, next, err := f.Content(data, h, i)
	if err != nil {
		return time.Time{}, i, err
	}
	midnight, failure := time.Parse(time.DateOnly, string(text))
	if failure != nil {
		return time.Time{}, i, f.badTime(i, display.Excerpt(failure.Error()))
	}
	return midnight, next, nil
}

// fromFloatSeconds returns the time that has the shortest decimal which gives the float. A float has
// a present time only to about 240 ns, so its exact value would turn .123 seconds into .122999907.
func fromFloatSeconds(seconds float64) time.Time {
	var room [32]byte
	_, decimals, _ := bytes.Cut(strconv.AppendFloat(room[:0], seconds, 'f', -1, 64), []byte("."))
	var tenths int64 // It counts tenths of a nanosecond, so that the last digit can round the others.
	for k := range 10 {
		tenths *= 10
		if k < len(decimals) {
			tenths += int64(decimals[k] - '0')
		}
	}
	nanos := (tenths + 5) / 10
	if seconds < 0 {
		nanos = -nanos
	}
	return time.Unix(int64(seconds), nanos).UTC()
}

// extensionTime reads the content of one of MessagePack's times, or says what is wrong with it.
func extensionTime(extension int8, content []byte) (t time.Time, why string) {
	var seconds, nanos uint64
	switch size := len(content); {
	case extension == ExtMsgpTime && size == 12:
		seconds, nanos = binary.BigEndian.Uint64(content), uint64(binary.BigEndian.Uint32(content[8:]))
	case extension == ExtFluentdTime && size == 8:
		seconds, nanos = uint64(binary.BigEndian.Uint32(content)), uint64(binary.BigEndian.Uint32(content[4:]))
	case extension != ExtTimestamp:
		return t, "msgp's time has 12 bytes, and Fluentd's has 8"
	case size == 4:
		seconds = uint64(binary.BigEndian.Uint32(content))
	case size == 8:
		both := binary.BigEndian.Uint64(content)
		seconds, nanos = both&(1<<34-1), both>>34
	case size == 12:
		seconds, nanos = binary.BigEndian.Uint64(content[4:]), uint64(binary.BigEndian.Uint32(content))
	default:
		return t, "a timestamp has 4, 8 or 12 bytes"
	}
	if nanos >= 1e9 {
		return t, "its nanoseconds make a whole second"
	}
	return time.Unix(int64(seconds), int64(nanos)).UTC(), ""
}
