package main

import "github.com/mmcloughlin/avo/operand"

// avx512 holds a block in one register. It needs the BW, VL, VBMI and VBMI2 extensions.
type avx512 struct {
	vectors
	block, previous, faults, position vector
}

// These are comparisons as VPCMPUB numbers them.
const (
	lessOrEqual = 2
	greater     = 6
)

func newAVX512(t *tables) vectorISA {
	return &avx512{block: asm.ZMM(), vectors: vectors{
		tables: t,
		held:   map[string]vector{},
		fresh:  asm.ZMM,
		move:   func(from, to operand.Op) { asm.VMOVDQU64(from, to) },
		and:    func(x, y, to operand.Op) { asm.VPANDQ(x, y, to) },
		or:     func(x, y, to operand.Op) { asm.VPORQ(x, y, to) },
		xor:    func(x, y, to operand.Op) { asm.VPXORQ(x, y, to) },
		// The tables repeat every 16 bytes, so the two further bits that VPERMB reads do not matter.
		byNibble: func(table, index, to vector) { asm.VPERMB(table, index, to) },
	}}
}

func (v *avx512) load(src mem) { v.move(src, v.block) }

func (v *avx512) store(dst mem) { v.move(v.block, dst) }

func (v *avx512) loadTail(src mem, n gpr) {
	// A masked load does not touch the bytes that it leaves out.
	bits, k := loaded(i32(-1)), asm.K()
	asm.BZHIQ(n, bits, bits)
	asm.KMOVQ(bits, k)
	asm.VMOVDQU8_Z(src, k, v.block)
}

func (v *avx512) mask(c class) gpr {
	k, bits := asm.K(), asm.GP64()
	if c == printable {
		asm.VPCMPUB(u8(greater), v.splat(0x1F), v.block, k)
	} else {
		x, y := v.comparands(c, v.block)
		asm.VPCMPEQB(x, y, k)
	}
	asm.KMOVQ(k, bits)
	return bits
}

func (v *avx512) anyBackslash() gpr { return v.mask(backslashes) }

func (v *avx512) jumpUnlessText(label string) {
	// Flipping bit 1 moves the quote to 0x20, next to the control characters.
	flipped, low, backslash := v.fresh(), asm.K(), asm.K()
	v.xor(v.splat(2), v.block, flipped)
	asm.VPCMPUB(u8(lessOrEqual), v.splat(' '), flipped, low)
	asm.VPCMPEQB(v.splat('\\'), v.block, backslash)
	asm.KORTESTQ(low, backslash)
	asm.JNZ(to(label))
}

func (v *avx512) startUTF8(src, resume mem) {
	v.previous, v.faults = v.zero(), v.zero()
	asm.CMPQ(resume, u8(0))
	asm.JZ(to("utf8_started"))
	v.move(src.Offset(-64), v.previous)
	asm.Label("utf8_started")
}

func (v *avx512) checkUTF8(resume mem, label string, rare *cold) {
	k, high := asm.K(), asm.GP64()
	asm.VPMOVB2M(v.block, k)
	asm.KMOVQ(k, high)
	asm.ORQ(resume, high)
	asm.JNZ(to(label + "_check_utf8"))
	asm.Label(label + "_utf8_checked")
	v.move(v.block, v.previous)
	rare.add(label+"_check_utf8", func() {
		before := v.fresh()
		asm.VALIGNQ(u8(6), v.previous, v.block, before)
		v.or(v.utf8Faults(v.block, before), v.faults, v.faults)
		asm.SHRQ(u8(63), high)
		asm.MOVQ(high, resume)
		asm.JMP(to(label + "_utf8_checked"))
	})
}

func (v *avx512) jumpIfBadUTF8(label string) {
	k := asm.K()
	asm.VPTESTMQ(v.faults, v.faults, k)
	asm.KORTESTW(k, k)
	asm.JNZ(to(label))
}

func (v *avx512) startTokens(gpr) {
	v.hold("iota", "64 words")
	v.position = v.zero()
}

// compress packs the selected bytes in a register. It merges into a copy of its
// source, since on AMD's processors the zeroing form waits for the old contents of
// its destination and the form that stores to memory is microcoded.
func (v *avx512) compress(k operand.Op, from vector) vector {
	packed := v.fresh()
	v.move(from, packed)
	asm.VPCOMPRESSB(from, k, packed)
	return packed
}

func (v *avx512) appendTokens(tokens, n gpr, chars, positions mem, rare *cold) {
	k := asm.K()
	asm.KMOVQ(tokens, k)
	packed, offsets := v.compress(k, v.block), v.compress(k, v.table("iota"))
	store := func(offsets operand.Op, first int) {
		wide := v.fresh()
		asm.VPMOVZXBW(offsets, wide)
		asm.VPADDW(v.position, wide, wide)
		v.move(wide, indexed(positions, n, 2).Offset(2*first))
	}
	store(offsets.AsY(), 0)
	v.move(packed.AsY(), indexed(chars, n, 1))
	asm.POPCNTQ(tokens, tokens)
	asm.CMPQ(tokens, u8(32))
	asm.JA(to("dense_block"))
	asm.Label("tokens_stored")
	asm.ADDQ(tokens, n)
	v.skipTokens()
	rare.add("dense_block", func() {
		upper := asm.YMM()
		asm.VEXTRACTI64X4(u8(1), offsets, upper)
		store(upper, 32)
		v.move(packed, indexed(chars, n, 1))
		asm.JMP(to("tokens_stored"))
	})
}

func (v *avx512) blocksHeldBack() int { return 0 }

func (v *avx512) flushTokens(gpr, mem, mem, *cold) {}

func (v *avx512) skipTokens() { asm.VPADDW(v.table("64 words"), v.position, v.position) }

func (v *avx512) appendBytes(keep, dst gpr) {
	k := asm.K()
	asm.KMOVQ(keep, k)
	v.move(v.compress(k, v.block), at(dst, 0))
	asm.POPCNTQ(keep, keep)
	asm.ADDQ(keep, dst)
}
