package fidelity

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/marshalyard/yard/internal/base/decimal"
)

// float64Digits is the most digits that a program prints for a float64.
const float64Digits = 17

// numbers grades two different spellings. A fraction of up to 17 digits is taken to
// stand for a float64, so another spelling of that float loses nothing. An integer
// or a longer decimal must keep its exact value.
func numbers(want, got string) Kind {
	w, _ := strconv.ParseFloat(want, 64)
	g, _ := strconv.ParseFloat(got, 64)
	switch {
	case math.Float64bits(w) != math.Float64bits(g):
		if Close(w, g) {
			return Rounded
		}
		return Changed
	case w == 0 || math.IsInf(w, 0):
		// The exponent may be too large to expand.
		if decimal.Significant(want) == "" && decimal.Significant(got) == "" {
			return Respelled
		}
		return Rounded
	case strings.ContainsAny(want, ".eE") && len(decimal.Significant(want)) <= float64Digits:
		return Respelled
	}
	// Two numbers that give one float differ by less than a factor of ten, so equal digits mean equal values.
	if decimal.Significant(want) == decimal.Significant(got) {
		return Respelled
	}
	return Rounded
}

// Close reports whether two floats are as near as sloppy rounding leaves them.
func Close(x, y float64) bool { return x == y || math.Abs(x-y) <= 1e-12*math.Abs(x)+1e-300 }

// floats grades two floats whose bits differ. A codec that keeps a fixed number of
// decimals, or only a float32, is far less near than Close asks.
func floats(want, got float64) Kind {
	if want != got && math.Abs(want-got) <= 1e-3*math.Abs(want)+1e-6 {
		return Rounded
	}
	return Changed
}

// times grades two times, and reports false if nothing differs.
func times(want, got time.Time) (Kind, bool) {
	_, wantOffset := want.Zone()
	_, gotOffset := got.Zone()
	switch gap := want.Sub(got).Abs(); {
	case gap >= time.Second:
		return Changed, true
	case gap > 0:
		return Rounded, true
	case wantOffset != gotOffset:
		return Offset, true
	}
	return Rezoned, want.Location().String() != got.Location().String()
}

// texts grades two different strings, which may spell the same time.
func texts(want, got string) Kind {
	w, err1 := time.Parse(time.RFC3339Nano, want)
	g, err2 := time.Parse(time.RFC3339Nano, got)
	if err1 != nil || err2 != nil {
		return Changed
	}
	if kind, differs := times(w, g); differs && kind.Lossy() {
		return kind
	}
	if fraction(want) != fraction(got) { // Parse ignores what is finer than a nanosecond.
		return Rounded
	}
	return Respelled
}

// fraction returns the digits of a time's fraction of a second, without trailing zeros.
func fraction(rfc3339 string) string {
	_, digits, _ := strings.Cut(rfc3339, ".")
	return strings.TrimRight(digits[:max(strings.IndexAny(digits, "Z+-"), 0)], "0")
}
