package protobuf

import (
	"encoding"
	"math"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/syntax/binary"
	wire "github.com/marshalyard/yard/internal/syntax/protobuf"
	"github.com/marshalyard/yard/internal/typed"
	"github.com/marshalyard/yard/internal/typed/json"
)

// An Engine is the format with its options.
type Engine struct {
	options codec.Options
	json    json.Options // for the values that travel as JSON
}

// New returns an engine. The options must have been checked.
func New(options codec.Options) *Engine { return &Engine{options, json.Passing(options)} }

type encoder struct {
	typed.Output
	*Engine
}

// Append appends the encoding of v to dst.
func (x *Engine) Append(dst []byte, v any) ([]byte, error) {
	t, r := typed.Target(v)
	switch {
	case t != nil:
		t = t.Elem
	case v == nil || plan.Of(v).Kind == plan.Pointer:
		return dst, fault.New(wire.Format, fault.ErrUnsupported, "nil", "Protobuf has no null message")
	default:
		t = plan.Of(v)
		r = t.Content(v)
	}
	for t.Kind == plan.Pointer && !r.IsNil() {
		t, r = t.Elem, r.Deref()
	}
	m, err := messageOf(t)
	if err != nil {
		return dst, err
	}
	var e encoder
	e.Engine = x
	if x.options.NaN == codec.NaNNative && simd.HasRecord() {
		e.Start(dst, x.options.Limits.Depth())
		if n := e.run(m.programOnce(), r, len(dst)); n >= 0 {
			return e.Buffer[:n], nil
		}
		e.Trail = fault.Trail{}
	}
	e.Start(dst, x.options.Limits.Depth())
	return e.Result(dst, e.fields(m, r, len(dst)))
}

const topBits = 0x8080808080808080

// fields writes a message's fields. The common kinds are spelled out here, because a
// call for each would cost more than the work.
func (e *encoder) fields(m *message, r mem.Ref, n int) int {
	for i := range m.fields {
		f := &m.fields[i]
		e.Reserve(n)
		out := mem.View(e.Buffer)
		out.PutUint64(n, f.tag)
		at := n + int(f.tagLen)
		switch f.op {
		case kindString:
			s := r.Field(f.offset).Text()
			if size := len(s); size == 0 && !f.always {
				continue
			} else if size <= 16 && typed.PutShort(out, at+1, s)&topBits == 0 {
				out.Put(at, byte(size))
				n = at + 1 + size
				continue
			}
			n = e.text(s, at)
		case kindInt, kindUint:
			var x uint64
			if p := r.Field(f.offset); f.op == kindInt {
				x = uint64(p.Int(f.size))
			} else {
				x = p.Uint(f.size)
			}
			if x >= 0x80 {
				n = wire.PutVarint(out, at, x)
			} else if out.Put(at, byte(x)); x != 0 || f.always {
				n = at + 1
			}
			continue
		case kindFloat64:
			if x := r.Field(f.offset).Float64(); x-x != 0 {
				n = e.value(f, r.Field(f.offset), at)
			} else if out.PutUint64(at, math.Float64bits(x)); math.Float64bits(x) != 0 || f.always {
				n = at + 8
			}
		case kindBool:
			if out.Put(at, 1); r.Field(f.offset).Bool() {
				n = at + 1
			} else if out.Put(at, 0); f.always {
				n = at + 1
			}
			continue
		case kindMessage:
			n = e.nested(f.message, r.Field(f.offset), at)
		case kindShaped:
			n = e.shaped(f, r, n)
		default:
			if p := r.Field(f.offset); f.always || !f.isZero(p) {
				n = e.value(f, p, at)
			}
		}
		if n < 0 {
			return f.within(&e.Trail)
		}
	}
	return n
}

// isZero reports whether a value of one of the rarer kinds is what a decoder assumes when it is absent.
func (f *field) isZero(r mem.Ref) bool {
	switch f.kind {
	case kindFloat32:
		return math.Float32bits(r.Float32()) == 0
	case kindBytes:
		return r.Len() == 0
	case kindDuration:
		return r.Int(8) == 0
	case kindTimestamp, kindCount, kindTimeText:
		return f.t.Time(r).IsZero() && f.t.Time(r).Location() == time.UTC
	default:
		return r.Value(&f.t.Type).IsZero()
	}
}

