package binengine

import (
	"slices"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// appendObject appends the map that starts at start, and whose head ends at i.
func (d *decoder) appendObject(out []byte, guide *typeinfo.Type, h binwire.Head, start, i int) ([]byte, int) {
	isStruct := guide != nil && guide.Plain.Kind == typeinfo.Struct
	usesAliases := isStruct && guide.Plain.HasAliases(d.format)
	if usesAliases && d.conversion.ownShapes > 0 {
		usesAliases = d.hasForeignKeys(guide.Plain, h, i)
		const timesOver, allowance = 16, 1 << 16
		if d.conversion.reread > timesOver*len(d.data)+allowance {
			cause, hint := "too deep a nesting of "+guide.Go.String(), "it has JSON methods and another library's tags; use that library's compat package"
			return out, d.Fail(fault.At(start, fault.New(d.format.String(), fault.ErrTooDeep, cause, hint)))
		}
	}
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
		if isStruct {
			out, i = d.appendField(out, guide.Plain, usesAliases, i)
		} else {
			out, i = d.appendEntry(out, guide, i)
		}
		if i < 0 {
			return out, i
		}
	}
}

// hasForeignKeys reports whether the entries from i on were written by the tags of another library. They
// were not if a field that has an alias comes under its JSON name.
func (d *decoder) hasForeignKeys(t *typeinfo.Type, h binwire.Head, i int) bool {
	hasAlias := false
	for done := 0; ; done++ {
		var more bool
		i, more = h.More(d.data, i, done)
		if !more {
			return hasAlias
		}
		_, key, value := d.fieldFor(t, i)
		if value < 0 {
			return false // The conversion meets the same error.
		}
		f, isAlias := d.fieldNamed(t, mem.String(key))
		if f != nil && !isAlias && f.IsRenamed {
			return false
		}
		hasAlias = hasAlias || isAlias
		i = d.skip(value)
		d.conversion.reread += i - value
	}
}

// appendEntry appends a key and its value, for a guide that is no struct.
func (d *decoder) appendEntry(out []byte, guide *typeinfo.Type, i int) ([]byte, int) {
	keyGuide, valueGuide := typeinfo.Of(""), (*typeinfo.Type)(nil)
	if guide != nil && guide.Plain.Kind == typeinfo.Map {
		keyGuide, valueGuide = guide.Plain.Key, guide.Plain.Elem
	}
	h, _, _ := d.format.Head(d.data, i)
	if isKeyText(keyGuide, h) {
		keyGuide = typeinfo.Of("")
	}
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
func (d *decoder) appendField(out []byte, guide *typeinfo.Type, usesAliases bool, i int) ([]byte, int) {
	_, key, value := d.fieldFor(guide, i)
	if value < 0 {
		return out, value
	}
	if !utf8.Valid(key) {
		return out, d.Fail(fault.At(i, fault.InvalidUTF8(d.format.String(), fault.ErrUnsupported)))
	}
	f, isAlias := d.fieldNamed(guide, mem.String(key))
	if f == nil || isAlias && !usesAliases {
		return d.appendUnknown(appendKey(out, key), value)
	}
	isPlainShape := d.conversion.ownShapes == 0
	if isAlias && !isPlainShape {
		// The type's own JSON may use the same key as its tag does, so it gets the value under both.
		out, _ = d.appendUnknown(appendKey(out, key), value)
		out = append(out, ',')
	}

	name := key
	if isAlias {
		isEmbedded := guide.Lookup(f.Name) == nil // Such an alias stands for no field of JSON's.
		if isEmbedded {
			return d.appendFlattened(out, f, value)
		}
		name = []byte(f.Name)
	}
	out = appendKey(out, name)
	h, _, _ := d.format.Head(d.data, value)
	isQuoted := f.Quoted && isPlainShape && (h.IsNumber() || h.Kind == binwire.Bool)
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
