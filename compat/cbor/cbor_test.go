package cbor_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/compat/cbor"
	"github.com/marshalyard/yard/internal/testkit"
)

// The package peers/compat compares this one with the library itself. The tests here need no other module.

type (
	Base   struct{ ID, Rank int }
	Claims struct {
		Issuer string    `cbor:"1,keyasint"`
		Expiry time.Time `cbor:"4,keyasint,omitempty"`
		Secret string    `json:"secret" cbor:"-"`
		Note   string    `json:"note,omitempty"`
	}
	point struct {
		_ struct{} `cbor:",toarray"`
		*Base
		X float32
	}
)

func Example() {
	data, _ := cbor.Marshal(Claims{Issuer: "me", Expiry: time.Unix(9, 0), Secret: "key"})
	fmt.Printf("%x\n", data)
	// Output: a201626d650409
}

func TestValuesHaveTheLibrarysBytes(t *testing.T) {
	testkit.EachKernel(t, func(t *testing.T) {
		for want, v := range map[string]any{
			"a2016004f6":             Claims{},
			"830102fa3f800000":       point{Base: &Base{1, 2}, X: 1},
			"f97c00":                 math.Inf(1),
			"c249010000000000000000": *new(big.Int).Lsh(big.NewInt(1), 64),
			"d903e86161":             cbor.Tag{Number: 1000, Content: "a"},
			"d903e801":               cbor.RawTag{Number: 1000, Content: []byte{1}},
			"a1416101":               map[cbor.ByteString]int{"a": 1},
			"a0": struct {
				Raw cbor.RawMessage `cbor:",omitempty"`
			}{},
			"f8ff": cbor.SimpleValue(255),
			"8101": []cbor.RawMessage{{1}},
		} {
			data, err := cbor.Marshal(v)
			back := reflect.New(reflect.TypeOf(v))
			err = errors.Join(err, cbor.Unmarshal(data, back.Interface()))
			if err != nil || hex.EncodeToString(data) != want || !reflect.DeepEqual(back.Elem().Interface(), v) {
				t.Errorf("%+v gave %x and %+v, %v; want %s", v, data, back.Elem(), err, want)
			}
		}
		if data, err := cbor.Marshal(point{}); hex.EncodeToString(data) != "83f6f6fa00000000" {
			t.Errorf("a nil embedded pointer gave %x, %v", data, err)
		}
	})
}

func TestTheFirstOfRepeatedKeysWins(t *testing.T) {
	for _, width := range []int{2, 300} {
		var fields []reflect.StructField
		for i := range width {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[int]()})
		}
		last := fields[width-1].Name
		key := string(rune(0x60+len(last))) + last
		got := reflect.New(reflect.StructOf(fields))
		err := cbor.Unmarshal([]byte("\xa3"+key+"\x01"+key+"\x02"+key[:1]+strings.ToLower(last)+"\x03"), got.Interface())
		if err != nil || got.Elem().Field(width-1).Int() != 1 {
			t.Errorf("of %d fields the last is %v, %v", width, got.Elem().Field(width-1), err)
		}
	}
}

func TestHostileInputIsAnError(t *testing.T) {
	for input, want := range map[string]error{
		strings.Repeat("\x81", 1<<20):          codec.ErrTooDeep,
		strings.Repeat("\xd8\x63", 1<<20):      codec.ErrTooDeep,
		"\xa1" + strings.Repeat("\xc6", 1<<20): codec.ErrTooDeep,
		"\x9b\x00\x00\x10\x00\x00\x00\x00\x00": codec.ErrSyntax,
		"":                                     io.EOF,
		"\xa1\x80\x01":                         codec.ErrKind,
		"\x01\x02":                             codec.ErrSyntax,
	} {
		if err := cbor.Unmarshal([]byte(input), new(any)); !errors.Is(err, want) {
			t.Errorf("%.12x gave %.200v, want %v", input, err, want)
		}
	}
	cycle := &cbor.Tag{Number: 99}
	cycle.Content = cycle
	if _, err := cbor.Marshal(cycle); !errors.Is(err, codec.ErrTooDeep) {
		t.Errorf("a cycle gave %.200v", err)
	}
}

func TestASequenceIsReadValueByValue(t *testing.T) {
	var stream bytes.Buffer
	e := cbor.NewEncoder(&stream)
	var first, second Claims
	err := errors.Join(e.Encode(Claims{Issuer: "a"}), e.Encode(Claims{Issuer: "b"}))
	rest, firstErr := cbor.UnmarshalFirst(stream.Bytes(), &first)
	d := cbor.NewDecoder(bytes.NewReader(rest))
	if err := errors.Join(err, firstErr, d.Decode(&second)); err != nil || first.Issuer+second.Issuer != "ab" {
		t.Errorf("got %v and %v, %v", first, second, err)
	}
	if err := d.Decode(&second); !errors.Is(err, io.EOF) {
		t.Errorf("the end gave %v", err)
	}
}

func TestKeysThatLookAlikeStayApart(t *testing.T) {
	want := map[any]any{}
	for i := range uint64(2000) {
		want[fmt.Sprintf("k%04d_same_ending", i)] = i
	}
	for range 20 {
		data, err := cbor.Marshal(want)
		var got any
		err = errors.Join(err, cbor.Unmarshal(data, &got))
		clear(data)
		if err != nil || !reflect.DeepEqual(got, any(want)) {
			t.Fatalf("the keys changed: %v", err)
		}
	}
}
