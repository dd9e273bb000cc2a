package jsonpath_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/marshalyard/yard/dom"
)

func parseCBOR(t *testing.T, digits string) dom.Value {
	t.Helper()
	data, err := hex.DecodeString(digits)
	if err != nil {
		t.Fatal(err)
	}
	v, err := dom.ParseCBOR(nil, data)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestNumbersCompareExactly(t *testing.T) {
	root := parseJSON(t, `[9007199254740992,9007199254740993,0.1,1e400,1e-400,-0,[1,2]]`)
	for query, want := range map[string]string{
		"$[?@ == 9007199254740993]":                    "9007199254740993",
		"$[?@ > 0 && @ < 0.10000000000000000001]":      "0.1 1e-400",
		"$[?@ == 10e399 || @ == 0]":                    "1e400 -0",
		"$[?length(@) < 2.0000000000000000001]":        "[1,2]",
		"$[?@ > 1e" + strings.Repeat("9", 1<<20) + "]": "",
	} {
		if got := selected(t, query, root); got != want {
			t.Errorf("%.50s gave %s, want %s", query, got, want)
		}
	}
}

func TestTimesAndByteStringsCompareWithText(t *testing.T) {
	root := parseCBOR(t, "82"+"c11a514b67b0"+"420102")
	const time, bytes = `"2013-03-21T20:04:00Z"`, `"AQI="`
	for query, want := range map[string]string{
		`$[?@ == '2013-03-21T22:04:00+02:00']`: time,
		`$[?@ < '2013-03-21T20:04:00.5Z']`:     time,
		`$[?search(@, '2013')]`:                time,
		`$[?@ == 'AQI=']`:                      bytes,
	} {
		if got := selected(t, query, root); got != want {
			t.Errorf("%s gave %s, want %s", query, got, want)
		}
	}
}
