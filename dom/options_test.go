package dom_test

import (
	"testing"

	"github.com/marshalyard/yard/dom"
)

var replacing = dom.ParseOptions{ReplaceInvalidUTF8: true}

func TestEachInvalidByteIsReplacedOnlyOnRequest(t *testing.T) {
	const text = "{\"k\xff\": [\"é\xe2\x82\\n\", \"\xed\xa0\x80\"]}"
	data := []byte(text)
	v, err := replacing.ParseJSON(nil, data)
	must(t, err)
	wantJSON(t, v, "{\"k\ufffd\":[\"é\ufffd\ufffd\\n\",\"\ufffd\ufffd\ufffd\"]}")
	if string(data) != text {
		t.Errorf("the input became %q", data)
	}
	wantError(t, errorOf(dom.ParseOptions{}.ParseJSON(nil, data)), dom.ErrSyntax, "UTF-8")
}

func TestOtherFaultsKeepTheirPlaceWhenBytesAreReplaced(t *testing.T) {
	for text, want := range map[string]string{
		"[\"\xff\xff\",]":       "column 6: trailing comma",
		"[\xff]":                "column 2",
		"[\"\xff\",\"\\\xff\"]": "column 7",
	} {
		wantError(t, errorOf(replacing.ParseJSON(nil, []byte(text))), dom.ErrSyntax, want)
	}
}
