package binengine

import (
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A type with an UnmarshalJSON is given its value as JSON. Most such methods decode the type's own fields and then do a little
// more, and having one must not change what can be read. So the conversion is guided by the type's plain fields: where the
// input has something that JSON lacks, it writes what encoding/json would expect for the field.
//
// The functions here append to out, and return it with the index after the value, or with -1. The input has been checked
// by skip. A guide of nil stands for a value whose Go type is not known.

// unreadable stands for the value of an unknown key, if JSON cannot hold that. A method that ignores the key
// is not troubled by it. One that wants the key fails, since no Go type but any takes this list.
const unreadable = `[{"unreadable":"JSON cannot hold this value"},false]`

// appendJSON appends the value at i.
func (d *decoder) appendJSON(out []byte, guide *typeinfo.Type, i int) ([]byte, int) {
	for guide != nil && guide.Kind == typeinfo.Pointer {
		guide = guide.Elem
	}
	h, next, _ := d.format.Head(d.data, i)
	var err *fault.Error
	switch {
	case h.Kind == binwire.Map:
		return d.appendObject(out, guide, h, next)
	case h.Kind == binwire.Array:
		return d.appendArray(out, guide, h, next)
	case h.Kind == binwire.Bytes && guide != nil:
		return d.appendBytes(out, guide, h, i, next)
	case h.Kind != binwire.Text && h.CanBeTime() && isTime(guide):
		out, next, err = d.format.AppendTimeJSON(out, d.data, h, next)
	case h.IsNumber():
		start := len(out)
		out, next, err = d.format.AppendScalarJSON(out, d.data, h, i, next)
		if err == nil && !h.IsInteger() && isInteger(guide) {
			out = append(out[:start], wholeDigits(out[start:], h)...)
		}
	case h.Kind == binwire.Tag && (!h.IsTime() || isScalar(guide)):
		return d.appendTagged(out, guide, h, i, next)
	default:
		out, next, err = d.format.AppendScalarJSON(out, d.data, h, i, next)
	}
	return out, d.afterJSON(next, err)
}

// afterJSON is after for an error of the conversion, which it reports under this format's name.
func (d *decoder) afterJSON(next int, err *fault.Error) int {
	if err != nil {
		err.Format = d.format.String()
	}
	return d.after(next, err)
}

func isTime(t *typeinfo.Type) bool { return t != nil && (t.Kind == typeinfo.Time || t.MarshalsAsTime) }

func isInteger(t *typeinfo.Type) bool {
	return t != nil && (t.Plain.Kind == typeinfo.Int || t.Plain.Kind == typeinfo.Uint || t.Go == bigIntType)
}

// isScalar reports whether t is a bool, a number or a string, with no methods.
func isScalar(t *typeinfo.Type) bool {
	return t != nil && t.Kind >= typeinfo.Bool && t.Kind <= typeinfo.Number
}

// appendTagged appends a tagged value that is no number.
func (d *decoder) appendTagged(out []byte, guide *typeinfo.Type, h binwire.Head, i, next int) ([]byte, int) {
	isPlainBytes := guide != nil && guide.Kind != typeinfo.Custom && takesBytes(guide)
	if h.N == binwire.TagUUID && !isPlainBytes {
		text, next := d.uuidText(next)
		return jsonwire.AppendQuoted(out, []byte(text)), next
	}
	content, _, _ := d.format.Head(d.data, next)
	if !binwire.IsTransparent(h.N, content) {
		return out, d.afterJSON(i, fault.At(i, binwire.NotInJSON(h.Describe())))
	}
	return d.appendJSON(out, guide, next)
}

// appendBytes appends a byte string. Base64 is right only for a guide that holds bytes.
func (d *decoder) appendBytes(out []byte, guide *typeinfo.Type, h binwire.Head, i, next int) ([]byte, int) {
	readsJSON := guide.Methods.HasJSON()
	readsText := guide.Methods.Has(typeinfo.UnmarshalText)
	switch {
	case guide.Kind == typeinfo.Bytes || guide.Kind == typeinfo.Interface:
	case readsJSON && guide.Plain.Kind == typeinfo.Bytes:
	case guide.ReadsBinary || readsJSON && readsText:
		return d.appendDecoded(out, guide, i)
	case guide.Plain.Kind == typeinfo.String || readsText:
		text, end := d.bytesAsText(guide, h, i, next)
		return jsonwire.AppendQuoted(out, text), end
	case !readsJSON:
		return d.appendDecoded(out, guide, i)
	case !holdsBytes(guide.Go):
		return out, d.mismatch(h, guide.Go.String(), i)
	}
	out, next, err := d.format.AppendScalarJSON(out, d.data, h, i, next)
	return out, d.afterJSON(next, err)
}

// holdsBytes reports whether t is a run of bytes, or is a struct that has one as a field.
func holdsBytes(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return t.Elem().Kind() == reflect.Uint8
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsBytes(f.Type) })
	default:
		return false
	}
}

// appendDecoded decodes the value at i as it would be without any method around it, and appends the result's JSON.
func (d *decoder) appendDecoded(out []byte, t *typeinfo.Type, i int) ([]byte, int) {
	place := mem.New(&t.Type)
	end := d.value(t, place, i)
	if end < 0 {
		return out, end
	}
	out, err := jsonengine.AppendValue(out, t, place, &d.json)
	if err != nil {
		return out, d.Fail(fault.At(i, engine.Nested(d.format.String(), err)))
	}
	return out, end
}

