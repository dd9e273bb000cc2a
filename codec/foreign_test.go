package codec_test

import (
	"bytes"
	"encoding/hex"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/msgpack"
)

// The tests here read what other libraries write.

// plainHolder and hookedHolder have the same field. A method like the second's must not change what can be read.
type (
	plainHolder[T any]  struct{ V T }
	hookedHolder[T any] struct{ V T }
)

func (h *hookedHolder[T]) UnmarshalJSON(text []byte) error {
	return stdjson.Unmarshal(text, (*plainHolder[T])(h))
}

// word is a type that travels as text.
type word struct{ text string }

func (w word) MarshalText() ([]byte, error) { return []byte(w.text), nil }

func (w *word) UnmarshalText(text []byte) error {
	w.text = string(text)
	return nil
}

func fromHex(t *testing.T, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readIn decodes an item as the field V of a plain struct and of one with an UnmarshalJSON.
func readIn[T any](t *testing.T, c codec.Codec, item string) (values [2]T, errs [2]error) {
	t.Helper()
	head := map[codec.Codec]string{cbor.Default(): "a16156", msgpack.Default(): "81a156"}[c]
	var (
		plain  plainHolder[T]
		hooked hookedHolder[T]
	)
	errs = [2]error{c.Unmarshal(fromHex(t, head+item), &plain), c.Unmarshal(fromHex(t, head+item), &hooked)}
	return [2]T{plain.V, hooked.V}, errs
}

func reads[T any](t *testing.T, c codec.Codec, item string, want T) {
	t.Helper()
	if values, errs := readIn[T](t, c, item); errs != [2]error{} || !reflect.DeepEqual(values, [2]T{want, want}) {
		t.Errorf("%s into %T gave %v, %v; want %v", item, want, values, errs, want)
	}
}

func refuses[T any](t *testing.T, c codec.Codec, item string) {
	t.Helper()
	if values, errs := readIn[T](t, c, item); errs[0] == nil || errs[1] == nil {
		t.Errorf("%s into %T gave %v, %v", item, values[0], values, errs)
	}
}

const uuidHex, uuidText = "f81d4fae7dec11d0a76500a0c91e6bf6", "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"

func TestOtherLibrariesCBORIsRead(t *testing.T) {
	c := cbor.Default()
	reads(t, c, "c1 fb41d954fc4007df3b", time.Unix(1700000000, 123e6).UTC())
	reads(t, c, "c1 fbbff8000000000000", time.Unix(-2, 5e8).UTC())
	reads(t, c, "d864 194d46", time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC))
	reads(t, c, "d903ec 6a323032342d30322d3239", time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC))
	reads(t, c, "d903ec 6a323032342d30322d3239", word{"2024-02-29"})
	reads(t, c, "c1 1a6553f100", int64(1700000000))
	reads(t, c, "d9d9f7 f6", (*int)(nil))
	reads(t, c, "f7", (*int)(nil))
	reads(t, c, "d90fa0 6161", "a")
	reads(t, c, "d90102 820102", []int{1, 2})
	reads(t, c, "fb4270000000000000", int64(1<<40))
	reads(t, c, "fb43e0000000000000", uint64(1<<63))
	reads(t, c, "c482 00 18fa", 250)
	reads(t, c, "c482 21 1961a8", 250)
	reads(t, c, "c482 01 1819", uint8(250))
	reads(t, c, "c482 21 1961a8", stdjson.Number("250.00"))
	reads(t, c, "c249 010000000000000000", new(big.Int).Lsh(big.NewInt(1), 64))
	reads(t, c, "c249 010000000000000000", float64(1<<64))
	reads(t, c, "42 6869", "hi")
	reads(t, c, "42 3132", stdjson.Number("12"))
	reads(t, c, "42 6869", word{"hi"})
	reads(t, c, "42 6869", []byte("hi"))
	reads(t, c, "42 6869", [2]byte{'h', 'i'})
	reads(t, c, "a1 426869 01", map[string]int{"hi": 1})
	reads(t, c, "a1 426869 6161", any(map[string]any{"hi": "a"}))
	reads(t, c, "44 0a000001", netip.MustParseAddr("10.0.0.1"))
	reads(t, c, "d834 440a000001", netip.MustParseAddr("10.0.0.1"))
	reads(t, c, "47 312e322e332e34", netip.MustParseAddr("1.2.3.4"))
	reads(t, c, "a1 440a000001 01", map[netip.Addr]int{netip.MustParseAddr("10.0.0.1"): 1})
	reads(t, c, "d825 50"+uuidHex, uuidText)
	reads(t, c, "d825 50"+uuidHex, word{uuidText})
	reads(t, c, "d825 50"+uuidHex, [16]byte(fromHex(t, uuidHex)))
	reads(t, c, "a2 6178 d81e820103 6156 01", plainHolder[int]{1}) // An unknown key may have any value.

	reads(t, c, "c482 21 1961a8", word{"250.00"})
	reads(t, c, "a1 4131 01", map[int]int{1: 1})

	refuses[float64](t, c, "c249 010000000000000001")
	refuses[float64](t, c, "1b0020000000000001")
	refuses[float32](t, c, "1a01000001")
	refuses[struct{ *url.URL }](t, c, "41 61")
	refuses[int](t, c, "d819 00")
	refuses[int](t, c, "d81d 00")
	refuses[int](t, c, "d90fa0 05")
	refuses[[]int](t, c, "d81e 820103")
	refuses[[]byte](t, c, "d845 420100")
	refuses[int](t, c, "c482 21 1961a9")
	refuses[int](t, c, "c482 1b1000000000000000 01")
	refuses[string](t, c, "41 ff")
	refuses[string](t, c, "d825 4100")
	refuses[netip.Addr](t, c, "44 313a3a31") // It is both 1::1 and 49.58.58.49.

	if err := c.Unmarshal(fromHex(t, "c249 010000000000000001"), new(float64)); !errors.Is(err, codec.ErrRange) {
		t.Errorf("a bignum that a float rounds gave %v", err)
	}
	if values, errs := readIn[net.IP](t, c, "44 0a000001"); errs != [2]error{} || fmt.Sprint(values) != "[10.0.0.1 10.0.0.1]" {
		t.Errorf("an address as its own bytes gave %v, %v", values, errs)
	}
	var raw cbor.RawMessage
	if err := c.Unmarshal(fromHex(t, "d9d9f7 01"), &raw); err != nil || !bytes.Equal(raw, []byte{1}) {
		t.Errorf("a type's own method got %x, %v", raw, err)
	}
	var counted struct {
		V time.Time `yard:",unix"`
	}
	if err := c.Unmarshal(fromHex(t, "a16156 d864 01"), &counted); err != nil || counted.V.Unix() != 24*60*60 {
		t.Errorf("one day gave %v, %v", counted.V, err)
	}
}

