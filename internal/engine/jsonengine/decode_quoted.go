package jsonengine

import (
	"math"
	"reflect"
	"strings"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// quoted decodes a field that has the string option. The releases agree on well-formed input, and differ on nearly all the rest.
func (d *decoder) quoted(t *typeinfo.Type, r mem.Ref, i int) int {
	switch e := d.Tape[i]; {
	case e.Tag() == tape.String && setFromDigits(t, r, d.borrow(i)):
		return i + 1
	case release.V2:
		return d.quotedV2(t, r, i)
	case e.Tag() == tape.Null:
		return d.value(t, r, i)
	case !isString(e):
		return d.badQuoted(t.Go, i, goesOn)
	}
	return d.quotedV1(t, r, i)
}

// setFromDigits is quoted for what the string option is mostly used for: a 64-bit integer
// that is not negative. It reports whether the type and the text are such.
func setFromDigits(t *typeinfo.Type, r mem.Ref, text string) bool {
	const mostDigits = 19 // No number of this many overflows a uint64.
	isWide := (t.Kind == typeinfo.Int || t.Kind == typeinfo.Uint) && t.Size == 8
	if !isWide || text == "" || len(text) > mostDigits {
		return false
	}
	var x uint64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return false
		}
		x = 10*x + uint64(digit)
	}
	if x > math.MaxInt64 {
		return false
	}
	r.SetInteger(8, x)
	return true
}

// quotedV1 decodes the JSON inside the string at i. Go 1.26 goes by its first byte.
func (d *decoder) quotedV1(field *typeinfo.Type, r mem.Ref, i int) int {
	t, text := field, d.borrow(i)
	isMisspeltNull := strings.HasPrefix(text, "n") && text != "null"
	switch {
	case text == "" || isMisspeltNull && !t.Methods.Has(typeinfo.UnmarshalJSON):
		return d.badQuoted(field.Go, i, goesOn)
	case t.Kind == typeinfo.Pointer && text == "null":
		t.SetNull(r)
		return d.skip(i)
	case t.Kind == typeinfo.Pointer:
		if !d.slab.SpendOnPointee(t.Elem, r) {
			return d.overspent(i)
		}
		t, r = t.Elem, d.slab.Pointee(t.Elem, r)
	}

	inner, isWellFormed := unquote(text)
	readsText := t.Methods.Has(typeinfo.UnmarshalText)
	spellsBool := text == "true" || text == "false"
	switch kind := t.Plain.Kind; {
	case t.Methods.Has(typeinfo.UnmarshalJSON):
		return d.callJSON(t, r, i, []byte(text))
	case text == "null":
	case text[0] == '"' && !isWellFormed:
		return d.badQuoted(field.Go, i, stops)
	case text[0] == '"' && readsText:
		return d.callText(t, r, i, inner)
	case text[0] == '"' && kind == typeinfo.Number && !jsonwire.IsNumber(inner):
		return d.badQuoted(field.Go, i, stops)
	case text[0] == '"' && (kind == typeinfo.String || kind == typeinfo.Number):
		r.SetText(inner)
	case text[0] == '"':
		d.mismatch(t.Go, i)
	case !readsText && kind == typeinfo.Bool && spellsBool:
		r.SetBool(text == "true")
	case readsText || text[0] == 't' || text[0] == 'f':
		return d.badQuoted(field.Go, i, goesOn)
	case kind == typeinfo.Bool || kind == typeinfo.String || strings.IndexByte("-0123456789", text[0]) < 0:
		return d.badQuoted(field.Go, i, stops)
	case kind == typeinfo.Number:
		r.SetText(strings.Clone(text))
	default:
		d.number(t.Plain, r, i, text)
	}
	return d.skip(i)
}

// quotedV2 decodes any value into a field that has the string option, as Go 1.27 does.
func (d *decoder) quotedV2(t *typeinfo.Type, r mem.Ref, i int) int {
	e := d.Tape[i]
	switch {
	case t.Kind == typeinfo.Custom:
		return d.custom(t, r, i, true)
	case e.Tag() == tape.Null || t.Kind > typeinfo.Number && t.Kind != typeinfo.Pointer:
		return d.value(t, r, i)
	case t.Kind == typeinfo.Pointer:
		failures := d.failures
		if !d.slab.SpendOnPointee(t.Elem, r) {
			return d.overspent(i)
		}
		next := d.quotedV2(t.Elem, d.slab.Pointee(t.Elem, r), i)
		if d.failures == failures && string(d.raw(i)) == `"null"` {
			t.SetNull(r)
		}
		return next
	case t.Kind == typeinfo.Number && isString(e):
		return d.jsonNumber(r, i)
	case t.Kind == typeinfo.Number:
		return d.badQuoted(t.Go, i, goesOn)
	case !isString(e) || t.Kind == typeinfo.Unsupported:
		d.mismatch(t.Go, i)
		return d.skip(i)
	}

	text := d.borrow(i)
	inner, isWellFormed := unquote(text)
	switch {
	case text == "null":
	case t.Kind == typeinfo.Bool && (text == "true" || text == "false"):
		r.SetBool(text == "true")
	case t.Kind == typeinfo.String && isWellFormed:
		r.SetText(inner)
	case t.Kind == typeinfo.Bool:
		d.badQuotedAs(t, reflect.TypeFor[bool](), i)
	case t.Kind == typeinfo.String:
		d.badQuotedAs(t, reflect.TypeFor[string](), i)
	default:
		d.number(t, r, i, text)
	}
	return d.skip(i)
}

// apostrophes undoes an escape that JSON lacks, and that Go 1.26 takes inside a quoted string.
var apostrophes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`)

// unquote returns the value of text, and whether that is exactly one JSON string.
func unquote(text string) (string, bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", false
	}
	if !release.V2 {
		text = apostrophes.Replace(text)
	}
	raw := []byte(text)
	end, err := jsonwire.ConsumeString(raw, 0)
	isOneString := err == nil && end == len(raw)
	if !isOneString || release.V2 && jsonwire.HasLoneSurrogate(raw) {
		return "", false
	}
	return string(jsonwire.AppendUnescaped(nil, raw[1:len(raw)-1])), true
}
