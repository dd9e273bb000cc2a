package binengine

import (
	"bytes"
	std "encoding/json"
	"fmt"
	"math"
	"reflect"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

func (d *decoder) mapping(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) int {
	if d.levels--; d.levels < 0 {
		return d.tooDeep(i - 1)
	}
	if !d.afford(h.N, 2*(t.Key.Size+t.Elem.Size)) {
		return -1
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
		if i = d.key(t, filler.Key, i); i < 0 {
			return i
		}
		if i = d.one(t.Elem, filler.Value, i); i < 0 {
			return d.Key(fmt.Sprint(filler.Key.Value(&t.Key.Type)))
		}
		filler.Add()
	}
}

// key takes text for any key that JSON would, so that converted JSON decodes.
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
	case h.Kind == binwire.Text && t.ReadsKeys():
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
	case t.KeyKind == typeinfo.Unsupported:
		next = d.one(t.Key, key, i)
	default:
		next = d.one(t.Key.Plain, key, i)
	}
	if next >= 0 && t.KeyKind != typeinfo.Int && t.KeyKind != typeinfo.Uint && !key.Value(&t.Key.Type).Comparable() {
		return d.badKey(h, i)
	}
	return next
}

func (d *decoder) badKey(h binwire.Head, i int) int {
	return d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrKind, "a key that is "+h.Describe(), "a Go map cannot have it; use the dom package")))
}

// dynamic decodes into an interface.
func (d *decoder) dynamic(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) int {
	held, target, ok, cyclic := t.Held(r, h.IsNull())
	switch {
	case cyclic:
		return d.Fail(fault.At(i, engine.TooDeepToEncode(d.format.String(), d.options.Limits.Depth())))
	case ok:
		return d.one(held.Elem, target, i)
	case h.IsNull():
		t.SetNull(r)
		return d.skip(i)
	case !t.IsAny():
		return d.mismatch(h, t.Go.String(), i)
	}
	v, next := d.anything(i)
	if next >= 0 {
		r.SetAny(v)
	}
	return next
}

func (d *decoder) anything(i int) (v any, next int) {
	if text, next := d.commonText(i); next >= 0 {
		return d.slab.AnyText(text), next
	}
	h, next, err := d.format.Head(d.data, i)
	var content []byte
	switch {
	case err != nil:
	case h.IsNull():
	case h.Kind == binwire.Bool:
		v = h.N == 1
	case h.Kind <= binwire.NegInt && h.N <= math.MaxInt64:
		v = engine.AnyNumber(d.slab, int64(h.N)^-int64(h.Kind))
	case h.Kind == binwire.Uint:
		v = h.N
	case h.Kind == binwire.Float:
		v = engine.AnyNumber(d.slab, math.Float64frombits(h.N))
	case h.Kind == binwire.Text:
		return d.text(h, next)
	case h.Kind == binwire.Bytes:
		content, next, err = d.format.Content(d.data, h, next)
		v = bytes.Clone(content)
	case h.IsTime():
		v, next, err = d.format.Time(d.data, h, next)
	case h.Kind == binwire.NegInt || h.Kind == binwire.Tag && h.N|1 == binwire.TagNegBignum:
		v, next, err = d.format.BigInt(d.data, h, next)
	case h.IsNumber():
		content, next, err = d.format.AppendNumeral(nil, d.data, h, next)
		v = std.Number(content)
	case h.Kind == binwire.Array || h.Kind == binwire.Map || h.Kind == binwire.Tag && h.N == binwire.TagSelfNaming:
		if d.levels--; d.levels < 0 {
			return nil, d.tooDeep(i)
		}
		v, next = d.anyContainer(h, next)
		d.levels++
	default:
		if next = d.skip(i); next >= 0 {
			v = d.raw(bytes.Clone(d.data[i:next]))
		}
	}
	return v, d.after(next, err)
}

func (d *decoder) anyContainer(h binwire.Head, i int) (any, int) {
	const entrySize = 64
	switch {
	case h.Kind == binwire.Tag:
		return d.anything(i)
	case !d.afford(h.N, entrySize):
		return nil, -1
	case h.Kind == binwire.Map:
		return d.anyMap(h, i)
	case h.N == 0 && !h.Indefinite:
		return engine.NoElements, i
	}
	elements := make([]any, 0, h.N)
	for {
		var more bool
		if i, more = h.More(d.data, i, len(elements)); !more {
			return elements, i
		}
		var element any
		if element, i = d.anything(i); i < 0 {
			return nil, d.Index(len(elements))
		}
		elements = append(elements, element)
	}
}

// anyMap returns a map[string]any, or a map[any]any if some key is not a string.
func (d *decoder) anyMap(h binwire.Head, i int) (any, int) {
	var (
		room   = engine.MapRoom(int(h.N))
		byText = make(map[string]any, room)
		byAny  map[any]any
	)
	for done := 0; ; done++ {
		var more bool
		if i, more = h.More(d.data, i, done); !more {
			break
		}
		text, next := d.commonText(i)
		isText := next >= 0
		var key any
		if !isText {
			key, next = d.anyKey(i)
			if next < 0 {
				return nil, next
			}
			text, isText = key.(string)
		}
		var value any
		switch value, i = d.anything(next); {
		case i < 0 && isText:
			return nil, d.Key(text)
		case i < 0:
			return nil, d.Key(fmt.Sprint(key))
		case isText:
			byText[text] = value
		case byAny == nil:
			byAny = map[any]any{key: value}
		default:
			byAny[key] = value
		}
	}
	if byAny == nil {
		return engine.Fitted(byText, room), i
	}
	for key, value := range byText {
		byAny[key] = value
	}
	return byAny, i
}

// anyKey is anything for a value that must be fit for a map's key.
func (d *decoder) anyKey(i int) (any, int) {
	key, next := d.anything(i)
	if next >= 0 && key != nil && !reflect.TypeOf(key).Comparable() {
		head, _, _ := d.format.Head(d.data, i)
		return nil, d.badKey(head, i)
	}
	return key, next
}
