package decimal

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/testkit"
)

func check(t *testing.T, text string) (converted bool) {
	t.Helper()
	text = strings.TrimPrefix(text, "-")
	want, err := strconv.ParseFloat(text, 64)
	padded := []byte("e9.e-9e"[:Lead] + text)
	in, end := mem.View(padded), len(padded)
	whole, fraction, _ := strings.Cut(text, ".")
	got, ok := Long(in, end, len(text))
	if ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
		t.Fatalf("Long(%s) = %v, want %v, %v", text, got, want, err)
	}
	if !strings.ContainsAny(text, "eE") && len(whole)+len(fraction) <= 19 {
		if got, ok := Short(in, end, len(text), len(fraction)); ok && got != want {
			t.Fatalf("Short(%s) = %v, want %v", text, got, want)
		}
		if len(text) <= 8 && Tiny(in.Uint64(end-8), len(text), len(fraction)) != want {
			t.Fatalf("Tiny(%s) is not %v", text, want)
		}
	}
	return ok
}

func TestAlmostEveryShortestFloatIsConvertedHere(t *testing.T) {
	source, hard := testkit.NewSource(3), 0
	for range 10_000 {
		if !check(t, strconv.FormatFloat(math.Ldexp(source.Float64(), source.IntN(400)-200), 'g', -1, 64)) {
			hard++
		}
	}
	if hard > 50 {
		t.Errorf("%d of 10,000 were left to strconv", hard)
	}
}

func TestFloatsMatchStrconv(t *testing.T) {
	for _, text := range strings.Fields(`0 -0 0.0 -0e5 6.31E-4 1e22 1e23 9007199254740993 9007199254740992.5 18446744073709551615
		9999999999999999999 1.7976931348623157e308 1.7976931348623159e308 1e309 -1e999999999999999999999 1e-999999999999999999999
		2.2250738585072014e-308 2.2250738585072011e-308 5e-324 2e-324 0.000000000000000000000000000001 7.3177701707893310e+15
		1e00000001 1.5e+0000001 1e0000000000000000001 1.23456789e000000000000000000001 0.0e5`) {
		check(t, text)
	}
	source := testkit.NewSource(1)
	for range testkit.Cases(300_000) {
		check(t, source.Number())
	}
}

func TestNumbersAtOrNearATieRoundAsInStrconv(t *testing.T) {
	source := testkit.NewSource(2)
	for range testkit.Cases(30_000) {
		f := math.Ldexp(1+source.Float64(), source.IntN(90)-25)
		middle := new(big.Float).SetPrec(60).SetFloat64(f)
		middle.Add(middle, big.NewFloat(math.Nextafter(f, math.Inf(1)))).Quo(middle, big.NewFloat(2))
		check(t, middle.Text('e', 16+source.IntN(4)))
		check(t, middle.Text('f', source.IntN(6)))
	}
}

func TestDigitsOfEveryLength(t *testing.T) {
	const digits = "9876543210123456789"
	for n := 1; n <= len(digits); n++ {
		text := []byte(strings.Repeat("7", Lead) + digits[:n])
		if got := Digits(mem.View(text), len(text), n); strconv.FormatUint(got, 10) != digits[:n] {
			t.Errorf("Digits(%s) = %d", digits[:n], got)
		}
	}
}
