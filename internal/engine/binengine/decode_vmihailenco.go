package binengine

import (
	"errors"
	"math"
	"reflect"
	"time"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// asVmihailenco is the part of byHead that follows vmihailenco/msgpack. To that library
// a string and a byte string are the same, and nil is the zero of any type.
func (d *decoder) asVmihailenco(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	kind := t.Kind
	isString := h.Kind == binwire.Text || h.Kind == binwire.Bytes
	switch {
	case kind == typeinfo.Custom:
		return d.vmihailencoCustom(t, r, h, i, next)
	case kind == typeinfo.Interface:
		return d.dynamic(t, r, h, i)
	case h.IsNull() && kind == typeinfo.Array:
		return next // An array alone is left as it is.
	case h.IsNull() || h.Kind == binwire.Array && h.N == 0 && kind == typeinfo.Struct:
		clearValue(t, r)
		return next
	case kind == typeinfo.Time:
		when, next := d.timeOfVmihailenco(h, i, next)
		*r.Time() = when
		return next
	case h.Kind == binwire.Float && kind == typeinfo.Float32 && d.data[i] == d.double:
		return d.mismatch(h, "float32, since it has 64 bits", i)
	case h.IsInteger() || h.Kind == binwire.Float:
		return d.foreignNumber(t, r, h, i, next)
	case isString && kind == typeinfo.String:
		return d.string(r, h, next)
	case isString && isByteRun(t):
		return d.bytes(t, r, h, i, next)
	case h.Kind == binwire.Array && (kind == typeinfo.Bytes || kind == typeinfo.Array):
		return d.list(t, r, h, next)
	case h.Kind == binwire.Array && kind == typeinfo.Struct:
		return d.tuple(t, r, h, i, next)
	}
	return d.mismatch(h, t.Go.String(), i)
}

// clearValue makes a value zero. Without unsafe, an embedded struct that is not exported can be set only field by field.
func clearValue(t *typeinfo.Type, r mem.Ref) {
	if t.Kind != typeinfo.Struct || r.Value(&t.Type).CanSet() {
		r.Clear(&t.Type)
		return
	}
	for i := range t.Fields {
		if place, ok := t.Fields[i].Reach(r); ok {
			clearValue(t.Fields[i].Type, place)
		}
	}
}

func (d *decoder) vmihailencoCustom(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	const unmarshalers = typeinfo.UnmarshalMsgPack | typeinfo.UnmarshalBinary | typeinfo.UnmarshalText
	isString := h.Kind == binwire.Text || h.Kind == binwire.Bytes
	switch {
	case t.Builtin == 0 && !t.Methods.HasAny(unmarshalers):
		return d.value(t.Plain, r, i)
	case h.IsNull():
		r.Clear(&t.Type)
		return next
	case t.Builtin == typeinfo.RawItem:
		end := d.skip(i)
		r.SetBytes(d.slab.Bytes(d.data[i:max(i, end)]))
		return end
	case t.Methods.Has(typeinfo.UnmarshalMsgPack):
		return d.ownUnmarshaler(t, r, i)
	case !isString:
		return d.mismatch(h, t.Go.String(), i)
	case t.Builtin == typeinfo.ErrorText:
		text, end := d.text(h, next)
		r.Value(&t.Type).Set(reflect.ValueOf(errors.New(text)))
		return end
	case t.Methods.Has(typeinfo.UnmarshalBinary):
		return d.unmarshalBinary(t, r, h, i, next)
	}
	return d.unmarshalText(t, r, h, i, next)
}

// timeOfVmihailenco reads a string in RFC 3339, or a timestamp, which gives a local time unless it is the zero time.
func (d *decoder) timeOfVmihailenco(h binwire.Head, i, next int) (time.Time, int) {
	if h.Kind != binwire.Text && !h.IsTime() {
		return time.Time{}, d.mismatch(h, "time.Time", i)
	}
	when, next, err := d.format.Time(d.data, h, next)
	if h.IsTime() && !when.IsZero() {
		when = when.Local()
	}
	return when, d.after(next, err)
}

// vmihailencoAny is anything with the types that vmihailenco/msgpack puts in an interface.
func (d *decoder) vmihailencoAny(h binwire.Head, i, next int) (any, int) {
	switch h.Kind {
	case binwire.Uint, binwire.NegInt:
		return d.sizedInteger(d.data[i], h.N^-uint64(h.Kind)), next
	case binwire.Float:
		if d.data[i] == d.double {
			return engine.AnyNumber(d.slab, math.Float64frombits(h.N)), next
		}
		return float32(math.Float64frombits(h.N)), next
	case binwire.Bool:
		return h.N == 1, next
	case binwire.Null:
		return nil, next
	case binwire.Text:
		return d.text(h, next)
	case binwire.Bytes:
		return d.anyBytes(h, next)
	case binwire.Array, binwire.Map:
		return d.anyNested(h, i, next)
	default:
		if h.IsTime() {
			return d.timeOfVmihailenco(h, i, next)
		}
		return nil, d.mismatch(h, "an interface", i)
	}
}

// sizedInteger returns x, which is in two's complement, as the Go type that its first byte names.
func (d *decoder) sizedInteger(first byte, x uint64) any {
	switch first {
	case 0xCC:
		return uint8(x)
	case 0xCD:
		return uint16(x)
	case 0xCE:
		return uint32(x)
	case 0xCF:
		return engine.AnyNumber(d.slab, x)
	case 0xD1:
		return int16(x)
	case 0xD2:
		return int32(x)
	case 0xD3:
		return engine.AnyNumber(d.slab, int64(x))
	}
	return int8(x)
}
