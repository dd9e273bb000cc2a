package rollout

import (
	stdjson "encoding/json"
	"reflect"
	"unicode/utf8"

	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// hasBadText reports whether v would be encoded with a string that is not UTF-8, or with raw JSON that
// strict codecs refuse. A lenient decoder lets both in from a client, so a candidate that refuses or
// repairs them is not to blame. For a value that cannot be encoded for another reason, it may report false.
func hasBadText(v any) bool { return new(textSearch).run(v) }

// hasBadTextOrEmptyRequired is hasBadText, and also reports a required field that is empty. A codec may rightly leave that out.
func hasBadTextOrEmptyRequired(v any) bool {
	search := textSearch{findsEmptyRequired: true}
	return search.run(v)
}

// A textSearch visits the strings of a value. Each method reports whether to go on: the search
// ends at the first bad text, and at what no encoder would get past.
type textSearch struct {
	findsEmptyRequired bool // Whether a required field that is empty counts as a find too.
	found              bool
}

// run searches v, and reports whether it found anything.
func (s *textSearch) run(v any) (found bool) {
	// The search calls the types' own methods, which may panic.
	defer func() { _ = recover() }()
	s.dynamic(v, 0)
	return s.found
}

// maxSearchDepth ends the search of a cyclic value. It counts pointers and interfaces
// too, so it is a multiple of the limit on nesting.
const maxSearchDepth = 4 * fault.MaxDepth

func (s *textSearch) text(text string) bool {
	s.found = !utf8.ValidString(text)
	return !s.found
}

// dynamic searches the value in an interface.
func (s *textSearch) dynamic(v any, depth int) bool {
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

func (s *textSearch) value(t *typeinfo.Type, r mem.Ref, depth int) bool {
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

func (s *textSearch) elements(t *typeinfo.Type, array mem.Ref, length, depth int) bool {
	for i := range length {
		if !s.value(t, array.Index(i, t.Size), depth) {
			return false
		}
	}
	return true
}

func (s *textSearch) entries(t *typeinfo.Type, r mem.Ref, depth int) bool {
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
func (s *textSearch) key(t *typeinfo.Type, key mem.Ref) bool {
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

func (s *textSearch) fields(t *typeinfo.Type, r mem.Ref, depth int) bool {
	for i := range t.Fields {
		f := &t.Fields[i]
		field, ok := findField(f, r)
		if s.findsEmptyRequired && f.Required != 0 && (!ok || isEmpty(field.Value(&f.Type.Type))) {
			s.found = true
			return false
		}
		if !ok || f.IsOmitted(field) {
			continue
		}
		if !s.value(f.Type, field, depth) {
			return false
		}
	}
	return true
}

func isEmpty(v reflect.Value) bool {
	hasLength := v.Kind() == reflect.Slice || v.Kind() == reflect.Map
	return v.IsZero() || hasLength && v.Len() == 0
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
func (s *textSearch) custom(t *typeinfo.Type, r mem.Ref, depth int) bool {
	const writesOwnEncoding = typeinfo.MarshalJSONTo | typeinfo.MarshalCBOR
	switch {
	case t.Plain.Kind == typeinfo.Interface && release.V2: // Go 1.27 goes by the methods of the value in it.
		return s.value(t.Plain, r, depth)
	case t.Methods.HasAny(typeinfo.MarshalJSON):
		marshaler, ok := t.Receiver(r).(stdjson.Marshaler)
		if !ok { // It is a nil interface.
			return true
		}
		data, err := marshaler.MarshalJSON()
		s.found = err == nil && !isStrictJSON(data)
		return err == nil && !s.found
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

// isStrictJSON reports whether data is JSON with none of what RFC 7493 warns against: invalid UTF-8,
// half of a surrogate pair, a name that an object has twice, or a number past the range of a float64.
func isStrictJSON(data []byte) bool {
	root, err := dom.ParseJSON(nil, data)
	if err != nil || !isPortable(root) {
		return false
	}
	// CBOR's strings are UTF-8, which has no way to write half of a pair.
	_, err = cbor.Marshal(stdjson.RawMessage(data))
	return err == nil
}

// isPortable checks the names and the numbers in a value.
func isPortable(v dom.Value) bool {
	switch v.Kind() {
	case dom.Number:
		_, err := v.Float64()
		return err == nil
	case dom.Array:
		for element := range v.Elements() {
			if !isPortable(element) {
				return false
			}
		}
	case dom.Object:
		seen := map[string]bool{}
		for name, member := range v.Members() {
			if seen[string(name)] || !isPortable(member) {
				return false
			}
			seen[string(name)] = true
		}
	default:
	}
	return true
}
