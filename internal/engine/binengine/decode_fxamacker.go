package binengine

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// asFxamacker is the part of byHead that follows fxamacker/cbor. That library ignores any tag that it does not know.
func (d *decoder) asFxamacker(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	kind := t.Kind
	switch {
	case h.Kind == binwire.Tag && !d.suitsItsTag(h, next):
		return d.mismatch(h, t.Go.String()+", since its content does not suit it", i)
	case kind == typeinfo.Custom:
		return d.fxamackerCustom(t, r, h, i, next)
	case h.IsNull():
		t.SetNull(r)
		return next
	case t.IsAny():
		// That library does not decode into a pointer that an empty interface holds.
		v, next := d.anything(i)
		r.SetAny(v)
		return next
	case kind == typeinfo.Interface:
		return d.dynamic(t, r, h, i)
	case h.IsBignum() && !isByteRun(t):
		return d.fxamackerBignum(t, r, h, i, next)
	case h.Kind == binwire.Tag:
		return d.insideTag(t, r, i, next)
	case kind == typeinfo.Time:
		when, next := d.timeOfFxamacker(h, i, next)
		*r.Time() = when
		return next
	case h.IsInteger() || h.Kind == binwire.Float:
		return d.foreignNumber(t, r, h, i, next)
	case h.Kind == binwire.Text && kind == typeinfo.String:
		return d.string(r, h, next)
	case h.Kind == binwire.Bytes && isByteRun(t):
		return d.bytes(t, r, h, i, next)
	case h.Kind == binwire.Array && (kind == typeinfo.Bytes || kind == typeinfo.Array):
		return d.list(t, r, h, next)
	case h.Kind == binwire.Array && t.IsTuple:
		return d.tuple(t, r, h, i, next)
	}
	return d.mismatch(h, t.Go.String(), i)
}

// suitsItsTag reports whether the content at next is of a kind that RFC 8949 allows for the tag. Malformed content is left to its reader.
func (d *decoder) suitsItsTag(tag binwire.Head, next int) bool {
	content, _, err := d.format.Head(d.data, next)
	switch {
	case err != nil:
		return true
	case tag.N == binwire.TagTimeText:
		return content.Kind == binwire.Text
	case tag.N == binwire.TagTimeEpoch:
		return content.IsInteger() || content.Kind == binwire.Float
	}
	return !tag.IsBignum() || content.Kind == binwire.Bytes
}

func (d *decoder) fxamackerCustom(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	switch {
	case t.Methods.Has(typeinfo.UnmarshalCBOR):
		return d.ownUnmarshaler(t, r, i)
	case t.Builtin != 0 && h.IsNull():
		return next
	case t.Builtin == typeinfo.CBORTag && h.Kind == binwire.Tag:
		content, end := d.anyNested(h, i, next)
		fields := r.Value(&t.Type)
		fields.Field(0).SetUint(h.N)
		fields.Field(1).Set(reflect.ValueOf(&content).Elem())
		return end
	case t.Builtin == typeinfo.BigInt && (h.IsInteger() || h.IsBignum()):
		return d.bigInt(t, r, h, next)
	case h.Kind == binwire.Tag && (!h.IsBignum() || isByteRun(t.Plain)):
		return d.insideTag(t, r, i, next)
	case t.Builtin != 0:
		return d.mismatch(h, t.Go.String(), i)
	case h.Kind == binwire.Bytes && t.Methods.Has(typeinfo.UnmarshalBinary):
		return d.unmarshalBinary(t, r, h, i, next)
	}
	return d.value(t.Plain, r, i)
}

// fxamackerBignum decodes a bignum into an integer or a float, if it has at most 64 bits.
func (d *decoder) fxamackerBignum(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	n, end, err := d.bignum(h, next)
	var small binwire.Head
	switch {
	case err != nil:
		return d.Fail(err)
	case n.IsUint64():
		small.Kind, small.N = binwire.Uint, n.Uint64()
	case n.IsInt64():
		small.Kind, small.N = binwire.Integer(n.Int64())
	default:
		return d.Fail(fault.At(i, engine.DoesNotFit(d.format.String(), "the bignum", t)))
	}
	isSet := setInteger(t, r, small)
	if isSet {
		return end
	}
	return d.foreignNumber(t, r, small, i, end)
}

// timeOfFxamacker reads a string in RFC 3339, or a number of seconds, which gives a local time.
func (d *decoder) timeOfFxamacker(h binwire.Head, i, next int) (time.Time, int) {
	seconds := math.Float64frombits(h.N)
	switch {
	case h.IsInteger() && h.N <= math.MaxInt64:
		return time.Unix(int64(h.N)^-int64(h.Kind), 0), next
	case h.Kind == binwire.Float && seconds-seconds != 0:
		return time.Time{}, next // That library reads a NaN or an infinity as the zero time.
	case h.Kind == binwire.Float && math.Abs(seconds) < math.MaxInt64:
		whole, fraction := math.Modf(seconds)
		return time.Unix(int64(whole), int64(fraction*1e9)), next
	case h.Kind == binwire.Text:
		when, next, err := d.format.Time(d.data, h, next)
		return when, d.after(next, err)
	}
	return time.Time{}, d.mismatch(h, "time.Time", i)
}

