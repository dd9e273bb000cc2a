package cbor_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/testkit"
)

var deterministic, _ = cbor.New(codec.Options{Deterministic: true})

func TestTheExamplesOfTheRFC(t *testing.T) {
	var vectors []struct {
		Hex       string
		Roundtrip bool
		Decoded   json.RawMessage
	}
	if err := json.Unmarshal(testkit.ReadFile(t, testkit.DataFiles(t, "vectors/cbor/appendix_a.json")[0]), &vectors); err != nil {
		t.Fatal(err)
	}
	// undefined decodes as nil, and a time in seconds is written back as text.
	respelled := map[string]bool{"f7": true, "c11a514b67b0": true, "c1fb41d452d9ec200000": true}
	for _, vector := range vectors {
		data, _ := hex.DecodeString(vector.Hex)
		var v any
		err := cbor.Unmarshal(data, &v)
		document, domErr := dom.ParseCBOR(nil, data)
		if vector.Hex == "f818" { // well formed in RFC 7049, but not in RFC 8949
			if !errors.Is(err, codec.ErrSyntax) || !errors.Is(domErr, codec.ErrSyntax) {
				t.Errorf("f818: %v, %v", err, domErr)
			}
			continue
		}
		again, encodeErr := deterministic.Marshal(v)
		if err := errors.Join(err, domErr, encodeErr); err != nil || vector.Roundtrip && !respelled[vector.Hex] && !bytes.Equal(again, data) {
			t.Errorf("%s decoded as %#v and encoded as %x: %v", vector.Hex, v, again, err)
		}
		if vector.Decoded == nil {
			continue
		}
		want, _ := fidelity.Tree(vector.Decoded)
		typed, _ := json.Marshal(v)
		for _, text := range []string{string(typed), document.String()} {
			got, _ := fidelity.Tree([]byte(text))
			fidelity.Trees(want, got, func(d fidelity.Difference) {
				if d.Kind != fidelity.Respelled {
					t.Errorf("%s: %+v", vector.Hex, d)
				}
			})
		}
	}
}

func TestDeterministicEncodingSortsKeysAndShortensFloats(t *testing.T) {
	v := struct {
		Long string
		B    map[int]float64
		A    json.RawMessage
	}{"", map[int]float64{-1: 1.5, 100: 100000, 10: 1.1}, json.RawMessage(`{"aa":0.5,"b":1}`)}
	const want = "a3" + "6141" + "a2616201626161f93800" + "6142" + "a30afb3ff199999999999a1864fa47c3500020f93e00" + "644c6f6e67" + "60"
	if got, err := deterministic.Marshal(&v); err != nil || hex.EncodeToString(got) != want {
		t.Errorf("got %x, %v", got, err)
	}
}

func TestEverySpellingDecodesIntoAStruct(t *testing.T) {
	type target struct {
		S string
		N []int8
		F float32
		B []byte
		A [2]uint
	}
	// Indefinite lengths, wide heads, a half float, a float and a bignum for integers, tags, and an unknown field.
	data, _ := hex.DecodeString("d9d9f7bf" + "7f6173ff" + "d8207f61616162ff" + "78014e" + "9f1b000000000000000120ff" + "6146" + "f93e00" +
		"6178" + "bf01f6ff" + "6142" + "5f41014102ff" + "6141" + "9802f94000c24103" + "ff")
	var got target
	if err := cbor.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, target{"ab", []int8{1, -1}, 1.5, []byte{1, 2}, [2]uint{2, 3}}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

type own struct{ n byte }

func (o own) MarshalCBOR() ([]byte, error)     { return []byte{0xD8, 0x64, o.n}, nil }
func (o *own) UnmarshalCBOR(data []byte) error { o.n = data[2]; return nil }
func (own) MarshalJSON() ([]byte, error)       { return []byte(`"not this"`), nil }

func TestATypesOwnMarshalerIsHonoured(t *testing.T) {
	var back []own
	data, err := cbor.Marshal([]own{{7}})
	if err != nil || hex.EncodeToString(data) != "81d86407" || cbor.Unmarshal(data, &back) != nil || back[0].n != 7 {
		t.Errorf("%x, %v, %v", data, err, back)
	}
	if _, err := cbor.Marshal(own{0xFF}); !errors.Is(err, codec.ErrSyntax) {
		t.Errorf("a malformed result gave %v", err)
	}
}
