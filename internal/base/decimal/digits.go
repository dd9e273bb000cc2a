// Package decimal converts between numbers and decimal text, faster than strconv and with the same
// results. Text that it reads must already have been checked for syntax.
//
// Its functions work on whole words and check no bounds. Those that read need Lead bytes before the
// digits, and those that write need Room bytes free.
package decimal

import (
	"strings"

	"github.com/marshalyard/yard/internal/base/mem"
)

// Lead is how many bytes must come before the digits that this package reads.
// It loads whole words that end where the digits do, and masks the rest.
const Lead = 7

var tens = [32]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10,
	1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

const digitBits = 0x0F0F0F0F0F0F0F0F

// eight returns the value of eight digits, one in each byte. Each product joins
// neighbours: digits to pairs, pairs to fours, and fours to the whole.
func eight(w uint64) uint64 {
	w = w * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	w = w * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return w * (10000<<32 + 1) >> 32
}

// last keeps the values of the last n digits in w, and clears the other bytes. n counts modulo 8,
// and a multiple of 8 keeps them all.
func last(w uint64, n int) uint64 { return w & (digitBits << (uint(-8*n) & 63)) }

// Sixteen returns the value of the last n digits of two words, for n from 9 to 16.
func Sixteen(high, low uint64, n int) uint64 { return eight(last(high, n))*1e8 + eight(low&digitBits) }

// Digits returns the value of the n digits before end, for n from 1 to 19. It reads up to Lead
// bytes before them.
func Digits(in mem.Bytes, end, n int) uint64 {
	w := in.Uint64(end - 8)
	if n <= 8 {
		return eight(last(w, n))
	}
	low, w := eight(w&digitBits), in.Uint64(end-16)
	if n <= 16 {
		return eight(last(w, n-8))*1e8 + low
	}
	return eight(last(in.Uint64(end-24), n-16))*1e16 + eight(w&digitBits)*1e8 + low
}

// AnyDigitsLead is how many bytes AnyDigits reads before end.
const AnyDigitsLead = 24

// AnyDigits is Digits without a branch, for a run of numbers of mixed lengths.
func AnyDigits(in mem.Bytes, end, n int) uint64 {
	masks := &digitMasks[n&31]
	return eight(in.Uint64(end-24)&masks[0])*1e16 + eight(in.Uint64(end-16)&masks[1])*1e8 + eight(in.Uint64(end-8)&masks[2])
}

var digitMasks = func() (masks [32][3]uint64) {
	for n := range AnyDigitsLead {
		for i := AnyDigitsLead - n; i < AnyDigitsLead; i++ {
			masks[n][i/8] |= 0x0F << (i % 8 * 8)
		}
	}
	return masks
}()

// Significant returns a number's digits, less the zeros at both ends. For zero there are none.
func Significant(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "+-0")
}