// fxamackerAny is anything with the types that fxamacker/cbor puts in an interface.
func (d *decoder) fxamackerAny(h binwire.Head, i, next int) (any, int) {
	switch {
	case h.Kind == binwire.Uint:
		return engine.AnyNumber(d.slab, h.N), next
	case h.Kind == binwire.NegInt && h.N <= math.MaxInt64:
		return engine.AnyNumber(d.slab, ^int64(h.N)), next
	case h.Kind == binwire.Float:
		return engine.AnyNumber(d.slab, math.Float64frombits(h.N)), next
	case h.Kind == binwire.Bool:
		return h.N == 1, next
	case h.IsNull():
		return nil, next
	case h.IsContainer() || h.IsTag(binwire.TagSelfNaming):
		return d.anyNested(h, i, next)
	case h.Kind == binwire.Text:
		return d.text(h, next)
	case h.Kind == binwire.Bytes:
		return d.anyBytes(h, next)
	case h.Kind == binwire.Simple:
		return d.cborTypes.SimpleValue(uint8(h.N)), next
	case h.Kind == binwire.Tag && !d.suitsItsTag(h, next):
		return nil, d.mismatch(h, "an interface, since its content does not suit it", i)
	case h.Kind == binwire.NegInt || h.IsBignum():
		n, end, err := d.bignum(h, next)
		return *n, d.after(end, err)
	case h.IsTime():
		content, end, err := d.format.Head(d.data, next)
		if err != nil {
			return nil, d.Fail(err)
		}
		return d.timeOfFxamacker(content, next, end)
	}
	content, end := d.anyNested(h, i, next)
	return d.cborTypes.Tag(h.N, content), end
}

// fxamackerMap returns the entries that start at i as a map[any]any.
func (d *decoder) fxamackerMap(h binwire.Head, i int) (any, int) {
	if !d.slab.SpendOnAnyMap(int(h.N), true) {
		return nil, d.overspent(i - 1)
	}
	room := engine.MapRoom(int(h.N))
	entries := make(map[any]any, room)
	for done := 0; ; done++ {
		var more bool
		i, more = h.More(d.data, i, done)
		if !more {
			return engine.Fitted(entries, room), i
		}
		if h.Indefinite && !d.slab.SpendOnAnyMap(1, done == 0) {
			return nil, d.overspent(i)
		}
		var key, value any
		key, i = d.fxamackerKey(i)
		if i < 0 {
			return nil, i
		}
		value, i = d.anything(i)
		if i < 0 {
			return nil, d.Key(fmt.Sprint(key))
		}
		entries[key] = value
	}
}

// fxamackerKey is anything for a map's key. A byte string becomes a ByteString, also inside tags, since a slice cannot be a key.
func (d *decoder) fxamackerKey(i int) (any, int) {
	if key, next := d.commonKey(i); next >= 0 {
		return key, next
	}
	h, next, err := d.format.Head(d.data, i)
	switch {
	case err != nil:
		return nil, d.Fail(err)
	case h.IsContainer() || h.IsBignum() || h.Kind == binwire.NegInt && h.N > math.MaxInt64:
		return nil, d.badKey(h, i)
	case h.Kind == binwire.Bytes:
		text, end := d.text(h, next)
		return d.cborTypes.ByteString(text), end
	case h.Kind != binwire.Tag || h.IsTime():
		return d.anything(i)
	case d.levels == 0:
		return nil, d.tooDeep(i)
	}
	d.levels--
	content, end := d.fxamackerKey(next)
	d.levels++
	if h.N == binwire.TagSelfNaming {
		return content, end
	}
	return d.cborTypes.Tag(h.N, content), end
}

// commonKey is commonText for a key in an interface. It takes a short key from the slab's cache if it can.
func (d *decoder) commonKey(i int) (any, int) {
	var short []byte
	if i+2 <= len(d.data) {
		from, length := d.textAt(mem.View(d.data), i)
		isShort := length > 0 && length <= engine.LongestCachedKey
		if isShort && from+length <= len(d.data) {
			short = d.data[from : from+length]
			if key := d.slab.Keys().Find(short); key != nil {
				return key, from + length
			}
		}
	}
	text, next := d.commonText(i)
	if next < 0 {
		return nil, next
	}
	// A string that the limit on memory has refused is left empty.
	if short != nil && text != "" {
		d.slab.Keys().Offer(short, text)
	}
	return d.slab.AnyText(text), next
}
