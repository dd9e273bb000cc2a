package jsonwire

import (
	"strconv"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// Integer returns the magnitude of a ShortNumber, and a sign of 1 if it is negative or else 0. If
// the number has a point, ok is false.
func (d *Document) Integer(e tape.Entry) (magnitude uint64, sign int, ok bool) {
	length, fraction, sign := e.Shape()
	if fraction != 0 {
		return 0, 0, false
	}
	if e.Offset() >= decimal.Lead {
		return decimal.Digits(mem.View(d.Text), e.Offset()+length, length-sign), sign, true
	}
	for _, c := range d.Text[e.Offset()+sign : e.Offset()+length] {
		magnitude = 10*magnitude + uint64(c-'0')
	}
	return magnitude, sign, true
}

// Float returns a number, or false if it is too large for a float64.
func (d *Document) Float(e tape.Entry) (float64, bool) {
	length, fraction, sign := e.Shape()
	if e.Tag() == tape.ShortNumber && e.Offset() >= decimal.Lead {
		in, end, n := mem.View(d.Text), e.Offset()+length, length-sign
		if n <= 8 {
			return decimal.Signed(decimal.Tiny(in.Uint64(end-8), n, fraction), sign), true
		}
		if f, ok := decimal.Short(in, end, n, fraction); ok {
			return decimal.Signed(f, sign), true
		}
	}
	return ParseFloat(d.Text, e.Offset(), e.End())
}

// ParseFloat is Float for the checked number text[start:end]. It also takes NaN and ±Inf.
func ParseFloat(text []byte, start, end int) (float64, bool) {
	number, sign := text[start:end], 0
	if number[0] == '-' {
		sign = 1
	}
	// The fast conversion reads up to decimal.Lead bytes before the number, so one that is nearer
	// than that to the start of text is moved.
	const longestPadded = 32
	var padded [decimal.Lead + longestPadded]byte
	if start < decimal.Lead && len(number) <= longestPadded {
		copy(padded[decimal.Lead:], number)
		text, start, end = padded[:], decimal.Lead, decimal.Lead+len(number)
	}
	if start >= decimal.Lead && isDigit(number[sign]) {
		if f, ok := decimal.Long(mem.View(text), end, len(number)-sign); ok {
			return decimal.Signed(f, sign), true
		}
	}
	f, err := strconv.ParseFloat(mem.String(number), 64)
	return f, err == nil
}

// IsNumber reports whether text is exactly one number.
func IsNumber(text string) bool {
	end, err := ConsumeNumber(mem.FromString(text), 0)
	return err == nil && end == len(text)
}
