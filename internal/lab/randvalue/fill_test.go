package randvalue

import (
	"encoding/json"
	"errors"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

type Inner struct{ N int8 }

type node struct {
	*Inner
	Flag   *bool
	Tags   []string
	Next   []*node `json:",omitempty"`
	At     time.Time
	F      float64
	U      uint16
	Secret string `json:"-"`
}

func TestEachStyleHasItsAwkwardValue(t *testing.T) {
	for style, want := range map[Style]string{
		Plain: `{"N":1,"Flag":true,"Tags":["text"],"Next":[{"N":1,"Flag":true,"Tags":["text"],"At"`, Unset: `{"Flag":null,"Tags":null,`,
		Zeros: `"Flag":false`, Empty: `"Tags":[],"Next":[{`, EmptyAtTop: `"Tags":[],"At"`, Offsets: `+08:15"`, Nanoseconds: ".123456789Z",
		Largest: `"U":65535`, Smallest: `"N":-128`, LongFloats: "0.12345678901234568", NegativeZero: `"F":-0`, OddText: `\u0000`,
	} {
		v := New(reflect.TypeFor[node](), style, 1).(*node)
		if data, err := json.Marshal(v); err != nil || !strings.Contains(string(data), want) || v.Secret != "" {
			t.Errorf("style %d: no %s in %s (%v)", style, want, data, err)
		}
	}
	if v := New(reflect.TypeFor[node](), Secrets, 1).(*node); v.Secret != Secret || v.Next[0].Secret != Secret || v.Tags[0] == Secret {
		t.Errorf("got %+v", v)
	}
}

type touchy struct{ n int }

func (touchy) MarshalJSON() ([]byte, error)  { return []byte("0"), nil }
func (t *touchy) UnmarshalJSON([]byte) error { t.n++; panic("no") }

func TestCustomTypesGetValuesThatTheyAccept(t *testing.T) {
	type custom struct {
		Addr   netip.Addr
		Big    *big.Int
		Raw    json.RawMessage
		Touchy touchy
	}
	v := New(reflect.TypeFor[custom](), Plain, 1).(*custom)
	if !v.Addr.IsValid() || v.Big.Sign() == 0 || !json.Valid(v.Raw) || v.Touchy.n != 0 {
		t.Errorf("got %+v", v)
	}
}

type person struct {
	Name string
	Age  int
}

func (p *person) UnmarshalJSON(data []byte) error {
	type plain person
	if err := json.Unmarshal(data, (*plain)(p)); err != nil {
		return err
	}
	if p.Age < 1 || p.Age > 150 {
		return errors.New("no such age")
	}
	return nil
}

func TestATypeWithLimitsIsFilledWithinThem(t *testing.T) {
	for seed := range uint64(50) {
		if p := New(reflect.TypeFor[person](), Varied, seed).(*person); p.Name == "" || p.Age < 1 || p.Age > 150 {
			t.Fatalf("seed %d: got %+v", seed, p)
		}
	}
}

func TestARequiredPointerIsSet(t *testing.T) {
	type chain struct {
		N    *int   `yard:"1,required"`
		Next *chain `yard:"2,required"`
	}
	for seed := range uint64(50) {
		if v := New(reflect.TypeFor[chain](), Varied, seed).(*chain); v.N == nil || v.Next == nil || v.Next.N == nil {
			t.Fatalf("seed %d: got %+v", seed, v)
		}
	}
}

func TestTheSeedDecidesTheValue(t *testing.T) {
	type tree map[string][]tree
	for _, goType := range []reflect.Type{reflect.TypeFor[node](), reflect.TypeFor[tree]()} {
		if first := New(goType, Varied, 1); !reflect.DeepEqual(first, New(goType, Varied, 1)) || reflect.DeepEqual(first, New(goType, Varied, 2)) {
			t.Errorf("%v: got %+v", goType, first)
		}
	}
}
