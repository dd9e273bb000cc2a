package dom_test

import (
	"math"
	"strconv"
	"testing"

	"github.com/marshalyard/yard/dom"
)

func TestEveryDigitSurvives(t *testing.T) {
	const text = `{"n":9007199254740993,"big":-123456789012345678901234567890,"f":1.10E+2}`
	v := parse(t, text)
	if n, err := v.Get("n").Int64(); n != 9007199254740993 || err != nil {
		t.Errorf("Int64 = %d, %v", n, err)
	}
	wantJSON(t, v, text)
	must(t, v.Set("copy", v.Get("big")))
	wantJSON(t, v, text[:len(text)-1]+`,"copy":-123456789012345678901234567890}`)
}

func TestFloatsHaveTheBitsOfStrconv(t *testing.T) {
	want, _ := strconv.ParseFloat("6.31E-4", 64)
	if f, err := parse(t, "6.31E-4").Float64(); math.Float64bits(f) != math.Float64bits(want) || err != nil {
		t.Errorf("got %v, %v", f, err)
	}
}

func TestIntegersAtTheEdgesOfTheirTypes(t *testing.T) {
	for _, text := range []string{
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
		"9999999999999999999", "18446744073709551615", "18446744073709551616", "-0", "-1", "1.0", "1e2",
	} {
		matchStrconv(t, parse(t, text), text)
		matchStrconv(t, parse(t, `{"padding":`+text+"}").Get("padding"), text)
	}
}

func TestAValueThatDoesNotFitSaysWhereItIs(t *testing.T) {
	v := parse(t, ` {"a":[0,{"n":30000000000000000000,"f":1.5,"e":1e999,"s\n":"x"}]}`).Get("a.1")
	wantError(t, errorOf(v.Get("n").Uint64()), dom.ErrRange, "dom: offset 14: 30000000000000000000 does not fit a uint64 in /a/1/n")
	wantError(t, errorOf(v.Get("f").Int64()), dom.ErrRange, "1.5 is not written as an integer in /a/1/f: use Float64")
	wantError(t, errorOf(v.Get("e").Float64()), dom.ErrRange, "1e999 does not fit a float64 in /a/1/e")
	wantError(t, errorOf(v.Get("s\n").Float64()), dom.ErrKind, `a string in /a/1/s\n: expected a number`)
	wantError(t, errorOf(v.Text()), dom.ErrKind, "an object in /a/1: expected a string")
	wantError(t, errorOf(v.Get("f").Bool()), dom.ErrKind, "a number in /a/1/f: expected true or false")
}
