package plan

import (
	"encoding"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/internal/mem"
)

// keyKind ignores a string kind's own MarshalText, as encoding/json does.
func keyKind(key *Type) Kind {
	switch {
	case key.Go.Kind() == reflect.String:
		return String
	case key.ValueMethods.Has(MarshalText) || key.Kind == Pointer && key.Elem.Methods.Has(MarshalText):
		return Custom
	case key.Plain.Kind == Int || key.Plain.Kind == Uint:
		return key.Plain.Kind
	}
	return Unsupported
}

// AppendKey appends a key as JSON has it. KeyKind must be Int, Uint or Custom.
func (t *Type) AppendKey(dst []byte, key mem.Ref) ([]byte, error) {
	switch size := uint8(t.Key.Size); t.KeyKind {
	case Int:
		return strconv.AppendInt(dst, key.Int(size), 10), nil
	case Uint:
		return strconv.AppendUint(dst, key.Uint(size), 10), nil
	default:
	}
	receiver := key.Pointer(&t.Key.Type)
	if kind := t.Key.Plain.Kind; kind == Pointer || kind == Interface {
		if key.IsNil() {
			return dst, nil
		}
		receiver = key.Value(&t.Key.Type).Interface()
	}
	text, err := receiver.(encoding.TextMarshaler).MarshalText()
	return append(dst, text...), err
}

// ReadsKeys reports whether SetKey can fill the map's keys.
func (t *Type) ReadsKeys() bool {
	kind := t.Key.Plain.Kind
	return t.Key.Methods.Has(UnmarshalText) || kind == String || kind == Number || kind == Int || kind == Uint
}

// SetKey undoes AppendKey, or sets a string. A number that is malformed or does not fit gives a *strconv.NumError.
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
