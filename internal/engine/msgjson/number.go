package msgjson

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// integer returns the bits of the value at i for a field of an integer or enum kind, and false if it is not one of that kind's.
// The value may be in quotes, and may have a fraction or an exponent as long as it is whole.
func (d *decoder) integer(i int, k kind) (uint64, bool) {
	e, in := d.Tape[i], mem.View(d.Text)
	from := e.Offset()
	length, fraction, sign := e.Shape()
	isPlain := e.Tag() == tape.ShortNumber && fraction == 0 && from >= decimal.Lead
	if e.Tag() == tape.String && from >= decimal.Lead {
		length, sign = e.Size(), 0
		if in.At(from) == '-' {
			sign = 1
		}
		isPlain = arePlainDigits(in, from+length, length-sign)
	}
	if isPlain {
		return fitted(decimal.Digits(in, from+length, length-sign), sign, k)
	}
	text, ok := d.numberText(i)
	if !ok {
		return 0, false
	}
	magnitude, sign, ok := wholeNumber(text)
	x, fits := fitted(magnitude, sign, k)
	return x, ok && fits
}

// arePlainDigits reports whether the n bytes before end are 1 to 19 digits with no leading zero. It reads up to
// decimal.Lead bytes before them.
func arePlainDigits(in mem.Bytes, end, n int) bool {
	if uint(n-1) >= tape.ShortDigits || n > 1 && in.At(end-n) == '0' {
		return false
	}
	var marks uint64
	for ; n > 0; n, end = n-8, end-8 {
		// Each digit becomes its value, and the shift drops the bytes before the first.
		values := (in.Uint64(end-8) ^ decimal.Zeros) >> (8 * max(8-n, 0) & 63)
		marks |= values | (values + 0x7676767676767676)
	}
	return marks&0x8080808080808080 == 0
}

// largest has the largest magnitude of each kind of integer: first without a minus sign, and then with one.
var largest = [kinds][2]uint64{
	kindInt32:  {math.MaxInt32, -math.MinInt32},
	kindInt64:  {math.MaxInt64, -math.MinInt64},
	kindUint32: {math.MaxUint32, 0},
	kindUint64: {math.MaxUint64, 0},
	kindEnum:   {math.MaxInt32, -math.MinInt32},
}

// fitted returns the magnitude, negated if sign is 1, and whether the kind holds that.
func fitted(magnitude uint64, sign int, k kind) (uint64, bool) {
	return (magnitude ^ -uint64(sign)) + uint64(sign), magnitude <= largest[k][sign&1]
}

// numberText returns the number at i, or the one that is all of the string there.
func (d *decoder) numberText(i int) (string, bool) {
	switch e := d.Tape[i]; {
	case isNumber(e):
		return mem.String(d.raw(i)), true
	case isString(e):
		text := d.borrow(i)
		return text, jsonwire.IsNumber(text)
	}
	return "", false
}

// wholeNumber returns the magnitude of a checked number, and a sign of 1 if it has a minus.
// It reports false if the number is not whole or needs more than 64 bits.
func wholeNumber(text string) (magnitude uint64, sign int, ok bool) {
	if text[0] == '-' {
		text, sign = text[1:], 1
	}
	exponentText := ""
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		text, exponentText = text[:at], text[at+1:]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	whole, fraction = strings.TrimPrefix(whole, "0"), strings.TrimRight(fraction, "0")
	if whole == "" && fraction == "" {
		return 0, sign, exponentText != "+" && exponentText != "-"
	}

	var exponent int64
	if exponentText != "" {
		var err error
		if exponent, err = strconv.ParseInt(exponentText, 10, 32); err != nil {
			return 0, 0, false
		}
	}
	// The point moves to just after this many digits. Like protojson, the limit counts a fraction's leading zeros.
	const mostDigits = 20
	point := int64(len(whole)) + exponent
	digits := strings.TrimRight(whole+fraction, "0")
	if point > mostDigits || point < int64(len(digits)) {
		return 0, 0, false
	}
	for i := range int(point) {
		var digit uint64
		if i < len(digits) {
			digit = uint64(digits[i] - '0')
		}
		high, low := bits.Mul64(magnitude, 10)
		sum, carry := bits.Add64(low, digit, 0)
		if high|carry != 0 {
			return 0, 0, false
		}
		magnitude = sum
	}
	return magnitude, sign, true
}

// double returns the value at i for a field of that type, and false if it is not one.
func (d *decoder) double(i int) (float64, bool) {
	if e := d.Tape[i]; isNumber(e) && !d.hasBareExponents {
		return d.Float(e)
	}
	return d.anyFloat(i, 64)
}

// float returns the value at i for a field of that type, and false if it is not one.
func (d *decoder) float(i int) (float32, bool) {
	// Rounding by way of a float64 gives another result only if the first step lands on a tie of the second.
	const dropped, tie = 1<<29 - 1, 1 << 28
	x, ok := d.double(i)
	if size := math.Abs(x); ok && (size == 0 || size > 1e-37 && size < 1e38 && math.Float64bits(x)&dropped != tie) {
		return float32(x), true
	}
	x, ok = d.anyFloat(i, 32)
	return float32(x), ok
}

// anyFloat reads every spelling of a float that has the given size in bits.
func (d *decoder) anyFloat(i, size int) (float64, bool) {
	text, ok := d.numberText(i)
	switch text {
	case "NaN":
		return math.NaN(), true
	case "Infinity":
		return math.Inf(1), true
	case "-Infinity":
		return math.Inf(-1), true
	}
	x, err := strconv.ParseFloat(text, size)
	return x, ok && err == nil
}
