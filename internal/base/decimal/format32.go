package decimal

import (
	"math"
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
)

// PutFloat32 is PutFloat for the shortest digits that read back as a float32. It returns -1, and the caller must use
// strconv, unless f is 0 or its magnitude is at least 1e-6 and below 2^24. It also does so for some small powers of two.
//
// The method is that of shortest. Here the scaled value fits one word.
func PutFloat32(out mem.Bytes, n int, f float32) int {
	const leadingBit = 1 << 23
	raw := math.Float32bits(f) &^ (1 << 31)
	out.Put(n, '-')
	n += int(math.Float32bits(f) >> 31)
	f = math.Float32frombits(raw)
	if !(f >= 1e-6 && f < 1<<24) && f != 0 {
		return -1
	}
	whole := uint64(int32(f))
	n = PutUint(out, n, whole)
	if float32(int32(f)) == f {
		return n
	}

	// f is mantissa / 2^shift. The constant is log10(2) × 2^22.
	mantissa, shift := uint64(raw&(leadingBit-1)|leadingBit), uint(150-raw>>23)
	power := shift * 1262611 >> 22 & 15
	scaled := mantissa * tens[power]
	digits, fraction := scaled>>(shift&63), scaled<<((64-shift)&63)
	if mantissa == leadingBit && fraction != 0 {
		return -1 // The float below a power of two is nearer than the one above.
	}
	halfDistance := tens[power] << ((63 - shift) & 63)
	tenths, rest := bits.Mul64(fraction, 10)
	_, roundsUp := bits.Add64(rest, 1<<63-1+tenths&1, 0)
	_, below := bits.Sub64(fraction, halfDistance, 0)
	_, above := bits.Add64(fraction, halfDistance, 0)
	tenths = (tenths + roundsUp) & ((below | above) - 1)

	// These are the sixteen digits after the point.
	decimals := (10*(digits+above-whole*tens[power]) + tenths) * tens[15-power]
	upper := decimals / 1e8
	high, low := Spread(upper), Spread(decimals-upper*1e8)
	out.Put(n, '.')
	out.PutUint64(n+1, high|Zeros)
	out.PutUint64(n+9, low|Zeros)
	length := 8 + (bits.Len64(low)+7)>>3
	if low == 0 {
		length = (bits.Len64(high) + 7) >> 3
	}
	return n + 1 + length
}
