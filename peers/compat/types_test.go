package compat

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// level has only text methods, which one library calls and the other ignores.
type level int

func (l level) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "L%d", int(l)), nil }

func (l *level) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(strings.TrimPrefix(string(text), "L"))
	*l = level(n)
	return err
}

// blob has binary methods, whose result can be empty.
type blob struct{ text string }

func (b blob) MarshalBinary() ([]byte, error) { return []byte(b.text), nil }

func (b *blob) UnmarshalBinary(data []byte) error {
	b.text = string(data)
	return nil
}

// tiny has each format's own methods. Both spell a number below 24 alike.
type tiny struct{ n uint8 }

func (t tiny) MarshalCBOR() ([]byte, error)        { return []byte{t.n}, nil }
func (t tiny) MarshalMsgpack() ([]byte, error)     { return []byte{t.n}, nil }
func (t *tiny) UnmarshalMsgpack(data []byte) error { return t.UnmarshalCBOR(data) }

func (t *tiny) UnmarshalCBOR(data []byte) error {
	if len(data) != 1 {
		return errors.New("not tiny")
	}
	t.n = data[0]
	return nil
}

// odd counts as zero by a rule of its own.
type odd int8

func (o odd) IsZero() bool { return o%2 == 0 }

// jsonOnly has JSON methods, which both libraries ignore.
type jsonOnly struct{ N int }

func (jsonOnly) MarshalJSON() ([]byte, error) { return []byte(`"never"`), nil }
func (*jsonOnly) UnmarshalJSON([]byte) error  { return errors.New("never") }

type (
	namedByte uint8
	stamp     struct{ time.Time }
)

var (
	keyTypes = typesOf("", 0, int8(0), uint32(0), int64(0), false, level(0), uuid.UUID{})
	leaves   = append(typesOf(
		"", "", false, 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0,
		[]byte{}, []namedByte{}, [3]byte{}, []string{}, map[string]string{}, map[string]any{}, struct{}{},
		time.Time{}, time.Duration(0), json.Number(""), json.RawMessage{}, stamp{}, &big.Int{}, &url.URL{}, net.IP{}, netip.Addr{},
		uuid.UUID{}, decimal.Decimal{}, level(0), blob{}, tiny{}, odd(0), jsonOnly{},
	), reflect.TypeFor[any]())
)

func typesOf(values ...any) (types []reflect.Type) {
	for _, v := range values {
		types = append(types, reflect.TypeOf(v))
	}
	return types
}

// A source makes random types with random tags, and values of them.
type source struct {
	*rand.Rand
	fields int // It counts the fields so far, to give each a name of its own.
	// smallMaps keeps maps to one entry, so that their order cannot differ.
	smallMaps bool
}

func pick[T any](s *source, choices ...T) T { return choices[s.IntN(len(choices))] }

func (s *source) goType(depth int) reflect.Type {
	if depth == 0 {
		return pick(s, leaves...)
	}
	switch s.IntN(10) {
	case 0:
		return reflect.SliceOf(s.goType(depth - 1))
	case 1:
		return reflect.ArrayOf(s.IntN(3), s.goType(depth-1))
	case 2:
		return reflect.MapOf(pick(s, keyTypes...), s.goType(depth-1))
	case 3:
		return reflect.PointerTo(s.goType(depth - 1))
	case 4, 5:
		return s.structType(depth - 1)
	}
	return pick(s, leaves...)
}

func (s *source) structType(depth int) reflect.Type {
	var fields []reflect.StructField
	hidden := func(name string, tag reflect.StructTag) {
		fields = append(fields, reflect.StructField{Name: name, PkgPath: "compat", Type: reflect.TypeFor[struct{}](), Tag: tag})
	}
	if s.IntN(6) == 0 {
		hidden("_", `cbor:",toarray"`)
	}
	if s.IntN(5) == 0 {
		hidden("_msgpack", pick[reflect.StructTag](s, `msgpack:",as_array"`, `msgpack:",omitempty"`, `msgpack:",asArray,omitempty"`))
	}
	for range pick(s, 0, 1, 2, 3, 5, 8, 26) {
		s.fields++
		f := reflect.StructField{Name: fmt.Sprint("F", s.fields), Type: s.goType(depth), Tag: s.tags()}
		if depth > 0 && s.IntN(6) == 0 {
			f.Anonymous, f.Type = true, s.structType(depth-1)
			f.Tag = pick(s, "", "", `msgpack:",noinline"`, `msgpack:",inline" cbor:",omitempty"`, f.Tag)
			// vmihailenco/msgpack panics on a pointer with the inline option.
			if s.IntN(2) == 0 && !strings.Contains(string(f.Tag), `",inline`) {
				f.Type = reflect.PointerTo(f.Type)
			}
		}
		fields = append(fields, f)
	}
	return reflect.StructOf(fields)
}

