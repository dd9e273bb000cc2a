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
	findWithheld(new(place), v, keys, reporting(report))
}

func findWithheld(top *place, v any, keys []string, found func(finding)) {
	if v == nil {
		return
	}
	c := newComparison(top, found)
	c.tags = keys
	c.leaks(typeinfo.Of(v), reflect.ValueOf(v))
}

// HasWithheld reports whether v has a field that is set, and that some library's tag withholds.
func HasWithheld(v any) (found bool) {
	findWithheld(new(place), v, allTags, func(finding) { found = true })
	return found
}

// Withholding compares what two codecs decoded, in the fields that some tag withholds. It reports each that
// only got has set, as Leaked or Exposed, and each tagged json:"-" that only reference has set, as Unstored.
func Withholding(reference, got any, report func(Difference)) {
	top, found := new(place), reporting(report)
	var inReference []finding
	carried := map[*place]bool{}
	findWithheld(top, reference, allTags, func(f finding) {
		inReference = append(inReference, f)
		carried[f.place] = true
	})
	inGot := map[*place]bool{}
	findWithheld(top, got, allTags, func(f finding) {
		inGot[f.place] = true
		if !carried[f.place] {
			found(f)
		}
	})
	for _, f := range inReference {
		// Values sees the fields that encoding/json does not withhold.
		if f.kind != Leaked || inGot[f.place] {
			continue
		}
		texts := func() (string, string) {
			_, stored := f.texts()
			return stored, Absent
		}
		found(finding{kind: Unstored, place: f.place, texts: texts})
	}
}

// Unmaskings calls report for each string inside a type with a marshaler that differs between got and
// reference. Both were decoded, and reference by a codec that calls marshalers. Values cannot see such a
// string, since a secret that redacts itself has the same JSON whatever it holds.
func Unmaskings(reference, got any, report func(Difference)) {
	found := reporting(report)
	c := newComparison(new(place), func(f finding) {
		if f.kind == Unmasked {
			found(f)
		}
	})
	c.findsUnmasked = true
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
			c.differ(Leaked, func() (string, string) { return "", show(secret) })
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
			c.differ(Exposed, func() (string, string) { return "", show(inner) })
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
