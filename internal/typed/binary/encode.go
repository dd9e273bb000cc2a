// Package binary is the CBOR and MessagePack engine for Go values.
package binary

import (
	"math"
	"math/bits"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/syntax/binary"
	"github.com/marshalyard/yard/internal/typed"
	"github.com/marshalyard/yard/internal/typed/json"
)

// An Engine is one format with its options.
type Engine struct {
	format  binary.Format
	options codec.Options
	json    json.Options // for the values that pass through JSON

	raw func([]byte) any // makes the format's RawMessage

	integers                                             *[256]binary.IntegerForm
	shortText, longText, shortList, shortMap, double, no byte
	textLimit, mapLimit                                  int
	// checked has the bits that send a string to have its UTF-8 checked. MessagePack takes any bytes.
	checked uint64
	// plainFloats is whether every float64 is written as its eight bytes.
	plainFloats bool
	sorted      bool // whether a struct's fields are

	marshaler, unmarshaler plan.Methods
}

// New returns an engine. The options must have been checked.
func New(f binary.Format, options codec.Options, raw func([]byte) any) *Engine {
	x := &Engine{format: f, options: options, json: json.Passing(options), raw: raw, double: f.Float64(), no: f.False()}
	x.integers, x.longText = f.IntegerForms(), f.AppendHead(nil, binary.Text, 255)[0]
	x.shortText, x.textLimit = f.ShortText()
	x.shortMap, x.mapLimit = f.ShortMap()
	x.shortList = f.AppendHead(nil, binary.Array, 0)[0]
	x.marshaler, x.unmarshaler = plan.MarshalMsgPack, plan.UnmarshalMsgPack
	if f == binary.CBOR {
		x.checked, x.sorted = 0x8080808080808080, options.Deterministic
		x.marshaler, x.unmarshaler = plan.MarshalCBOR, plan.UnmarshalCBOR
	}
	x.plainFloats = options.NaN == codec.NaNNative && !x.sorted
	return x
}

type encoder struct {
	typed.Output
	*Engine
}

// Append appends the encoding of v to dst.
func (x *Engine) Append(dst []byte, v any) ([]byte, error) {
	var e encoder
	e.Engine = x
	if t, r := typed.Target(v); t != nil && x.plainFloats && !x.options.Deterministic && simd.HasRecord() {
		e.Start(dst, x.options.Limits.Depth())
		if n := e.run(t.Elem, r, len(dst)); n >= 0 {
			return e.Buffer[:n], nil
		}
		e.Trail = fault.Trail{}
	}
	e.Start(dst, x.options.Limits.Depth())
	return e.Result(dst, e.dynamic(v, len(dst)))
}

func (e *encoder) one(t *plan.Type, r mem.Ref, n int) int {
	return e.values(t, r.AsArray(), 1, n, false)
}

// values encodes an array of count values. The common kinds are spelled out here,
// for fields and elements alike, because a call for each would cost more than the work.
func (e *encoder) values(t *plan.Type, array mem.Ref, count, n int, listed bool) int {
	steps, object := t.Steps, t.Kind == plan.Struct
	if object {
		if e.Levels--; e.Levels < 0 {
			return e.tooDeep()
		}
		if e.sorted {
			steps = t.Sorted
		}
	}
	for k := range count {
		r := array.Index(k, t.Size)
		if object {
			if t.Optional || len(steps) >= e.mapLimit {
				n = e.head(n, binary.Map, uint64(t.Present(r)))
			} else {
				e.Room(n, 0).Put(n, e.shortMap+byte(len(steps)))
				n++
			}
		}
		for i := range steps {
			f := &steps[i]
			var (
				p       mem.Ref
				present bool
			)
			if !f.Conditional {
				p = r.Field(f.Offset)
			} else if p, present = f.Find(r); !present {
				continue
			}
			key := &f.Keys[e.format&1]
			e.Reserve(n + key.Len)
			out := mem.View(e.Buffer)
			key.Put(out, e.Buffer, n)
			n += key.Len

			switch f.Kind {
			case plan.String:
				s := p.Text()
				if size := len(s); size <= 16 && typed.PutShort(out, n+1, s)&e.checked == 0 {
					out.Put(n, e.shortText+byte(size))
					n += 1 + size
					continue
				}
				n = e.text(s, n)
			case plan.Int:
				if x := p.Int(f.Size); uint64(x) < 24 {
					out.Put(n, byte(x))
					n++
				} else {
					kind, magnitude := binary.Integer(x)
					n = e.format.PutHead(out, n, kind, magnitude)
				}
				continue
			case plan.Uint:
				n = e.format.PutHead(out, n, binary.Uint, p.Uint(f.Size))
				continue
			case plan.Float64:
				if e.plainFloats {
					n = putFloat(out, n, e.double, p.Float64())
					continue
				}
				n = e.float(p.Float64(), 64, n)
			case plan.Bool:
				c := e.format.False()
				if p.Bool() {
					c++
				}
				out.Put(n, c)
				n++
				continue
			case plan.Struct:
				n = e.values(f.Type, p.AsArray(), 1, n, false)
			default:
				n = e.other(f.Type, p, n)
			}
			if n < 0 {
				return typed.Within(&e.Trail, f.Name, object, k, listed)
			}
		}
	}
	if object {
		e.Levels++
	}
	return n
}

func putFloat(out mem.Bytes, n int, first byte, f float64) int {
	out.Put(n, first)
	out.PutUint64(n+1, bits.ReverseBytes64(math.Float64bits(f)))
	return n + 9
}

