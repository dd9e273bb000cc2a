package fidelity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/protomsg"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// Values calls report for each difference between two Go values, in what encoding/json
// can see of them. A type with its own marshaler is compared by its JSON. Of a type for which
// HidesFields is true, it also reports the unexported fields that only want has set.
// Protobuf messages are compared as proto.Equal does; see package protomsg.
func Values(want, got any, report func(Difference)) {
	newComparison(new(place), reporting(report)).dynamic(reflect.ValueOf(want), reflect.ValueOf(got))
}

// dynamic compares the contents of two interfaces.
func (c *comparison) dynamic(want, got reflect.Value) {
	switch {
	case !want.IsValid() && !got.IsValid():
	case !got.IsValid():
		c.unequal(Dropped, want, got)
	case !want.IsValid():
		c.unequal(Changed, want, got)
	case want.Type() == got.Type():
		c.values(typeinfo.For(want.Type()), want, got)
	default:
		kind := Changed
		if w, g := numberText(want), numberText(got); w != "" && g != "" {
			kind = numbers(w, g)
		}
		c.differ(kind, func() (string, string) { return showWithType(want), showWithType(got) })
	}
}

// mayLoop reports whether a cycle could pass through a value of the type.
func mayLoop(t *typeinfo.Type) bool {
	isReference := t.Kind == typeinfo.Pointer || t.Kind == typeinfo.Map || t.Kind == typeinfo.Slice
	return isReference && !isScalar(t.Elem)
}

// isScalar reports whether a value of the type holds no other values.
func isScalar(t *typeinfo.Type) bool { return t.Kind < typeinfo.Slice }

func (c *comparison) values(t *typeinfo.Type, want, got reflect.Value) {
	mayBeCyclic := mayLoop(t) && !want.IsZero() && !got.IsZero()
	if mayBeCyclic && !c.firstVisit(want, got) {
		return
	}
	if protomsg.KindOf(t.Go) != protomsg.None && want.CanInterface() {
		c.messages(want, got)
		return
	}
	switch t.Kind {
	case typeinfo.Float32, typeinfo.Float64:
		w, g := want.Float(), got.Float()
		same := math.Float64bits(w) == math.Float64bits(g) || math.IsNaN(w) && math.IsNaN(g)
		if !same {
			c.unequal(floats(w, g), want, got)
		}
	case typeinfo.Number:
		if w, g := want.String(), got.String(); w != g {
			c.unequal(numbers(w, g), want, got)
		}
	case typeinfo.Time:
		if kind, differs := times(timeIn(want), timeIn(got)); differs {
			c.unequal(kind, want, got)
		}
	case typeinfo.Bytes, typeinfo.Slice, typeinfo.Array, typeinfo.Map:
		c.collections(t, want, got)
	case typeinfo.Pointer:
		if want.IsNil() || got.IsNil() {
			c.oneMissing(want.IsNil(), got.IsNil(), want, got)
		} else {
			c.values(t.Elem, want.Elem(), got.Elem())
		}
	case typeinfo.Interface:
		c.dynamic(want.Elem(), got.Elem())
	case typeinfo.Struct:
		c.structs(t, want, got)
	case typeinfo.Custom:
		c.custom(t, want, got)
	case typeinfo.String:
		c.strings(want, got)
	case typeinfo.Unsupported:
		if want.CanInterface() && !reflect.DeepEqual(want.Interface(), got.Interface()) {
			c.unequal(Changed, want, got)
		}
	default:
		if !want.Equal(got) {
			c.unequal(Changed, want, got)
		}
	}
}

func (c *comparison) strings(want, got reflect.Value) {
	switch {
	case want.String() == got.String():
	case c.masked > 0 && got.Len() > 0:
		c.unequal(Unmasked, want, got)
	default:
		c.unequal(Changed, want, got)
	}
}

// oneMissing reports a difference if just one of the two values is nil or absent.
func (c *comparison) oneMissing(noWant, noGot bool, want, got reflect.Value) {
	switch {
	case noWant == noGot:
	case noGot:
		c.unequal(Dropped, want, got)
	default:
		c.unequal(Changed, want, got)
	}
}

func (c *comparison) structs(t *typeinfo.Type, want, got reflect.Value) {
	if !c.findsUnmasked && HidesFields(typeinfo.For(t.Go)) {
		c.hiding++
		defer func() { c.hiding-- }()
	}
	if c.hiding > 0 && !IsGenerated(t.Go) {
		c.unexported(want, got)
	}
	embedded := protomsg.Embedded(t.Go)
	c.embeddedMessages(embedded, want, got)
	for i := range t.Fields {
		f := &t.Fields[i]
		if isWithin(f.Declared, embedded) {
			continue
		}
		w, noWant := want.FieldByIndexErr(f.Declared.Index)
		g, noGot := got.FieldByIndexErr(f.Declared.Index)
		// The members of a struct's Rest stand among its own, so that field adds no step.
		if !f.IsRest {
			c.enter(member(f.Name))
		}
		if noWant == nil && noGot == nil {
			c.values(f.Type, w, g)
		} else {
			c.oneMissing(noWant != nil, noGot != nil, w, g)
		}
		if !f.IsRest {
			c.leave()
		}
	}
}

