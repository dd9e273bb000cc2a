package main

// avx2 holds a block in two registers.
type avx2 struct {
	vectors
	low, high, previous, faults vector
	position                    gpr
	source                      gpr // where the block can be read again
	heldBack                    savedTokens
}

// blockTokens is a mask of a block's tokens, with the block's address and position.
type blockTokens struct{ bits, source, position gpr }

// savedTokens is a blockTokens in the function's frame.
type savedTokens struct{ bits, source, position mem }

func (s savedTokens) load() blockTokens {
	return blockTokens{loaded(s.bits), loaded(s.source), loaded(s.position)}
}

func (s savedTokens) store(b blockTokens) {
	asm.MOVQ(b.bits, s.bits)
	asm.MOVQ(b.source, s.source)
	asm.MOVQ(b.position, s.position)
}

func newAVX2(t *tables) vectorISA {
	return &avx2{low: asm.YMM(), high: asm.YMM(), source: asm.GP64(), vectors: vectors{
		tables: t,
		held:   map[string]vector{},
		fresh:  asm.YMM,
		move:   asm.VMOVDQU,
		and:    asm.VPAND,
		or:     asm.VPOR,
		xor:    asm.VPXOR,
		byNibble: func(table, index, to vector) {
			asm.VPAND(t.splat(0x0F), index, to)
			asm.VPSHUFB(to, table, to)
		},
	}}
}

func (v *avx2) load(src mem) {
	asm.LEAQ(src, v.source)
	v.move(at(v.source, 0), v.low)
	v.move(at(v.source, 32), v.high)
}

func (v *avx2) store(dst mem) {
	v.move(v.low, dst)
	v.move(v.high, dst.Offset(32))
}

// loadTail copies the input's last 64 bytes in front of 64 zeros, and reads across the seam.
func (v *avx2) loadTail(src mem, n gpr) {
	buffer, padding := asm.AllocLocal(128), v.zero()
	v.load(indexed(at(address(src), -64), n, 1))
	for i, half := range []vector{v.low, v.high, padding, padding} {
		v.move(half, buffer.Offset(32*i))
	}
	asm.NEGQ(n)
	v.load(indexed(buffer, n, 1).Offset(64))
}

func (v *avx2) mask(c class) gpr {
	return v.joinHalves(v.low, v.high, func(half, marked vector) {
		if c == printable {
			asm.VPADDUSB(v.splat(0x60), half, marked)
		} else {
			x, y := v.comparands(c, half)
			asm.VPCMPEQB(x, y, marked)
		}
	})
}

func (v *avx2) anyBackslash() gpr {
	low, high, bits := v.fresh(), v.fresh(), asm.GP64()
	asm.VPCMPEQB(v.splat('\\'), v.low, low)
	asm.VPCMPEQB(v.splat('\\'), v.high, high)
	v.or(low, high, low)
	asm.VPMOVMSKB(low, bits.As32())
	return bits
}

// brackets returns the masks of the opening and of the closing brackets.
func (v *avx2) brackets() (opens, closes gpr) {
	// Setting bit 5 turns square brackets into curly ones.
	low, high := v.fresh(), v.fresh()
	v.or(v.splat(' '), v.low, low)
	v.or(v.splat(' '), v.high, high)
	equal := func(c byte) gpr {
		return v.joinHalves(low, high, func(half, marked vector) { asm.VPCMPEQB(v.splat(c), half, marked) })
	}
	return equal('{'), equal('}')
}

// joinHalves returns a bit for each byte of two vectors: the top bit of what mark makes of it.
func (v *avx2) joinHalves(low, high vector, mark func(half, marked vector)) gpr {
	var bits [2]gpr
	for i, half := range []vector{low, high} {
		marked := v.fresh()
		mark(half, marked)
		bits[i] = asm.GP64()
		asm.VPMOVMSKB(marked, bits[i].As32())
	}
	asm.SHLQ(u8(32), bits[1])
	asm.ORQ(bits[1], bits[0])
	return bits[0]
}

func (v *avx2) jumpUnlessText(label string) {
	// Flipping bit 1 moves the quote to 0x20, so each byte that is sought leaves a zero.
	var halves [2]vector
	for i, block := range []vector{v.low, v.high} {
		low, backslash := v.fresh(), v.fresh()
		v.xor(v.splat(2), block, low)
		asm.VPSUBUSB(v.splat(' '), low, low)
		v.xor(v.splat('\\'), block, backslash)
		asm.VPMINUB(backslash, low, low)
		halves[i] = low
	}
	asm.VPMINUB(halves[0], halves[1], halves[0])
	asm.VPCMPEQB(v.zero(), halves[0], halves[0])
	asm.VPTEST(halves[0], halves[0])
	asm.JNZ(to(label))
}

func (v *avx2) startUTF8(src, resume mem) {
	v.previous, v.faults = v.zero(), v.zero()
	asm.CMPQ(resume, u8(0))
	asm.JZ(to("utf8_started"))
	v.move(src.Offset(-32), v.previous)
	asm.Label("utf8_started")
}

