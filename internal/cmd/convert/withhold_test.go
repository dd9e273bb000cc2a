package convert

import (
	"fmt"
	"strings"
	"testing"
)

func TestAReportQuotesNothingThatIsNotYetRedacted(t *testing.T) {
	for data, from := range map[string]Format{
		`{"pw":4242x}`:                    JSON,
		`{"pw":"4242`:                     JSON,
		`{"pw":"a"4242"}`:                 JSON,
		`{"pw":{"4242":x}}`:               JSON,
		`{"pw":{"4242":[{"k":1,"k":2}]}}`: JSON,
		`pw=4242 {"a":1}`:                 JSON,
		"{\n \"pw\": x4242\n}":            JSON,
		"\xa1bpw\xa1d4242\x61\xff":        CBOR,
	} {
		for _, keepGoing := range []bool{false, true} {
			_, reports, err := reported(Options{Redact: list("$.pw", "$..[?@.k == 1]"), KeepGoing: keepGoing}, from, data)
			if said := fmt.Sprint(reports, err); !strings.Contains(said, "<stdin>:") || strings.Contains(said, "4242") {
				t.Errorf("%q gave %s", data, said)
			}
		}
	}
}

func TestALineAfterACutIsLeftOutOnlyIfTheRedactionCouldMiss(t *testing.T) {
	const kept = `{"pw":"s","token":0}`
	for cut, want := range map[string]string{
		`{"user":`:       "1",
		`{"users":[{},`:  "1",
		`{"token":`:      "1",
		`{"a":x,"user":`: "1",
		`the body:`:      kept + "\n1",
		`{"other":`:      kept + "\n1",
		`{"other":[`:     kept + "\n1",
		`{"user":{},`:    kept + "\n1",
		`{"user":"a:`:    kept + "\n1",
	} {
		options := Options{Redact: list("$.user.pw", "$.users[*].pw", "$..token"), RedactWith: list("0"), KeepGoing: true}
		got, reports, _ := reported(options, JSON, cut+"\n"+`{"pw":"s","token":"t"}`+"\n1\n")
		if got != want || strings.Contains(reports, ":2:1: this could be part") != (want == "1") {
			t.Errorf("after %s: got %q and %s", cut, got, reports)
		}
	}
}
