package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// text emits String. It stops at a string that is not UTF-8, if the format minds.
func (r *runner) text() {
	c := &copier{
		avx2: r.vectors, rare: &r.rare, at: r.at, badUTF8: "stop", noRoom: "stop", limit: r.limit, rawHTML: r.saved("RawHTML"),
		check: map[dialect]check{inCBOR: checkUTF8, inMsgPack: noCheck, inJSON: checkAndEscape, inProtobuf: checkUTF8}[r.dialect],
	}
	c.src, c.length = loaded(at(r.place, 0)), loaded(at(r.place, 8))
	asm.CMPQ(address(indexed(at(r.at, 0), c.length, 1)), r.limit)
	asm.JA(to("stop"))
	if r.dialect != inJSON {
		r.length(c.length, "text")
		c.emit()
		r.advance(0)
		return
	}
	r.put(0, `"`)
	asm.INCQ(r.at)
	c.emit()
	r.put(0, `",`)
	r.advance(2)
}

func (r *runner) null() {
	asm.Label("Null")
	switch r.dialect {
	case inJSON:
		r.put(0, "null")
		r.put(4, ",")
		r.advance(len("null,"))
	case inCBOR, inMsgPack:
		r.put(0, "\xF6\xC0"[r.dialect:][:1])
		r.advance(1)
	case inProtobuf:
		asm.JMP(to("stop"))
	}
}

// sized writes at r.at a head of first plus the size's logarithm, then x in the bytes
// that magnitude needs, and advances r.at. It overwrites first and x.
func (r *runner) sized(first, x, magnitude gpr) {
	size := highestBit(magnitude)
	asm.MOVBLZX(indexed(r.tables.at("size class"), size, 1), size.As32())
	asm.ADDL(size.As32(), first.As32())
	asm.MOVB(first.As8(), at(r.at, 0))
	asm.MOVL(i32(1), first.As32())
	asm.SHLXL(size.As32(), first.As32(), size.As32())
	asm.IMUL3Q(i32(-8), size, first)
	asm.SHLXQ(first, x, x)
	asm.BSWAPQ(x)
	asm.MOVQ(x, at(r.at, 1))
	asm.LEAQ(indexed(at(r.at, 1), size, 1), r.at)
}

// length writes the head of a string, a list or a map and advances r.at.
func (r *runner) length(n gpr, of string) {
	type form struct{ short, limit, long, longest int }
	f := map[dialect]map[string]form{
		inCBOR:     {"text": {0x60, 24, 0x78, 0xFF}, "list": {0x80, 24, 0x98, 0xFF}, "map": {0xA0, 24, 0xB8, 0xFF}},
		inMsgPack:  {"text": {0xA0, 32, 0xD9, 0xFF}, "list": {0x90, 16, 0xDB, 0}, "map": {0x80, 16, 0xDD, 0}},
		inProtobuf: {"text": {0, 0x80, 0, 0}},
	}[r.dialect][of]
	head := asm.GP64()
	if f.longest > 0 {
		// Strings on both sides of the limit are common, so this takes no branch.
		asm.CMPQ(n, i32(f.longest))
		asm.JA(to(of + "_long"))
		short := address(at(n, f.short))
		asm.IMUL3Q(i32(256), n, head)
		asm.ADDL(i32(f.long), head.As32())
		asm.CMPQ(n, u8(f.limit))
		asm.CMOVQCS(short, head)
		asm.MOVL(head.As32(), at(r.at, 0))
		asm.SBBQ(operand.I8(-2), r.at)
	} else {
		asm.CMPQ(n, i32(f.limit))
		asm.JAE(to(of + "_long"))
		asm.LEAQ(at(n, f.short), head)
		asm.MOVB(head.As8(), at(r.at, 0))
		asm.INCQ(r.at)
	}
	asm.Label(of + "_headed")
	r.rare.add(of+"_long", func() {
		if r.dialect == inProtobuf {
			r.varint(loaded(n))
			asm.JMP(to(of + "_headed"))
			return
		}
		// MessagePack's lists and maps have no one-byte count.
		least := loaded(n)
		if f.longest == 0 {
			asm.ORQ(i32(0x100), least)
		}
		asm.CMPQ(n, i32(1<<31-1))
		asm.JA(to("stop"))
		r.sized(loaded(i32(f.long)), loaded(n), least)
		asm.JMP(to(of + "_headed"))
	})
}

