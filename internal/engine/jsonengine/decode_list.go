package jsonengine

import (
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
	default:
		oldLength := r.Len()
		d.slab.Resize(t, r, count)
		last, ok := d.elements(t.Elem, r.Elements(), count, i+tape.ContainerLen)
		if ok {
			break
		}
		// encoding/json lengthens a slice as it goes, and Go 1.26 shortens it only at the end.
		if release.V2 {
			oldLength = 0
		}
		r.Resize(&t.Type, &t.Elem.Type, max(oldLength, last+1))
		return stopped
	}
	return i + d.Tape[i].Size()
}

func (d *decoder) array(t *typeinfo.Type, r mem.Ref, i int) int {
	count := min(d.count(i), t.Len)
	if _, ok := d.elements(t.Elem, r, count, i+tape.ContainerLen); !ok {
		return stopped
	}
	for k := count; k < t.Len; k++ {
		r.Index(k, t.Elem.Size).Clear(&t.Elem.Type)
	}
	return d.skip(i)
}

// elements decodes count values from a tape index into an array. If one of them stops the decoding,
// it returns that one's index in the array, and false.
func (d *decoder) elements(t *typeinfo.Type, array mem.Ref, count, i int) (last int, ok bool) {
	done := 0
	switch t.Kind {
	case typeinfo.Int, typeinfo.Uint:
		done = d.integers(t, array, d.Tape[i:i+count])
	case typeinfo.Float64:
		done = d.floats(array, d.Tape[i:i+count])
	default:
	}
	i += done
	for k := done; k < count; k++ {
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
			return k, false
		}
	}
	return count, true
}

// integers decodes entries up to the first that is not a short integer which fits t, and returns
// how many it has decoded.
func (d *decoder) integers(t *typeinfo.Type, array mem.Ref, entries []tape.Entry) int {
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
		array.Index(k, uintptr(size)).SetInteger(size, x)
	}
	return len(entries)
}

// floats is integers for float64.
func (d *decoder) floats(array mem.Ref, entries []tape.Entry) int {
	for k, e := range entries {
		if !isNumber(e) {
			return k
		}
		x, ok := d.Float(e)
		if !ok {
			return k
		}
		array.Index(k, 8).SetFloat64(x)
	}
	return len(entries)
}
