package testkit

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"
)

// Unusual is Everything, with the types that an encoder is most likely to get wrong.
// Its values need not survive a round trip, and some cannot be encoded at all.
var Unusual = Universe{
	Options:    Everything.Options,
	MoreLeaves: true,
	Leaves: slices.Concat(Everything.Leaves, []reflect.Type{
		reflect.TypeFor[Embedding](), reflect.TypeFor[LongKeys](), reflect.TypeFor[Stamp](), reflect.TypeFor[*Stamp](),
		reflect.TypeFor[Unreliable](), reflect.TypeFor[ByPointer](), reflect.TypeFor[ZeroWhenOdd](), reflect.TypeFor[Chain](),
		reflect.TypeFor[AnyFloat](), reflect.TypeFor[AnyBytes](), reflect.TypeFor[Holder](), reflect.TypeFor[uint8](),
		reflect.TypeFor[map[string]string](), reflect.TypeFor[map[string]ByPointer](), reflect.TypeFor[map[int64]*Stamp](),
		reflect.TypeFor[[][2]float64](), reflect.TypeFor[struct{}](),
	}),
}

// Embedding has fields behind one embedded pointer, and behind two.
type Embedding struct {
	Before int8 `json:"before,omitempty" yard:"1"`
	*Embedded
	After string `json:"after" yard:"2"`
}

// Embedded is part of Embedding.
type Embedded struct {
	*Innermost
	List []string `json:"list,omitempty" yard:"3"`
}

// Innermost is part of Embedded.
type Innermost struct {
	Flag bool   `json:"flag" yard:"4"`
	Size uint16 `json:"size,omitzero,string" yard:"5"`
}

// LongKeys has a key that is longer than one vector, and one that is longer than two.
type LongKeys struct {
	One int  `json:"a_key_that_is_longer_than_one_vector_is" yard:"1"`
	Two *int `json:"a_key_that_is_so_long_that_it_does_not_even_fit_in_two_whole_vectors,omitempty" yard:"2"`
}

// A Stamp has the methods of the time that it embeds.
type Stamp struct{ time.Time }

// Randomize gives it a random offset, and now and then a year that RFC 3339 lacks.
func (t *Stamp) Randomize(s *Source) {
	zone := time.FixedZone("", []int{0, 0, 3600, -19800, 45}[s.IntN(5)])
	t.Time = time.Unix(s.Int64N(26e10), s.Int64N(1e9)*s.Int64N(2)).In(zone)
}

// An Unreliable has a marshaler that fails for some values, and writes odd JSON for others.
type Unreliable struct{ N uint8 }

// MarshalJSON implements json.Marshaler.
func (u Unreliable) MarshalJSON() ([]byte, error) {
	switch u.N % 32 {
	case 30:
		return nil, errors.New("it failed")
	case 31:
		return []byte(`{"unfinished"`), nil
	}
	texts := []string{`"plain"`, `"<b>"`, ` { "a" : [ 1, {} ] } `, `-1.5e3`, `null`, `[]`}
	return []byte(texts[int(u.N)%len(texts)]), nil
}

// A ByPointer has a marshaler that encoding/json calls only for a value that has an address.
type ByPointer struct {
	N int `yard:"1"`
}

// MarshalText implements encoding.TextMarshaler.
func (p *ByPointer) MarshalText() ([]byte, error) { return fmt.Append(nil, "<", p.N), nil }

// A ZeroWhenOdd has its own idea of what omitzero leaves out.
type ZeroWhenOdd int

// IsZero reports whether the number is odd.
func (z ZeroWhenOdd) IsZero() bool { return z%2 != 0 }

// A Chain is a recursive type.
type Chain struct {
	Next *Chain  `json:"next,omitempty" yard:"1"`
	List []Chain `json:"list" yard:"2"`
}

// Randomize makes a chain that may be deeper than the assembly's stack of frames.
func (c *Chain) Randomize(s *Source) {
	for range s.IntN(24) {
		if s.IntN(2) == 0 {
			*c = Chain{Next: new(*c)}
		} else {
			*c = Chain{List: []Chain{{}, *c}}
		}
	}
}

// An AnyFloat is now and then a negative zero, or not finite.
type AnyFloat float64

// Randomize gives it a random value.
func (f *AnyFloat) Randomize(s *Source) {
	*f = AnyFloat([]float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 1e21, 1e-7, 0.1, 5e-324, 100}[s.IntN(8)])
}

// An AnyBytes is a string that is now and then not UTF-8.
type AnyBytes string

// Randomize gives it a random value.
func (b *AnyBytes) Randomize(s *Source) {
	*b = AnyBytes(s.Text() + s.pick("", "", "\xff", "\xe2\x80") + s.Text())
}

// A Holder has an interface with any type in it.
type Holder struct {
	Held any `json:"held" yard:"1"`
}

// Randomize puts in a random struct, or a pointer to one.
func (h *Holder) Randomize(s *Source) {
	h.Held = s.Value(s.Struct(Unusual, 0))
	if s.IntN(2) == 0 {
		h.Held = reflect.ValueOf(h.Held).Elem().Interface()
	}
}