// varint writes x, which it overwrites, and advances r.at. It is PutVarint of package pbwire.
func (r *runner) varint(x gpr) {
	length := loaded(x)
	asm.ORQ(u8(1), length)
	asm.BSRQ(length, length)
	asm.MOVBLZX(indexed(r.tables.at("varint length"), length, 1), length.As32())
	asm.MOVQ(x, at(r.at, 1)) // puts the top byte ninth
	asm.MOVB(u8(1), at(r.at, 9))
	// Some processors run PDEP in microcode. Adding a part 2^n - 1 times shifts it by n.
	asm.ANDQ(r.tables.at("varint parts"), x)
	for i, factor := range []int{15, 3, 1} {
		part := loaded(x)
		asm.ANDQ(r.tables.at("varint parts").Offset(8+8*i), part)
		asm.IMUL3Q(i32(factor), part, part)
		asm.ADDQ(part, x)
	}
	asm.ORQ(indexed(r.tables.at("continuations"), length, 8), x)
	asm.MOVQ(x, at(r.at, 0))
	asm.ADDQ(length, r.at)
}

// integer emits Int or Uint.
func (r *runner) integer(name string) {
	signed, x, place := name == "Int", asm.GP64(), at(r.place, 0)
	asm.Label(name)
	asm.CMPB(r.field("Size"), u8(8))
	asm.JNE(to(name + "_narrow"))
	asm.MOVQ(place, x)
	asm.Label(name + "_loaded")
	r.rare.add(name+"_narrow", func() {
		load1, load2, load4 := asm.MOVBQZX, asm.MOVWQZX, asm.MOVLQZX
		if signed {
			load1, load2, load4 = asm.MOVBQSX, asm.MOVWQSX, asm.MOVLQSX
		}
		// Each load is within the value, and a wider one replaces it if there is more.
		load1(place, x)
		asm.CMPB(r.field("Size"), u8(2))
		asm.JB(to(name + "_loaded"))
		load2(place, x)
		asm.JE(to(name + "_loaded"))
		load4(place, x)
		asm.JMP(to(name + "_loaded"))
	})
	if r.dialect == inJSON {
		if signed {
			sign := loaded(x)
			asm.SARQ(u8(63), sign)
			asm.XORQ(sign, x)
			asm.SUBQ(sign, x)
			r.put(0, "-")
			asm.SUBQ(sign, r.at)
		}
		r.digits(x, name)
		r.put(0, ",")
		r.advance(1)
		return
	}

	if r.dialect == inMsgPack {
		asm.CMPB(r.field("Prefix"), u8(0))
		asm.JNE(to(name + "_full"))
		r.rare.add(name+"_full", func() { r.fullWidth(x) })
	}
	asm.CMPQ(x, u8([...]int{inCBOR: 23, inMsgPack: 0x7F, inProtobuf: 0x7F}[r.dialect]))
	asm.JA(to(name + "_large"))
	asm.MOVB(x.As8(), at(r.at, 0))
	r.advance(1)

	asm.Label(name + "_large")
	if r.dialect == inProtobuf {
		r.varint(x)
		r.advance(0)
		return
	}
	first := loaded(i32([...]int{24, 0xCC}[r.dialect]))
	if !signed {
		r.sized(first, x, x)
		r.advance(0)
		return
	}
	sign, magnitude := loaded(x), loaded(x)
	asm.SARQ(u8(63), sign)
	asm.XORQ(sign, magnitude)
	asm.CMPQ(magnitude, u8([...]int{24, 32}[r.dialect]))
	asm.JB(to("small_negative"))
	if r.dialect == inCBOR {
		asm.ANDL(u8(0x20), sign.As32())
		asm.MOVQ(magnitude, x)
	} else {
		// A negative number needs one more bit, and its heads come four later.
		asm.ANDL(u8(1), sign.As32())
		asm.SHLXQ(sign, magnitude, magnitude)
		asm.SHLL(u8(2), sign.As32())
	}
	asm.ADDL(sign.As32(), first.As32())
	r.sized(first, x, magnitude)
	r.advance(0)
	r.rare.add("small_negative", func() {
		if r.dialect == inCBOR {
			asm.LEAQ(at(magnitude, 0x20), x)
		}
		asm.MOVB(x.As8(), at(r.at, 0))
		r.advance(1)
	})
}

