package fidelity

import (
	"maps"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/typeinfo"
)

// Leaks calls report for each field of a decoded value that is tagged json:"-" and
// is not zero. The last step of its path is the field's Go name.
func Leaks(got any, report func(Difference)) {
	if v := reflect.ValueOf(got); v.IsValid() {
		(&comparison{report: report}).leaks(typeinfo.For(v.Type()), v)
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
		for _, f := range t.Withheld {
			if secret, err := v.FieldByIndexErr(f.Index); err == nil && !secret.IsZero() {
				c.enter(member(f.Name))
				c.differ(Leaked, "", show(secret))
				c.leave()
			}
		}
		for i := range t.Fields {
			if inner, err := v.FieldByIndexErr(t.Fields[i].Declared.Index); err == nil {
				within(member(t.Fields[i].Name), t.Fields[i].Type, inner)
			}
		}
	default:
	}
}
