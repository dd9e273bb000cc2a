package decimal

import (
	"math"
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
)

// exactTens are the powers of ten that a float64 holds exactly.
var exactTens = [32]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

const maxExactTen = 22

// Signed returns magnitude, negated if sign is 1.
func Signed(magnitude float64, sign int) float64 {
	return math.Float64frombits(math.Float64bits(magnitude) | uint64(sign)<<63)
}

// Tiny is Short for a number that fits the last n bytes of a word. It needs no branch.
func Tiny(w uint64, n, fraction int) float64 {
	w = last(w, n)
	// Close the gap where the point is.
	after := ^uint64(0) << (uint(-8*fraction) & 63)
	return float64(int64(eight(w&after|w<<8&^after))) / exactTens[fraction&31]
}

// Short converts the n bytes before end, which are at most 19 digits with no sign. Unless fraction
// is 0, they include a point, with that many digits after it. It reads up to Lead bytes before
// them. It reports false in the rare case that needs strconv.
func Short(in mem.Bytes, end, n, fraction int) (float64, bool) {
	// The commonest shapes are spelled out, as the compiler will not inline Digits.
	var m uint64
	switch whole := n - fraction - 1; {
	case fraction == 0:
		return float64(Digits(in, end, n)), true
	case whole > 8 || fraction > 16:
		m = Digits(in, end-fraction-1, whole)*tens[fraction&31] + Digits(in, end, fraction)
	case fraction > 8:
		m = Sixteen(in.Uint64(end-16), in.Uint64(end-8), fraction)
		m += eight(last(in.Uint64(end-fraction-9), whole)) * tens[fraction&31]
	default:
		m = eight(last(in.Uint64(end-8), fraction)) + eight(last(in.Uint64(end-fraction-9), whole))*tens[fraction&31]
	}
	if m < 1<<53 {
		return float64(int64(m)) / exactTens[fraction&31], true
	}
	return scale(m, -fraction)
}

// scale returns m × 10^power, rounded to nearest even, by the method of Eisel and
// Lemire: the leading bits of the power of ten nearly always settle the rounding.
// It reports false when they do not, or the result is not a normal number. m is not 0.
func scale(m uint64, power int) (float64, bool) {
	if power < minPower || power > maxPower {
		return 0, false
	}
	ten := &powers[power-minPower]
	lead := bits.LeadingZeros64(m)
	m <<= uint(lead) & 63
	high, low := bits.Mul64(m, ten.high)

	// The product is too small by less than m in its low word. That matters only
	// if a carry could reach the bits that are kept.
	const dropped = 1<<9 - 1
	if high&dropped == dropped && low+m < m {
		more, rest := bits.Mul64(m, ten.low)
		var carry uint64
		low, carry = bits.Add64(low, more, 0)
		high += carry
		if high&dropped == dropped && low == math.MaxUint64 && rest+m < m {
			return 0, false
		}
	}
	top := high >> 63
	mantissa := high >> (9 + top) // This keeps 53 bits, and one to round by.
	if low == 0 && high&dropped == 0 && mantissa&3 == 1 {
		return 0, false // This may be a tie.
	}
	// 217706/65536 is close enough to log2(10) over the table's range.
	exponent := 217706*power>>16 + 63 + 1023 - lead + int(top)
	if exponent < 1 || exponent > 2045 {
		return 0, false
	}
	// The mantissa's leading bit, and any carry from rounding, add to the exponent.
	return math.Float64frombits(uint64(exponent-1)<<52 + (mantissa+1)>>1), true
}

// Long is Short for any number without a sign. It reports false for one that has
// more than 19 significant digits or is otherwise hard, which is left to strconv.
func Long(in mem.Bytes, end, n int) (float64, bool) {
	// Of the bytes in a number, only the letter e has bit 6 set.
	const letters = 0x4040404040404040
	start, w, power := end-n, in.Uint64(end-8), 0
	if marks := w & (letters << (uint(-8*min(n, 8)) & 63)); marks != 0 {
		// The last word holds an e, and length bytes of exponent after it.
		length := bits.LeadingZeros64(marks) >> 3
		sign := in.At(end - length)
		if sign >= '0' {
			power = int(eight(last(w, length)))
		} else {
			power = int(eight(last(w, length-1)))
			if sign == '-' {
				power = -power
			}
		}
		end -= length + 1
	} else if n > 32 {
		return 0, false
	} else if n > 8 {
		// These three words cover all that comes before the last. An e there has too long an exponent.
		earlier := in.Uint64(start) | in.Uint64(start+(n-8)/3) | in.Uint64(start+(n-8)*2/3)
		if earlier&letters != 0 {
			return 0, false
		}
	}

	point := start + 1
	for point < end && in.At(point) != '.' {
		point++
	}
	whole, fraction := point-start, max(end-point-1, 0)
	power -= fraction
	if in.At(start) == '0' {
		// The leading zeros of a number below 1 are not significant.
		whole = 0
		for fraction > 0 && in.At(end-fraction) == '0' {
			fraction--
		}
	}
	var m uint64
	if whole+fraction > 19 {
		return 0, false
	} else if whole == 1 {
		m = uint64(in.At(start)&15) * tens[fraction&31]
	} else if whole > 1 {
		m = Digits(in, point, whole) * tens[fraction&31]
	}
	if fraction > 0 {
		m += Digits(in, end, fraction)
	}

	switch {
	case m == 0:
		return 0, true
	case m >= 1<<53 || power < -maxExactTen || power > maxExactTen:
		return scale(m, power)
	case power < 0:
		return float64(int64(m)) / exactTens[-power], true
	default:
		return float64(int64(m)) * exactTens[power], true
	}
}
