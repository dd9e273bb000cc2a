package dom_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestCompareNumbersAgreesWithMathBig(t *testing.T) {
	source := testkit.NewSource(18)
	pick := func(choices ...string) string { return choices[source.IntN(len(choices))] }
	number := func() string {
		return pick("", "-") + pick("0", "1", "10", "11", "100", "9007199254740993") +
			pick("", ".0", ".1", ".01", ".10", ".11") + pick("", "", "e0", "E1", "e+02", "e-1", "e-002", "e16")
	}
	for range testkit.Cases(20_000) {
		x, y := number(), number()
		a, _ := new(big.Rat).SetString(x)
		b, _ := new(big.Rat).SetString(y)
		pair := parse(t, "["+x+","+y+"]")
		order, ok := dom.CompareNumbers(pair.Index(0), pair.Index(1))
		if !ok || order != a.Cmp(b) || pair.Index(0).Equal(pair.Index(1)) != (order == 0) {
			t.Fatalf("%s and %s: got %d (%t)", x, y, order, ok)
		}
	}
}

func TestCompareNumbersTakesAnyExponent(t *testing.T) {
	nines, power := strings.Repeat("9", 10_000), "1"+strings.Repeat("0", 10_000)
	ascending := [][]string{
		{"-1e" + power}, {"-1e" + nines}, {"-1"}, {"-1e-" + nines}, {"0", "-0", "0e" + nines},
		{"1e-" + power, "0.1e-" + nines}, {"1e-" + nines}, {"1", "1e" + power[1:]}, {"1e18446744073709551616"},
		{"9e" + nines}, {"1e" + power, "10e" + nines},
	}
	for i, left := range ascending {
		for j, right := range ascending {
			order, ok := dom.CompareNumbers(parse(t, left[0]), parse(t, right[len(right)-1]))
			if !ok || order != cmp.Compare(i, j) {
				t.Errorf("rows %d and %d: got %d (%t)", i, j, order, ok)
			}
		}
	}
}

func TestValuesOfBinaryFormatsAreCompared(t *testing.T) {
	// [-Infinity, Infinity, NaN, h'61', 1(0), 0("1970-01-01T01:00:00+01:00"), 1(1), 100(1)]
	v, err := dom.ParseCBOR(nil, []byte("\x88\xf9\xfc\x00\xf9\x7c\x00\xf9\x7e\x00\x41a\xc1\x00\xc0\x78\x191970-01-01T01:00:00+01:00\xc1\x01\xd8\x64\x01"))
	must(t, err)
	huge := parse(t, "1e999")
	got := fmt.Sprint(dom.CompareNumbers(v.Index(0), huge)) + "," + fmt.Sprint(dom.CompareNumbers(v.Index(1), huge)) +
		"," + fmt.Sprint(dom.CompareNumbers(v.Index(2), huge)) + "," + fmt.Sprint(dom.CompareNumbers(v.Index(3), huge))
	if got != "-1 true,1 true,0 false,0 false" {
		t.Errorf("got %s", got)
	}
	for i := range v.Len() {
		for j := range v.Len() {
			sameInstant := min(i, j) == 4 && max(i, j) == 5
			if v.Index(i).Equal(v.Index(j)) != (i == j || sameInstant) {
				t.Errorf("elements %d and %d", i, j)
			}
		}
	}
}

func TestEqualIgnoresOnlySpellingAndTheOrderOfKeys(t *testing.T) {
	classes := [][]string{
		{`null`}, {`true`}, {`false`}, {`0`}, {`""`}, {`"1"`, `"\u0031"`}, {`[]`}, {`{}`}, {`[1,2]`, `[1.0, 2e0]`}, {`[2,1]`},
		{`{"a":null}`}, {`{"b":null}`}, {`{"a":1}`, `{"a":2,"a":1}`}, {`{"a":1,"b":[{}]}`, `{"b":[{}],"\u0061":1}`},
	}
	for i, left := range classes {
		for j, right := range classes {
			copied, err := dom.New(nil, parse(t, right[len(right)-1]))
			if copied.Kind() == dom.Object {
				err = errors.Join(err, copied.SetNull("gone"), copied.Delete("gone"))
			}
			must(t, err)
			v := parse(t, left[0])
			if v.Equal(copied) != (i == j) || copied.Equal(v) != (i == j) {
				t.Errorf("%v and %v", v, copied)
			}
		}
	}
	if missing := parse(t, `{}`).Get("a"); missing.Equal(missing) {
		t.Error("an Invalid value equals itself")
	}
}
