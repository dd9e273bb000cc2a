package binengine

import (
	"fmt"
	"math"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// This file has what the decoders for both foreign dialects share. The functions here, and those in the files
// named after the libraries, take the index of a value as i and the index at which its head ends as next.

// foreignNumber decodes an integer or a float that byHead has not taken. Both libraries round a number to a float,
// and neither turns a float into an integer. A number that is too large is an error here, whatever they do.
func (d *decoder) foreignNumber(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	x := math.Float64frombits(h.N)
	switch h.Kind {
	case binwire.Uint:
		x = float64(h.N)
	case binwire.NegInt:
		x = float64(^int64(h.N))
	default:
	}
	isTooNegative := h.Kind == binwire.NegInt && h.N > math.MaxInt64
	switch {
	case t.Kind == typeinfo.Float64 && !isTooNegative:
		r.SetFloat64(x)
		return next
	case t.Kind == typeinfo.Float32 && !isTooNegative && !overflowsFloat32(x):
		r.SetFloat32(float32(x))
		return next
	case !takesNumbers(t) || h.Kind == binwire.Float && t.Kind != typeinfo.Float32:
		return d.mismatch(h, t.Go.String(), i)
	}
	text, _, _ := d.format.AppendNumeral(nil, d.data, h, next)
	return d.Fail(fault.At(i, engine.DoesNotFit(d.format.String(), string(text), t)))
}

// tuple decodes an array that has one element for each field of a struct.
func (d *decoder) tuple(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	d.levels--
	if d.levels < 0 {
		return d.tooDeep(i)
	}
	wrongCount := !h.Indefinite && h.N != uint64(len(t.Fields))
	for done := 0; !wrongCount; done++ {
		var more bool
		next, more = h.More(d.data, next, done)
		if !more && done == len(t.Fields) {
			d.levels++
			return next
		}
		if !more || done == len(t.Fields) {
			break
		}
		f := &t.Fields[done]
		if !d.slab.SpendOnEmbedded(f, r) {
			return d.overspent(next)
		}
		place, ok := f.Reach(r)
		if !ok {
			return d.Fail(fault.At(next, engine.Unreachable(d.format.String(), f)))
		}
		next = d.value(f.Type, place, next)
		if next < 0 {
			return d.Key(f.Name)
		}
	}
	cause := fmt.Sprintf("the array does not have one element for each of the %d fields of %v", len(t.Fields), t.Go)
	return d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrRange, cause, "have its fields changed?")))
}

// unevenArray decodes into a Go array whose length may not be the input's. The head ends at i.
// fxamacker/cbor drops further elements and clears missing ones. vmihailenco/msgpack refuses further ones.
func (d *decoder) unevenArray(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) int {
	if d.dialect.IsVmihailenco() && h.N > uint64(t.Len) {
		return d.wrongLength(t, i-1)
	}
	done := 0
	for ; ; done++ {
		var more bool
		i, more = h.More(d.data, i, done)
		if !more {
			break
		}
		if done < t.Len {
			i = d.value(t.Elem, r.Index(done, t.Elem.Size), i)
		} else {
			i = d.skip(i)
		}
		if i < 0 {
			return d.Index(done)
		}
	}
	for ; done < t.Len && d.dialect == typeinfo.Fxamacker; done++ {
		r.Index(done, t.Elem.Size).Clear(&t.Elem.Type)
	}
	return i
}

// unevenBytes is unevenArray for the content of a byte string that starts at i and ends at end.
func (d *decoder) unevenBytes(t *typeinfo.Type, r mem.Ref, content []byte, i, end int) int {
	if d.dialect.IsVmihailenco() && len(content) > t.Len {
		return d.wrongLength(t, i)
	}
	array := r.ByteArray(t.Len)
	copied := copy(array, content)
	if d.dialect == typeinfo.Fxamacker {
		clear(array[copied:])
	}
	return end
}

// isByteRun reports whether t is a slice or an array of any kind of byte.
func isByteRun(t *typeinfo.Type) bool {
	return t.Kind == typeinfo.Bytes || t.Kind == typeinfo.Array && t.Elem.IsByte()
}

// anyBytes returns a copy of a byte string in an interface.
func (d *decoder) anyBytes(h binwire.Head, next int) (any, int) {
	content, end := d.content(h, next)
	return d.slab.Bytes(content), end
}