func (e *encoder) head(n int, kind binary.Kind, x uint64) int {
	return e.format.PutHead(e.Room(n, 0), n, kind, x)
}

func (e *encoder) null(n int) int {
	e.Room(n, 0).Put(n, e.format.Null())
	return n + 1
}

func (e *encoder) tooDeep() int {
	return e.Fail(typed.TooDeepToEncode(e.format.String(), e.options.Limits.Depth()))
}

func (e *encoder) tooLong() int {
	return e.Fail(fault.New(e.format.String(), fault.ErrTooLarge, "a length past 2^32", "split the value"))
}

func (e *encoder) other(t *plan.Type, r mem.Ref, n int) int {
	switch t.Kind {
	case plan.Float32:
		return e.float(float64(r.Float32()), 32, n)
	case plan.Time:
		return e.time(t, r, n)
	case plan.Number:
		return e.throughJSON(t, r, n)
	case plan.Custom:
		return e.custom(t, r, n)
	case plan.Array:
		if t.Elem.IsByte() {
			return e.bytes(r.ByteArray(t.Len), n)
		}
		return e.list(t.Elem, r, t.Len, n)
	case plan.Unsupported:
		return e.Fail(typed.BadType(e.format.String(), t))
	case plan.Map:
		return e.mapping(t, r, n)
	default:
	}
	switch {
	case r.IsNil():
		return e.null(n)
	case t.Kind == plan.Slice:
		return e.list(t.Elem, r.Elements(), r.Len(), n)
	case t.Kind == plan.Pointer:
		return e.one(t.Elem, r.Deref(), n)
	case t.Kind == plan.Bytes:
		return e.bytes(r.Bytes(), n)
	}
	return e.dynamic(t.Dynamic(r), n)
}

func (e *encoder) list(t *plan.Type, array mem.Ref, count, n int) int {
	switch {
	case e.Levels == 0:
		return e.tooDeep()
	case uint64(count) > binary.MaxLength:
		return e.tooLong()
	}
	n = e.head(n, binary.Array, uint64(count))
	switch size := uint8(t.Size); {
	case count == 0:
	case t.Kind == plan.Float64 && e.plainFloats:
		out, first := e.Room(n, 9*count), e.double
		for k := range count {
			n = putFloat(out, n, first, array.Index(k, 8).Float64())
		}
	case t.Kind == plan.Int:
		out := e.Room(n, (1+int(size))*count)
		for k := range count {
			kind, magnitude := binary.Integer(array.Index(k, uintptr(size)).Int(size))
			n = e.format.PutHead(out, n, kind, magnitude)
		}
	case t.Kind == plan.Uint:
		out := e.Room(n, (1+int(size))*count)
		for k := range count {
			n = e.format.PutHead(out, n, binary.Uint, array.Index(k, uintptr(size)).Uint(size))
		}
	default:
		e.Levels--
		n = e.values(t, array, count, n, true)
		e.Levels++
	}
	return n
}

func (e *encoder) dynamic(v any, n int) int {
	if v == nil {
		return e.null(n)
	}
	if e.Hops--; e.Hops < 0 {
		return e.tooDeep()
	}
	if t := plan.Of(v); t.Kind == plan.Pointer {
		if r, ok := mem.Target(v); ok {
			n = e.one(t.Elem, r, n)
		} else {
			n = e.null(n)
		}
	} else if m, ok := v.(map[string]any); ok && m != nil && !e.options.Deterministic {
		n = writeMap(e, m, n, e.dynamic)
	} else {
		n = e.one(t, t.Content(v), n)
	}
	e.Hops++
	return n
}

func (e *encoder) text(s string, n int) int {
	if uint64(len(s)) > binary.MaxLength {
		return e.tooLong()
	}
	n = e.format.PutHead(e.Room(n, len(s)), n, binary.Text, uint64(len(s)))
	if e.checked == 0 {
		copy(e.Buffer[n:], s)
	} else if !simd.CopyText(e.Buffer, n, s) {
		return e.Fail(fault.InvalidUTF8(e.format.String(), fault.ErrUnsupported))
	}
	return n + len(s)
}

func (e *encoder) bytes(b []byte, n int) int {
	if uint64(len(b)) > binary.MaxLength {
		return e.tooLong()
	}
	return e.Keep(e.format.AppendBytes(e.Buffer[:n], b))
}

func (e *encoder) float(f float64, size, n int) int {
	switch {
	case f-f != 0 && e.options.NaN == codec.NaNNull:
		return e.null(n)
	case f-f != 0 && e.options.NaN == codec.NaNError:
		return e.Fail(typed.NotFinite(e.format.String(), f))
	case e.sorted:
		return e.Keep(binary.AppendShortestFloat(e.Buffer[:n], f))
	case size == 32:
		return e.Keep(e.format.AppendFloat32(e.Buffer[:n], float32(f)))
	}
	return putFloat(e.Room(n, 0), n, e.double, f)
}

func (e *encoder) time(t *plan.Type, r mem.Ref, n int) int {
	if !t.TimeFormat.Counts() {
		return e.KeepOrFail(e.format.AppendTime(e.Buffer[:n], *t.Time(r), t.TimeFormat == plan.RFC3339))
	}
	count, err := typed.Count(e.format.String(), t, *t.Time(r))
	return e.KeepOrFail(e.format.AppendInt(e.Buffer[:n], count), err)
}
