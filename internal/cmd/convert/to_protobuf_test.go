package convert

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
)

// byProtoJSON returns the bytes of the message that protojson reads from text.
func byProtoJSON(t *testing.T, s *schema, text string) string {
	t.Helper()
	m := dynamicpb.NewMessage(s.root)
	if err := (protojson.UnmarshalOptions{Resolver: s.types}).Unmarshal([]byte(text), m); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func mustLoad(t *testing.T, options Options) *schema {
	t.Helper()
	s, err := loadSchema(options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// nestedAnys returns an order whose detail is n Anys inside one another.
func nestedAnys(n int) string {
	return `{"detail":` + strings.Repeat(`{"@type":"x/google.protobuf.Any","value":`, n) + "{}" + strings.Repeat("}", n+1)
}

func TestEverySpellingIsReadAsProtojsonReadsIt(t *testing.T) {
	s := mustLoad(t, orders(false))
	for _, text := range []string{
		`{"orderId":1e+06,"count":"1E3"}`,
		`{"orderId":"-9.223372036854775808e18","count":4294967295.000}`,
		`{"orderId":9007199254740993000e-3,"count":-0}`,
		`{"orderId":0.0e999999999999999999,"count":0.025e+3}`,
		`{"weight":"NaN"}`, `{"weight":"-Infinity"}`, `{"weight":"1.5E+3"}`, `{"weight":-0}`, `{"weight":3.402823e+38}`,
		`{"blob":"+/8="}`, `{"blob":"+/8"}`, `{"blob":"-_8="}`, `{"blob":"-_8"}`, `{"blob":"AQ"}`,
		`{"wait":"315576000000.999999999s"}`, `{"wait":"-315576000000.999999999s"}`, `{"wait":"-.5s"}`, `{"wait":"+1.s"}`,
		`{"at":"0001-01-01T00:00:00Z"}`, `{"at":"9999-12-31T23:59:59.999999999Z"}`, `{"at":"1970-01-01T08:00:01+08:00"}`,
		`{"mask":"orderId,price.currencyCode"}`, `{"mask":""}`,
		`{"nothing":null}`, `{"nothing":"NULL_VALUE"}`, `{"nulls":[null,0,"NULL_VALUE"]}`, `{"anything":null,"price":null}`,
		`{"extra":{"a":[1,null,{"b":"c"}]}}`,
		`{"detail":{}}`,
		`{"detail":{"units":"5","@type":"type.googleapis.com/money.Money"}}`,
		`{"detail":{"@type":"example.com/shop.Gift","isWrapped":true}}`,
		`{"detail":{"@type":"x/shop.Row","wrapped":[1]}}`,
		`{"detail":{"@type":"x/google.protobuf.Duration","value":"1s"}}`,
		`{"detail":{"@type":"x/google.protobuf.UInt64Value","value":"7"}}`,
		`{"detail":{"@type":"x/google.protobuf.Value","value":null}}`,
		`{"detail":{"@type":"x/google.protobuf.Empty"}}`,
		`{"detail":{"@type":"x/google.protobuf.Empty","value":{}}}`,
		nestedAnys(maxAnyDepth),
		`{"[shop.ranks]":[-1,2],"[shop.gift]":{"forWhom":"Ada"}}`,
		`{"row":{"wrapped":[1,2]}}`,
	} {
		want := byProtoJSON(t, s, text)
		for _, protoJSON := range []bool{false, true} {
			if got, err := run(orders(protoJSON), JSON, Protobuf, text); got != want || err != nil {
				t.Errorf("%s: got %x and %v, want %x", text, got, err, want)
			}
		}
	}
}

func TestYardsOwnSpellingsAreReadToo(t *testing.T) {
	s := mustLoad(t, orders(false))
	for own, standard := range map[string]string{
		`{"order_id":"+007","count":"5."}`:                  `{"orderId":7,"count":5}`,
		`{"blob":"AQID\r\nBA=="}`:                           `{"blob":"AQIDBA=="}`,
		`{"wait":-315576000000999999999}`:                   `{"wait":"-315576000000.999999999s"}`,
		`{"wait":1.5e9}`:                                    `{"wait":"1.5s"}`,
		`{"wait":"-1h0.5m2µs"}`:                             `{"wait":"-3630.000002s"}`,
		`{"wait":"0"}`:                                      `{"wait":"0s"}`,
		`{"at":"2024-01-01T00:00:00.123456789000Z"}`:        `{"at":"2024-01-01T00:00:00.123456789Z"}`,
		`{"mask":{"paths":["order_id"]}}`:                   `{"mask":"orderId"}`,
		`{"detail":{"type_url":"shop.Row","value":"CAE="}}`: `{"detail":{"@type":"shop.Row","wrapped":[1]}}`,
		`{"row":[1],"text":{"jsonText":1}}`:                 `{"row":{"wrapped":[1]},"text":{"jsonText":"{\"jsonText\":1}"}}`,
	} {
		want := byProtoJSON(t, s, standard)
		if got, err := run(orders(false), JSON, Protobuf, own); got != want || err != nil {
			t.Errorf("%s: got %x and %v, want %x", own, got, err, want)
		}
	}
}

func TestWithProtoJSONAMessageOfDescribeIsAnOrdinaryOne(t *testing.T) {
	const text = `{"text":{"jsonText":"[1]"}}`
	want := byProtoJSON(t, mustLoad(t, orders(true)), text)
	if got, err := run(orders(true), JSON, Protobuf, text); got != want || err != nil {
		t.Errorf("got %x and %v, want %x", got, err, want)
	}
	_, err := run(orders(true), JSON, Protobuf, `{"detail":{"value":"abcd"}}`)
	wantError(t, "an Any with no type", err, `an Any without "@type" in /detail`)
}

func TestWhatAMessageCannotHoldIsRefusedWithItsPath(t *testing.T) {
	for text, want := range map[string]string{
		`{"orderId":1.5e0}`:                        "1.5e0 in /orderId",
		`{"orderId":9.223372036854775808e18}`:      "in /orderId: the .proto has the type int64",
		`{"orderId":1e99999999999999999999}`:       "in /orderId",
		`{"orderId":1e-99999999999999999999}`:      "in /orderId",
		`{"orderId":"1e"}`:                         "in /orderId",
		`{"orderId":"--1"}`:                        "in /orderId",
		`{"orderId":""}`:                           "in /orderId",
		`{"count":-1e0}`:                           "in /count",
		`{"blob":"+_8="}`:                          "in /blob",
		`{"blob":"AQ="}`:                           "in /blob",
		`{"wait":"315576000001s"}`:                 "in /wait: a Duration takes",
		`{"wait":"1.0000000001s"}`:                 "in /wait",
		`{"wait":"1.5"}`:                           "in /wait",
		`{"wait":0.5}`:                             "in /wait",
		`{"at":"2024-01-01T00:00:00.1234567891Z"}`: "in /at: a Timestamp holds only whole nanoseconds",
		`{"mask":"order_id"}`:                      "in /mask: a FieldMask takes",
		`{"price":{},"anything":null}`:             "a second value for one field or oneof in /anything",
		`{"price":{},"nothing":null}`:              "a second value for one field or oneof in /nothing",
		`{"extra":{"a":[{"b":1,"b":2}]}}`:          "a repeated key in /extra/a/0/b",
		`{"extra":{"a":9007199254740993}}`:         "in /extra/a: the .proto has a double",
		`{"extra":{"a":"\ud800"}}`:                 "half of a surrogate pair in /extra/a",
		`{"[shop.absent]":1}`:                      "unknown field in /[shop.absent]",
		`{"[shop.legacy_row]":[1]}`:                "unknown field in /[shop.legacy_row]",
		`{"[shop.ranks]":[],"[shop.ranks]":[1]}`:   "a second value",
		`{"[shop.gift]":{}}`:                       "not a whole shop.Order",
		`{"legacy":{"[shop.legacy_row]":[1]}}`:     "an extension of a MessageSet",

		`{"detail":{"units":1}}`:                                                `in /detail/units: an Any needs "@type"`,
		`{"detail":{"@type":1}}`:                                                "in /detail/@type",
		`{"detail":{"@type":"x/shop.Absent"}}`:                                  `an Any of the unknown type "shop.Absent" in /detail`,
		`{"detail":{"@type":"x/shop.Row","@type":"x/shop.Row"}}`:                "a second value for one field or oneof in /detail/@type",
		`{"detail":{"@type":"x/money.Money","cents":1}}`:                        "unknown field in /detail/cents",
		`{"detail":{"@type":"x/google.protobuf.Duration"}}`:                     `an Any without "value" in /detail`,
		`{"detail":{"@type":"x/google.protobuf.Duration","seconds":1}}`:         "unknown field in /detail/seconds",
		`{"detail":{"@type":"x/google.protobuf.Empty","value":{"a":1}}}`:        "unknown field in /detail/value/a",
		`{"detail":{"@type":"x/google.protobuf.Value","value":1,"value":2}}`:    "a second value for one field or oneof in /detail/value",
		`{"detail":{"@type":"x/shop.Order","price":{"@type":"x/money.Money"}}}`: "unknown field in /detail/price/@type",
		nestedAnys(maxAnyDepth + 1):                                             "an Any inside 100 others",
	} {
		_, err := run(orders(false), JSON, Protobuf, text)
		wantError(t, text, err, want)
	}
}
