package binengine

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// list decodes an array whose head ends at i, into a slice or an array.
func (d *decoder) list(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) int {
	d.levels--
	if d.levels < 0 {
		return d.tooDeep(i - 1)
	}
	start, count := i-1, int(h.N)
	switch {
	case t.Kind == typeinfo.Array && d.dialect.IsForeign() && (h.Indefinite || h.N != uint64(t.Len)):
		i, count = d.unevenArray(t, r, h, i), t.Len
	case h.Indefinite:
		i, count = d.untilBreak(t, r, h, i)
	case t.Kind == typeinfo.Array && h.N == uint64(t.Len):
		i = d.elements(t.Elem, r, count, i)
	case t.Kind == typeinfo.Array:
		count = -1 // The length is wrong, which is reported below.
	case h.N == 0 && r.IsNil():
		r.SetEmpty(&t.Type)
	case !d.afford(h.N, t.Elem.Size):
		return -1
	case !engine.Addressable(t, count):
		return d.Fail(fault.At(start, engine.Unaddressable(d.format.String(), t, count)))
	case !d.slab.SpendOnSlice(t, r, count):
		return d.overspent(start)
	default:
		d.slab.Resize(t, r, count)
		i = d.elements(t.Elem, r.Elements(), count, i)
	}
	d.levels++
	if i >= 0 && t.Kind == typeinfo.Array && count != t.Len {
		return d.wrongLength(t, start)
	}
	return i
}

// untilBreak decodes a CBOR array of indefinite length. It stops early if a Go array is too short.
func (d *decoder) untilBreak(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) (next, count int) {
	elements := r
	if t.Kind != typeinfo.Array {
		r.Resize(&t.Type, &t.Elem.Type, 0)
	}
	for ; ; count++ {
		var more bool
		if i, more = h.More(d.data, i, count); !more {
			return i, count
		}
		if t.Kind != typeinfo.Array {
			if !d.slab.SpendOnSlice(t, r, count+1) {
				return d.overspent(i), count
			}
			r.Resize(&t.Type, &t.Elem.Type, count+1)
			elements = r.Elements()
		} else if count == t.Len {
			return i, count + 1
		}
		if i = d.value(t.Elem, elements.Index(count, t.Elem.Size), i); i < 0 {
			return d.Index(count), count
		}
	}
}

// elements decodes count values of type t into an array.
func (d *decoder) elements(t *typeinfo.Type, array mem.Ref, count, i int) int {
	k := 0
	if t.Kind == typeinfo.Int || t.Kind == typeinfo.Uint || t.Kind == typeinfo.Float64 {
		k, i = d.numbers(t, array, count, i)
	}
	for ; k < count; k++ {
		if i = d.value(t, array.Index(k, t.Size), i); i < 0 {
			return d.Index(k)
		}
	}
	return i
}
