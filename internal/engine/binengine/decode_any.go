package binengine

import (
	std "encoding/json"
	"fmt"
	"math"
	"reflect"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// dynamic decodes into an interface.
func (d *decoder) dynamic(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) int {
	held, target, ok, cyclic := t.Held(r, h.IsNull())
	switch {
	case cyclic:
		return d.Fail(fault.At(i, engine.TooDeepToEncode(d.format.String(), d.options.Limits.Depth())))
	case ok:
		return d.value(held.Elem, target, i)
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

// anything returns the value at i as the Go type that an empty interface gets, and the index after it.
func (d *decoder) anything(i int) (v any, next int) {
	if text, next := d.commonText(i); next >= 0 {
		return d.slab.AnyText(text), next
	}
	h, next, err := d.format.Head(d.data, i)
	var content []byte
	switch {
	case err != nil:
	case d.dialect == typeinfo.Fxamacker:
		return d.fxamackerAny(h, i, next)
	case d.dialect.IsVmihailenco():
		return d.vmihailencoAny(h, i, next)
	case h.IsNull():
	case h.Kind == binwire.Bool:
		v = h.N == 1
	case h.IsInteger() && h.N <= math.MaxInt64:
		v = engine.AnyNumber(d.slab, int64(h.N)^-int64(h.Kind))
	case h.Kind == binwire.Uint:
		v = h.N
	case h.Kind == binwire.Float:
		v = engine.AnyNumber(d.slab, math.Float64frombits(h.N))
	case h.Kind == binwire.Text:
		return d.text(h, next)
	case h.Kind == binwire.Bytes:
		content, next, err = d.format.Content(d.data, h, next)
		v = d.slab.Bytes(content)
	case h.IsTime():
		v, next, err = d.format.Time(d.data, h, next)
	case h.Kind == binwire.NegInt || h.IsBignum():
		v, next, err = d.bignum(h, next)
	case h.IsNumber():
		content, next, err = d.format.AppendNumeral(nil, d.data, h, next)
		v = std.Number(content)
	case h.IsContainer() || h.IsTag(binwire.TagSelfNaming):
		return d.anyNested(h, i, next)
	default:
		next = d.skip(i)
		if next >= 0 {
			v = d.raw(d.slab.Bytes(d.data[i:next]))
		}
	}
	return v, d.after(next, err)
}

// anyNested is anyContainer, one level deeper. The value starts at i, and its head ends at next.
func (d *decoder) anyNested(h binwire.Head, i, next int) (any, int) {
	d.levels--
	if d.levels < 0 {
		return nil, d.tooDeep(i)
	}
	v, next := d.anyContainer(h, next)
	d.levels++
	return v, next
}

// anyContainer is anything for an array, a map, or the value inside a tag. The head ends at i.
func (d *decoder) anyContainer(h binwire.Head, i int) (any, int) {
	const entrySize = 64
	switch {
	case h.Kind == binwire.Tag:
		return d.anything(i)
	case !d.afford(h.N, entrySize):
		return nil, -1
	case h.Kind == binwire.Map && d.dialect == typeinfo.Fxamacker:
		return d.fxamackerMap(h, i)
	case h.Kind == binwire.Map:
		return d.anyMap(h, i)
	case h.N == 0 && !h.Indefinite:
		return engine.NoElements, i
	case !d.slab.SpendOnAnyList(int(h.N)):
		return nil, d.overspent(i - 1)
	}
	elements := make([]any, 0, h.N)
	for {
		var more bool
		if i, more = h.More(d.data, i, len(elements)); !more {
			return elements, i
		}
		if h.Indefinite && !d.slab.SpendOnAnyElement() {
			return nil, d.overspent(i)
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
	if !d.slab.SpendOnAnyMap(int(h.N), true) {
		return nil, d.overspent(i - 1)
	}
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
		if h.Indefinite && !d.slab.SpendOnAnyMap(1, done == 0) {
			return nil, d.overspent(i)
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
		value, i = d.anything(next)
		switch {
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

// anyKey is anything for a value that must be fit for a map's key. Text that is sent as bytes becomes a string.
func (d *decoder) anyKey(i int) (any, int) {
	key, next := d.anything(i)
	if next < 0 {
		return nil, next
	}
	if b, ok := key.([]byte); ok && (d.dialect.IsVmihailenco() || utf8.Valid(b)) {
		key = string(b)
	}
	_, isText := key.(string)
	h, _, _ := d.format.Head(d.data, i)
	switch {
	case !isText && d.dialect.IsVmihailenco():
		return nil, d.mismatch(h, "the key of a map[string]any", i)
	case key != nil && !reflect.TypeOf(key).Comparable():
		return nil, d.badKey(h, i)
	}
	return key, next
}