func (e *encoder) nested(m *message, r mem.Ref, n int) int {
	if e.Levels--; e.Levels < 0 {
		return e.tooDeep()
	}
	end := e.fields(m, r, n+1)
	e.Levels++
	if length := end - n - 1; uint(length) < 0x80 {
		mem.View(e.Buffer).Put(n, byte(length))
		return end
	}
	return e.delimit(n, end)
}

func (e *encoder) tooDeep() int {
	return e.Fail(typed.TooDeepToEncode(wire.Format, e.options.Limits.Depth()))
}

// delimit writes at start the length of what follows it up to end. One byte was left
// for that, so longer contents move; it costs less than measuring everything first.
func (e *encoder) delimit(start, end int) int {
	if end < 0 {
		return end
	}
	length := end - start - 1
	more := wire.VarintLen(uint64(length)) - 1
	if more > 0 {
		e.Room(end, 0)
		copy(e.Buffer[start+1+more:], e.Buffer[start+1:end])
	}
	for i := range more {
		e.Buffer[start+i], length = byte(length)|0x80, length>>7
	}
	e.Buffer[start+more] = byte(length)
	return end + more
}

func (e *encoder) tag(f *field, n int) int {
	e.Room(n, 0).PutUint64(n, f.tag)
	return n + int(f.tagLen)
}

func (e *encoder) shaped(f *field, r mem.Ref, n int) int {
	if f.source == nil || !f.source.Indirect {
		r = r.Field(f.offset)
	} else if place, present := f.source.Place(r); present {
		r = place
	} else {
		return n
	}
	switch f.shape {
	case slice:
		return e.list(f, r.Elements(), r.Len(), n)
	case array:
		return e.list(f, r, f.holder.Len, n)
	case mapping:
		return e.mapping(f, r, n)
	case pointer:
		if r.IsNil() && f.required != 0 {
			return e.Fail(fault.New(wire.Format, fault.ErrRequired, "nil", "the field is required, and Protobuf has no null"))
		} else if r.IsNil() {
			return n
		}
		r = r.Deref()
	default:
	}
	return e.value(f, r, e.tag(f, n))
}

func (e *encoder) list(f *field, array mem.Ref, count, n int) int {
	size := f.holder.Elem.Size
	switch {
	case count == 0:
		return n
	case f.packed:
		return e.packed(f, array, count, e.tag(f, n))
	}
	for k := range count {
		r, at := array.Index(k, size), e.tag(f, n)
		switch {
		case f.kind == kindString:
			n = e.text(r.Text(), at)
		case f.kind == kindMessage && !f.indirect:
			n = e.nested(f.message, r, at)
		default:
			n = e.element(f, r, at)
		}
		if n < 0 {
			return e.Index(k)
		}
	}
	return n
}

func (e *encoder) element(f *field, r mem.Ref, n int) int {
	if f.indirect {
		if r.IsNil() {
			return e.Fail(fault.New(wire.Format, fault.ErrUnsupported, "nil", "Protobuf's lists and maps cannot hold a nil message"))
		}
		r = r.Deref()
	}
	return e.value(f, r, n)
}

func (e *encoder) packed(f *field, array mem.Ref, count, start int) int {
	out, n, size := e.Room(start, wire.MaxVarintLen*count), start+1, f.t.Size
	switch {
	case f.kind == kindInt:
		for k := range count {
			n = wire.PutVarint(out, n, uint64(array.Index(k, size).Int(f.size)))
		}
	case f.kind == kindUint:
		for k := range count {
			n = wire.PutVarint(out, n, array.Index(k, size).Uint(f.size))
		}
	case f.kind == kindFloat64 && e.options.NaN == codec.NaNNative:
		n = wire.PutVarint(out, start, uint64(8*count))
		for k := range count {
			out.PutUint64(n+8*k, math.Float64bits(array.Index(k, 8).Float64()))
		}
		return n + 8*count
	default:
		for k := range count {
			if n = e.value(f, array.Index(k, size), n); n < 0 {
				return e.Index(k)
			}
		}
	}
	return e.delimit(start, n)
}

