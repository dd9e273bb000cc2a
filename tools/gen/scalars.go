package main

import "github.com/mmcloughlin/avo/operand"

// prepareStrings loads the constants of plainString.
func (g *grammar) prepareStrings() {
	perOffset, perSize := 1<<g.constant("offsetShift"), 1<<g.constant("sizeShift")
	constant := func(x int) gpr { return loaded(operand.U64(x)) }
	g.stringFactors, g.stringBase = asm.XMM(), asm.XMM()
	inHighHalf := perSize >> 32
	asm.VMOVQ(constant(perOffset|int(uint16(-inHighHalf))<<32|inHighHalf<<48), g.stringFactors)
	// The text starts one byte after the first quote, and is one shorter than the distance between the two.
	base := constant(g.constant("String") + perOffset - perSize)
	asm.ADDQ(g.origin, base)
	asm.VMOVQ(base, g.stringBase)
}

// plainString takes the string whose quotes are the tokens ahead and ahead+1.
//
// Each half of its entry is a constant plus a weighted sum of the quotes' positions, and one instruction makes both sums.
func (g *grammar) plainString(ahead int) {
	if g.build {
		entry := asm.XMM()
		asm.VPBROADCASTD(indexed(g.positions, g.i, 2).Offset(2*ahead), entry)
		asm.VPMADDWD(g.stringFactors, entry, entry)
		asm.VPADDQ(g.stringBase, entry, entry)
		asm.VMOVQ(entry, indexed(at(g.tape, 0), g.n, 8))
		asm.INCQ(g.n)
	}
}

// anyString takes a string that may have escapes or go on in the next batch.
func (g *grammar) anyString(state, next string) {
	remember := g.build || g.follower != nil && state == "in_key"
	if remember {
		carry, first := argument("carry"), g.position(0)
		asm.ADDQ(g.start, first)
		asm.MOVQ(first, at(carry, carryQuote))
		asm.MOVQ(i32(0), at(carry, carryHasEscapes))
	}
	g.skip(1)

	asm.Label(state)
	asm.CMPB(g.char(0), u8('\\'))
	asm.JNE(to(state + "_end"))
	if remember {
		asm.MOVQ(i32(1), at(argument("carry"), carryHasEscapes))
	}
	g.escapes(state)

	asm.Label(state + "_end")
	g.expect('"', state)
	if g.build {
		g.putAnyString(state, next)
	}
	asm.JMP(to(next))
}

// escapes takes one escape after another.
func (g *grammar) escapes(state string) {
	asm.Label(state + "_escape")
	backslash := g.position(0)
	c := loadedByte(g.input(backslash, 1))
	asm.TESTB(u8(shortEscape), g.class(c))
	asm.JNZ(to(state + "_escaped"))
	asm.CMPL(c.As32(), u8('u'))
	asm.JNE(to("invalid"))
	asm.CMPQ(address(at(backslash, 6)), g.length)
	asm.JG(to("invalid"))
	all := loaded(i32(hexDigit))
	for digit := range 4 {
		asm.ANDB(g.class(loadedByte(g.input(backslash, 2+digit))), all.As8())
	}
	asm.JZ(to("invalid"))
	asm.Label(state + "_escaped")
	g.skip(1)
	asm.CMPB(g.char(0), u8('\\'))
	asm.JE(to(state + "_escape"))
}

// putAnyString writes the string whose closing quote was the last token.
func (g *grammar) putAnyString(state, next string) {
	// The opening quote may lie in an earlier batch, at a position below zero.
	carry, size := argument("carry"), g.position(-1)
	first := loaded(at(carry, carryQuote))
	asm.SUBQ(g.start, first)
	asm.INCQ(first)
	asm.SUBQ(first, size)
	asm.CMPQ(at(carry, carryHasEscapes), u8(0))
	asm.JNE(to(state + "_wide"))
	g.putEntry("String", first, size)
	asm.JMP(to(next))

	asm.Label(state + "_wide")
	total := g.builderField(argument("b"), "Escaped")
	detail := loaded(total)
	asm.DECQ(first)
	asm.ADDQ(size, total)
	g.putEntry("Escaped", first, loaded(i32(g.constant("EscapedLen"))))
	asm.SHLQ(u8(32), detail)
	asm.ADDQ(g.position(-1), detail)
	asm.ADDQ(g.start, detail)
	g.put(detail)
	g.put(zeroed())
}

