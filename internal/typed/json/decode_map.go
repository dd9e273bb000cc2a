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
	filler := t.Fill(r, tape.Detail(d.Tape[at+1]).Count())
	for i, end := at+tape.ContainerLen, d.skip(at); i < end; {
		key, value := i, d.skip(i)
		name := d.text(key)
		i = d.one(t.Elem, filler.Value, value)
		switch {
		case t.Key.Methods.Has(plan.UnmarshalText | plan.UnmarshalJSON):
			d.callJSON(t.Key, filler.Key, value, d.raw(key))
		case t.Key.Methods.Has(plan.UnmarshalText):
			d.callText(t.Key, filler.Key, value, name)
		case t.SetKey(filler.Key, name) != nil:
			if d.doesNotFit(t.Key.Go, value, name); d.err.Offset == int64(d.Tape[value].Start()) {
				d.typeError().Offset = int64(d.Lead + d.Tape[key].Start() + 1)
			}
			filler.Clear()
			continue
		}
		filler.Add()
	}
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
	case t.Go.NumMethod() > 0:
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
		return d.text(i)
	case tape.Array:
		elements := make([]any, tape.Detail(d.Tape[i+1]).Count())
		for k, at := 0, i+tape.ContainerLen; k < len(elements); k, at = k+1, d.skip(at) {
			elements[k] = d.anything(at)
		}
		return elements
	case tape.Object:
		members := make(map[string]any, tape.Detail(d.Tape[i+1]).Count())
		for at, end := i+tape.ContainerLen, d.skip(i); at < end; at = d.skip(at) {
			key := d.text(at)
			at = d.skip(at)
			members[key] = d.anything(at)
		}
		return members
	default:
		return d.anyNumber(i)
	}
}

func (d *decoder) anyNumber(i int) any {
	if d.options.UseNumber {
		return std.Number(d.raw(i))
	}
	x, ok := d.Float(d.Tape[i])
	if text := mem.String(d.raw(i)); d.options.ExactInAny && math.Abs(x) >= 1<<53 && string(json.AppendFloat(nil, x, 64)) != text {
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
	return x
}
