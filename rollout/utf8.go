package rollout

import (
	"reflect"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// hasInvalidUTF8 reports whether v has a string that would be encoded and is not UTF-8. A lenient
// decoder lets such strings in from malformed input, so a candidate that refuses or repairs one
// is not to blame. For a value that cannot be encoded for another reason, it may report false.
func hasInvalidUTF8(v any) (found bool) {
	// The search calls the types' own IsZero and MarshalText methods, which may panic.
	defer func() { _ = recover() }()
	var search utf8Search
	search.dynamic(v, 0)
	return search.found
}

// A utf8Search visits the strings of a value. Each method reports whether to go on: the search
// ends at the first invalid string, and at what no encoder would get past. It calls no JSON or CBOR marshaler.
type utf8Search struct{ found bool }

// maxSearchDepth ends the search of a cyclic value. It counts pointers and interfaces
// too, so it is a multiple of the limit on nesting.
const maxSearchDepth = 4 * fault.MaxDepth

func (s *utf8Search) text(text string) bool {
	s.found = !utf8.ValidString(text)
	return !s.found
}

// dynamic searches the value in an interface.
func (s *utf8Search) dynamic(v any, depth int) bool {
	if v == nil {
		return true
	}
	t := typeinfo.Of(v)
	return s.value(t, addressableCopy(t, reflect.ValueOf(v)), depth)
}

func addressableCopy(t *typeinfo.Type, v reflect.Value) mem.Ref {
	r := mem.New(&t.Type)
	r.Value(&t.Type).Set(v)
	return r
}

func (s *utf8Search) value(t *typeinfo.Type, r mem.Ref, depth int) bool {
	if depth > maxSearchDepth {
		return false
	}
	switch t.Kind {
	case typeinfo.String:
		return s.text(r.Text())
	case typeinfo.Number:
		return r.Text() == "" || jsonwire.IsNumber(r.Text())
	case typeinfo.Pointer:
		return r.IsNil() || s.value(t.Elem, r.Deref(), depth+1)
	case typeinfo.Interface:
		return s.dynamic(t.Dynamic(r), depth+1)
	case typeinfo.Slice:
		return s.elements(t.Elem, r.Elements(), r.Len(), depth+1)
	case typeinfo.Array:
		return s.elements(t.Elem, r, t.Len, depth+1)
	case typeinfo.Map:
		return s.entries(t, r, depth+1)
	case typeinfo.Struct:
		return s.fields(t, r, depth+1)
	case typeinfo.Custom:
		return s.custom(t, r, depth)
	default:
		return t.Kind != typeinfo.Unsupported
	}
}

func (s *utf8Search) elements(t *typeinfo.Type, array mem.Ref, length, depth int) bool {
	for i := range length {
		if !s.value(t, array.Index(i, t.Size), depth) {
			return false
		}
	}
	return true
}

func (s *utf8Search) entries(t *typeinfo.Type, r mem.Ref, depth int) bool {
	for key, value := range r.Value(&t.Type).Seq2() {
		if !s.key(t, addressableCopy(t.Key, key)) {
			return false
		}
		if !s.value(t.Elem, addressableCopy(t.Elem, value), depth) {
			return false
		}
	}
	return true
}

// key searches a key of the map type t.
func (s *utf8Search) key(t *typeinfo.Type, key mem.Ref) bool {
	switch t.KeyKind {
	case typeinfo.String:
		return s.text(key.Text())
	case typeinfo.Int, typeinfo.Uint:
		return true
	default:
		if t.KeyKind == typeinfo.Unsupported && !release.V2 { // Only Go 1.27 takes other kinds of key.
			return false
		}
		text, err := t.AppendKey(nil, key)
		return err == nil && s.text(string(text))
	}
}

func (s *utf8Search) fields(t *typeinfo.Type, r mem.Ref, depth int) bool {
	for i := range t.Fields {
		f := &t.Fields[i]
		field, ok := findField(f, r)
		if !ok || f.IsOmitted(field) {
			continue
		}
		if !s.value(f.Type, field, depth) {
			return false
		}
	}
	return true
}

// findField returns a field of the struct at r, or false if it lies behind a nil embedded pointer.
func findField(f *typeinfo.Field, r mem.Ref) (mem.Ref, bool) {
	for _, hop := range f.Via {
		r = r.Field(hop.Offset)
		if r.IsNil() {
			return r, false
		}
		r = r.Deref()
	}
	return r.Field(f.Offset), true
}

// custom searches a type that has marshalers or unmarshalers.
func (s *utf8Search) custom(t *typeinfo.Type, r mem.Ref, depth int) bool {
	const writesOwnEncoding = typeinfo.MarshalJSON | typeinfo.MarshalJSONTo | typeinfo.MarshalCBOR
	switch {
	case t.Plain.Kind == typeinfo.Interface && release.V2: // Go 1.27 goes by the methods of the value in it.
		return s.value(t.Plain, r, depth)
	case t.Methods.HasAny(writesOwnEncoding): // Its strings never reach a codec as strings.
		return true
	case t.Methods.HasAny(typeinfo.TextMarshalers):
		receiver := t.Receiver(r)
		if receiver == nil {
			return true
		}
		text, err := t.Methods.Text(receiver, nil)
		return err == nil && s.text(string(text))
	}
	return s.value(t.Plain, r, depth)
}
