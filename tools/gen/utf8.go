package main

import "strings"

// The UTF-8 check is that of Keiser and Lemire, "Validating UTF-8 In Less Than One
// Instruction Per Byte". Three table look-ups, on the two nibbles of a byte and the
// high nibble of the next, are ANDed, and each bit that survives names one kind of
// bad pair. The top bit marks two continuation bytes in a row, which is right
// exactly when a three- or four-byte lead stands two or three places back.

var utf8TableNames = [3]string{"first high", "first low", "second high"}

func utf8Tables() (tables [3][16]byte) {
	const (
		all          = "0123456789ABCDEF"
		continuation = "89AB"
	)
	pairs := [8][3]string{
		{"CDEF", all, "01234567CDEF"},     // a lead without a continuation
		{"01234567", all, continuation},   // a continuation without a lead
		{"C", "01", continuation},         // two bytes where one would do
		{"E", "0", "89"},                  // three where two would do
		{"E", "D", "AB"},                  // a surrogate
		{"F", "056789ABCDEF", "8"},        // four where three would do, or past U+10FFFF
		{"F", "456789ABCDEF", "9AB"},      // past U+10FFFF
		{continuation, all, continuation}, // see above
	}
	for bit, pair := range pairs {
		for i, nibbles := range pair {
			for _, digit := range nibbles {
				tables[i][strings.IndexRune(all, digit)] |= 1 << bit
			}
		}
	}
	return tables
}

// utf8Faults returns a vector that is nonzero where block breaks the rules.
// before holds, for each 16-byte lane of block, the lane that precedes it.
func (v *vectors) utf8Faults(block, before vector) vector {
	back := func(n int) vector {
		r := v.fresh()
		asm.VPALIGNR(u8(16-n), before, block, r)
		return r
	}
	lookUp := func(table string, of vector, shift int) vector {
		r := v.fresh()
		if shift > 0 {
			asm.VPSRLW(u8(shift), of, r)
			of = r
		}
		v.byNibble(v.table(table), of, r)
		return r
	}
	first := back(1)
	faults := lookUp(utf8TableNames[0], first, 4)
	v.and(lookUp(utf8TableNames[1], first, 0), faults, faults)
	v.and(lookUp(utf8TableNames[2], block, 4), faults, faults)

	// The saturating subtractions leave the top bit set for leads from 0xE0 and from 0xF0.
	third, fourth := back(2), back(3)
	asm.VPSUBUSB(v.splat(0x60), third, third)
	asm.VPSUBUSB(v.splat(0x70), fourth, fourth)
	v.or(fourth, third, third)
	v.and(v.splat(0x80), third, third)
	v.xor(third, faults, faults)
	return faults
}