func (c *comparison) collections(t *typeinfo.Type, want, got reflect.Value) {
	switch {
	case t.Kind != typeinfo.Array && want.Len() == 0 && got.Len() == 0:
		if want.IsNil() != got.IsNil() {
			c.unequal(Emptied, want, got)
		}
	case t.Kind == typeinfo.Map:
		c.maps(t, entries(want), entries(got))
	case got.Len() < want.Len():
		c.unequal(Dropped, want, got)
	case got.Len() > want.Len():
		c.unequal(Changed, want, got)
	case t.Kind == typeinfo.Bytes:
		if !bytes.Equal(want.Bytes(), got.Bytes()) {
			c.unequal(Changed, want, got)
		}
	default:
		for i := range want.Len() {
			c.enter(element(i))
			c.values(t.Elem, want.Index(i), got.Index(i))
			c.leave()
		}
	}
}

// entries returns a map's values by the text of their keys, since a key such as a time does not equal its copy.
func entries(m reflect.Value) map[string]reflect.Value {
	byText := make(map[string]reflect.Value, m.Len())
	for key, value := range m.Seq2() {
		if key.Kind() == reflect.String {
			byText[key.String()] = value
			continue
		}
		text, _ := json.Marshal(key.Interface())
		byText[string(bytes.Trim(text, `"`))] = value
	}
	return byText
}

func (c *comparison) maps(t *typeinfo.Type, want, got map[string]reflect.Value) {
	keys := slices.Collect(maps.Keys(want))
	for key := range got {
		if !want[key].IsValid() {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		w, g := want[key], got[key]
		c.enter(entry(key))
		if w.IsValid() && g.IsValid() {
			c.values(t.Elem, w, g)
		} else {
			c.oneMissing(!w.IsValid(), !g.IsValid(), w, g)
		}
		c.leave()
	}
}

// custom compares two values of a type that has its own methods, by their JSON if it has a marshaler.
func (c *comparison) custom(t *typeinfo.Type, want, got reflect.Value) {
	if !t.Methods.HasAny(typeinfo.JSONMarshalers) || t.Go.Kind() == reflect.Interface {
		c.values(t.Plain, want, got)
		return
	}
	if c.findsUnmasked {
		c.masked++
		c.values(t.Plain, want, got)
		c.masked--
		return
	}
	w, noWant := marshal(want)
	g, noGot := marshal(got)
	switch {
	case noWant != nil && noGot != nil:
		c.values(t.Plain, want, got)
	case noWant != nil || noGot != nil:
		c.unequal(Changed, want, got)
	case !bytes.Equal(w, g):
		wantTree, _ := Tree(w)
		gotTree, _ := Tree(g)
		c.opaque++
		c.trees(wantTree, gotTree)
		c.opaque--
	}
}

// marshal returns v's JSON. It copies v to give it an address, which its methods may need.
func marshal(v reflect.Value) ([]byte, error) {
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return json.Marshal(copied.Interface())
}

var timeType = reflect.TypeFor[time.Time]()

func timeIn(v reflect.Value) time.Time {
	t, _ := reflect.TypeAssert[time.Time](v)
	return t
}

// numberText returns a number's digits, or "" for any other value.
func numberText(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat() && v.Float() == math.Trunc(v.Float()) && math.Abs(v.Float()) < 1e21:
		return strconv.FormatFloat(v.Float(), 'f', 0, 64)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.Type() == reflect.TypeFor[json.Number]():
		return v.String()
	case v.Type() == reflect.TypeFor[*big.Int]() && !v.IsNil():
		return fmt.Sprint(v)
	}
	return ""
}

func (c *comparison) unequal(kind Kind, want, got reflect.Value) {
	c.differ(kind, func() (string, string) {
		if kind == Rezoned {
			return showZone(want), showZone(got)
		}
		return show(want), show(got)
	})
}

func showZone(v reflect.Value) string     { return fmt.Sprintf("zone %q", timeIn(v).Location()) }
func showWithType(v reflect.Value) string { return fmt.Sprintf("%s (%v)", show(v), v.Type()) }

// show returns a short text for a value, to put in a Difference.
func show(v reflect.Value) string {
	if !v.IsValid() {
		return Absent
	}
	kind := v.Kind()
	canBeNil := kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map
	switch {
	case numberText(v) != "":
		return display.Excerpt(numberText(v))
	case kind == reflect.String:
		return describe(v.String())
	case canBeNil && v.IsNil():
		return "nil"
	case kind == reflect.Pointer || kind == reflect.Interface:
		return show(v.Elem())
	case !v.CanInterface():
		return "a " + kind.String()
	case protomsg.KindOf(v.Type()) != protomsg.None:
		return "a message" // To copy it for its JSON would race with other goroutines that marshal it.
	}
	if text, err := marshal(v); err == nil {
		return display.Excerpt(string(text))
	}
	return "a " + v.Kind().String()
}
