package fidelity

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/typeinfo"
)

// OtherTags are the keys of the struct tags that the usual CBOR and MessagePack libraries read.
var OtherTags = []string{"cbor", "msgpack", "msg"}

var allTags = append([]string{"json"}, OtherTags...)

// Leaks calls report for each field of a decoded value that is tagged json:"-" and
// is not zero. The last step of its path is the field's Go name.
func Leaks(got any, report func(Difference)) { Withheld(got, allTags[:1], report) }

// Withheld calls report for each field of v that is set, and is tagged "-" under one of the keys.
// The kind is Leaked for the key json, and Exposed for any other.
func Withheld(v any, keys []string, report func(Difference)) {
	if v := reflect.ValueOf(v); v.IsValid() {
		(&comparison{report: report, tags: keys}).leaks(typeinfo.For(v.Type()), v)
	}
}

// HasWithheld reports whether v has a field that is set, and that some library's tag withholds.
func HasWithheld(v any) (found bool) {
	Withheld(v, allTags, func(Difference) { found = true })
	return found
}

// Withholding compares what two codecs decoded, in the fields that some tag withholds. It reports each that
// only got has set, as Leaked or Exposed, and each tagged json:"-" that only reference has set, as Unstored.
func Withholding(reference, got any, report func(Difference)) {
	var inReference []Difference
	carried := map[string]bool{}
	Withheld(reference, allTags, func(d Difference) {
		inReference = append(inReference, d)
		carried[d.Path] = true
	})
	inGot := map[string]bool{}
	Withheld(got, allTags, func(d Difference) {
		inGot[d.Path] = true
		if !carried[d.Path] {
			report(d)
		}
	})
	for _, d := range inReference {
		// Values sees the fields that encoding/json does not withhold.
		if d.Kind == Leaked && !inGot[d.Path] {
			report(Difference{Kind: Unstored, Path: d.Path, Field: d.Field, Want: d.Got, Got: Absent})
		}
	}
}

// Unmaskings calls report for each string inside a type with a marshaler that differs between got and
// reference. Both were decoded, and reference by a codec that calls marshalers. Values cannot see such a
// string, since a secret that redacts itself has the same JSON whatever it holds.
func Unmaskings(reference, got any, report func(Difference)) {
	c := comparison{findsUnmasked: true, report: func(d Difference) {
		if d.Kind == Unmasked {
			report(d)
		}
	}}
	c.dynamic(reflect.ValueOf(reference), reflect.ValueOf(got))
}

func (c *comparison) leaks(t *typeinfo.Type, v reflect.Value) {
	within := func(s step, t *typeinfo.Type, v reflect.Value) {
		c.enter(s)
		c.leaks(t, v)
		c.leave()
	}
	t = t.Plain
	mayBeCyclic := mayLoop(t) && !v.IsZero()
	if mayBeCyclic && !c.firstVisit(v, v) {
		return
	}
	switch t.Kind {
	case typeinfo.Pointer:
		if !v.IsNil() {
			c.leaks(t.Elem, v.Elem())
		}
	case typeinfo.Slice, typeinfo.Array:
		if isScalar(t.Elem) {
			return
		}
		for i := range v.Len() {
			within(element(i), t.Elem, v.Index(i))
		}
	case typeinfo.Map:
		byText := entries(v)
		for _, key := range slices.Sorted(maps.Keys(byText)) {
			within(entry(key), t.Elem, byText[key])
		}
	case typeinfo.Struct:
		c.leakedFields(t, v)
	default:
	}
}

func (c *comparison) leakedFields(t *typeinfo.Type, v reflect.Value) {
	for _, f := range t.Withheld {
		secret, err := v.FieldByIndexErr(f.Index)
		if err == nil && isSet(secret) && slices.Contains(c.tags, "json") {
			c.enter(member(f.Name))
			c.differ(Leaked, "", show(secret))
			c.leave()
		}
	}
	for i := range t.Fields {
		f := &t.Fields[i]
		inner, err := v.FieldByIndexErr(f.Declared.Index)
		if err != nil {
			continue
		}
		c.enter(member(f.Name))
		if c.isWithheld(t.Go, f.Declared) && isSet(inner) {
			c.differ(Exposed, "", show(inner))
		}
		c.leaks(f.Type, inner)
		c.leave()
	}
}

// isWithheld reports whether another library's tag withholds a field of t, or a struct through which it is embedded.
func (c *comparison) isWithheld(t reflect.Type, f *reflect.StructField) bool {
	for depth := 1; depth < len(f.Index); depth++ {
		if c.withholds(t.FieldByIndex(f.Index[:depth]).Tag) {
			return true
		}
	}
	return c.withholds(f.Tag)
}

func (c *comparison) withholds(tag reflect.StructTag) bool {
	if !strings.Contains(string(tag), `:"-`) {
		return false
	}
	return slices.ContainsFunc(c.tags, func(key string) bool {
		name, _, _ := strings.Cut(tag.Get(key), ",")
		return name == "-" && key != "json"
	})
}
