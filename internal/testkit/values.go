package testkit

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
)

var scalarTypes = []reflect.Type{
	reflect.TypeFor[string](), reflect.TypeFor[string](), reflect.TypeFor[string](), reflect.TypeFor[bool](), reflect.TypeFor[[]byte](),
	reflect.TypeFor[int](), reflect.TypeFor[int8](), reflect.TypeFor[int16](), reflect.TypeFor[int32](), reflect.TypeFor[int64](),
	reflect.TypeFor[uint](), reflect.TypeFor[uint16](), reflect.TypeFor[uint32](), reflect.TypeFor[uint64](),
	reflect.TypeFor[float32](), reflect.TypeFor[float64](), reflect.TypeFor[float64](), reflect.TypeFor[time.Time](),
}

// A Universe says what random types may hold beyond scalars, containers and pointers.
type Universe struct {
	Leaves  []reflect.Type
	Options []string // Options are those of the json tag.
	// MoreLeaves makes a quarter of the types Leaves, in place of a sixteenth.
	MoreLeaves bool
}

// Struct returns a random struct type, with numbers in its yard tags.
func (s *Source) Struct(u Universe, depth int) reflect.Type {
	fields, number := make([]reflect.StructField, s.IntN([]int{4, 8, 8, 30}[s.IntN(2+min(depth, 2))])), 0
	for i := range fields {
		number += 1 + s.IntN([]int{1, 1, 1, 3, 500}[s.IntN(5)])
		name := s.pick("k", "k", "key_", "é", "a<b>", "a_name_of_middling_size", "a_name_that_is_longer_than_any_padded_key") + strconv.Itoa(i)
		option := s.pick(append([]string{"", ""}, u.Options...)...)
		fields[i] = reflect.StructField{
			Name: "F" + strconv.Itoa(i), Type: s.typeOf(u, depth), Tag: reflect.StructTag(fmt.Sprintf(`json:"%s,%s" yard:"%d"`, name, option, number)),
		}
	}
	return reflect.StructOf(fields)
}

func (s *Source) typeOf(u Universe, depth int) reflect.Type {
	switch choice := s.IntN(16); {
	case choice == 0 && len(u.Leaves) > 0, choice > 12 && u.MoreLeaves:
		return u.Leaves[s.IntN(len(u.Leaves))]
	case depth == 0 || choice > 7:
		return scalarTypes[s.IntN(len(scalarTypes))]
	case choice <= 1:
		return s.Struct(u, depth-1)
	case choice <= 4:
		return reflect.SliceOf(s.typeOf(u, depth-1))
	case choice == 5:
		return reflect.PointerTo(s.typeOf(u, depth-1))
	case choice == 6:
		return reflect.ArrayOf(1+s.IntN(3), s.typeOf(u, depth-1))
	}
	return reflect.MapOf(scalarTypes[[]int{0, 0, 6, 13}[s.IntN(4)]], s.typeOf(u, depth-1))
}

// Value returns a pointer to a random value of type t, which every format can carry
// exactly: no slice or map is empty but not nil, and no pointer leads to a nil.
func (s *Source) Value(t reflect.Type) any {
	v := reflect.New(t)
	s.fill(v.Elem(), true)
	return v.Interface()
}

// Text returns a string of valid UTF-8.
func (s *Source) Text() (text string) {
	if s.IntN(2) == 0 {
		return "The quick brown fox jumps over the lazy dog, and then does it again at greater length."[:s.IntN(80)]
	}
	_ = json.Unmarshal([]byte(s.Quoted()), &text)
	return text + s.pick("", "", "", "<&>", "\u2028", "—")
}

func (s *Source) fill(v reflect.Value, mayBeZero bool) {
	// Protobuf's lists cannot hold a nil message.
	inner := func(v reflect.Value) { s.fill(v, v.Kind() != reflect.Pointer && v.Kind() != reflect.Array) }
	bits := s.Uint64()
	hasParts := v.Kind() == reflect.Struct || v.Kind() == reflect.Array
	isJSONText := v.Type() == reflect.TypeFor[json.Number]() || v.Type() == reflect.TypeFor[json.RawMessage]()
	if mayBeZero && s.IntN(6) == 0 && !hasParts && !isJSONText {
		return
	}
	switch p := v.Addr().Interface().(type) {
	case *time.Time:
		*p = time.Unix(s.Int64N(1<<(20+s.IntN(16)))-1<<24, s.Int64N(1e9)*s.Int64N(2)).UTC()
		return
	case *json.Number:
		*p = json.Number(s.pick("0", "-12", "1.10", "0.5", "123456789012345678901234567890", "0.1234567890123456789012"))
		return
	case *json.RawMessage:
		*p = json.RawMessage(s.pick(`{"a":[1,2.5,null]}`, `"x"`, `19.90`, `[]`))
		return
	case *any:
		*p = []any{s.Text(), 0.5, true, []any{"x", nil}, map[string]any{"k": s.Text()}}[s.IntN(5)]
		return
	case interface{ Randomize(*Source) }:
		p.Randomize(s)
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(bits&1 == 1)
	case v.CanInt():
		v.SetInt(int64(bits) >> (64 - 1 - s.IntN(v.Type().Bits())))
	case v.CanUint():
		v.SetUint(bits >> (64 - 1 - s.IntN(v.Type().Bits())))
	case v.CanFloat():
		v.SetFloat([]float64{float64(s.IntN(1e6)) / 100, s.NormFloat64(), math.Ldexp(s.Float64()-0.5, s.IntN(200)-100), 1}[s.IntN(4)])
	case kind == reflect.String:
		v.SetString(s.Text())
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		s.fill(v.Elem(), false)
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range 1 + s.IntN(3) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			inner(key)
			inner(value)
			v.SetMapIndex(key, value)
		}
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" || field.Anonymous && field.Type.Kind() == reflect.Struct {
				s.fill(value, true)
			}
		}
	default:
		if kind == reflect.Slice {
			n := 1 + s.IntN(3)
			if v.Type().Elem().Kind() <= reflect.Float64 {
				n += s.length() * 2
			}
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			inner(v.Index(i))
		}
	}
}
