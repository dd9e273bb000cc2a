// Package randvalue makes values of any Go type: plausible ones from a seed, and awkward
// ones that show what a codec does to the cases that samples tend to lack.
package randvalue

import (
	"math/rand/v2"
	"reflect"

	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Style is a kind of value. Each differs from Plain in one respect, so that a
// codec's failure on it has one cause.
type Style int

// The styles.
const (
	Plain        Style = iota // Values are small and ordinary, and nothing is nil.
	Varied                    // Values look like real data.
	Unset                     // The value stays zero.
	Zeros                     // Every pointer leads to false, 0 or "".
	Empty                     // Collections of scalars have no elements.
	EmptyAtTop                // No collection has elements.
	Offsets                   // Times are away from UTC.
	Nanoseconds               // Times use every digit.
	Largest                   // Integers are at their upper limit.
	Smallest                  // Integers are at their lower limit.
	LongFloats                // Floats use every digit.
	NegativeZero              // Floats are -0.
	OddText                   // Text has escapes, HTML and characters of every length.
	Secrets                   // Secret goes in each field that is tagged json:"-".
	Masked                    // Secret goes in each value whose own marshaler leaves it out.
	Unexported                // The unexported fields that a type's methods may encode are filled.
)

// Secret is the text that the styles Secrets and Masked put into strings that must not travel.
const Secret = "yard-probe-secret"

// A type is nested in itself at most maxRecursion deep. After maxValues values, pointers are left
// nil and collections empty.
const (
	maxRecursion = 2
	maxValues    = 50_000
)

// New returns a pointer to a new value of type t. The same seed gives the same value.
func New(t reflect.Type, style Style, seed uint64) any { return Examples(nil).New(t, style, seed) }

// New is like the function New, but uses an example for a custom type that refuses generated values.
func (e Examples) New(t reflect.Type, style Style, seed uint64) any {
	v := reflect.New(t)
	if style != Unset {
		f := filler{examples: e, style: style, random: rand.New(rand.NewPCG(seed, 0)), within: map[*typeinfo.Type]int{}}
		f.value(typeinfo.For(t), v.Elem())
	}
	return v.Interface()
}

// A filler fills one value, by walking its type.
type filler struct {
	examples Examples
	style    Style
	random   *rand.Rand
	within   map[*typeinfo.Type]int // within counts how many enclosing values have each type.
	values   int                    // values counts how many values have been filled.
	name     string                 // name is the nearest field's name, which suggests a text for it.
	secret   bool                   // secret reports whether strings are to be Secret.
}

// value fills v, which has the type t.
func (f *filler) value(t *typeinfo.Type, v reflect.Value) {
	f.values++
	f.within[t]++
	defer func() { f.within[t]-- }()
	if f.style == Unexported && fidelity.HidesFields(t) {
		f.fields(t.Plain, v)
		f.unexported(v)
		return
	}
	switch t.Kind {
	case typeinfo.Struct:
		f.fields(t, v)
	case typeinfo.Pointer:
		if v.CanSet() && f.mayEnter(t.Elem) && !f.leavesNil() {
			v.Set(reflect.New(t.Elem.Go).Convert(t.Go))
			f.value(t.Elem, v.Elem())
		}
	case typeinfo.Slice, typeinfo.Bytes:
		n := f.length(t)
		v.Set(reflect.MakeSlice(t.Go, n, n))
		fallthrough
	case typeinfo.Array:
		for i := range v.Len() {
			f.element(t.Elem, v.Index(i))
		}
	case typeinfo.Map:
		f.entries(t, v)
	case typeinfo.Interface:
		if t.Go.NumMethod() == 0 {
			choices := []any{"", 0.0, false}
			held := reflect.New(reflect.TypeOf(choices[f.random.IntN(len(choices))])).Elem()
			f.value(typeinfo.For(held.Type()), held)
			v.Set(held)
		}
	case typeinfo.Custom:
		f.custom(t, v)
	default:
		f.scalar(t, v)
	}
}

// element fills an element of a collection. Unlike value, it never leaves a nil pointer, which
// real data seldom has there.
func (f *filler) element(t *typeinfo.Type, v reflect.Value) {
	if t.Kind == typeinfo.Pointer {
		v.Set(reflect.New(t.Elem.Go).Convert(t.Go))
		t, v = t.Elem, v.Elem()
	}
	f.value(t, v)
}

// mayEnter reports whether another value of type t stays within maxRecursion and maxValues.
func (f *filler) mayEnter(t *typeinfo.Type) bool {
	if t.Kind == typeinfo.Pointer {
		t = t.Elem
	}
	return f.within[t] < maxRecursion && f.values < maxValues
}

// leavesNil decides at random whether to leave a pointer nil. Only the style Varied ever does.
func (f *filler) leavesNil() bool { return f.style == Varied && f.random.IntN(5) == 0 }

// length returns how many elements to give a collection of type t.
func (f *filler) length(t *typeinfo.Type) int {
	nested := t.Elem.Kind >= typeinfo.Slice && t.Elem.Kind != typeinfo.Interface && t.Elem.Kind != typeinfo.Custom
	wantsEmpty := f.style == EmptyAtTop || f.style == Empty && !nested
	switch {
	case wantsEmpty || !f.mayEnter(t.Elem):
		return 0
	case t.Kind == typeinfo.Bytes:
		return 16
	case f.style == Varied:
		return 1 + f.random.IntN(4)
	}
	return 1
}

func (f *filler) fields(t *typeinfo.Type, v reflect.Value) {
	for i := range t.Fields {
		if field, ok := Reach(v, t.Fields[i].Declared.Index); ok {
			f.name = t.Fields[i].Name
			f.field(&t.Fields[i], field)
		}
	}
	if f.style != Secrets {
		return
	}
	defer func(was bool) { f.secret = was }(f.secret)
	f.secret = true
	for _, withheld := range t.Withheld {
		if field, ok := Reach(v, withheld.Index); ok {
			f.value(typeinfo.For(withheld.Type), field)
		}
	}
}

// field fills a struct's field. A required one is left nil only to end a recursion, since Protobuf cannot write that.
func (f *filler) field(of *typeinfo.Field, v reflect.Value) {
	if of.Required != 0 && v.CanSet() && f.mayEnter(of.Type) {
		f.element(of.Type, v)
		return
	}
	f.value(of.Type, v)
}

// Reach returns the field of a struct with the given index, and allocates any nil embedded pointers on
// the way. It returns false if it cannot, because such a pointer has an unexported type.
func Reach(v reflect.Value, index []int) (reflect.Value, bool) {
	for _, i := range index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				if !v.CanSet() {
					return v, false
				}
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v, true
}

func (f *filler) entries(t *typeinfo.Type, v reflect.Value) {
	v.Set(reflect.MakeMap(t.Go))
	for range f.length(t) {
		key, value := reflect.New(t.Key.Go).Elem(), reflect.New(t.Elem.Go).Elem()
		f.name = ""
		f.value(t.Key, key)
		f.element(t.Elem, value)
		v.SetMapIndex(key, value)
	}
}
