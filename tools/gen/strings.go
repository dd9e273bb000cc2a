package main

// The words of the array in which a kernel keeps its state between calls. All start at zero.
const (
	carryInString   = 8 * iota // all ones if the last byte was inside a string
	carryEscaped               // 1 if the next byte is escaped
	carryBoundary              // 1 if the last byte was a space, punctuation or a quote
	carryUTF8                  // nonzero if the last byte was not ASCII
	carryState                 // where in the grammar to go on
	carryQuote                 // the offset of the open string's quote
	carryHasEscapes            // 1 if the open string has had an escape
)

const carryType = "*[7]uint64"

// A stringFinder tells which bytes of each block lie inside strings.
type stringFinder struct {
	inString, escaped gpr
	ones              vector
	alternating       mem
}

func newStringFinder(t *tables, carry gpr) *stringFinder {
	f := &stringFinder{
		inString:    loaded(at(carry, carryInString)),
		escaped:     loaded(at(carry, carryEscaped)),
		ones:        asm.XMM(),
		alternating: t.splat(0xAA),
	}
	asm.VMOVQ(loaded(i32(-1)), f.ones)
	return f
}

func (f *stringFinder) save(carry gpr) {
	asm.MOVQ(f.inString, at(carry, carryInString))
	asm.MOVQ(f.escaped, at(carry, carryEscaped))
}

// alternate returns a mask of every other backslash in each run, from its first,
// and of the byte after a run of odd length. Subtracting the runs from a pattern of
// alternating bits sends a borrow through each, which puts the pattern in step with it.
func alternate(runs gpr, pattern mem) gpr {
	marks := address(indexed(at(runs, 0), runs, 1))
	asm.ORQ(pattern, marks)
	asm.SUBQ(runs, marks)
	asm.XORQ(pattern, marks)
	return marks
}

// find returns masks of the quotes that open or close a string, of the backslashes
// that start an escape, and of the bytes from an opening quote up to the closing one.
func (f *stringFinder) find(isa vectorISA, rare *cold) (quote, escape, inside gpr) {
	quote, escape = isa.mask(quotes), isa.anyBackslash()
	asm.ORQ(f.escaped, escape)
	asm.JNZ(to("find_escapes"))
	asm.Label("escapes_found")
	rare.add("find_escapes", func() {
		asm.MOVQ(isa.mask(backslashes), escape)
		either, runs := loaded(escape), asm.GP64()
		asm.ORQ(f.escaped, either)
		asm.ANDNQ(escape, f.escaped, runs)
		marks := alternate(runs, f.alternating)
		asm.ANDQ(marks, escape)
		asm.XORQ(either, marks)
		asm.ANDNQ(quote, marks, quote)
		asm.MOVQ(escape, f.escaped)
		asm.SHRQ(u8(63), f.escaped)
		asm.JMP(to("escapes_found"))
	})

	// A carry-less product with all ones is a running XOR.
	x := asm.XMM()
	inside = asm.GP64()
	asm.VMOVQ(quote, x)
	asm.VPCLMULQDQ(u8(0), f.ones, x, x)
	asm.VMOVQ(x, inside)
	asm.XORQ(f.inString, inside)
	asm.MOVQ(inside, f.inString)
	asm.SARQ(u8(63), f.inString)
	return quote, escape, inside
}
