package jsonengine

import (
	std "encoding/json"
	"math"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

func (d *decoder) mapping(t *typeinfo.Type, r mem.Ref, at int) int {
	i, end := at+tape.ContainerLen, d.skip(at)
	if members, ok := r.Pointer(&t.Type).(*map[string]any); ok {
		*members = d.anyMembers(*members, at)
		return end
	}
	if !d.slab.SpendOnMap(t, d.count(at), r.IsNil()) {
		return d.overspent(at)
	}
	var filler engine.Filler
	d.slab.StartFilling(&filler, t, r, d.count(at))
	for i < end {
		key, value, keeps := i, d.skip(i), true
		switch {
		case t.Key.Kind == typeinfo.String && t.Elem.Kind == typeinfo.String && d.Tape[value].Tag() == tape.String:
			filler.Key.SetText(d.text(key))
			filler.Value.SetText(d.text(value))
			i = value + 1
		case t.Key.Kind == typeinfo.String:
			filler.Key.SetText(d.text(key))
			i = d.value(t.Elem, filler.Value, value)
			keeps = i != stopped || release.V2
		case release.V2:
			i, keeps = d.entryV2(t, &filler, key)
		default:
			i, keeps = d.entryV1(t, &filler, key)
		}
		if keeps {
			filler.Add()
		} else {
			filler.Drop()
		}
	}
	d.slab.EndFilling(&filler)
	return i
}

// entryV1 decodes a value and then its key, as Go 1.26 does. It returns the index after them, and whether the map keeps them.
func (d *decoder) entryV1(t *typeinfo.Type, filler *engine.Filler, key int) (next int, keeps bool) {
	value := d.skip(key)
	next = d.value(t.Elem, filler.Value, value)
	switch {
	case next == stopped:
	case t.Key.Methods.Has(typeinfo.UnmarshalText | typeinfo.UnmarshalJSON):
		if d.callJSON(t.Key, filler.Key, key, d.raw(key)) == stopped {
			next = stopped
		}
	case t.Key.Methods.Has(typeinfo.UnmarshalText):
		if d.callText(t.Key, filler.Key, key, d.borrow(key)) == stopped {
			next = stopped
		}
	case t.SetKey(filler.Key, d.text(key)) != nil:
		d.noteType(t.Key.Go, key, "number "+d.borrow(key), fault.ErrRange, d.start(key)+1)
		return next, false
	}
	return next, next != stopped
}

// entryV2 is entryV1 for Go 1.27, which starts with the key, and skips the value of one that fails.
func (d *decoder) entryV2(t *typeinfo.Type, filler *engine.Filler, key int) (next int, keeps bool) {
	failures := d.failures
	value := d.keyV2(t.Key, filler.Key, key)
	switch {
	case value == stopped:
		return stopped, false
	case d.failures != failures:
		return d.skip(value), false
	default:
		return d.value(t.Elem, filler.Value, value), true
	}
}

// keyV2 decodes a key as a string, except that a number may be inside it and that no JSON method is called.
func (d *decoder) keyV2(t *typeinfo.Type, r mem.Ref, i int) int {
	switch kind := t.Plain.Kind; {
	case t.Methods.Has(typeinfo.UnmarshalText):
		return d.callText(t, r, i, d.borrow(i))
	case kind == typeinfo.Pointer:
		return d.keyV2(t.Plain.Elem, d.slab.Pointee(t.Plain.Elem, r), i)
	case kind == typeinfo.Number:
		r.SetText(d.text(i))
		return d.skip(i)
	case kind >= typeinfo.Int && kind <= typeinfo.Float64:
		return d.quoted(t.Plain, r, i)
	}
	return d.value(t.Plain, r, i)
}

// dynamic decodes into an interface.
func (d *decoder) dynamic(t *typeinfo.Type, r mem.Ref, i int) int {
	null := d.Tape[i].Tag() == tape.Null
	held, target, ok, cyclic := t.Held(r, null)
	switch {
	case cyclic:
		return d.stop(i, engine.TooDeepToEncode(jsonwire.Format, d.options.Limits.Depth()), nil)
	case ok:
		next := d.pointee(held, target, i)
		d.blameOuter(t, i)
		return next
	case null:
		t.SetNull(r)
	case t.IsAny():
		if v := d.anything(i); v != nil {
			r.SetAny(v)
		}
	case release.V2:
		t.SetNull(r)
		d.noteType(t.Go, i, valueNames[d.Tape[i].Tag()], fault.ErrKind, d.start(i))
	default:
		if isNumber(d.Tape[i]) {
			d.anyNumber(i) // Go 1.26 first reports a number that is out of range.
		}
		d.mismatch(t.Go, i)
	}
	return d.skip(i)
}

// anything returns the value at i as encoding/json would put it in an empty interface.
func (d *decoder) anything(i int) any {
	switch e := d.Tape[i]; e.Tag() {
	case tape.Null:
		return nil
	case tape.Bool:
		return isTrue(e)
	case tape.String, tape.Escaped:
		return d.slab.AnyText(d.text(i))
	case tape.Array:
		if d.count(i) == 0 {
			return engine.NoElements
		}
		if !d.slab.SpendOnAnyList(d.count(i)) {
			d.overspent(i)
			return nil
		}
		elements := make([]any, d.count(i))
		for k, at := 0, i+tape.ContainerLen; k < len(elements); k, at = k+1, d.skip(at) {
			elements[k] = d.anything(at)
		}
		return elements
	case tape.Object:
		return d.anyMembers(nil, i)
	default:
		return d.anyNumber(i)
	}
}

// anyMembers adds the members of the object at i to a map, which it makes if it is nil.
func (d *decoder) anyMembers(members map[string]any, i int) map[string]any {
	if !d.slab.SpendOnAnyMap(d.count(i), members == nil) {
		d.overspent(i)
		return members
	}
	room := 0
	if members == nil {
		room = engine.MapRoom(d.count(i))
		members = make(map[string]any, room)
	}
	for at, end := i+tape.ContainerLen, d.skip(i); at < end; at = d.skip(at) {
		key := d.text(at)
		at = d.skip(at)
		members[key] = d.anything(at)
	}
	return engine.Fitted(members, room)
}

func (d *decoder) anyNumber(i int) any {
	if d.options.UseNumber {
		return std.Number(d.slab.Text(d.raw(i)))
	}
	x, ok := d.Float(d.Tape[i])
	mayBeRounded := d.options.ExactInAny && math.Abs(x) >= 1<<53
	if mayBeRounded && string(jsonwire.AppendFloat(nil, x, 64)) != string(d.raw(i)) {
		text := mem.String(d.raw(i))
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			return n
		}
		return std.Number(d.raw(i))
	}
	switch {
	case ok:
		return engine.AnyNumber(&d.slab, x)
	case release.V2:
		d.doesNotFit(reflect.TypeFor[float64](), i, mem.String(d.raw(i)))
		return 0.0
	}
	// Here Go 1.26 has read one byte more.
	d.noteType(reflect.TypeFor[float64](), i, "number "+string(d.raw(i)), fault.ErrRange, d.readUpTo(i)+1)
	return nil
}
