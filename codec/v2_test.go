//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package codec_test

import (
	"bytes"
	std "encoding/json"
	"encoding/json/jsontext"
	"reflect"
	"strings"
	"testing"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestWhatGo127AddsSurvivesInEveryFormat(t *testing.T) {
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		survives(t, c, testkit.SampleInvoice)
		survives(t, c, box[[]*testkit.Amount]{[]*testkit.Amount{new(testkit.Cents(1))}})
		survives(t, c, box[map[testkit.Serial]testkit.Amount]{map[testkit.Serial]testkit.Amount{testkit.SerialOf(1): testkit.Cents(2)}})
	})
}

func TestEveryFormatWithKeysHasTheMembersOfEncodingJSON(t *testing.T) {
	invoice := testkit.SampleInvoice
	invoice.Rates = nil // The binary formats keep a float key as a float.
	var want any
	must(0, std.Unmarshal(must(std.Marshal(invoice)), &want))
	for _, c := range codecs(codec.Options{})[:3] {
		var got any
		must(0, into(c, invoice, &got))
		if !bytes.Equal(must(std.Marshal(got)), must(std.Marshal(want))) {
			t.Errorf("%s: got %v, want %v", c.Name(), got, want)
		}

		var read testkit.Invoice
		must(0, into(c, map[string]any{"PAID": "yes", "CITY": "Rome"}, &read))
		if read.Paid || read.Buyer.City != "Rome" || read.Others["PAID"] != "yes" {
			t.Errorf("%s: got %+v", c.Name(), read)
		}
	}
}

func TestASecretThatRedactsItselfIsNeverWritten(t *testing.T) {
	secret := testkit.Password("hunter2")
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		for _, v := range []any{
			box[testkit.Password]{secret}, &box[*testkit.Password]{&secret}, box[any]{secret},
			box[[]testkit.Password]{[]testkit.Password{secret}}, box[map[string]testkit.Password]{map[string]testkit.Password{"k": secret}},
		} {
			if data := must(c.Marshal(v)); bytes.Contains(data, []byte(secret)) || !bytes.Contains(data, []byte("***")) {
				t.Errorf("%T: got %q", v, data)
			}
		}
	})
}

func TestAnEmbeddedRawValueKeepsTheOtherMembers(t *testing.T) {
	type open struct {
		ID     int            `json:"id" yard:"1"`
		Others jsontext.Value `json:",embed" yard:"2"`
	}
	eachCodec(t, func(t *testing.T, c codec.Codec) {
		survives(t, c, open{1, jsontext.Value(`{"a":[1,"b"],"c":null}`)})
	})
}

func TestADocumentFillsAndTakesWhatGo127Adds(t *testing.T) {
	a := arena.New()
	var got testkit.Invoice
	must(0, must(dom.ParseJSON(a, must(std.Marshal(testkit.SampleInvoice)))).Decode(&got))
	if !reflect.DeepEqual(got, testkit.SampleInvoice) {
		t.Errorf("got %+v", got)
	}
	root := must(dom.ParseJSON(a, []byte(`{}`)))
	must(0, root.Set("secret", testkit.Password("hunter2")))
	must(0, root.Set("total", testkit.Cents(5)))
	if text := string(must(root.MarshalJSON())); text != `{"secret":"***","total":5}` {
		t.Errorf("got %s", text)
	}
}

func TestProtobufDescribesWhatItWritesForTheNewTags(t *testing.T) {
	file := must(protobuf.Describe(reflect.TypeFor[testkit.Invoice](), "shop"))
	for _, want := range []string{"Buyer Buyer = 5", "map<string, string> Others = 6", "map<string, string> rates = 4"} {
		if !strings.Contains(file, want) {
			t.Errorf("no %q in:\n%s", want, file)
		}
	}
}
