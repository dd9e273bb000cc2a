package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// advanceUnlessZero is advance for Protobuf, which leaves out a zero without a branch.
func (r *recorder) advanceUnlessZero(x gpr) {
	wanted := loadedByte(r.field("Always"))
	asm.ORQ(x, wanted)
	asm.CMOVQNE(r.at, r.out)
	asm.JMP(to("next"))
}

// sized writes at r.at a head of first plus the size's logarithm, then x in the bytes
// that magnitude needs, and advances r.at. It overwrites first and x.
func (r *recorder) sized(first, x, magnitude gpr) {
	size := asm.GP64()
	asm.BSRQ(magnitude, size)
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

// length writes the head of a string or a list and advances r.at.
func (r *recorder) length(n gpr, of string) {
	type form struct{ short, limit, long, longest int }
	f := map[dialect]map[string]form{
		inCBOR:     {"text": {0x60, 24, 0x78, 0xFF}, "list": {0x80, 24, 0x98, 0xFF}},
		inMsgPack:  {"text": {0xA0, 32, 0xD9, 0xFF}, "list": {0x90, 16, 0, 0}},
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
		// MessagePack's lists have no one-byte count.
		first, least := f.long, loaded(n)
		if f.longest == 0 {
			first = 0xDB
			asm.ORQ(i32(0x100), least)
		}
		asm.CMPQ(n, i32(1<<31-1))
		asm.JA(to("stop"))
		r.sized(loaded(i32(first)), loaded(n), least)
		asm.JMP(to(of + "_headed"))
	})
}

// varint writes x, which it overwrites, and advances r.at. It is PutVarint of package protobuf.
func (r *recorder) varint(x gpr) {
	length := loaded(x)
	asm.ORQ(u8(1), length)
	asm.BSRQ(length, length)
	asm.MOVBLZX(indexed(r.tables.at("varint length"), length, 1), length.As32())
	asm.MOVQ(x, at(r.at, 1)) // puts the top byte ninth
	asm.MOVB(u8(1), at(r.at, 9))
	if r.wide {
		asm.PDEPQ(r.splat(0x7F), x, x)
	} else {
		// Processors with only AVX2 may run PDEP in microcode. Adding a part 2^n - 1 times shifts it by n.
		asm.ANDQ(r.tables.at("varint parts"), x)
		for i, factor := range []int{15, 3, 1} {
			part := loaded(x)
			asm.ANDQ(r.tables.at("varint parts").Offset(8+8*i), part)
			asm.IMUL3Q(i32(factor), part, part)
			asm.ADDQ(part, x)
		}
	}
	asm.ORQ(indexed(r.tables.at("continuations"), length, 8), x)
	asm.MOVQ(x, at(r.at, 0))
	asm.ADDQ(length, r.at)
}

