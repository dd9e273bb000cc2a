package msgjson

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
)

// The functions here handle the standard, padded base64 that protojson writes, at twice the speed of package base64 or more.

const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// letterPairs has the two letters for each twelve bits, the first in the low byte.
var letterPairs = func() (table [1 << 12]uint16) {
	for x := range table {
		table[x] = uint16(alphabet[x>>6]) | uint16(alphabet[x&63])<<8
	}
	return table
}()

// putBase64 writes b at out[n:], and returns where it ends.
func putBase64(out mem.Bytes, n int, b []byte) int {
	in, i := mem.View(b), 0
	for ; i+8 <= len(b); i, n = i+6, n+8 {
		w := bits.ReverseBytes64(in.Uint64(i))
		out.PutUint32(n, fourLetters(w>>40))
		out.PutUint32(n+4, fourLetters(w>>16))
	}
	for ; i+3 <= len(b); i, n = i+3, n+4 {
		out.PutUint32(n, fourLetters(uint64(in.At(i))<<16|uint64(in.At(i+1))<<8|uint64(in.At(i+2))))
	}
	switch len(b) - i {
	case 0:
		return n
	case 1:
		out.PutUint32(n, fourLetters(uint64(in.At(i))<<16)&0xFFFF|'='<<16|'='<<24)
	default:
		out.PutUint32(n, fourLetters(uint64(in.At(i))<<16|uint64(in.At(i+1))<<8)&0xFFFFFF|'='<<24)
	}
	return n + 4
}

// fourLetters returns the letters for the low 24 bits of x.
func fourLetters(x uint64) uint32 {
	return uint32(letterPairs[x>>12&0xFFF]) | uint32(letterPairs[x&0xFFF])<<16
}

// notALetter is set in letterBits for a byte that is not in the alphabet.
const notALetter = 1 << 31

// letterBits has what a letter adds to three bytes of output, for each of its four places in a group.
var letterBits = func() (table [4][256]uint32) {
	for place := range table {
		for c := range table[place] {
			table[place][c] = notALetter
		}
		for x, c := range []byte(alphabet) {
			table[place][c] = bits.ReverseBytes32(uint32(x) << (26 - 6*place))
		}
	}
	return table
}()

// threeBytes returns the value of four letters, with notALetter set if they have none.
func threeBytes(letters uint32) uint32 {
	return letterBits[0][byte(letters)] | letterBits[1][byte(letters>>8)] | letterBits[2][byte(letters>>16)] | letterBits[3][letters>>24]
}

// decodeBase64 writes the value of text to dst and returns its length, or -1 if text is not standard and padded.
// The length of text must be a positive multiple of four, and dst must have three bytes for each four.
func decodeBase64(dst, text []byte) int {
	in, out := mem.View(text), mem.View(dst)
	var all uint32
	n, last := 0, len(text)-4
	for i := 0; i < last; i, n = i+4, n+3 {
		value := threeBytes(in.Uint32(i))
		out.PutUint32(n, value)
		all |= value
	}
	// The letter for zero takes the place of the padding.
	letters, size := in.Uint32(last), 3
	switch {
	case letters>>16 == '='|'='<<8:
		letters, size = letters&0xFFFF|'A'<<16|'A'<<24, 1
	case letters>>24 == '=':
		letters, size = letters&0xFFFFFF|'A'<<24, 2
	}
	value := threeBytes(letters)
	dst[n], dst[n+1], dst[n+2] = byte(value), byte(value>>8), byte(value>>16)
	if (all|value)&notALetter != 0 {
		return -1
	}
	return n + size
}
