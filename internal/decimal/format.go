package decimal

import (
	"math"
	"math/bits"

	"github.com/marshalyard/yard/internal/mem"
)

// Room is how many bytes the Put functions may write.
const Room = 48

// Zeros turns the result of Spread into text.
const Zeros = 0x3030303030303030

// Spread returns the digits of x, which is below 1e8, one in each
// byte. Each step splits all the lanes at once, by a product and a shift for a division.
func Spread(x uint64) uint64 {
	high := x * 109951163 >> 40
	w := high | (x-high*10000)<<32
	high = w * 10486 >> 20 & 0x0000007F0000007F
	w = high | (w-high*100)<<16
	high = w * 103 >> 10 & 0x000F000F000F000F
	return high | (w-high*10)<<8
}

// PutUint writes x at out[n:], and returns where it ends.
func PutUint(out mem.Bytes, n int, x uint64) int {
	if x < 10 {
		out.Put(n, '0'+byte(x))
		return n + 1
	}
	first, more := x, 0
	if x >= 1e16 {
		first, more = x/1e16, 2
	} else if x >= 1e8 {
		first, more = x/1e8, 1
	}
	w := Spread(first)
	blank := bits.TrailingZeros64(w) & 56
	out.PutUint64(n, (w|Zeros)>>blank)
	n += 8 - blank>>3
	if more == 0 {
		return n
	}
	upper := x / 1e8
	if more == 2 {
		out.PutUint64(n, Spread(upper-first*1e8)|Zeros)
		n += 8
	}
	out.PutUint64(n, Spread(x-upper*1e8)|Zeros)
	return n + 8
}

// PutInt is PutUint with a sign.
func PutInt(out mem.Bytes, n int, x int64) int {
	sign := x >> 63
	out.Put(n, '-')
	return PutUint(out, n-int(sign), uint64(x^sign-sign))
}

// PutFloat writes the shortest digits that read back as f, with no exponent, and
// returns where they end. It returns -1 unless f is 0 or of a size from 1e-6 to below 1e16.
func PutFloat(out mem.Bytes, n int, f float64) int {
	out.Put(n, '-')
	n += int(math.Float64bits(f) >> 63)
	f = math.Abs(f)

	// Prices and measurements have few decimals. Up to 15 digits, no two numbers share a float.
	if f < 1e9 {
		if millionths := int64(f*1e6 + 0.5); float64(millionths)/1e6 == f {
			whole := uint64(millionths) / 1e6
			n = PutUint(out, n, whole)
			fraction := Spread(uint64(millionths)-whole*1e6) >> 16
			if fraction == 0 {
				return n
			}
			out.PutUint64(n, (fraction|Zeros)<<8|'.')
			return n + 1 + (bits.Len64(fraction)+7)>>3
		}
	}
	if !(f >= 1e-6 && f < 1e16) {
		return -1
	}
	digits, power := shortest(f)
	if power >= 0 {
		return PutUint(out, n, digits*tens[power&31])
	}
	var end int
	if f < 1 {
		out.PutUint64(n, Zeros&^0xFF00|'.'<<8)
		length := 15 // it has 15 to 17 digits
		for digits >= tens[length&31] {
			length++
		}
		end = PutUint(out, n+2-power-length, digits)
	} else {
		end = PutUint(out, n, digits)
		point := end + power
		low, high := out.Uint64(point), out.Uint64(point+8)
		out.Put(point, '.')
		out.PutUint64(point+1, low)
		out.PutUint64(point+9, high)
		end++
	}
	for out.At(end-1) == '0' {
		end--
	}
	if out.At(end-1) == '.' {
		end--
	}
	return end
}

// shortest returns the decimal digits × 10^power that is shortest, apart from
// trailing zeros, and then nearest among those that round to f. The method is
// Giulietti's Schubfach: scale f and the two ends of its rounding interval so that
// the interval holds one integer or a few, and test the candidates. f is normal.
func shortest(f float64) (digits uint64, power int) {
	raw := math.Float64bits(f)
	c, q := raw&(1<<52-1)|1<<52, int(raw>>52)-1075
	below, logarithm := 4*c-2, q*1262611 // log10(2) × 2^22
	if c == 1<<52 {                      // the float below a power of two is nearer
		below, logarithm = below+1, logarithm-524031
	}
	power = logarithm >> 22
	ten := powers[-power-minPower]
	if power > 0 {
		ten.low++ // the table rounds down, and is exact for the small powers
	}
	shift := uint(q+(-power*1741647)>>19+1) & 63
	// The lowest bit records whether anything was cut off.
	scaled := func(x uint64) uint64 {
		carry, _ := bits.Mul64(ten.low, x<<shift)
		high, low := bits.Mul64(ten.high, x<<shift)
		low, carry = bits.Add64(low, carry, 0)
		return high + carry | min(low>>1, 1)
	}
	// An odd float does not own the ends of its interval.
	lower, middle, upper := scaled(below)+c&1, scaled(4*c), scaled(4*c+2)-c&1

	down := middle / 4
	tenths := down / 10
	if downFits, upFits := lower <= 40*tenths, 40*tenths+40 <= upper; downFits != upFits {
		if upFits {
			tenths++
		}
		return tenths, power + 1
	}
	downFits, up := lower <= 4*down, 4*down+4 <= upper
	if downFits == up {
		up = middle+down&1 > 4*down+2
	}
	if up {
		down++
	}
	return down, power
}