// integer emits Int or Uint, for 4 or 8 bytes.
func (r *recorder) integer(signed bool) {
	name, x := map[bool]string{true: "int", false: "uint"}[signed], asm.GP64()
	place := r.value()
	asm.CMPB(r.field("Size"), u8(8))
	asm.JNE(to(name + "32"))
	asm.MOVQ(place, x)
	asm.Label(name + "_loaded")
	r.rare.add(name+"32", func() {
		if signed {
			asm.MOVLQSX(place, x)
		} else {
			asm.MOVL(place, x.As32())
		}
		asm.JMP(to(name + "_loaded"))
	})
	if r.dialect == inJSON {
		r.digits(x, signed, name)
		return
	}

	asm.CMPQ(x, u8([...]int{inCBOR: 23, inMsgPack: 0x7F, inProtobuf: 0x7F}[r.dialect]))
	asm.JA(to(name + "_large"))
	asm.MOVB(x.As8(), at(r.at, 0))
	if r.dialect == inProtobuf {
		asm.INCQ(r.at)
		r.advanceUnlessZero(x)
		asm.Label(name + "_large")
		r.varint(x)
		r.advance(0)
		return
	}
	r.advance(1)

	asm.Label(name + "_large")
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

// digits writes x in decimal, as PutInt of package decimal does, and a comma.
func (r *recorder) digits(x gpr, signed bool, name string) {
	if signed {
		sign := loaded(x)
		asm.SARQ(u8(63), sign)
		asm.XORQ(sign, x)
		asm.SUBQ(sign, x)
		r.put(0, "-")
		asm.SUBQ(sign, r.at)
	}
	asm.CMPQ(x, u8(10))
	asm.JAE(to(name + "_digits"))
	asm.ADDL(i32(text("0,")), x.As32())
	asm.MOVL(x.As32(), at(r.at, 0))
	r.advance(2)

	// Groups of eight digits wait in the frame, the last first.
	groups, count := asm.AllocLocal(16), zeroedAfter(name+"_digits")
	asm.Label(name + "_split")
	asm.CMPQ(x, i32(1e8))
	asm.JB(to(name + "_first"))
	quotient := r.divideBy1e8(x)
	product := asm.GP64()
	asm.IMUL3Q(i32(1e8), quotient, product)
	asm.SUBQ(product, x)
	asm.MOVQ(x, indexed(groups, count, 8))
	asm.MOVQ(quotient, x)
	asm.INCQ(count)
	asm.JMP(to(name + "_split"))

	asm.Label(name + "_first")
	r.spread(x)
	blank := asm.GP64()
	asm.TZCNTQ(x, blank)
	asm.ANDL(u8(56), blank.As32())
	asm.ORQ(r.splat('0'), x)
	asm.SHRXQ(blank, x, x)
	asm.MOVQ(x, at(r.at, 0))
	asm.SHRL(u8(3), blank.As32())
	asm.SUBQ(blank, r.at)
	asm.Label(name + "_group")
	asm.ADDQ(u8(8), r.at)
	asm.DECQ(count)
	asm.JS(to(name + "_written"))
	asm.MOVQ(indexed(groups, count, 8), x)
	r.spread(x)
	asm.ORQ(r.splat('0'), x)
	asm.MOVQ(x, at(r.at, 0))
	asm.JMP(to(name + "_group"))
	asm.Label(name + "_written")
	r.put(0, ",")
	r.advance(1)
}

func zeroedAfter(label string) gpr {
	asm.Label(label)
	return zeroed()
}

func (r *recorder) divideBy1e8(x gpr) gpr {
	quotient := asm.GP64()
	asm.MOVQ(operand.U64(0xABCC77118461CEFD), reg.RDX) // 2^90 / 1e8, rounded up
	asm.MULXQ(x, quotient, quotient)
	asm.SHRQ(u8(26), quotient)
	return quotient
}

// spread is that of package decimal, in place.
func (r *recorder) spread(x gpr) {
	for i, step := range []struct{ factor, shift, divisor, lane int }{{109951163, 40, 10000, 32}, {10486, 20, 100, 16}, {103, 10, 10, 8}} {
		high := asm.GP64()
		asm.IMUL3Q(i32(step.factor), x, high)
		asm.SHRQ(u8(step.shift), high)
		if i > 0 {
			asm.ANDQ(r.tables.at("digit lanes").Offset(8*i-8), high)
		}
		product := asm.GP64()
		asm.IMUL3Q(i32(step.divisor), high, product)
		asm.SUBQ(product, x)
		asm.SHLQ(u8(step.lane), x)
		asm.ORQ(high, x)
	}
}

func (r *recorder) float() {
	asm.Label("Float64")
	if r.dialect == inJSON {
		asm.JMP(to("stop"))
		return
	}
	x := loaded(r.value())
	if r.dialect == inProtobuf {
		asm.MOVQ(x, at(r.at, 0))
		asm.ADDQ(u8(8), r.at)
		r.advanceUnlessZero(x)
		return
	}
	r.put(0, "\xFB\xCB"[r.dialect:][:1])
	asm.BSWAPQ(x)
	asm.MOVQ(x, at(r.at, 1))
	r.advance(9)
}

func (r *recorder) boolean() {
	asm.Label("Bool")
	x := loadedByte(r.value())
	switch r.dialect {
	case inJSON:
		asm.MOVQ(loaded(indexed(r.tables.at("bools"), x, 8)), at(r.at, 0))
		asm.SUBQ(x, r.at)
		r.advance(len("false,"))
	case inProtobuf:
		asm.MOVB(x.As8(), at(r.at, 0))
		asm.INCQ(r.at)
		r.advanceUnlessZero(x)
	case inCBOR, inMsgPack:
		asm.ADDL(i32([...]int{0xF4, 0xC2}[r.dialect]), x.As32())
		asm.MOVB(x.As8(), at(r.at, 0))
		r.advance(1)
	}
}
