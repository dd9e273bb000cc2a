package json_test

import (
	"bytes"
	"encoding"
	std "encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// sameError reports whether err is nil when want is, and otherwise wraps an error like it.
func sameError(err, want error) bool {
	switch want := want.(type) { //nolint:errorlint // encoding/json's errors are not wrapped.
	case *std.SyntaxError:
		got, ok := errors.AsType[*json.SyntaxError](err)
		return ok && *got == *want
	case *std.UnmarshalTypeError:
		got, ok := errors.AsType[*json.UnmarshalTypeError](err)
		return ok && got.Value == want.Value && strings.TrimLeft(got.Type.String(), "*") == strings.TrimLeft(want.Type.String(), "*")
	case *std.MarshalerError, *std.UnsupportedTypeError, *std.UnsupportedValueError, *std.InvalidUnmarshalError:
		return errors.As(err, reflect.New(reflect.TypeOf(want)).Interface())
	}
	return (err == nil) == (want == nil)
}

func marshalsAlike(t *testing.T, v any) []byte {
	t.Helper()
	want, wantErr := std.Marshal(v)
	testkit.OnEachKernel(func(level simd.Level) {
		if got, err := json.Marshal(v); !bytes.Equal(got, want) || !sameError(err, wantErr) {
			t.Fatalf("%s, %T:\n got %.2000s (%v)\nwant %.2000s (%v)", level, v, got, err, want, wantErr)
		}
	})
	return want
}

func unmarshalsAlike(t *testing.T, data []byte, fresh func() any) {
	t.Helper()
	got, want := fresh(), fresh()
	err, wantErr := json.Unmarshal(data, got), std.Unmarshal(data, want)
	if !sameError(err, wantErr) || err == nil && !reflect.DeepEqual(got, want) {
		t.Fatalf("%.2000q into %T:\n got %+v (%v)\nwant %+v (%v)", data, got, got, err, want, wantErr)
	}
}

func TestRandomTypesAgreeWithEncodingJSON(t *testing.T) {
	source := testkit.NewSource(1)
	for range testkit.Cases(700) {
		goType := source.Struct(testkit.Everything, 3)
		v, seed := source.Value(goType), source.Uint64()
		data := marshalsAlike(t, v)
		marshalsAlike(t, reflect.ValueOf(v).Elem().Interface())
		empty := func() any { return reflect.New(goType).Interface() }
		unmarshalsAlike(t, data, empty)
		unmarshalsAlike(t, data, func() any { return testkit.NewSource(seed).Value(goType) })
		unmarshalsAlike(t, data, func() any { return new(any) })
		unmarshalsAlike(t, bytes.ReplaceAll(data, []byte(`"k`), []byte(`"\u212a`)), empty)
		unmarshalsAlike(t, marshalsAlike(t, source.Value(source.Struct(testkit.Everything, 2))), empty)
		for range 10 {
			unmarshalsAlike(t, source.Damage(data), empty)
		}
	}
}

func TestUnusualTypesAreWrittenAsByEncodingJSONWithEachSetting(t *testing.T) {
	type settable interface {
		Encode(any) error
		SetEscapeHTML(bool)
		SetIndent(prefix, indent string)
	}
	source := testkit.NewSource(3)
	for range testkit.Cases(1500) {
		v := source.Value(source.Struct(testkit.Unusual, source.IntN(3)))
		if source.IntN(2) == 0 {
			v = reflect.ValueOf(v).Elem().Interface()
		}
		escapes, prefix, indent := source.IntN(2) == 0, []string{"", "> "}[source.IntN(2)], []string{"", "\t", "   "}[source.IntN(3)]
		write := func(e settable) error {
			e.SetEscapeHTML(escapes)
			e.SetIndent(prefix, indent)
			return e.Encode(v)
		}
		var want bytes.Buffer
		wantErr := write(std.NewEncoder(&want))
		testkit.OnEachKernel(func(level simd.Level) {
			var got bytes.Buffer
			err := write(json.NewEncoder(&got))
			if got.String() != want.String() || !sameError(err, wantErr) {
				t.Fatalf("%s, %T:\n got %.2000s (%v)\nwant %.2000s (%v)", level, v, &got, err, &want, wantErr)
			}
		})
	}
}

func TestQuotedIntegersAreReadAsByEncodingJSON(t *testing.T) {
	type quoted struct {
		Signed   int64  `json:"s,string"`
		Unsigned uint64 `json:"u,string"`
		Small    int8   `json:"b,string"`
	}
	texts := []string{"0", "007", "-7", "+7", "", "1x", "1.0", "300", "9223372036854775807", "9223372036854775808", "18446744073709551616"}
	for _, key := range []string{"s", "u", "b"} {
		for _, text := range texts {
			unmarshalsAlike(t, fmt.Appendf(nil, `{%q:%q}`, key, text), func() any { return new(quoted) })
		}
	}
}

type (
	promotedTime       struct{ time.Time }
	twicePromotedTime  struct{ testkit.Stamp }
	ownTime            struct{ time.Time }
	ownTimeByPointer   struct{ time.Time }
	promotedOwnTime    struct{ ownTime }
	genericTime[T any] struct{ time.Time }
)

func (ownTime) MarshalJSON() ([]byte, error)           { return []byte(`"own"`), nil }
func (*ownTimeByPointer) MarshalJSON() ([]byte, error) { return []byte(`"by pointer"`), nil }
func (genericTime[T]) MarshalJSON() ([]byte, error)    { return []byte(`"generic"`), nil }

func TestAnEmbeddedTimeDoesNotHideATypesOwnMarshaler(t *testing.T) {
	now := time.Date(2024, 2, 29, 1, 2, 3, 4000, time.UTC)
	for _, v := range []any{
		&promotedTime{now}, &twicePromotedTime{testkit.Stamp{Time: now}}, &ownTime{now}, &ownTimeByPointer{now},
		&promotedOwnTime{ownTime{now}}, &genericTime[int]{now}, &struct{ *time.Time }{&now}, &promotedTime{now.AddDate(9000, 0, 0)},
	} {
		marshalsAlike(t, v)
		marshalsAlike(t, reflect.ValueOf(v).Elem().Interface())
	}
}

type (
	byPointer struct{ N int }
	level     uint8
	word      string
	spaced    struct{}
	A         struct{ X, Y, Only int }
	B         struct {
		X int
		Z int `json:"Y"`
	}
	c              struct{ Deep int }
	viaD           struct{ c }
	viaE           struct{ c }
	pointed        *big.Int
	zeroish        struct{ N int }
	generic[T any] struct{ V T }
)

func (p *byPointer) MarshalJSON() ([]byte, error) { return fmt.Append(nil, p.N), nil }
func (l level) MarshalText() ([]byte, error)      { return fmt.Append(nil, "<", uint8(l)), nil }
func (w word) MarshalText() ([]byte, error)       { return []byte("ignored in keys"), nil }
func (spaced) MarshalJSON() ([]byte, error)       { return []byte(" [ \"<\xff\u2028\" , 1 ] "), nil }
func (z *zeroish) IsZero() bool                   { return z.N < 0 }

type awkward struct {
	A
	*B
	viaD
	viaE
	Dash     int `json:"-,"`
	Skipped  int `json:"-"`
	BadName  int `json:"a\\b"`
	Unnamed  struct{ time.Time }
	Pointed  pointed
	Method   byPointer
	Levels   []level
	Keys     map[word]level
	Times    map[time.Time]int
	Spaced   spaced
	Face     std.Marshaler
	Text     encoding.TextMarshaler
	Any      any
	Zero     zeroish    `json:",omitzero"`
	ZeroTime time.Time  `json:",omitzero"`
	Float    float64    `json:",omitempty"`
	Quoted   *string    `json:",string"`
	QNumber  std.Number `json:",string"`
	QFloat   float32    `json:",string"`
	QBool    bool       `json:",string"`
	QID      level      `json:",string"`
	Generic  generic[[]uint8]
	Array    [2]int
	Straße   int
}

func TestAwkwardValuesMarshalAlike(t *testing.T) {
	full := awkward{
		A: A{1, 2, 3}, B: &B{4, 5}, Pointed: big.NewInt(7), Method: byPointer{8}, Levels: []level{1}, Keys: map[word]level{"b": 1, "a": 2},
		Times: map[time.Time]int{{}: 1}, Face: spaced{}, Text: level(3), Any: byPointer{9}, Zero: zeroish{-1}, Float: math.Copysign(0, -1),
		Quoted: new("\"<\xff"), QNumber: "1e3", QFloat: 1e-7,
	}
	for _, v := range []any{
		nil, full, &full, &awkward{}, []awkward{full}, map[string]awkward{"": full}, [1]byPointer{}, (*awkward)(nil), std.RawMessage(nil),
		math.NaN(), &[]float32{float32(math.Inf(1))}, make(chan int), map[float64]int(nil), []func(){}, std.Number("x"), std.RawMessage("{"),
		time.Date(10_000, 1, 1, 0, 0, 0, 0, time.UTC), new(strings.Repeat("é\xff", 100) + "\u2029\x7f"), 1e21, 1e20, 1e-6, &[]uintptr{1},
	} {
		marshalsAlike(t, v)
	}
}

var awkwardInputs = []string{
	`{"x":1,"Y":2,"ONLY":3,"Deep":4,"-":5,"BadName":6,"STRAßE":7}`, `{"Unnamed":"2024-01-01T00:00:00Z"}`, `{"Pointed":7}`, `{"Levels":"AQI="}`,
	`{"Levels":[1,300]}`, `{"Keys":{"a\ud800":1}}`, `{"Times":{"2024-01-01T00:00:00+01:00":1}}`, `{"Face":1}`, `{"Face":null,"Text":null}`,
	`{"Any":{"X":1e400}}`, `{"Quoted":"\"a\\n\"","QNumber":"12x","QFloat":"-0x1p2","QBool":"true","QID":"7"}`, `{"Quoted":"null","QBool":null}`,
	`{"Quoted":"a"}`, `{"QFloat":1}`, `{"QBool":""}`, `{"QNumber":"\"1\""}`, `{"Generic":{"v":"AQ\nI="}}`, `{"Generic":{"v":"A"}}`, `{"Array":[1,2,"x"]}`,
	`{"Array":[],"Float":1e-400,"ZeroTime":null}`, "{\"Any\":\"\xff\xc3\\n\",\"\xff\":1}", `{"Float":"1","Dash":[}`, `null`, `[]`, ` `, `{"Any":null}`,
	`{"X":-0,"Only":1.0}`, `{"ZeroTime":"yesterday"}`, `{"Levels":[],"Keys":null}`,
}

func unmarshalsAwkwardly(t *testing.T, data []byte) {
	unmarshalsAlike(t, data, func() any { return new(awkward) })
	unmarshalsAlike(t, data, func() any { return &awkward{Any: &A{Y: 1}, Array: [2]int{8, 9}, Levels: []level{5}, Quoted: new("")} })
	unmarshalsAlike(t, data, func() any { return new(map[int8]*std.RawMessage) })
	unmarshalsAlike(t, data, func() any { return new([]float32) })
	unmarshalsAlike(t, data, func() any { return new(struct{ *c }) })
	unmarshalsAlike(t, data, func() any { return new(any) })
}

func TestAwkwardInputUnmarshalsAlike(t *testing.T) {
	for _, text := range awkwardInputs {
		unmarshalsAwkwardly(t, []byte(text))
	}
	for _, target := range []any{nil, 1, (*int)(nil)} {
		unmarshalsAlike(t, []byte("1"), func() any { return target })
	}
}

func TestATypeErrorHasTheFieldsOfEncodingJSON(t *testing.T) {
	type order struct{ Items []struct{ A } }
	data := []byte(` {"items": [{}, {"only": "x"}]}`)
	got, _ := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, new(order)))
	if want, _ := errors.AsType[*std.UnmarshalTypeError](std.Unmarshal(data, new(order))); got == nil || *got != *want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func reformatsAlike(t *testing.T, data []byte) {
	data = bytes.TrimRight(data, " ") // Go 1.27's Indent takes the spaces after a last line feed for an indent.
	var got, want bytes.Buffer
	json.HTMLEscape(&got, data)
	std.HTMLEscape(&want, data)
	if (json.Compact(&got, data) == nil) != (std.Compact(&want, data) == nil) || json.Valid(data) != std.Valid(data) ||
		len(data) < 2000 && (json.Indent(&got, data, ">", "\t") == nil) != (std.Indent(&want, data, ">", "\t") == nil) || got.String() != want.String() {
		t.Fatalf("%q:\n got %q\nwant %q", data, &got, &want)
	}
}

func TestReformattingAgreesWithEncodingJSON(t *testing.T) {
	source := testkit.NewSource(2)
	for range testkit.Cases(2000) {
		data := source.Document(1 + source.IntN(10))
		reformatsAlike(t, data)
		reformatsAlike(t, source.Damage(data))
	}
}

func FuzzJSON(f *testing.F) {
	for _, text := range awkwardInputs {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		unmarshalsAwkwardly(t, data)
		reformatsAlike(t, data)
		decodesAlike(t, data, uint64(len(data)))
	})
}
