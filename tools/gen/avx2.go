package main

// avx2 holds a block in two registers.
type avx2 struct {
	vectors
	low, high, previous, faults vector
	position                    gpr
	source                      gpr // where the block can be read again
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
	half := func(block vector) gpr {
		marked, bits := v.fresh(), asm.GP64()
		if c == controls { // this marks all the others
			asm.VPADDUSB(v.splat(0x60), block, marked)
		} else {
			x, y := v.comparands(c, block)
			asm.VPCMPEQB(x, y, marked)
		}
		asm.VPMOVMSKB(marked, bits.As32())
		return bits
	}
	low, high := half(v.low), half(v.high)
	asm.SHLQ(u8(32), high)
	asm.ORQ(high, low)
	if c == controls {
		asm.NOTQ(low)
	}
	return low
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

func (v *avx2) startTokens(position gpr) { v.position = position }
func (v *avx2) skipTokens()              {}

// compress packs the selected bytes of the block, eight at a time through a table
// of shuffles. It passes each group and the shuffle to store, then adds the
// group's length to n.
func (v *avx2) compress(selected, n gpr, store func(packed, shuffle vector)) {
	for group := range 8 {
		bits, shuffle, packed := asm.GP64(), asm.XMM(), asm.XMM()
		asm.MOVBLZX(selected.As8(), bits.As32())
		asm.VMOVQ(indexed(v.at("compress"), bits, 8), shuffle)
		asm.VMOVQ(at(v.source, 8*group), packed)
		asm.VPSHUFB(shuffle, packed, packed)
		store(packed, shuffle)
		asm.POPCNTL(bits.As32(), bits.As32())
		asm.ADDQ(bits, n)
		if group < 7 {
			asm.SHRQ(u8(8), selected)
		}
	}
}

// appendTokens takes a few tokens one by one, in groups so as to branch less, and
// many through the table. A group's last steps may store items that do not count.
func (v *avx2) appendTokens(tokens, n gpr, chars, positions mem, rare *cold) {
	const group, dense = 4, 16
	rest := loaded(tokens)
	asm.POPCNTQ(tokens, tokens)
	asm.CMPQ(tokens, u8(dense))
	asm.JA(to("dense_block"))
	for i := range dense {
		if i > 0 && i%group == 0 {
			asm.CMPQ(tokens, u8(i))
			asm.JBE(to("few_tokens_stored"))
		}
		offset := asm.GP64()
		asm.TZCNTQ(rest, offset)
		asm.BLSRQ(rest, rest)
		asm.MOVB(loadedByte(indexed(at(v.source, 0), offset, 1)).As8(), indexed(chars, n, 1).Offset(i))
		asm.ADDL(v.position.As32(), offset.As32())
		asm.MOVW(offset.As16(), indexed(positions, n, 2).Offset(2*i))
	}
	asm.Label("few_tokens_stored")
	asm.ADDQ(tokens, n)
	asm.Label("tokens_stored")

	rare.add("dense_block", func() {
		position := asm.XMM()
		asm.VMOVQ(v.position, position)
		asm.VPBROADCASTW(position, position)
		v.compress(rest, n, func(packed, shuffle vector) {
			asm.VMOVQ(packed, indexed(chars, n, 1))
			asm.VPMOVZXBW(shuffle, shuffle)
			asm.VPADDW(position, shuffle, shuffle)
			v.move(shuffle, indexed(positions, n, 2))
			asm.VPADDW(v.at("8 words"), position, position)
		})
		asm.JMP(to("tokens_stored"))
	})
}

func (v *avx2) appendBytes(keep, dst gpr) {
	v.compress(keep, dst, func(packed, _ vector) { asm.VMOVQ(packed, at(dst, 0)) })
}
