package jsonwire

import (
	std "encoding/json"
	"math"
	"testing"

	"github.com/marshalyard/yard/internal/testkit"
)

func TestStringsUnescapeAndQuoteAsInEncodingJSON(t *testing.T) {
	testkit.EachKernel(t, checkStrings)
}

func checkStrings(t *testing.T) {
	source, pages := testkit.NewSource(4), testkit.Guarded(t, 1<<16)
	for range testkit.Cases(20_000) {
		text := []byte(source.Quoted())
		var want, back string
		if err := std.Unmarshal(text, &want); err != nil {
			t.Fatal(err)
		}
		place := pages[len(pages)-len(text)+2:]
		got := place[:Unescape(place, text[1:len(text)-1])]
		if again := AppendUnescaped(nil, pages[:copy(pages, text[1:len(text)-1])]); string(again) != want {
			t.Fatalf("%s: unescaped to %q", text, again)
		}
		quoted := AppendQuoted(nil, got)
		n, valid := QuotedLen(got)
		if err := std.Unmarshal(quoted, &back); err != nil || string(got) != want || back != want || n != len(quoted) || !valid {
			t.Fatalf("%s: unescaped to %q, quoted as %s (%v), measured %d, %v", text, got, quoted, err, n, valid)
		}
	}
	if _, valid := QuotedLen([]byte("long enough for a word \xff")); valid {
		t.Error("invalid UTF-8 passed")
	}
}

func TestFloatsAreWrittenAsInEncodingJSON(t *testing.T) {
	source := testkit.NewSource(5)
	floats := []float64{0, math.Copysign(0, -1), 1e-6, 1e-7, 9.999999e-7, 1e20, 1e21, 1e-10, 5e-324, math.MaxFloat32}
	for range 5000 {
		floats = append(floats, source.NormFloat64()*math.Pow(10, float64(source.IntN(70)-35)))
	}
	for _, f := range floats {
		want64, _ := std.Marshal(f)
		want32, _ := std.Marshal(float32(f))
		if got64, got32 := AppendFloat(nil, f, 64), AppendFloat(nil, float64(float32(f)), 32); string(got64) != string(want64) || string(got32) != string(want32) {
			t.Fatalf("got %s and %s, want %s and %s", got64, got32, want64, want32)
		}
	}
}
