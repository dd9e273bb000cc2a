package pbengine

import (
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/pbwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// topBits selects the top bit of each byte in a word. Text with none of them set is ASCII.
const topBits = 0x8080808080808080

// putBool writes one byte, for which the caller must have reserved room.
func putBool(out mem.Bytes, n int, b bool) int {
	var c byte
	if b {
		c = 1
	}
	out.Put(n, c)
	return n + 1
}

func (e *encoder) marshalText(t *typeinfo.Type, r mem.Ref, n int) int {
	text, err := e.Text(t.Methods, t.Receiver(r))
	if err != nil {
		return e.Fail(engine.MethodFailed(pbwire.Format, t.Go, t.Methods.TextMethod(), err))
	}
	return e.text(mem.String(text), n)
}

// throughJSON writes a message whose one field is the value's JSON.
func (e *encoder) throughJSON(t *typeinfo.Type, r mem.Ref, n int) int {
	// The message's length is at n, the field's tag at n+1, and the text's length at n+2.
	e.Room(n, 0).Put(n+1, jsonTextTag)
	appended, err := jsonengine.AppendValue(e.Buffer[:n+3], t, r, &e.json)
	if err != nil {
		return e.Fail(engine.Nested(pbwire.Format, err))
	}
	end := e.delimit(n+2, e.Keep(appended))
	return e.delimit(n, end)
}

const jsonTextTag = 1<<3 | byte(pbwire.Delimited)

// ifAllowed returns n, unless f is a NaN or an infinity that the options refuse.
func (e *encoder) ifAllowed(f float64, n int) int {
	isFinite := f-f == 0
	if !isFinite && e.options.NaN == codec.NaNError {
		return e.Fail(engine.NotFinite(pbwire.Format, f))
	}
	return n
}

// text writes a string after its length, and refuses one that is not UTF-8.
// Its copies may write past the string's end, into the room that Reserve adds.
func (e *encoder) text(s string, n int) int {
	e.Reserve(n + len(s))
	out := mem.View(e.Buffer)
	if len(s) <= 16 {
		allBytes := engine.PutShort(out, n+1, s)
		if allBytes&topBits == 0 {
			out.Put(n, byte(len(s)))
			return n + 1 + len(s)
		}
	}
	n = pbwire.PutVarint(out, n, uint64(len(s)))
	if !simd.CopyText(e.Buffer, n, s) {
		return e.Fail(e.root.invalidUTF8(fault.ErrUnsupported))
	}
	return n + len(s)
}

func (e *encoder) bytes(b []byte, n int) int {
	n = pbwire.PutVarint(e.Room(n, len(b)), n, uint64(len(b)))
	return n + copy(e.Buffer[n:], b)
}

// A Timestamp has the years 1 to 9999.
const (
	firstSecond = -62135596800
	lastSecond  = 253402300799
)

func (e *encoder) time(t *typeinfo.Type, when time.Time, n int) int {
	switch {
	case t.TimeFormat.Counts():
		count, err := engine.Count(pbwire.Format, t, when)
		if err != nil {
			return e.Fail(err)
		}
		return pbwire.PutVarint(e.Room(n, 0), n, uint64(count))
	case t.TimeFormat == typeinfo.RFC3339:
		return e.delimit(n, e.KeepOrFail(binwire.AppendRFC3339(e.Buffer[:n+1], when, pbwire.Format)))
	default:
		if when.Unix() < firstSecond || when.Unix() > lastSecond {
			return e.Fail(fault.New(pbwire.Format, fault.ErrUnsupported, "the time "+when.String(), "a Timestamp has only the years 1 to 9999"))
		}
		return putSecondsAndNanos(e.Room(n, 0), n, when.Unix(), int64(when.Nanosecond()))
	}
}

// putSecondsAndNanos writes a google.protobuf.Timestamp or Duration, with its length.
// The caller must have reserved program.Slack bytes after start.
func putSecondsAndNanos(out mem.Bytes, start int, seconds, nanos int64) int {
	n := start + 1
	if seconds != 0 {
		out.Put(n, 1<<3)
		n = pbwire.PutVarint(out, n+1, uint64(seconds))
	}
	if nanos != 0 {
		out.Put(n, 2<<3)
		n = pbwire.PutVarint(out, n+1, uint64(nanos))
	}
	out.Put(start, byte(n-start-1))
	return n
}
