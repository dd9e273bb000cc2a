package input

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestNoLineOfAMalformedDocumentBecomesAMessage(t *testing.T) {
	for _, document := range []string{
		`{"user":|{"pw":1}|,"b":oops}`,
		`{"a":oops,"user":|{"pw":1}|}`,
		`{"users":[|{"pw":1}|{"pw":2}|{"pw":3}|]}`,
		`{"users":[{"pw":1}|{"pw":2}|]}`,
		`{"users":[|{"pw":1},|{"pw":2}|{"pw":3}]}`,
		`{|"users": [|{|"pw": 1|}|{|"pw": 2|}|],|"pins": [|1,|2|]|}`,
		`{|"note": "two|lines",|"user":|{"pw":1}|}`,
		`{|"a": {}},|"user":|{"pw":1}|}`,
		`{"user:|{"pw":1}|,"users":[|{"pw":2}|]}`,
		`INFO got {"users":[|{"pw":1}|]}`,
		`{"user"|{"pw":1}|}`,
		`{"users":[1|{"pw":1}|]}`,
		`{"tokens":[|"a"|"b"|]}`,
	} {
		text := strings.ReplaceAll(`{"n":1}|`+document+`|{"n":2}|{|"n":3|}|`, "|", "\n")
		for _, r := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			events, _ := readSkipping(t, r, Options{Split: SplitNever})
			var messages string
			for event := range strings.FieldsSeq(events) {
				if event[0] != '!' {
					messages += event
				}
			}
			if messages != `{"n":1}{"n":2}{"n":3}` {
				t.Errorf("%s gave %s", document, events)
			}
		}
	}
}

func TestNoLineOfAnOversizedDocumentBecomesAMessage(t *testing.T) {
	text := "{\"users\":[\n" + strings.Repeat("{\"pw\":1}\n,\n", 100) + "{\"pw\":1}\n]}\n7\n"
	events, reports := readSkipping(t, strings.NewReader(text), Options{Split: SplitNever, MaxSize: 64})
	if events != "!1 7" || !strings.Contains(reports[0], "larger than") {
		t.Errorf("got %s, %q", events, reports)
	}
}

func TestADocumentThatIsCutShortCostsNoOthers(t *testing.T) {
	text := "{\n  \"a\": [\n    1,\n" + strings.Repeat("{\n  \"b\": 2\n}\n", 50)
	events, _ := readSkipping(t, strings.NewReader(text), Options{Split: SplitNever})
	if strings.Count(events, `{"b":2}`) != 50 {
		t.Errorf("got %s", events)
	}
}