func TestOtherLibrariesMessagePackIsRead(t *testing.T) {
	c, when := msgpack.Default(), time.Unix(1700000000, 5).UTC()
	reads(t, c, "c70c05 000000006553f100 00000005", when)
	reads(t, c, "d700 6553f100 00000005", when)
	reads(t, c, "c402 6869", "hi")
	reads(t, c, "c402 6869", word{"hi"})
	reads(t, c, "c403 313233", big.NewInt(123))
	reads(t, c, "81 c4026869 01", map[string]int{"hi": 1})
	reads(t, c, "c404 0a000001", netip.MustParseAddr("10.0.0.1"))
	refuses[time.Time](t, c, "d600 6553f100")
	refuses[string](t, c, "c401 ff")
}

func TestEveryItemMeetsEveryKindOfTargetWithoutAPanic(t *testing.T) {
	items := []string{
		"00", "20", "40", "4131", "41ff", "6131", "80", "8100", "a0", "a1413100", "f4", "f6", "f7", "f0", "f93c00", "f97e00",
		"c06131", "c100", "c24101", "c4820001", "d82550" + uuidHex, "d86401", "d903ec6131", "d9d9f74131", "d90fa04131", "d81e820103",
	}
	targets := []func(*testing.T, string) [2]error{
		errorsIn[bool], errorsIn[int], errorsIn[float32], errorsIn[string], errorsIn[[]byte], errorsIn[[1]byte], errorsIn[[]int], errorsIn[any],
		errorsIn[map[int]int], errorsIn[map[word]int], errorsIn[stdjson.Number], errorsIn[stdjson.RawMessage], errorsIn[cbor.RawMessage],
		errorsIn[time.Time], errorsIn[struct{ time.Time }], errorsIn[*big.Int], errorsIn[big.Rat], errorsIn[net.IP], errorsIn[netip.Addr], errorsIn[url.URL],
		errorsIn[word], errorsIn[cents], errorsIn[basket], errorsIn[hookedClaims], errorsIn[stdjson.Marshaler], errorsIn[chan int],
	}
	for _, item := range items {
		for _, target := range targets {
			for _, err := range target(t, item) {
				if _, ok := errors.AsType[*codec.Error](err); err != nil && !ok {
					t.Errorf("%s gave %T", item, err)
				}
			}
		}
	}
}

func errorsIn[T any](t *testing.T, item string) [2]error {
	_, errs := readIn[T](t, cbor.Default(), item)
	return errs
}

type (
	Audit struct {
		By string `json:"by"`
	}
	claims struct {
		Issuer string `json:"issuer" cbor:"1,keyasint" msgpack:"i"`
		Expiry int    `json:"expiry" cbor:"4,keyasint" msg:"e"`
		Secret string `json:"-" cbor:"s" msgpack:"s"`
		Audit  `cbor:"audit"`
	}
	hookedClaims claims
)

func (c *hookedClaims) UnmarshalJSON(text []byte) error { return stdjson.Unmarshal(text, (*claims)(c)) }

