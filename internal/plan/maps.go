package plan

import (
	"encoding"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/internal/mem"
)

// KeyKind returns how a map's keys are written: as a String, an Int, a Uint, or the
// text of a Custom type. A string kind's own MarshalText is ignored, as in encoding/json.
func (t *Type) KeyKind() Kind {
	switch key := t.Key; {
	case key.Go.Kind() == reflect.String:
		return String
	case key.ValueMethods.Has(MarshalText) || key.Kind == Pointer && key.Elem.Methods.Has(MarshalText):
		return Custom
	case key.Plain.Kind == Int || key.Plain.Kind == Uint:
		return key.Plain.Kind
	}
	return Unsupported
}

// KeyText returns a key as JSON has it. KeyKind must not be Unsupported.
func (t *Type) KeyText(key mem.Ref) (string, error) {
	switch size := uint8(t.Key.Size); t.KeyKind() {
	case String:
		return key.Text(), nil
	case Int:
		return strconv.FormatInt(key.Int(size), 10), nil
	case Uint:
		return strconv.FormatUint(key.Uint(size), 10), nil
	default:
		v := key.Value(&t.Key.Type)
		if (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
			return "", nil
		}
		text, err := v.Interface().(encoding.TextMarshaler).MarshalText()
		return string(text), err
	}
}

// ReadsKeys reports whether SetKey can fill the map's keys.
func (t *Type) ReadsKeys() bool {
	kind := t.Key.Plain.Kind
	return t.Key.Methods.Has(UnmarshalText) || kind == String || kind == Number || kind == Int || kind == Uint
}

// SetKey undoes KeyText. A number that is malformed or does not fit gives a *strconv.NumError.
func (t *Type) SetKey(key mem.Ref, text string) error {
	switch size := uint8(t.Key.Size); {
	case t.Key.Methods.Has(UnmarshalText):
		return t.Key.Receiver(key).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	case t.Key.Plain.Kind == Int:
		n, err := strconv.ParseInt(text, 10, 8*int(size))
		key.SetInteger(size, uint64(n))
		return err
	case t.Key.Plain.Kind == Uint:
		n, err := strconv.ParseUint(text, 10, 8*int(size))
		key.SetInteger(size, n)
		return err
	}
	key.SetText(text)
	return nil
}

// Entries is a copy of a map's keys and values, in two arrays.
type Entries struct {
	Len          int
	Keys, Values mem.Ref
}

// Entries copies the map at r.
func (t *Type) Entries(r mem.Ref) Entries {
	m := r.Value(&t.Type)
	keys, values := mem.New(&t.keySlice), mem.New(&t.elemSlice)
	n := m.Len()
	keys.Resize(&t.keySlice, &t.Key.Type, n)
	values.Resize(&t.elemSlice, &t.Elem.Type, n)
	e := Entries{Keys: keys.Elements(), Values: values.Elements()}
	var iter reflect.MapIter
	for iter.Reset(m); e.Len < n && iter.Next(); e.Len++ {
		e.Keys.Index(e.Len, t.Key.Size).Value(&t.Key.Type).SetIterKey(&iter)
		e.Values.Index(e.Len, t.Elem.Size).Value(&t.Elem.Type).SetIterValue(&iter)
	}
	return e
}

// A Filler adds entries to a map: the decoder fills Key and Value, then calls Add.
type Filler struct {
	Key, Value    mem.Ref
	m, key, value reflect.Value
}

// Fill makes the map at r if it is nil, with room for n entries.
func (t *Type) Fill(r mem.Ref, n int) Filler {
	f := Filler{Key: mem.New(&t.Key.Type), Value: mem.New(&t.Elem.Type), m: r.Value(&t.Type)}
	if f.m.IsNil() {
		f.m.Set(reflect.MakeMapWithSize(t.Go, n))
	}
	f.key, f.value = f.Key.Value(&t.Key.Type), f.Value.Value(&t.Elem.Type)
	return f
}

// Add stores the entry and clears it.
func (f *Filler) Add() {
	f.m.SetMapIndex(f.key, f.value)
	f.Clear()
}

// Clear drops the entry.
func (f *Filler) Clear() {
	f.key.SetZero()
	f.value.SetZero()
}
