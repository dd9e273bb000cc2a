package dom_test

import (
	"encoding/hex"
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/testkit"
)

var binaryFormats = []struct {
	write   func(dom.Value, []byte) ([]byte, error)
	parse   func(*arena.Arena, []byte) (dom.Value, error)
	marshal func(any) ([]byte, error)
}{{dom.Value.AppendCBOR, dom.ParseCBOR, cbor.Marshal}, {dom.Value.AppendMsgPack, dom.ParseMsgPack, msgpack.Marshal}}

// throughBinary reports how many of the formats could hold data.
func throughBinary(t *testing.T, data []byte) (held int) {
	v := parse(t, string(data))
	copied, _ := dom.New(nil, v)
	want, _ := fidelity.Tree(data)
	for _, f := range binaryFormats {
		out, err := f.write(v, nil)
		slow, slowErr := f.write(copied, nil)
		if string(out) != string(slow) || (err == nil) != (slowErr == nil) || err != nil && !errors.Is(err, dom.ErrUnsupported) {
			t.Fatalf("%.300s: from the tape %.100x (%v), from nodes %.100x (%v)", data, out, err, slow, slowErr)
		}
		if err != nil {
			continue
		}
		back, err := f.parse(nil, out)
		must(t, err)
		got, _ := fidelity.Tree([]byte(back.String()))
		fidelity.Trees(want, got, func(d fidelity.Difference) {
			// A long decimal that is a float's exact print comes back as that float's shortest.
			if d.Kind == fidelity.Changed || d.Kind == fidelity.Rounded && parse(t, d.Want).IsInteger() {
				t.Fatalf("%+v", d)
			}
		})
		held++
	}
	return held
}

func TestJSONSurvivesTheBinaryFormatsOrIsRefused(t *testing.T) {
	source, held := testkit.NewSource(5), 0
	for range testkit.Cases(3000) {
		held += throughBinary(t, source.Document(1+source.IntN(6)))
	}
	if held < testkit.Cases(3000) {
		t.Errorf("only %d conversions succeeded", held)
	}
}

func TestTheCorpusConverts(t *testing.T) {
	for _, name := range testkit.CorpusFiles(t) {
		if documents := testkit.Documents(t, name); !testing.Short() && throughBinary(t, documents[len(documents)/2]) != 2 {
			t.Errorf("%s was refused", name)
		}
	}
}

func TestEveryDigitSurvivesConversion(t *testing.T) {
	const text = `{"n":9007199254740993,"big":-123456789012345678901234567890,"long":0.12345678901234567890123,"near":99999999999999.999,"odd":9007199254740993.0,"f":2.0,"z":-0.0}`
	out, err := parse(t, text).AppendCBOR(nil)
	must(t, err)
	back, _ := dom.ParseCBOR(nil, out)
	wantJSON(t, back, text)
	wantError(t, errorOf(parse(t, text).AppendMsgPack(nil)), dom.ErrUnsupported, "the number -123456789012345678901234567890 in /big")
	wantError(t, errorOf(parse(t, `[["\ud800"]]`).AppendCBOR(nil)), dom.ErrUnsupported, "half of a surrogate pair in /0/0")
}

func TestWhatJSONLacksIsKeptAndNamed(t *testing.T) {
	// {"b": h'01', 7: 1(0), "list": [NaN], "tag": 100(1), "odd": {true: 1}}
	const encoded = "a5" + "61624101" + "07c100" + "646c69737481fb7ff8000000000001" + "63746167d86401" + "636f6464a1f501"
	data, _ := hex.DecodeString(encoded)
	v, err := dom.ParseCBOR(nil, data)
	must(t, err)
	b, _ := v.Get("b").Bytes()
	when, _ := v.Get("7").Time()
	if again, _ := v.AppendCBOR(nil); hex.EncodeToString(again) != encoded || string(b) != "\x01" || v.Get("b").Kind() != dom.Bytes || !when.Equal(time.Unix(0, 0)) {
		t.Errorf("%x, %q, %v", again, b, when)
	}
	wantError(t, errorOf(v.AppendMsgPack(nil)), dom.ErrUnsupported, "CBOR's tag 100 in /tag")
	for _, step := range [][2]string{{"list", "NaN in /list/0"}, {"tag", "CBOR's tag 100 in /tag"}, {"odd", "a key that is a bool: f5 in /odd"}} {
		wantError(t, errorOf(v.AppendJSON(nil)), dom.ErrUnsupported, step[1])
		must(t, v.Delete(step[0]))
	}
	wantJSON(t, v, `{"b":"AQ==","7":"1970-01-01T00:00:00Z"}`)
}

func TestDecodeFillsAStructFromAnyFormat(t *testing.T) {
	source := testkit.NewSource(6)
	for range testkit.Cases(100) {
		goType := source.Struct(testkit.Universe{Options: []string{"omitempty"}}, 3)
		want := source.Value(goType)
		text, _ := json.Marshal(want)
		documents := []dom.Value{parse(t, string(text))}
		for _, f := range binaryFormats {
			data, _ := f.marshal(want)
			v, _ := f.parse(nil, data)
			documents = append(documents, v)
		}
		for _, v := range documents {
			got := reflect.New(goType).Interface()
			if must(t, errors.Join(v.Decode(got), v.Set("extra", 1), v.Decode(got))); !reflect.DeepEqual(got, want) {
				t.Fatalf("%v: got %+v from %v", goType, got, v)
			}
		}
	}
	wantError(t, parse(t, `{"a":{"n":300}}`).Get("a").Decode(new(struct{ N int8 })), dom.ErrRange, "in /n")
}
