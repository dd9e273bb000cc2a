package binengine

import (
	"fmt"
	"reflect"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

var stringType = reflect.TypeFor[string]()

// mapping decodes a map whose head ends at i into a Go map.
func (d *decoder) mapping(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) int {
	d.levels--
	if d.levels < 0 {
		return d.tooDeep(i - 1)
	}
	if !d.afford(h.N, 2*(t.Key.Size+t.Elem.Size)) {
		return -1
	}
	if d.dialect.IsVmihailenco() && t.Elem.IsAny() && t.Key.Go == stringType {
		t.SetNull(r) // That library replaces a map[string]any, and adds to any other map.
	}
	if !d.slab.SpendOnMap(t, int(h.N), r.IsNil()) {
		return d.overspent(i - 1)
	}
	var filler engine.Filler
	d.slab.StartFilling(&filler, t, r, int(h.N))
	i = d.entries(t, &filler, h, i)
	d.slab.EndFilling(&filler)
	d.levels++
	return i
}

func (d *decoder) entries(t *typeinfo.Type, filler *engine.Filler, h binwire.Head, i int) int {
	for done := 0; ; done++ {
		var more bool
		if i, more = h.More(d.data, i, done); !more {
			return i
		}
		if h.Indefinite && !d.slab.SpendOnMap(t, 1, done == 0) {
			return d.overspent(i)
		}
		if i = d.key(t, filler.Key, i); i < 0 {
			return i
		}
		if i = d.value(t.Elem, filler.Value, i); i < 0 {
			return d.Key(fmt.Sprint(filler.Key.Value(&t.Key.Type)))
		}
		filler.Add()
	}
}

// key decodes a map's key. It takes text for any key that JSON would, so that converted JSON decodes.
func (d *decoder) key(t *typeinfo.Type, key mem.Ref, i int) int {
	if t.Key.Kind == typeinfo.String {
		if text, next := d.commonText(i); next >= 0 {
			key.SetText(text)
			return next
		}
	}
	h, next, err := d.format.Head(d.data, i)
	switch {
	case err != nil:
		return d.Fail(err)
	case d.dialect == typeinfo.Fxamacker && t.Key.IsAny():
		var value any
		value, next = d.fxamackerKey(i)
		key.SetAny(value)
	case d.dialect.IsForeign():
		next = d.value(t.Key, key, i)
	case isKeyText(t.Key, h) && t.ReadsKeys():
		text, next := d.text(h, next)
		if next < 0 {
			return next
		}
		if err := t.SetKey(key, text); err != nil {
			return d.Fail(fault.At(i, engine.BadKey(d.format.String(), t, text, err)))
		}
		return next
	case h.IsNull() && t.Key.Plain.Kind != typeinfo.Interface && t.Key.Kind != typeinfo.Pointer:
		return d.mismatch(h, "a key of type "+t.Key.Go.String(), i)
	case h.Kind == binwire.Bytes && t.Key.IsAny():
		var value any
		value, next = d.anyKey(i)
		key.SetAny(value)
	case t.KeyKind == typeinfo.Unsupported || t.KeyKind == typeinfo.Custom && (h.Kind == binwire.Bytes || h.Kind == binwire.Tag):
		next = d.value(t.Key, key, i)
	default:
		next = d.value(t.Key.Plain, key, i)
	}
	if next >= 0 && !isScalar(t.Key.Plain) && !key.Value(&t.Key.Type).Comparable() {
		return d.badKey(h, i)
	}
	return next
}

func (d *decoder) badKey(h binwire.Head, i int) int {
	return d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrKind, "a key that is "+h.Describe(), "a Go map cannot have it; use the dom package")))
}

// isKeyText reports whether a key is text. For an integer, a byte string can only be its digits.
func isKeyText(key *typeinfo.Type, h binwire.Head) bool {
	return h.Kind == binwire.Text || h.Kind == binwire.Bytes && isInteger(key) && !key.ReadsBinary
}
