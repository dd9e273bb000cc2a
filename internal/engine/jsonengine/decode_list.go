package jsonengine

import (
	"reflect"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// count returns how many children the container at a tape index has.
func (d *decoder) count(i int) int { return tape.Detail(d.Tape[i+1]).Count() }

func (d *decoder) slice(t *typeinfo.Type, r mem.Ref, i int) int {
	switch count := d.count(i); {
	case count == 0:
		r.SetEmpty(&t.Type) // An empty array keeps none of the old elements.
	case !engine.Addressable(t, count):
		d.note(i, engine.Unaddressable(jsonwire.Format, t, count))
	case !d.slab.SpendOnSlice(t, r, count):
		return d.overspent(i)
	default:
		if !d.fill(t, r, count, i+tape.ContainerLen) {
			return stopped
		}
	}
	return i + d.Tape[i].Size()
}

// fill decodes count elements from a tape index into a slice. It reports false if one of them stops the decoding.
func (d *decoder) fill(t *typeinfo.Type, r mem.Ref, count, i int) bool {
	oldLength, room := r.Len(), r.Cap()
	done := 0
	if 0 < room && room < count {
		// encoding/json fills the old array before it makes a larger one, and another slice may share that.
		r.Resize(&t.Type, &t.Elem.Type, room)
		done, i = d.elements(t.Elem, r.Elements(), 0, room, i)
	}
	if i != stopped {
		d.slab.Resize(t, r, count)
		done, i = d.elements(t.Elem, r.Elements(), done, count, i)
	}
	if i != stopped {
		return true
	}

	// encoding/json lengthens a slice as it goes, and Go 1.26 shortens it only at the end.
	if release.V2 {
		oldLength = 0
	}
	r.Resize(&t.Type, &t.Elem.Type, max(oldLength, done))
	if hasGrown := r.Cap() > room; hasGrown {
		// The target must not keep the memory of elements that were never decoded.
		slice := r.Value(&t.Type)
		slice.Set(reflect.AppendSlice(reflect.Zero(t.Go), slice))
	}
	return false
}

func (d *decoder) array(t *typeinfo.Type, r mem.Ref, i int) int {
	count := min(d.count(i), t.Len)
	if _, next := d.elements(t.Elem, r, 0, count, i+tape.ContainerLen); next == stopped {
		return stopped
	}
	for k := count; k < t.Len; k++ {
		r.Index(k, t.Elem.Size).Clear(&t.Elem.Type)
	}
	return d.skip(i)
}

// elements decodes values from a tape index into an array, from its element first up to count. It returns the array's
// index and the tape's index after the last value that it has tried. The latter is stopped if that one stops the decoding.
func (d *decoder) elements(t *typeinfo.Type, array mem.Ref, first, count, i int) (end, next int) {
	done := 0
	switch t.Kind {
	case typeinfo.Int, typeinfo.Uint:
		done = d.integers(t, array, first, d.Tape[i:i+count-first])
	case typeinfo.Float64:
		done = d.floats(array, first, d.Tape[i:i+count-first])
	default:
	}
	i += done
	for k := first + done; k < count; k++ {
		r, e := array.Index(k, t.Size), d.Tape[i]
		switch {
		case t.Kind == typeinfo.Struct && e.Tag() == tape.Object:
			i = d.members(t, r, i)
		case t.Kind == typeinfo.String && e.Tag() == tape.String:
			r.SetText(d.text(i))
			i++
		default:
			i = d.value(t, r, i)
		}
		if i == stopped {
			return k + 1, stopped
		}
	}
	return count, i
}

// integers decodes entries into the array from its element first. It stops at one that is not a short integer
// which fits t, and returns how many it has decoded.
func (d *decoder) integers(t *typeinfo.Type, array mem.Ref, first int, entries []tape.Entry) int {
	in, kind, size := mem.View(d.Text), t.Kind, uint8(t.Size)
	for k, e := range entries {
		length, fraction, sign := e.Shape()
		if e.Tag() != tape.ShortNumber || fraction != 0 {
			return k
		}
		if e.Offset()+length < decimal.AnyDigitsLead {
			return k // AnyDigits would read before the start of the text.
		}
		x := (decimal.AnyDigits(in, e.Offset()+length, length-sign) ^ -uint64(sign)) + uint64(sign)
		if !engine.FitsWithSign(kind, size, x, -uint64(sign)) {
			return k
		}
		array.Index(first+k, uintptr(size)).SetInteger(size, x)
	}
	return len(entries)
}

// floats is integers for float64.
func (d *decoder) floats(array mem.Ref, first int, entries []tape.Entry) int {
	for k, e := range entries {
		if !isNumber(e) {
			return k
		}
		x, ok := d.Float(e)
		if !ok {
			return k
		}
		array.Index(first+k, 8).SetFloat64(x)
	}
	return len(entries)
}
