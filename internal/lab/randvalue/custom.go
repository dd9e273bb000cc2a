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

// Learn takes what it lacks from a value, which must not change afterwards.
func (e Examples) Learn(v any) { e.learn(typeinfo.Of(v), reflect.ValueOf(v), 0) }

func (e Examples) learn(t *typeinfo.Type, v reflect.Value, depth int) {
	const deepest, mostElements = 32, 4
	switch depth++; {
	case depth > deepest || t.Kind < typeinfo.Slice || v.IsZero():
	case t.Kind == typeinfo.Custom:
		if !e[t.Go].IsValid() && v.CanInterface() {
			e[t.Go] = v
		}
	case t.Kind == typeinfo.Pointer:
		e.learn(t.Elem, v.Elem(), depth)
	case t.Kind == typeinfo.Struct:
		for i := range t.Steps {
			if field, err := v.FieldByIndexErr(t.Steps[i].Declared.Index); err == nil {
				e.learn(t.Steps[i].Type, field, depth)
			}
		}
	case t.Kind != typeinfo.Interface:
		n := 0
		for key, element := range v.Seq2() {
			if t.Kind == typeinfo.Map {
				e.learn(t.Key, key, depth)
			}
			if e.learn(t.Elem, element, depth); n == mostElements {
				break
			}
			n++
		}
	}
}

// custom looks for a value that the type's own methods accept: one made from its parts,
// an example, or one read from JSON of the usual kinds.
func (f *filler) custom(t *typeinfo.Type, v reflect.Value) {
	marshals := t.Methods.HasAny(typeinfo.JSONMarshalers)
	if t.Go.Kind() == reflect.Interface || f.style == Masked && marshals && f.hidesSecret(t, v) {
		return
	}
	if v.SetZero(); survives(v, func() { f.value(t.Plain, v) }) {
		return
	}
	if example := f.examples[t.Go]; example.IsValid() {
		v.Set(example)
		return
	}
	for _, text := range f.guesses() {
		v.SetZero()
		if survives(v, func() {
			if json.Unmarshal([]byte(text), v.Addr().Interface()) != nil {
				v.SetZero()
			}
		}) {
			return
		}
	}
	v.SetZero()
}

// survives reports whether attempt leaves something in v that comes back from its own JSON.
func survives(v reflect.Value, attempt func()) (ok bool) {
	defer func() { ok = recover() == nil && ok }()
	attempt()
	data, err := json.Marshal(v.Addr().Interface())
	back := reflect.New(v.Type())
	if err != nil || v.IsZero() || json.Unmarshal(data, back.Interface()) != nil {
		return false
	}
	return reflect.DeepEqual(back.Interface(), v.Addr().Interface())
}

// hidesSecret fills v with Secret, and reports whether its marshaler loses that.
func (f *filler) hidesSecret(t *typeinfo.Type, v reflect.Value) (ok bool) {
	defer func(was bool) { f.secret, ok = was, recover() == nil && ok }(f.secret)
	f.secret = true
	if survives(v, func() { f.value(t.Plain, v) }) || v.IsZero() {
		return false
	}
	data, err := json.Marshal(v.Addr().Interface())
	return err == nil && !bytes.Contains(bytes.ToLower(data), []byte(Secret))
}