// literal takes true, false or null, without a branch to tell them apart.
func (g *grammar) literal(c gpr, in string) {
	want := asm.GP64()
	asm.MOVL(indexed(g.at("literal"), c, 4), want.As32())
	asm.TESTL(want.As32(), want.As32())
	asm.JZ(to(stuck(in + "_value")))
	first, longer := g.position(0), zeroed()
	asm.CMPL(c.As32(), u8('f'))
	asm.SETEQ(longer.As8())
	end := address(indexed(at(first, 4), longer, 1))
	asm.CMPQ(end, g.length)
	asm.JGE(to("invalid"))
	asm.CMPL(want.As32(), g.input(end, -4))
	asm.JNE(to("invalid"))
	asm.MOVBLZX(g.input(end, 0), end.As32())
	asm.TESTB(u8(endsValue), g.class(end))
	asm.JZ(to("invalid"))
	if g.build {
		null := zeroed()
		asm.CMPL(c.As32(), u8('n'))
		asm.SETEQ(null.As8())
		asm.SHLQ(u8(g.constant("offsetShift")), first)
		asm.SUBQ(null, first) // the tag Null is one below Bool
		asm.ADDQ(u8(3), longer)
		asm.SHLQ(u8(g.constant("sizeShift")), longer)
		asm.ADDQ(g.origin, first)
		g.put(address(indexed(at(first, g.constant("Bool")), longer, 1)))
	}
	g.skip(1)
	asm.JMP(to(in + "_next"))
}

// number takes a number. One vector comparison measures both runs of digits.
func (g *grammar) number(c gpr, in string) {
	sizeShift := g.constant("sizeShift")
	digits, sign := g.position(0), zeroed()
	asm.CMPL(c.As32(), u8('-'))
	asm.SETEQ(sign.As8())
	g.skip(1)
	entry := asm.GP64() // all but the tag and the digits' share of the size
	if g.build {
		asm.IMUL3Q(i32(1<<(sizeShift-g.constant("offsetShift"))), sign, entry)
		asm.ADDQ(digits, entry)
		asm.SHLQ(u8(g.constant("offsetShift")), entry)
		asm.ADDQ(g.origin, entry)
	}
	asm.ADDQ(sign, digits)

	others := g.nonDigits(digits, in)
	asm.ADDQ(g.batch, digits)
	n, scratch := asm.GP64(), asm.GP64()
	asm.TZCNTQ(others, n)
	asm.JZ(to("invalid"))
	// A leading zero, or one before a byte from ':' to '?', which is as wrong.
	asm.MOVWLZX(at(digits, 0), scratch.As32())
	asm.ANDL(i32(0xF0FF), scratch.As32())
	asm.CMPL(scratch.As32(), i32(text("00")))
	asm.JE(to("invalid"))

	next := indexed(at(digits, 0), n, 1)
	finish := func(most int, size gpr) {
		asm.MOVBLZX(next, scratch.As32())
		asm.TESTB(u8(endsValue), g.class(scratch))
		asm.JZ(to(in + "_hard_number"))
		if g.build {
			asm.CMPQ(n, u8(most))
			asm.JA(to(in + "_long_number"))
			if size != n {
				asm.SHLQ(u8(8), size)
				asm.ADDQ(n, size)
			}
			// So far the size field holds just the sign, which the shape has twice.
			asm.RORXQ(u8(sizeShift), entry, scratch)
			asm.MOVBLZX(scratch.As8(), scratch.As32())
			asm.SHLQ(u8(16), scratch)
			asm.LEAQ(indexed(at(size, -1), scratch, 1), size)
			asm.SHLQ(u8(sizeShift), size)
			g.put(address(indexed(at(entry, g.constant("ShortNumber")), size, 1)))
		}
		asm.JMP(to(in + "_next"))
	}
	asm.CMPB(next, u8('.'))
	asm.JE(to(in + "_fraction"))
	finish(g.constant("ShortDigits"), n)

	asm.Label(in + "_fraction")
	asm.BLSRQ(others, others)
	asm.LEAQ(at(n, 1), scratch)
	asm.TZCNTQ(others, n)
	asm.MOVQ(n, others)
	asm.SUBQ(scratch, others)
	asm.JZ(to(in + "_rescan"))
	finish(g.constant("ShortDigits")+1, others)

	g.rare.add(in+"_hard_number", func() { g.hardNumber(digits, n, entry, in) })
}

