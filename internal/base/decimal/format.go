package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/marshalyard/yard/internal/base/mem"
)

// Room is how many bytes the Put functions may write.
const Room = 48

// Zeros turns the result of Spread into text.
const Zeros = 0x3030303030303030

// Spread returns the digits of x, which is below 1e8, one in each
// byte. Each step splits all the lanes at once, by a product and a shift for a division.
func Spread(x uint64) uint64 {
	// A product then takes the quotient's part out of the moved lane, and puts the quotient below it.
	w := x<<32 - (x*109951163>>40)*(10000<<32-1)
	w = w<<16 - (w*10486>>20&0x0000007F0000007F)*(100<<16-1)
	return w<<8 - (w*103>>10&0x000F000F000F000F)*(10<<8-1)
}

// small has the text of each small number, and its length in the top byte.
var small = func() (table [1000]uint32) {
	for x := range table {
		var entry [4]byte
		entry[3] = byte(copy(entry[:], strconv.Itoa(x)))
		table[x] = binary.LittleEndian.Uint32(entry[:])
	}
	return table
}()

// PutUint writes x at out[n:], and returns where it ends. out[n:] must have Room bytes, and those
// past the end may be overwritten.
func PutUint(out mem.Bytes, n int, x uint64) int {
	first, more := x, 0
	if x >= 1e16 {
		first, more = x/1e16, 2
	} else if x >= 1e8 {
		first, more = x/1e8, 1
	}
	if first < uint64(len(small)) {
		out.PutUint32(n, small[first])
		n += int(small[first] >> 24)
	} else {
		w := Spread(first)
		blank := bits.TrailingZeros64(w) & 56
		out.PutUint64(n, (w|Zeros)>>blank)
		n += 8 - blank>>3
	}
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

// PutInt is PutUint for a signed integer.
func PutInt(out mem.Bytes, n int, x int64) int {
	sign := x >> 63
	out.Put(n, '-') // Unless x is negative, the first digit overwrites it.
	return PutUint(out, n-int(sign), uint64(x^sign-sign))
}

// PutFloat writes at out[n:] the shortest digits that read back as f, with no exponent, and returns
// where they end. It needs Room bytes, as PutUint does. It returns -1, and the caller must use
// strconv, unless f is 0 or its magnitude is at least 1e-6 and below 1e16.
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
	if whole := int64(f); float64(whole) == f {
		return PutUint(out, n, uint64(whole))
	}

	digits, last, point := shortest(f)
	upper := digits / 1e8
	high, low := Spread(upper), Spread(digits-upper*1e8)
	length := 17
	if last == 0 {
		length = 8 + (bits.Len64(low)+7)>>3
		if low == 0 {
			length = (bits.Len64(high) + 7) >> 3
		}
	}
	high, low = high|Zeros, low|Zeros

	// All the digits go where those after the point belong. Those before it are then written again, with the point.
	start := n + 1 + max(1-point, 0)
	out.PutUint64(n, Zeros&^0xFF00|'.'<<8)
	out.PutUint64(start, high)
	out.PutUint64(start+8, low)
	out.Put(start+16, '0'+last)
	switch {
	case point == 16:
		out.PutUint64(n, high)
		out.PutUint64(n+8, low)
		out.Put(n+16, '.')
	case point >= 8:
		out.PutUint64(n, high)
		out.PutUint64(n+8, withPoint(low, point-8))
	case point > 0:
		out.PutUint64(n, withPoint(high, point))
	}
	return start + length
}

// withPoint puts a point after some of the eight digits in a word. The last digit drops out.
func withPoint(digits uint64, before int) uint64 {
	shift := uint(8*before) & 63
	kept := digits & (1<<shift - 1)
	return kept | '.'<<shift | (digits-kept)<<8
}

// shortest returns the shortest digits that read back as f, and the nearest such. They are sixteen digits and
// a last one, with zeros at their end. point is how many of them come before the point, or minus how many zeros
// come between it and them. f must be at least 1e-6, and not whole.
//
// It scales f by the power of ten that takes the distance between floats to at least 0.1 and below 1.
// At most one integer is then nearer to f than to another float. If there is none, some tenth is, and
// the nearest tenth is the answer. The powers that this range needs fit 64 bits, so the arithmetic is exact.
func shortest(f float64) (digits uint64, last byte, point int) {
	raw := math.Float64bits(f)
	mantissa, exponent := raw&(1<<52-1)|1<<52, int(raw>>52)-1075
	// The two constants are log10(2) × 2^22 and log2(10) × 2^19.
	power := -(exponent*1262611>>22 + 1)
	ten := powers[power-minPower].high
	shift := uint(-(exponent + power*1741647>>19 + 1)) & 3 // The distance is ten >> shift, in units of 2^-64.

	high, low := bits.Mul64(mantissa<<(4-shift), ten)
	digits, fraction := high>>4, high<<60|low>>4
	halfDistance := ten >> (shift + 1)
	tenths, rest := bits.Mul64(fraction, 10)
	_, roundsUp := bits.Add64(rest, 1<<63-1+tenths&1, 0) // A tie goes to the even digit.
	tenths += roundsUp

	// Which integer it is, if any, is as good as random, so it takes no branch to find out.
	_, below := bits.Sub64(fraction, halfDistance, 0)
	_, above := bits.Add64(fraction, halfDistance, 0)
	digits += above
	tenths &= (below | above) - 1
	if digits < 1e15 {
		return 10*digits + tenths, 0, 15 - power
	}
	return digits, byte(tenths), 16 - power
}
