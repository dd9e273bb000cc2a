package json

import (
	std "encoding/json"
	"math"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/tape"
	"github.com/marshalyard/yard/internal/typed"
)

func (d *decoder) mapping(t *plan.Type, r mem.Ref, at int) {
	if members, ok := r.Pointer(&t.Type).(*map[string]any); ok {
		*members = d.anyMembers(*members, at)
		return
	}
	var filler typed.Filler
	d.slab.StartFilling(&filler, t, r, d.count(at))
	for i, end := at+tape.ContainerLen, d.skip(at); i < end; {
		key, value := i, d.skip(i)
		name := d.text(key)
		if t.Elem.Kind == plan.String && d.Tape[value].Tag() == tape.String {
			filler.Value.SetText(d.text(value))
			i = value + 1
		} else {
			i = d.one(t.Elem, filler.Value, value)
		}
		switch {
		case t.Key.Kind == plan.String:
			filler.Key.SetText(name)
		case t.Key.Methods.Has(plan.UnmarshalText | plan.UnmarshalJSON):
			d.callJSON(t.Key, filler.Key, value, d.raw(key))
		case t.Key.Methods.Has(plan.UnmarshalText):
			d.callText(t.Key, filler.Key, value, name)
		case t.SetKey(filler.Key, name) != nil:
			if d.doesNotFit(t.Key.Go, value, name); d.err.Offset == int64(d.Tape[value].Start()) {
				d.typeError().Offset = int64(d.Lead + d.Tape[key].Start() + 1)
			}
			filler.Drop()
			continue
		}
		filler.Add()
	}
	d.slab.EndFilling(&filler)
}

// dynamic decodes into an interface.
func (d *decoder) dynamic(t *plan.Type, r mem.Ref, i int) {
	null := d.Tape[i].Tag() == tape.Null
	held, target, ok, cyclic := t.Held(r, null)
	switch {
	case cyclic:
		d.stop(i, typed.TooDeepToEncode(json.Format, d.options.Limits.Depth()))
	case ok:
		d.pointee(held, target, i)
	case null:
		t.SetNull(r)
	case !t.IsAny():
		d.mismatch(t.Go, i)
	default:
		if v := d.anything(i); v != nil {
			r.SetAny(v)
		}
	}
}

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
			return typed.NoElements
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
	if members == nil {
		members = make(map[string]any, d.count(i))
	}
	for at, end := i+tape.ContainerLen, d.skip(i); at < end; at = d.skip(at) {
		key := d.text(at)
		at = d.skip(at)
		members[key] = d.anything(at)
	}
	return members
}

func (d *decoder) anyNumber(i int) any {
	if d.options.UseNumber {
		return std.Number(d.slab.Text(d.raw(i)))
	}
	x, ok := d.Float(d.Tape[i])
	if d.options.ExactInAny && math.Abs(x) >= 1<<53 && string(json.AppendFloat(nil, x, 64)) != string(d.raw(i)) {
		text := mem.String(d.raw(i))
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			return n
		}
		return std.Number(d.raw(i))
	}
	if !ok {
		d.doesNotFit(reflect.TypeFor[float64](), i, string(d.raw(i)))
		return nil
	}
	return typed.AnyNumber(&d.slab, x)
}