// nonDigits returns a bit for each of the 32 bytes from position on that is not a
// digit or lies past the input's end. All higher bits are set.
func (g *grammar) nonDigits(position gpr, in string) gpr {
	bits := asm.GP64()
	search := func(from mem) {
		// Adding 0x46 makes the digits the ten largest signed bytes.
		window := asm.YMM()
		asm.VMOVDQU(from, window)
		asm.VPADDB(g.splat(0x46), window, window)
		asm.VPCMPGTB(g.splat(0x75), window, window)
		asm.VPMOVMSKB(window, bits.As32())
	}
	asm.LEAQ(at(position, 32), bits)
	asm.SUBQ(g.length, bits)
	asm.JG(to(in + "_number_near_end"))
	search(g.input(position, 0))
	asm.Label(in + "_digits_found")
	asm.NOTQ(bits)
	g.rare.add(in+"_number_near_end", func() {
		excess := loaded(bits)
		search(g.input(loaded(g.length), -32))
		asm.SHRXQ(excess, bits, bits)
		asm.JMP(to(in + "_digits_found"))
	})
	return bits
}

// hardNumber goes byte by byte through what number left: an exponent, or more
// digits than its window holds. n bytes at the address digits have been taken.
func (g *grammar) hardNumber(digits, n, entry gpr, in string) {
	c := asm.GP64()
	peek := func() { asm.MOVBLZX(indexed(at(digits, 0), n, 1), c.As32()) }
	takeDigits := func(label string) {
		peek()
		asm.TESTB(u8(decimalDigit), g.class(c))
		asm.JZ(to("invalid"))
		asm.Label(label)
		asm.INCQ(n)
		peek()
		asm.TESTB(u8(decimalDigit), g.class(c))
		asm.JNZ(to(label))
	}
	jumpIfExponent := func() {
		asm.ORL(u8(0x20), c.As32())
		asm.CMPL(c.As32(), u8('e'))
		asm.JE(to(in + "_exponent"))
	}
	peek()
	jumpIfExponent()

	asm.Label(in + "_rescan")
	asm.XORL(n.As32(), n.As32())
	takeDigits(in + "_integer_digits")
	asm.CMPL(c.As32(), u8('.'))
	asm.JNE(to(in + "_mantissa_taken"))
	asm.INCQ(n)
	takeDigits(in + "_fraction_digits")
	asm.Label(in + "_mantissa_taken")
	jumpIfExponent()
	asm.JMP(to(in + "_number_taken"))

	asm.Label(in + "_exponent")
	asm.INCQ(n)
	peek()
	// Only '+' and '-' are 0 or 2 above '+'.
	asm.SUBL(u8('+'), c.As32())
	asm.ANDL(i32(^2), c.As32())
	asm.CMPL(c.As32(), u8(1))
	asm.ADCQ(u8(0), n)
	takeDigits(in + "_exponent_digits")

	asm.Label(in + "_number_taken")
	peek()
	asm.TESTB(u8(endsValue), g.class(c))
	asm.JZ(to("invalid"))
	if g.build {
		asm.Label(in + "_long_number")
		asm.DECQ(n)
		asm.SHLQ(u8(g.constant("sizeShift")), n)
		g.put(address(indexed(at(entry, g.constant("Number")), n, 1)))
	}
	asm.JMP(to(in + "_next"))
}
