package simd

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
)

// The functions here treat a 64-bit word as a vector of eight bytes, with the first in the low
// bits. They "mark" a byte by setting its top bit in the result. A borrow or carry can mark
// bytes after the first true match, so only the lowest mark can be trusted.

const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

// NeedsCheck marks the bytes at which a scan of a JSON string must stop and look closer: quotes,
// backslashes, control characters, and whatever is not ASCII.
func NeedsCheck(w uint64) uint64 {
	// Flipping bit 1 moves the quote to 0x20, next to the control characters.
	return ((w ^ 0x02*eachByte - 0x21*eachByte) | (w ^ '\\'*eachByte - eachByte)) & topBits
}

// Equal marks the bytes that are c.
func Equal(w uint64, c byte) uint64 {
	w ^= uint64(c) * eachByte
	return (w - eachByte) &^ w & topBits
}

// First returns the index of the lowest marked byte, or 8 if there is none.
func First(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }

// IsASCII reports whether in[from:from+length] is ASCII. It always reads in[from:from+8], which
// must be in bounds even if length is less.
func IsASCII(in mem.Bytes, from, length int) bool {
	var all uint64
	for ; length >= 8; length -= 8 {
		all |= in.Uint64(from + length - 8)
	}
	return (all|in.Uint64(from)&(1<<(8*length&63)-1))&topBits == 0
}

// skipDigits returns the index of the first byte from i on that is not a digit. There must be one
// before end.
func skipDigits(in mem.Bytes, i, end int) int {
	for ; i+8 <= end; i += 8 {
		w := in.Uint64(i)
		// The sum marks the bytes above '9', and the difference those below '0'.
		if marks := ((w + 0x46*eachByte) | (w - '0'*eachByte)) & topBits; marks != 0 {
			return i + bits.TrailingZeros64(marks)>>3
		}
	}
	for in.At(i)-'0' <= 9 {
		i++
	}
	return i
}

// IsSpace reports whether JSON allows c between tokens.
func IsSpace(c byte) bool { return class[c]&space != 0 }

const (
	space = 1 << iota
	shortEscape
	hexDigit
)

// class has, for each byte, the bits of the sets above that it is in.
var class = func() (table [256]uint8) {
	for bit, chars := range map[uint8]string{
		space:       " \t\n\r",
		shortEscape: `"\/bfnrt`,
		hexDigit:    "0123456789abcdefABCDEF",
	} {
		for _, c := range []byte(chars) {
			table[c] |= bit
		}
	}
	return table
}()