func TestAKeyInAnotherLibrarysTagFillsItsField(t *testing.T) {
	for _, test := range []struct {
		codec codec.Codec
		data  string
		want  claims
	}{
		{cbor.Default(), "a2 01626d65 0409", claims{Issuer: "me", Expiry: 9}},
		{cbor.Default(), "a2 6173 6178 656175646974 a1626279 6178", claims{Audit: Audit{"x"}}},
		{msgpack.Default(), "83 a169a26d65 a16509 a173a178", claims{Issuer: "me", Expiry: 9}},
	} {
		var (
			plain  claims
			hooked hookedClaims
		)
		data := fromHex(t, test.data)
		err := errors.Join(test.codec.Unmarshal(data, &plain), test.codec.Unmarshal(data, &hooked))
		if err != nil || plain != test.want || claims(hooked) != test.want {
			t.Errorf("%s gave %+v and %+v, %v", test.data, plain, hooked, err)
		}
	}
	if data, _ := cbor.Marshal(claims{}); !bytes.Contains(data, []byte("issuer")) {
		t.Errorf("the JSON name is not written: %x", data)
	}
}

// cents counts the decimals in its JSON.
type cents int64

func (c cents) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%d.%02d", c/100, c%100), nil }

func (c *cents) UnmarshalJSON(text []byte) error {
	n, err := strconv.ParseInt(strings.Replace(string(text), ".", "", 1), 10, 64)
	*c = cents(n)
	return err
}

// A basket's JSON has a shape of its own, whose keys are also those of its tags.
type (
	basket struct {
		Price int      `json:"price"`
		Count int      `json:"count" msgpack:"n"`
		Tags  []string `json:"tags" msgpack:"t"`
	}
	basketJSON struct {
		Price cents    `json:"price"`
		Count int      `json:"count"`
		N     int      `json:"n"`
		T     []string `json:"t"`
	}
)

func (b basket) MarshalJSON() ([]byte, error) {
	return stdjson.Marshal(basketJSON{cents(b.Price), b.Count, 99, b.Tags})
}

func (b *basket) UnmarshalJSON(text []byte) error {
	var wire basketJSON
	err := stdjson.Unmarshal(text, &wire)
	*b = basket{int(wire.Price), wire.Count, wire.T}
	return err
}

func TestATypeWithItsOwnJSONGetsBackWhatItWrote(t *testing.T) {
	type both struct {
		Price  cents
		Basket basket
	}
	want := both{1200, basket{300, 3, []string{"a"}}}
	for _, c := range []codec.Codec{cbor.Default(), msgpack.Default()} {
		var got both
		data, err := c.Marshal(want)
		if err := errors.Join(err, c.Unmarshal(data, &got)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, %v", c.Name(), got, err)
		}
	}
	var foreign basket
	if err := msgpack.Unmarshal(fromHex(t, "82 a16e03 a17491a161"), &foreign); err != nil || foreign.Count != 3 || len(foreign.Tags) != 1 {
		t.Errorf("the keys of its tags gave %+v, %v", foreign, err)
	}
}

func TestAnAliasComesBeforeANameInAnotherCase(t *testing.T) {
	var got struct {
		ID int `json:"id" msgpack:"i"`
		I  int `json:"I" msgpack:"x"`
	}
	if err := msgpack.Unmarshal(fromHex(t, "82 a16901 a17802"), &got); err != nil || got.ID != 1 || got.I != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
}

// wantsRatio reads a key that is no field of its own.
type wantsRatio struct{ ratio float64 }

func (w *wantsRatio) UnmarshalJSON(text []byte) error {
	return stdjson.Unmarshal(text, &struct{ X *float64 }{&w.ratio})
}

func TestAMethodThatWantsWhatJSONCannotHoldFails(t *testing.T) {
	if err := cbor.Unmarshal(fromHex(t, "a1 6178 d81e820103"), new(wantsRatio)); err == nil {
		t.Error("a rational number was dropped")
	}
}

func TestAHugeBignumIsReadWithoutItsDigits(t *testing.T) {
	const size = 1 << 20
	data := append(fromHex(t, "c2 5a00100000"), bytes.Repeat([]byte{0xFF}, size)...)
	var n big.Int
	if err := cbor.Unmarshal(data, &n); err != nil || n.BitLen() != 8*size {
		t.Errorf("got %d bits, %v", n.BitLen(), err)
	}
	limited, _ := cbor.New(codec.Options{Limits: codec.Limits{MaxMemory: size / 2}})
	if err := limited.Unmarshal(data, &n); !errors.Is(err, codec.ErrTooLarge) {
		t.Errorf("past the limit on memory it gave %v", err)
	}
}

// A spy records when its turn comes.
type spy struct {
	order *[]string
	name  string
}

func (s spy) MarshalText() ([]byte, error) {
	*s.order = append(*s.order, s.name)
	return nil, nil
}

// If the values are encoded in their final order, no value has to be moved, however deeply it is nested.
func TestDeterministicCBOREncodesValuesInTheirFinalOrder(t *testing.T) {
	c, _ := cbor.New(codec.Options{Deterministic: true})
	var order []string
	want := strings.Split("a b c d e f g h i j k l aa ab", " ")
	entries := map[string]spy{}
	for _, name := range want {
		entries[name] = spy{&order, name}
	}
	if _, err := c.Marshal(entries); err != nil || !reflect.DeepEqual(order, want) {
		t.Errorf("got %v, %v", order, err)
	}
}
