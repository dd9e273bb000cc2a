package dom

import (
	"bytes"
	"math"
	"strconv"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// Float64 returns the float64 nearest to a number, the same as strconv.ParseFloat.
// It is an error if the number is too large for one. To keep every digit of an
// integer past 2^53, use Int64, Uint64 or Numeral.
func (v Value) Float64() (float64, error) {
	length, fraction, sign := v.e.Shape()
	if v.is(tape.ShortNumber) {
		// These conversions load whole words that end where the number does, and so read before its start.
		in, end, n := mem.View(v.d.Text), v.e.Offset()+length, length-sign
		switch {
		case n <= 8 && end >= 8:
			return decimal.Signed(decimal.Tiny(in.Uint64(end-8), n, fraction), sign), nil
		case v.e.Offset() < decimal.Lead: // Too few bytes come before the number.
		case fraction == 0 && n <= 16:
			return decimal.Signed(float64(int64(decimal.Sixteen(in.Uint64(end-16), in.Uint64(end-8), n))), sign), nil
		default:
			if f, ok := decimal.Short(in, end, n, fraction); ok {
				return decimal.Signed(f, sign), nil
			}
		}
	}
	return v.float64Slow()
}

// float64Slow is Float64 for any value.
func (v Value) float64Slow() (float64, error) {
	if v.Kind() != Number {
		return 0, v.notA("a number")
	}
	text := v.d.Text
	if v.e.Tag() == tape.OwnNumber {
		text = v.d.edits.text
	}
	f, ok := jsonwire.ParseFloat(text, v.e.Offset(), v.e.End())
	if !ok {
		return 0, v.doesNotFit("a float64")
	}
	return f, nil
}

// Int64 returns an integer. It is an error if it does not fit, or is written with a
// point or an exponent, as in encoding/json.
func (v Value) Int64() (int64, error) {
	if magnitude, sign, ok := v.shortInteger(); ok && magnitude <= math.MaxInt64 {
		return int64(magnitude) * int64(1-2*sign), nil
	}
	text, err := v.Numeral()
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseInt(mem.String(text), 10, 64)
	if err != nil {
		return 0, v.doesNotFit("an int64")
	}
	return n, nil
}

// Uint64 is like Int64 for integers without a minus sign.
func (v Value) Uint64() (uint64, error) {
	if magnitude, sign, ok := v.shortInteger(); ok && sign == 0 {
		return magnitude, nil
	}
	text, err := v.Numeral()
	if err != nil {
		return 0, err
	}
	n, err := strconv.ParseUint(mem.String(text), 10, 64)
	if err != nil {
		return 0, v.doesNotFit("a uint64")
	}
	return n, nil
}

// shortInteger returns a parsed integer of at most tape.ShortDigits digits, with a sign of 1 if it
// is negative. For any other value, ok is false.
func (v Value) shortInteger() (magnitude uint64, sign int, ok bool) {
	if !v.is(tape.ShortNumber) {
		return 0, 0, false
	}
	return v.d.Integer(v.e)
}

// IsInteger reports whether the value is a number with no point and no exponent.
func (v Value) IsInteger() bool {
	if v.is(tape.ShortNumber) {
		_, fraction, _ := v.e.Shape()
		return fraction == 0
	}
	return v.Kind() == Number && !bytes.ContainsAny(v.d.token(v.e), ".eE")
}

// Numeral borrows the text of a number from the document, for math/big or a decimal
// package to parse. The caller must not change it.
func (v Value) Numeral() ([]byte, error) {
	if v.Kind() != Number {
		return nil, v.notA("a number")
	}
	text := v.d.token(v.e)
	return text[:len(text):len(text)], nil
}