// fullWidth writes the operation's Prefix and then x in all of its Size, and goes on to the next operation. It overwrites x.
func (r *runner) fullWidth(x gpr) {
	size, shift := loadedByte(r.field("Size")), asm.GP64()
	asm.MOVB(loadedByte(r.field("Prefix")).As8(), at(r.at, 0))
	asm.IMUL3Q(i32(-8), size, shift)
	asm.SHLXQ(shift, x, x)
	asm.BSWAPQ(x)
	asm.MOVQ(x, at(r.at, 1))
	asm.LEAQ(indexed(at(r.at, 1), size, 1), r.at)
	r.advance(0)
}

// digits writes x in decimal, as PutUint of package decimal does, and advances r.at. It overwrites x.
func (r *runner) digits(x gpr, name string) {
	asm.CMPQ(x, i32(smallNumbers))
	asm.JAE(to(name + "_digits"))
	r.smallNumber(x)
	asm.Label(name + "_written")

	r.rare.add(name+"_digits", func() {
		asm.CMPQ(x, i32(1e8))
		asm.JAE(to(name + "_long"))
		r.leadingGroup(x)
		asm.JMP(to(name + "_written"))

		asm.Label(name + "_long")
		upper := r.splitOff8(x)
		asm.CMPQ(upper, i32(smallNumbers))
		asm.JAE(to(name + "_longer"))
		r.smallNumber(upper)
		asm.Label(name + "_last_group")
		r.group(x)
		asm.JMP(to(name + "_written"))

		asm.Label(name + "_longer")
		asm.CMPQ(upper, i32(1e8))
		asm.JAE(to(name + "_longest"))
		r.leadingGroup(upper)
		asm.JMP(to(name + "_last_group"))

		asm.Label(name + "_longest")
		r.leadingGroup(r.splitOff8(upper))
		r.group(upper)
		asm.JMP(to(name + "_last_group"))
	})
}

// smallNumber writes x, which is in the table, and advances r.at. It overwrites x.
func (r *runner) smallNumber(x gpr) {
	asm.MOVL(indexed(r.tables.at("small numbers"), x, 4), x.As32())
	asm.MOVL(x.As32(), at(r.at, 0))
	asm.SHRL(u8(24), x.As32())
	asm.ADDQ(x, r.at)
}

// leadingGroup is smallNumber for any x from 1 to below 1e8.
func (r *runner) leadingGroup(x gpr) {
	r.spread(x)
	blank := asm.GP64()
	asm.TZCNTQ(x, blank)
	asm.ANDL(u8(56), blank.As32())
	asm.ORQ(r.splat('0'), x)
	asm.SHRXQ(blank, x, x)
	asm.MOVQ(x, at(r.at, 0))
	asm.SHRL(u8(3), blank.As32())
	asm.SUBQ(blank, r.at)
	asm.ADDQ(u8(8), r.at)
}

// group is leadingGroup with all eight digits.
func (r *runner) group(x gpr) {
	r.spread(x)
	asm.ORQ(r.splat('0'), x)
	asm.MOVQ(x, at(r.at, 0))
	asm.ADDQ(u8(8), r.at)
}

// splitOff8 leaves the last eight digits in x, and returns the number before them.
func (r *runner) splitOff8(x gpr) gpr {
	quotient := asm.GP64()
	asm.MOVQ(operand.U64(0xABCC77118461CEFD), reg.RDX) // 2^90 / 1e8, rounded up
	asm.MULXQ(x, quotient, quotient)
	asm.SHRQ(u8(26), quotient)
	product := asm.GP64()
	asm.IMUL3Q(i32(1e8), quotient, product)
	asm.SUBQ(product, x)
	return quotient
}

// spread is Spread of package decimal, in place.
func (r *runner) spread(x gpr) {
	for i, step := range []struct{ factor, shift, lane int }{{109951163, 40, 32}, {10486, 20, 16}, {103, 10, 8}} {
		high := asm.GP64()
		asm.IMUL3Q(i32(step.factor), x, high)
		asm.SHRQ(u8(step.shift), high)
		if i > 0 {
			asm.ANDQ(r.tables.at("digit lanes").Offset(8*i-8), high)
		}
		// One product both takes the high part out of the moved lane, and puts it in the low one.
		asm.IMULQ(r.tables.at("digit steps").Offset(8*i), high)
		asm.SHLQ(u8(step.lane), x)
		asm.ADDQ(high, x)
	}
}

