package typeinfo

import (
	"encoding"
	"math"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// keyKind ignores a string kind's own MarshalText, as encoding/json does.
func keyKind(key *Type) Kind {
	switch {
	case key.Dialect.IsForeign() && key.Kind != String:
		return Unsupported // Those libraries write a key as they would any value.
	case key.Go.Kind() == reflect.String:
		return String
	case key.ValueMethods.HasAny(TextMarshalers) || key.Kind == Pointer && key.Elem.Methods.HasAny(TextMarshalers):
		return Custom
	case key.Plain.Kind == Int || key.Plain.Kind == Uint:
		return key.Plain.Kind
	}
	return Unsupported
}

// A KeyError says why a map's key has no text.
type KeyError struct {
	Type   *Type         // It is the type of the key, or of what that points at or holds.
	Value  reflect.Value // It is not valid if a method has failed.
	Method string        // It names the method that has returned Err, if one has.
	Err    error
}

// AppendKey appends a key as JSON has it. Before Go 1.27, the map's KeyKind must be Int, Uint or Custom.
func (t *Type) AppendKey(dst []byte, key mem.Ref) ([]byte, *KeyError) {
	kind := t.Key.Plain.Kind
	isCustomReference := t.KeyKind == Custom && (kind == Pointer || kind == Interface)
	nilIsEmpty := kind == Pointer || !release.V2
	switch {
	case isCustomReference && nilIsEmpty && key.IsNil():
		return dst, nil
	case isCustomReference && !release.V2:
		return t.Key.appendText(dst, MarshalText, key.Value(&t.Key.Type).Interface())
	}
	return t.Key.appendAsKey(dst, key, t.Key.ValueMethods, 0)
}

// mostHops bounds the pointers and interfaces that are followed from a key, or from a decoder's target.
const mostHops = 1000

// appendAsKey appends the text of the value at r, for which the given methods may be called.
func (t *Type) appendAsKey(dst []byte, r mem.Ref, methods Methods, hops int) ([]byte, *KeyError) {
	switch size, kind := uint8(t.Size), t.Plain.Kind; {
	case kind == String || kind == Number:
		return append(dst, r.Text()...), nil
	case methods.HasAny(TextMarshalers) && kind != Interface:
		return t.appendText(dst, methods, r.Pointer(&t.Type))
	case kind == Int:
		return strconv.AppendInt(dst, r.Int(size), 10), nil
	case kind == Uint:
		return strconv.AppendUint(dst, r.Uint(size), 10), nil
	case kind == Float32 || kind == Float64:
		if f := r.Value(&t.Type).Float(); !math.IsNaN(f) && !math.IsInf(f, 0) {
			return jsonwire.AppendFloat(dst, f, 8*int(size)), nil
		}
	case kind == Pointer && !r.IsNil() && hops < mostHops:
		elem := t.Plain.Elem
		return elem.appendAsKey(dst, r.Deref(), elem.Methods, hops+1)
	case kind == Interface && !r.IsNil():
		v := t.Dynamic(r)
		held := t.Dialect.Of(v)
		if _, isFloat := v.(float64); isFloat && t.Dialect == Standard && t.Go == reflect.TypeFor[any]() {
			break // encoding/json has a shortcut for an any, which forgets the quotes.
		}
		place := mem.New(&held.Type)
		place.SetContent(&held.Type, v)
		return held.appendAsKey(dst, place, held.ValueMethods, hops+1)
	}
	return dst, &KeyError{Type: t, Value: r.Value(&t.Type)}
}

func (t *Type) appendText(dst []byte, methods Methods, receiver any) ([]byte, *KeyError) {
	text, err := methods.Text(receiver, dst[len(dst):])
	if err != nil {
		return dst, &KeyError{Type: t, Method: methods.TextMethod(), Err: err}
	}
	return append(dst, text...), nil
}

// ReadsKeys reports whether SetKey can fill the map's keys.
func (t *Type) ReadsKeys() bool {
	switch t.Key.Plain.Kind {
	case String, Number, Int, Uint:
		return true
	case Float32, Float64:
		return release.V2 || t.Key.Methods.Has(UnmarshalText)
	default:
		return t.Key.Methods.Has(UnmarshalText) || release.V2 && t.Key.IsAny()
	}
}

// SetKey undoes AppendKey, or sets a string. A number that is malformed or does not fit gives a *strconv.NumError.
func (t *Type) SetKey(key mem.Ref, text string) error {
	switch kind := t.Key.Plain.Kind; {
	case t.Key.Methods.Has(UnmarshalText):
		return t.Key.Receiver(key).(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	case kind == String || kind == Number:
		key.SetText(text)
	case kind == Interface:
		key.SetAny(text)
	default:
		return t.Key.Plain.SetNumber(key, text)
	}
	return nil
}

// SetNumber sets an integer or a float from text in the syntax of package strconv.
// After an error, which is a *strconv.NumError, the value is as it was.
func (t *Type) SetNumber(r mem.Ref, text string) error {
	size, bits := uint8(t.Size), 8*int(t.Size)
	switch t.Kind {
	case Int:
		n, err := strconv.ParseInt(text, 10, bits)
		if err == nil {
			r.SetInteger(size, uint64(n))
		}
		return err
	case Uint:
		n, err := strconv.ParseUint(text, 10, bits)
		if err == nil {
			r.SetInteger(size, n)
		}
		return err
	default:
		f, err := strconv.ParseFloat(text, bits)
		switch {
		case err != nil:
		case t.Kind == Float32:
			r.SetFloat32(float32(f))
		default:
			r.SetFloat64(f)
		}
		return err
	}
}
