package binary

import (
	"encoding"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/syntax/binary"
	"github.com/marshalyard/yard/internal/typed"
)

// custom gives a method a copy of its bytes, so that one which keeps them cannot alias the input.
func (d *decoder) custom(t *plan.Type, r mem.Ref, h binary.Head, i int) int {
	own := t.Methods.Has(d.unmarshaler)
	switch {
	case !own && t.Methods.HasJSON() && t.Plain.Kind != plan.Interface:
		return d.throughJSON(t, r, i)
	case !own && (!t.Methods.Has(plan.UnmarshalText) || h.IsNull() || !t.Methods.Has(plan.MarshalText) && h.Kind != binary.Text):
		return d.one(t.Plain, r, i)
	case !own && h.Kind != binary.Text:
		return d.mismatch(h, t.Go.String(), i)
	}
	end := d.skip(i)
	if end < 0 {
		return end
	}
	var (
		method string
		err    error
	)
	switch receiver, item := t.Receiver(r), d.data[i:end]; {
	case !own:
		_, start, _ := d.format.Head(item, 0)
		text, _, _ := d.format.Content(item, h, start)
		method, err = "UnmarshalText", receiver.(encoding.TextUnmarshaler).UnmarshalText(d.slab.ForMethod(text))
	case d.format == binary.CBOR:
		method, err = "UnmarshalCBOR", d.slab.Lend(receiver.(plan.CBORUnmarshaler).UnmarshalCBOR, item, d.data)
	default:
		method, err = "UnmarshalMsgpack", d.slab.Lend(receiver.(plan.MsgPackUnmarshaler).UnmarshalMsgpack, item, d.data)
	}
	if err != nil {
		return d.Fail(fault.At(i, typed.MethodFailed(d.format.String(), t.Go, method, err)))
	}
	return end
}

func (d *decoder) throughJSON(t *plan.Type, r mem.Ref, i int) int {
	end := d.skip(i)
	if end < 0 {
		return end
	}
	p := passages.Get().(*passage)
	defer p.release()
	var err error
	if p.text, err = d.format.AppendJSON(p.text[:0], d.data, i); err == nil {
		err = d.json.Unmarshal(p.text, r.Pointer(&t.Type))
	}
	if err != nil {
		return d.Fail(fault.At(i, typed.Nested(d.format.String(), err)))
	}
	return end
}