// tags draws names from a small set, so that some clash.
func (s *source) tags() reflect.StructTag {
	name := func() string {
		return pick(s, "", "", "a", "A", "b", "id", "1", "é", "a_name_that_is_longer_than_thirty_two_bytes", fmt.Sprint("n", s.fields), fmt.Sprint("n", s.fields))
	}
	var tags []string
	add := func(key string, choices ...string) {
		if s.IntN(2) == 0 {
			tags = append(tags, fmt.Sprintf("%s:%q", key, pick(s, choices...)))
		}
	}
	intKey := fmt.Sprint(pick(s, 1, 2, -1, -300, 70000, s.fields), ",keyasint")
	add("json", name(), name()+",omitempty", name()+",omitzero", name()+",string", "-", "-,")
	add("cbor", name(), name()+",omitempty", name()+",omitzero", name()+",omitempty,omitzero", intKey, intKey+",omitempty", "-")
	add("msgpack", name(), name()+",omitempty", name()+", omitempty", name()+",alias:b", "alias:old", "'x,y'", "-")
	return reflect.StructTag(strings.Join(tags, " "))
}

func (s *source) integer() int64 { return int64(s.Uint64()) >> s.IntN(64) }

func (s *source) text() string { return pick(s, "", "a", "héllo", strings.Repeat("x", s.IntN(300))) }

func (s *source) time() time.Time {
	return pick(s, time.Time{}, time.Unix(s.Int64N(1<<32), 0), time.Unix(s.Int64N(1<<35)-1<<33, s.Int64N(1e9))).In(pick(s, time.UTC, time.FixedZone("", 3600)))
}

// special returns a value for a type that cannot be filled by its kind, or nil.
func (s *source) special(t reflect.Type) any {
	switch reflect.Zero(t).Interface().(type) {
	case time.Time:
		return s.time()
	case big.Int:
		return *new(big.Int).Lsh(big.NewInt(s.integer()), uint(s.IntN(3)*20))
	case url.URL:
		return url.URL{Scheme: "https", Host: "example.com", Path: "/a"}
	case net.IP:
		return pick(s, nil, net.IPv4(10, 0, 0, 1))
	case netip.Addr:
		return pick(s, netip.Addr{}, netip.MustParseAddr("10.0.0.1"), netip.IPv6Loopback())
	case decimal.Decimal:
		return decimal.New(s.integer(), -2)
	case blob:
		return blob{s.text()}
	case tiny:
		return tiny{uint8(s.IntN(24))}
	}
	return nil
}

func (s *source) count(isMap bool) int {
	if isMap && s.smallMaps {
		return s.IntN(2)
	}
	return pick(s, 0, 1, 2, 3)
}

func (s *source) fill(v reflect.Value, depth int) {
	t := v.Type()
	if special := s.special(t); special != nil {
		v.Set(reflect.ValueOf(special))
		return
	}
	made := func(t reflect.Type) reflect.Value {
		part := reflect.New(t).Elem()
		s.fill(part, depth-1)
		return part
	}
	if t.Kind() != reflect.Struct && s.IntN(4) == 0 {
		return
	}
	switch t.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(s.text())
	case reflect.Float32, reflect.Float64:
		v.SetFloat(pick(s, 1, -2.5, s.NormFloat64(), math.Inf(-1), math.Copysign(0, -1)))
	case reflect.Pointer:
		// What vmihailenco/msgpack writes for a pointer to a nil slice with a marshaler depends on the types that it has seen before.
		if target := made(t.Elem()); target.Type() != reflect.TypeFor[net.IP]() || !target.IsNil() {
			v.Set(target.Addr())
		}
	case reflect.Interface:
		if depth > 0 {
			v.Set(made(pick(s, typesOf("", false, 0, int16(0), int64(0), uint64(0), float32(0), 0.0, []byte{}, time.Time{}, []any{}, map[string]any{}, odd(0))...)))
		}
	case reflect.Slice:
		n := s.count(false)
		v.Set(reflect.MakeSlice(t, n, n))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			s.fill(v.Index(i), depth-1)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range s.count(true) {
			v.SetMapIndex(made(t.Key()), made(t.Elem()))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				s.fill(field, depth)
			}
		}
	default:
		if v.CanInt() {
			v.SetInt(s.integer())
		} else {
			v.SetUint(uint64(s.integer()))
		}
	}
}