// float32 and float64 stop at a number that is not finite, since the options decide about those.
func (r *runner) float32() {
	if r.dialect == inJSON {
		asm.JMP(to("stop"))
		return
	}
	x, exponent := asm.GP64(), asm.GP64()
	asm.MOVL(at(r.place, 0), x.As32())
	asm.LEAL(indexed(at(x, 0), x, 1), exponent.As32())
	asm.SHRL(u8(24), exponent.As32())
	asm.CMPL(exponent.As32(), i32(0xFF))
	asm.JE(to("stop"))
	if r.dialect == inProtobuf {
		asm.MOVL(x.As32(), at(r.at, 0))
		r.advance(4)
		return
	}
	r.put(0, "\xFA\xCA"[r.dialect:][:1])
	asm.BSWAPL(x.As32())
	asm.MOVL(x.As32(), at(r.at, 1))
	r.advance(5)
}

func (r *runner) float64() {
	asm.Label("Float64")
	x := loaded(at(r.place, 0))
	if r.dialect == inJSON {
		r.fewDecimals(x)
		return
	}
	exponent := address(indexed(at(x, 0), x, 1))
	asm.SHRQ(u8(53), exponent)
	asm.CMPL(exponent.As32(), i32(0x7FF))
	asm.JE(to("stop"))
	if r.dialect == inProtobuf {
		asm.MOVQ(x, at(r.at, 0))
		r.advance(8)
		return
	}
	r.put(0, "\xFB\xCB"[r.dialect:][:1])
	asm.BSWAPQ(x)
	asm.MOVQ(x, at(r.at, 1))
	r.advance(9)
}

// fewDecimals writes a float below 1e9 that has at most six decimals, as PutFloat of package
// decimal does, and stops at any other. x holds its bits.
func (r *runner) fewDecimals(x gpr) {
	million, half, billion := r.tables.at("floats"), r.tables.at("floats").Offset(8), r.tables.at("floats").Offset(16)
	r.put(0, "-")
	asm.BTRQ(u8(63), x)
	asm.ADCQ(u8(0), r.at)
	// Floats without a sign, NaN included, are in the order of their bits.
	asm.CMPQ(x, billion)
	asm.JAE(to("stop"))
	f, millionths, back := asm.XMM(), asm.GP64(), asm.GP64()
	asm.VMOVQ(x, f)
	asm.VMULSD(million, f, f)
	asm.VADDSD(half, f, f)
	asm.VCVTTSD2SIQ(f, millionths)
	asm.VCVTSI2SDQ(millionths, f, f)
	asm.VDIVSD(million, f, f)
	asm.VMOVQ(f, back)
	asm.CMPQ(back, x)
	asm.JNE(to("stop"))

	whole, product := asm.GP64(), asm.GP64()
	asm.VMOVQ(x, f)
	asm.VCVTTSD2SIQ(f, whole)
	asm.IMUL3Q(i32(1e6), whole, product)
	fraction := millionths
	asm.SUBQ(product, fraction)
	r.digits(whole, "whole")
	asm.TESTQ(fraction, fraction)
	asm.JZ(to("float_written"))
	r.spread(fraction)
	// Of the eight digits the first two are zeros, and the point takes the second one's place.
	asm.SHRQ(u8(8), fraction)
	last := highestBit(fraction)
	asm.SHRL(u8(3), last.As32())
	asm.ORQ(r.splat('0'), fraction)
	asm.XORQ(u8('0'^'.'), fraction)
	asm.MOVQ(fraction, at(r.at, 0))
	asm.LEAQ(indexed(at(r.at, 1), last, 1), r.at)
	asm.Label("float_written")
	r.put(0, ",")
	r.advance(1)
}

func (r *runner) boolean() {
	asm.Label("Bool")
	x := loadedByte(at(r.place, 0))
	switch r.dialect {
	case inJSON:
		asm.MOVQ(loaded(indexed(r.tables.at("bools"), x, 8)), at(r.at, 0))
		asm.SUBQ(x, r.at)
		r.advance(len("false,"))
	case inProtobuf:
		asm.MOVB(x.As8(), at(r.at, 0))
		r.advance(1)
	case inCBOR, inMsgPack:
		asm.ADDL(i32([...]int{0xF4, 0xC2}[r.dialect]), x.As32())
		asm.MOVB(x.As8(), at(r.at, 0))
		r.advance(1)
	}
}
