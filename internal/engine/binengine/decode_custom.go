package binengine

import (
	"encoding"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// custom decodes into a type that has methods. It prefers the format's own unmarshaler, then JSON's, then UnmarshalText.
// A method gets a copy of its bytes, so that one which keeps them cannot alias the input.
func (d *decoder) custom(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) int {
	own := t.Methods.Has(d.unmarshaler)
	if !own {
		// A type that reads text but does not write it has been written as its plain kind.
		expectsText := h.Kind == binwire.Text || t.Methods.Has(typeinfo.MarshalText)
		switch {
		case t.Methods.HasJSON() && t.Plain.Kind != typeinfo.Interface:
			return d.throughJSON(t, r, i)
		case !t.Methods.Has(typeinfo.UnmarshalText) || h.IsNull() || !expectsText:
			return d.value(t.Plain, r, i)
		case h.Kind != binwire.Text:
			return d.mismatch(h, t.Go.String(), i)
		}
	}
	end := d.skip(i)
	if end < 0 {
		return end
	}
	var (
		method string
		err    error
	)
	receiver, item := t.Receiver(r), d.data[i:end]
	switch {
	case !own:
		_, start, _ := d.format.Head(item, 0)
		text, _, _ := d.format.Content(item, h, start)
		method = "UnmarshalText"
		err = receiver.(encoding.TextUnmarshaler).UnmarshalText(d.slab.ForMethod(text))
	case d.format == binwire.CBOR:
		method = "UnmarshalCBOR"
		err = d.slab.Lend(receiver.(typeinfo.CBORUnmarshaler).UnmarshalCBOR, item, d.data)
	default:
		method = "UnmarshalMsgpack"
		err = d.slab.Lend(receiver.(typeinfo.MsgPackUnmarshaler).UnmarshalMsgpack, item, d.data)
	}
	if err != nil {
		return d.Fail(fault.At(i, engine.MethodFailed(d.format.String(), t.Go, method, err)))
	}
	return end
}

// throughJSON converts the value at i to JSON, and lets the JSON engine decode that.
func (d *decoder) throughJSON(t *typeinfo.Type, r mem.Ref, i int) int {
	end := d.skip(i)
	if end < 0 {
		return end
	}
	p := jsonBuffers.Get().(*jsonBuffer)
	defer p.release()
	var err error
	if p.text, err = d.format.AppendJSON(p.text[:0], d.data, i); err == nil {
		err = d.json.Unmarshal(p.text, r.Pointer(&t.Type))
	}
	if err != nil {
		return d.Fail(fault.At(i, engine.Nested(d.format.String(), err)))
	}
	return end
}
