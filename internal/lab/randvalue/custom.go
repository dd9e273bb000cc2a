package randvalue

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/marshalyard/yard/internal/typeinfo"
)

// Examples holds a real value for each custom type that has been seen. A type that
// validates its input may accept nothing that can be guessed.
type Examples map[reflect.Type]reflect.Value

// Learn keeps an example of each custom type in v that has none yet. The examples share v's memory,
// so v must not change afterwards.
func (e Examples) Learn(v any) { e.learn(typeinfo.Of(v), reflect.ValueOf(v), 0) }

func (e Examples) learn(t *typeinfo.Type, v reflect.Value, depth int) {
	const maxDepth, maxElements = 32, 4
	depth++
	isScalar := t.Kind < typeinfo.Slice
	if depth > maxDepth || isScalar || v.IsZero() {
		return
	}
	switch {
	case t.Kind == typeinfo.Custom:
		if !e[t.Go].IsValid() && v.CanInterface() {
			e[t.Go] = v
		}
	case t.Kind == typeinfo.Pointer:
		e.learn(t.Elem, v.Elem(), depth)
	case t.Kind == typeinfo.Struct:
		for i := range t.Fields {
			if field, err := v.FieldByIndexErr(t.Fields[i].Declared.Index); err == nil {
				e.learn(t.Fields[i].Type, field, depth)
			}
		}
	case t.Kind != typeinfo.Interface: // It is a slice, an array or a map.
		n := 0
		for key, element := range v.Seq2() {
			if t.Kind == typeinfo.Map {
				e.learn(t.Key, key, depth)
			}
			e.learn(t.Elem, element, depth)
			if n == maxElements {
				break
			}
			n++
		}
	}
}

// custom fills a type that has its own marshalers, with a value that those accept. It tries filling
// the type's fields, then an example, then decoding guessed JSON, then plain values in place of varied ones,
// and then filling its unexported fields too. If all fail, it leaves v zero.
func (f *filler) custom(t *typeinfo.Type, v reflect.Value) {
	if t.Go.Kind() == reflect.Interface {
		return
	}
	if f.style == Masked && t.Methods.HasAny(typeinfo.JSONMarshalers) {
		if hidden := f.fillWithSecret(t, v); hidden {
			return
		}
	}
	v.SetZero()
	if roundTrips(v, func() { f.value(t.Plain, v) }) {
		return
	}
	if example := f.examples[t.Go]; example.IsValid() {
		v.Set(example)
		return
	}
	for _, text := range f.guesses() {
		v.SetZero()
		decode := func() {
			if json.Unmarshal([]byte(text), v.Addr().Interface()) != nil {
				v.SetZero()
			}
		}
		if roundTrips(v, decode) {
			return
		}
	}
	v.SetZero()
	if f.style == Varied && roundTrips(v, func() { f.plainly(t.Plain, v) }) {
		return
	}
	v.SetZero()
	fillAll := func() {
		f.value(t.Plain, v)
		f.unexported(v)
	}
	if t.Plain.Kind != typeinfo.Struct || !roundTrips(v, fillAll) {
		v.SetZero()
	}
}

// plainly fills v in the style Plain, whose small numbers and short texts pass most limits.
func (f *filler) plainly(t *typeinfo.Type, v reflect.Value) {
	defer func(was Style) { f.style = was }(f.style)
	f.style = Plain
	f.value(t, v)
}

// roundTrips calls fill, and reports whether v then holds a non-zero value that comes back unchanged
// from its own JSON. It returns false if fill or one of the type's methods panics.
func roundTrips(v reflect.Value, fill func()) (ok bool) {
	defer func() { ok = recover() == nil && ok }()
	fill()
	data, err := json.Marshal(v.Addr().Interface())
	back := reflect.New(v.Type())
	if err != nil || v.IsZero() || json.Unmarshal(data, back.Interface()) != nil {
		return false
	}
	return reflect.DeepEqual(back.Interface(), v.Addr().Interface())
}

// fillWithSecret puts Secret in v's strings, and reports whether v's marshaler leaves that out. It
// returns false if one of the type's methods panics.
func (f *filler) fillWithSecret(t *typeinfo.Type, v reflect.Value) (hidden bool) {
	wasSecret := f.secret
	defer func() {
		f.secret = wasSecret
		if recover() != nil {
			hidden = false
		}
	}()
	f.secret = true
	if roundTrips(v, func() { f.value(t.Plain, v) }) || v.IsZero() {
		return false
	}
	data, err := json.Marshal(v.Addr().Interface())
	return err == nil && !bytes.Contains(bytes.ToLower(data), []byte(Secret))
}
