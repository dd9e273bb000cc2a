package simd

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
)

// These treat a 64-bit word as a vector of eight bytes. A borrow or carry can mark
// bytes after the first true match, so only the lowest mark can be trusted.
const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

// Unusual marks the bytes that a JSON string cannot simply hold: quotes,
// backslashes, control characters, and whatever is not ASCII.
func Unusual(w uint64) uint64 {
	// Flipping bit 1 moves the quote to 0x20, next to the control characters.
	return ((w ^ 0x02*eachByte - 0x21*eachByte) | (w ^ '\\'*eachByte - eachByte)) & topBits
}

// Equal marks the bytes that are c.
func Equal(w uint64, c byte) uint64 {
	w ^= uint64(c) * eachByte
	return (w - eachByte) &^ w & topBits
}

// First returns the number of the lowest marked byte, or 8.
func First(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }

// IsASCII reports whether the string at in[from:from+length] is ASCII. It may read 8 bytes from its start.
func IsASCII(in mem.Bytes, from, length int) bool {
	var all uint64
	for ; length >= 8; length -= 8 {
		all |= in.Uint64(from + length - 8)
	}
	return (all|in.Uint64(from)&(1<<(8*length&63)-1))&topBits == 0
}

// skipDigits returns the index of the first byte from i on that is not a digit. There must be one.
func skipDigits(in mem.Bytes, i, end int) int {
	for ; i+8 <= end; i += 8 {
		w := in.Uint64(i)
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