func (v *avx2) checkUTF8(resume mem, label string, rare *cold) {
	either, bits := v.fresh(), asm.GP64()
	v.or(v.low, v.high, either)
	asm.VPMOVMSKB(either, bits.As32())
	asm.ORQ(resume, bits)
	asm.JNZ(to(label + "_check_utf8"))
	asm.Label(label + "_utf8_checked")
	v.move(v.high, v.previous)
	rare.add(label+"_check_utf8", func() {
		for _, pair := range [][2]vector{{v.previous, v.low}, {v.low, v.high}} {
			before := v.fresh()
			asm.VPERM2I128(u8(0x21), pair[1], pair[0], before)
			v.or(v.utf8Faults(pair[1], before), v.faults, v.faults)
		}
		asm.VPMOVMSKB(v.high, bits.As32())
		asm.SHRL(u8(31), bits.As32())
		asm.MOVQ(bits, resume)
		asm.JMP(to(label + "_utf8_checked"))
	})
}

func (v *avx2) jumpIfBadUTF8(label string) {
	asm.VPTEST(v.faults, v.faults)
	asm.JNZ(to(label))
}

func (v *avx2) startTokens(position gpr) {
	v.position = position
	v.heldBack = savedTokens{asm.AllocLocal(8), asm.AllocLocal(8), asm.AllocLocal(8)}
	// At first no tokens are held back, but listing none still reads from the source.
	v.heldBack.store(blockTokens{bits: position, source: v.base, position: position})
}

func (v *avx2) skipTokens() {}

// compress packs the selected bytes of the block at source, eight at a time through a table
// of shuffles. It passes each group and the shuffle to store, then adds the
// group's length to n.
func (v *avx2) compress(source, selected, n gpr, store func(packed, shuffle vector)) {
	for group := range 8 {
		bits, shuffle, packed := asm.GP64(), asm.XMM(), asm.XMM()
		asm.MOVBLZX(selected.As8(), bits.As32())
		asm.VMOVQ(indexed(v.at("compress"), bits, 8), shuffle)
		asm.VMOVQ(at(source, 8*group), packed)
		asm.VPSHUFB(shuffle, packed, packed)
		store(packed, shuffle)
		asm.POPCNTL(bits.As32(), bits.As32())
		asm.ADDQ(bits, n)
		if group < 7 {
			asm.SHRQ(u8(8), selected)
		}
	}
}

// appendTokens lists the tokens of the block before, and holds this one back. Listing branches on the number of tokens, which is
// hard to predict. One block late, that number is long known, so a wrong guess is found at once and this block's work goes on meanwhile.
func (v *avx2) appendTokens(tokens, n gpr, chars, positions mem, rare *cold) {
	earlier := v.heldBack.load()
	v.heldBack.store(blockTokens{tokens, v.source, v.position})
	v.list("earlier", earlier, n, chars, positions, rare)
	asm.MOVQ(v.heldBack.bits, tokens)
}

func (v *avx2) blocksHeldBack() int { return 1 }

func (v *avx2) flushTokens(n gpr, chars, positions mem, rare *cold) {
	v.list("last", v.heldBack.load(), n, chars, positions, rare)
}

// list takes a few tokens one by one, in groups so as to branch less, and many through
// the table. A group's last steps may store items that do not count. label makes its labels unique.
func (v *avx2) list(label string, block blockTokens, n gpr, chars, positions mem, rare *cold) {
	const group, dense = 3, 15
	count := asm.GP64()
	asm.POPCNTQ(block.bits, count)
	asm.CMPQ(count, u8(dense))
	asm.JA(to(label + "_dense"))
	for i := range dense {
		if i > 0 && i%group == 0 {
			asm.CMPQ(count, u8(i))
			asm.JBE(to(label + "_few_listed"))
		}
		offset := asm.GP64()
		asm.TZCNTQ(block.bits, offset)
		asm.BLSRQ(block.bits, block.bits)
		asm.MOVB(loadedByte(indexed(at(block.source, 0), offset, 1)).As8(), indexed(chars, n, 1).Offset(i))
		asm.ADDL(block.position.As32(), offset.As32())
		asm.MOVW(offset.As16(), indexed(positions, n, 2).Offset(2*i))
	}
	asm.Label(label + "_few_listed")
	asm.ADDQ(count, n)
	asm.Label(label + "_listed")

	rare.add(label+"_dense", func() {
		position := asm.XMM()
		asm.VMOVQ(block.position, position)
		asm.VPBROADCASTW(position, position)
		v.compress(block.source, block.bits, n, func(packed, shuffle vector) {
			asm.VMOVQ(packed, indexed(chars, n, 1))
			asm.VPMOVZXBW(shuffle, shuffle)
			asm.VPADDW(position, shuffle, shuffle)
			v.move(shuffle, indexed(positions, n, 2))
			asm.VPADDW(v.at("8 words"), position, position)
		})
		asm.JMP(to(label + "_listed"))
	})
}

func (v *avx2) appendBytes(keep, dst gpr) {
	v.compress(v.source, keep, dst, func(packed, _ vector) { asm.VMOVQ(packed, at(dst, 0)) })
}
