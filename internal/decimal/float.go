package decimal

import (
	"math"
	"math/bits"
	"strconv"

	"github.com/marshalyard/yard/internal/mem"
)

// exactTens are the powers of ten that a float64 holds exactly.
var exactTens = [32]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

const maxExactTen = 22

// Short converts the n bytes before end: at most 19 digits and no sign, with a
// point before the last fraction of them unless that is 0. It reports false in
// the rare case that needs Parse.
func Short(in mem.Bytes, end, n, fraction int) (float64, bool) {
	if n <= 8 {
		w := last(in.Uint64(end-8), n)
		if fraction == 0 {
			return float64(int64(eight(w))), true
		}
		// Close the gap where the point is.
		after := ^uint64(0) << (uint(-8*fraction) & 63)
		return float64(int64(eight(w&after|w<<8&^after))) / exactTens[fraction&31], true
	}
	if fraction == 0 {
		return float64(Digits(in, end, n)), true
	}
	m := Digits(in, end-fraction-1, n-fraction-1)*tens[fraction&31] + Digits(in, end, fraction)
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
	zeros := bits.LeadingZeros64(m)
	m <<= uint(zeros) & 63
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
	mantissa := high >> (9 + top) // 53 bits, and one to round by
	if low == 0 && high&dropped == 0 && mantissa&3 == 1 {
		return 0, false // this may be a tie
	}
	// 217706/65536 is close enough to log2(10) over the table's range.
	exponent := 217706*power>>16 + 63 + 1023 - zeros + int(top)
	if exponent < 1 || exponent > 2045 {
		return 0, false
	}
	// The mantissa's leading bit, and any carry from rounding, add to the exponent.
	return math.Float64frombits(uint64(exponent-1)<<52 + (mantissa+1)>>1), true
}

// Parse converts any JSON number. It reports false if the number is too large for
// a float64, and returns the infinity of its sign.
func Parse(text []byte) (float64, bool) {
	f, ok := parseFast(text)
	if !ok {
		f, err := strconv.ParseFloat(mem.String(text), 64)
		return f, err == nil
	}
	if text[0] == '-' {
		f = -f
	}
	return f, true
}

// parseFast returns the magnitude of a number with at most 19 significant digits.
func parseFast(text []byte) (float64, bool) {
	const longest = 40
	if len(text) > longest {
		return 0, false
	}
	i := 0
	if text[0] == '-' {
		i++
	}
	var (
		m     uint64
		power int
		fits  bool
	)
	if m, i, fits = accumulate(0, text, i); !fits {
		return 0, false
	}
	if i < len(text) && text[i] == '.' {
		point := i + 1
		if m, i, fits = accumulate(m, text, point); !fits {
			return 0, false
		}
		power = point - i
	}
	if i < len(text) {
		exponent := 0
		for _, c := range text[i+1:] {
			if c >= '0' {
				exponent = min(10*exponent+int(c-'0'), 10_000)
			}
		}
		if i+1 < len(text) && text[i+1] == '-' {
			exponent = -exponent
		}
		power += exponent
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

// accumulate appends to m the digits from text[i] on, and returns where they end.
func accumulate(m uint64, text []byte, i int) (sum uint64, end int, fits bool) {
	for in := mem.View(text); i+8 <= len(text) && m < 1e11; i += 8 {
		// Of the bytes in a number, only the digits have bit 4 set.
		const bit4 = 0x1010101010101010
		w := in.Uint64(i)
		if w&bit4 != bit4 {
			break
		}
		m = m*1e8 + eight(w&digitBits)
	}
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		if m >= 1e18 {
			return 0, 0, false
		}
		m = 10*m + uint64(text[i]-'0')
	}
	return m, i, true
}