// value writes a value of any kind, without its tag.
func (e *encoder) value(f *field, r mem.Ref, n int) int {
	switch out := e.Room(n, 0); f.kind {
	case kindString:
		return e.text(r.Text(), n)
	case kindInt:
		return wire.PutVarint(out, n, uint64(r.Int(f.size)))
	case kindUint:
		return wire.PutVarint(out, n, r.Uint(f.size))
	case kindBool:
		if out.Put(n, 0); r.Bool() {
			out.Put(n, 1)
		}
		return n + 1
	case kindFloat64:
		out.PutUint64(n, math.Float64bits(r.Float64()))
		return e.ifAllowed(r.Float64(), n+8)
	case kindFloat32:
		out.PutUint32(n, math.Float32bits(r.Float32()))
		return e.ifAllowed(float64(r.Float32()), n+4)
	case kindMessage:
		return e.nested(f.message, r, n)
	case kindBytes:
		return e.bytes(r.Bytes(), n)
	case kindByteArray:
		return e.bytes(r.ByteArray(f.t.Len), n)
	case kindDuration:
		return putSecondsAndNanos(out, n, r.Int(8)/1e9, r.Int(8)%1e9)
	case kindText:
		text, err := f.t.Receiver(r).(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return e.Fail(typed.MethodFailed(wire.Format, f.t.Go, "MarshalText", err))
		}
		return e.text(mem.String(text), n)
	case kindJSON:
		out.Put(n+1, jsonTextTag)
		appended, err := json.AppendValue(e.Buffer[:n+3], f.t, r, &e.json)
		if err != nil {
			return e.Fail(typed.Nested(wire.Format, err))
		}
		return e.delimit(n, e.delimit(n+2, e.Keep(appended)))
	default:
		return e.time(f, *f.t.Time(r), n)
	}
}

const jsonTextTag = 1<<3 | byte(wire.Delimited)

func (e *encoder) ifAllowed(f float64, n int) int {
	if f-f != 0 && e.options.NaN == codec.NaNError {
		return e.Fail(typed.NotFinite(wire.Format, f))
	}
	return n
}

func (e *encoder) text(s string, n int) int {
	out := e.Room(n, len(s))
	if out.Put(n, byte(len(s))); len(s) < 0x80 {
		n++
	} else {
		n = wire.PutVarint(out, n, uint64(len(s)))
	}
	if !simd.CopyText(e.Buffer, n, s) {
		return e.Fail(fault.InvalidUTF8(wire.Format, fault.ErrUnsupported))
	}
	return n + len(s)
}

func (e *encoder) bytes(b []byte, n int) int {
	n = wire.PutVarint(e.Room(n, len(b)), n, uint64(len(b)))
	return n + copy(e.Buffer[n:], b)
}

// A Timestamp has the years 1 to 9999.
const (
	firstSecond = -62135596800
	lastSecond  = 253402300799
)

func (e *encoder) time(f *field, t time.Time, n int) int {
	switch f.kind {
	case kindCount:
		count, err := typed.Count(wire.Format, f.t, t)
		if err != nil {
			return e.Fail(err)
		}
		return wire.PutVarint(e.Room(n, 0), n, uint64(count))
	case kindTimeText:
		return e.delimit(n, e.KeepOrFail(binary.AppendRFC3339(e.Buffer[:n+1], t, wire.Format)))
	default:
		if t.Unix() < firstSecond || t.Unix() > lastSecond {
			return e.Fail(fault.New(wire.Format, fault.ErrUnsupported, "the time "+t.String(), "a Timestamp has only the years 1 to 9999"))
		}
		return putSecondsAndNanos(e.Room(n, 0), n, t.Unix(), int64(t.Nanosecond()))
	}
}

// putSecondsAndNanos writes a google.protobuf.Timestamp or Duration.
func putSecondsAndNanos(out mem.Bytes, start int, seconds, nanos int64) int {
	n := start + 1
	if seconds != 0 {
		out.Put(n, 1<<3)
		n = wire.PutVarint(out, n+1, uint64(seconds))
	}
	if nanos != 0 {
		out.Put(n, 2<<3)
		n = wire.PutVarint(out, n+1, uint64(nanos))
	}
	out.Put(start, byte(n-start-1))
	return n
}