func (d *decoder) appendArray(out []byte, guide *typeinfo.Type, h binwire.Head, i int) ([]byte, int) {
	var element *typeinfo.Type
	if guide != nil && guide.Plain.Kind != typeinfo.Map {
		element = guide.Plain.Elem
	}
	out = append(out, '[')
	for done := 0; ; done++ {
		var more bool
		i, more = h.More(d.data, i, done)
		if !more {
			return append(out, ']'), i
		}
		if done > 0 {
			out = append(out, ',')
		}
		out, i = d.appendJSON(out, element, i)
		if i < 0 {
			return out, d.Index(done)
		}
	}
}

func (d *decoder) appendObject(out []byte, guide *typeinfo.Type, h binwire.Head, i int) ([]byte, int) {
	out = append(out, '{')
	for done := 0; ; done++ {
		var more bool
		i, more = h.More(d.data, i, done)
		if !more {
			return append(out, '}'), i
		}
		if done > 0 {
			out = append(out, ',')
		}
		if guide != nil && guide.Plain.Kind == typeinfo.Struct {
			out, i = d.appendField(out, guide, i)
		} else {
			out, i = d.appendEntry(out, guide, i)
		}
		if i < 0 {
			return out, i
		}
	}
}

// appendEntry appends a key and its value, for a guide that is no struct.
func (d *decoder) appendEntry(out []byte, guide *typeinfo.Type, i int) ([]byte, int) {
	keyGuide, valueGuide := typeinfo.Of(""), (*typeinfo.Type)(nil)
	if guide != nil && guide.Plain.Kind == typeinfo.Map {
		keyGuide, valueGuide = guide.Plain.Key, guide.Plain.Elem
	}
	h, _, _ := d.format.Head(d.data, i)
	start := len(out)
	if h.IsInteger() {
		out = append(out, '"')
	}
	out, next := d.appendJSON(out, keyGuide, i)
	if next < 0 {
		return out, next
	}
	if h.IsInteger() {
		out = append(out, '"')
	}
	if out[start] != '"' {
		return out, d.afterJSON(i, fault.At(i, binwire.NotInJSON("a key that is "+h.Describe())))
	}
	end := len(out)
	out, next = d.appendJSON(append(out, ':'), valueGuide, next)
	if next < 0 {
		d.Key(string(jsonwire.AppendUnescaped(nil, out[start+1:end-1])))
	}
	return out, next
}

// appendField appends a key and its value, for a guide that is a struct. An alias becomes the field's JSON name.
func (d *decoder) appendField(out []byte, guide *typeinfo.Type, i int) ([]byte, int) {
	_, key, value := d.fieldFor(guide.Plain, i)
	if value < 0 {
		return out, value
	}
	if !utf8.Valid(key) {
		return out, d.Fail(fault.At(i, fault.InvalidUTF8(d.format.String(), fault.ErrUnsupported)))
	}
	f, isAlias := d.fieldNamed(guide.Plain, mem.String(key))
	h, _, _ := d.format.Head(d.data, value)
	// A type that writes its own JSON may have its own use for a key that is also an alias, so it gets both.
	keepsAlias := isAlias && guide.Methods.Has(typeinfo.MarshalJSON) && !h.IsContainer() && h.Kind != binwire.Tag
	if f == nil || keepsAlias {
		var next int
		out, next = d.appendUnknown(appendKey(out, key), value)
		if f == nil {
			return out, next
		}
		out = append(out, ',')
	}

	name := key
	if isAlias {
		isEmbedded := guide.Plain.Lookup(f.Name) == nil // Such an alias stands for no field of JSON's.
		if isEmbedded {
			return d.appendFlattened(out, f, value)
		}
		name = []byte(f.Name)
	}
	out = appendKey(out, name)
	isQuoted := f.Quoted && (h.IsNumber() || h.Kind == binwire.Bool)
	if isQuoted {
		out = append(out, '"')
	}
	out, next := d.appendJSON(out, f.Type, value)
	if next < 0 {
		return out, d.Key(string(key))
	}
	if isQuoted {
		out = append(out, '"')
	}
	return out, next
}

func appendKey(out, name []byte) []byte { return append(jsonwire.AppendQuoted(out, name), ':') }

// appendFlattened appends the members of an embedded struct that another library has nested, as JSON has them in the outer struct.
func (d *decoder) appendFlattened(out []byte, embedded *typeinfo.Field, i int) ([]byte, int) {
	start := len(out)
	out, next := d.appendJSON(out, embedded.Type, i)
	if next < 0 {
		return out, d.Key(embedded.Name)
	}
	object := out[start:]
	if object[0] != '{' || len(object) == len("{}") {
		// The caller has written a comma already, so there must be a member. No field has this name.
		object = slices.Clone(object)
		return append(appendKey(out[:start], []byte(embedded.Name)), object...), next
	}
	return append(out[:start], object[1:len(object)-1]...), next
}

// appendUnknown appends the value of a key that has no field.
func (d *decoder) appendUnknown(out []byte, i int) ([]byte, int) {
	converted, next := d.appendJSON(out, nil, i)
	if next >= 0 {
		return converted, next
	}
	d.Trail = fault.Trail{}
	return append(out, unreadable...), d.skip(i)
}
