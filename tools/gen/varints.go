package main

// varintsKernel emits a function that decodes packed Protobuf varints into 64-bit
// words, up to the first that is malformed or cut short. One comparison finds where
// all of a block's varints end, so none waits for the one before. It has no AVX2
// form, since those processors may run PEXT in microcode.
func varintsKernel(name string, t *tables) {
	asm.Function(name)
	asm.SignatureExpr("func(dst *byte, src []byte) (read, written int)")
	t.load()
	v, copied := newAVX512(t).(*avx512), asm.AllocLocal(64+16)
	dst := argument("dst")
	src, length := sliceArgument("src")
	read, written, start := zeroed(), zeroed(), zeroed()

	asm.Label("block")
	asm.ADDQ(start, read)
	asm.XORL(start.As32(), start.As32())
	left, most, ends, k := loaded(length), loaded(i32(64)), asm.GP64(), asm.K()
	asm.SUBQ(read, left)
	asm.JZ(to("done"))
	asm.CMPQ(left, most)
	asm.CMOVQGT(most, left)
	v.loadTail(indexed(at(src, 0), read, 1), left)
	v.store(copied)
	asm.VPMOVB2M(v.block, k)
	asm.KMOVQ(k, ends)
	asm.NOTQ(ends)
	asm.BZHIQ(left, ends, ends)
	asm.JZ(to("done"))

	asm.Label("varint")
	size, rest, x := asm.GP64(), asm.GP64(), loaded(indexed(copied, start, 1))
	asm.MOVWLZX(indexed(copied, start, 1).Offset(8), rest.As32())
	asm.TZCNTQ(ends, size)
	asm.INCQ(size)
	asm.SUBQ(start, size)
	// Ten bytes are the most, and the tenth holds only bit 63.
	asm.CMPL(rest.As32(), i32(0x200))
	longest := loaded(i32(9))
	asm.ADCQ(u8(0), longest)
	asm.CMPQ(size, longest)
	asm.JA(to("done"))
	asm.ADDQ(size, start)
	asm.PEXTQ(t.splat(0x7F), x, x)
	asm.PEXTQ(t.splat(0x7F), rest, rest)
	asm.SHLQ(u8(56), rest)
	asm.ORQ(rest, x)
	asm.IMUL3Q(i32(7), size, size)
	asm.BZHIQ(size, x, x)
	asm.MOVQ(x, indexed(at(dst, 0), written, 8))
	asm.INCQ(written)
	asm.BLSRQ(ends, ends)
	asm.JNZ(to("varint"))
	asm.JMP(to("block"))

	asm.Label("done")
	asm.ADDQ(start, read)
	asm.Store(read, asm.ReturnIndex(0))
	asm.Store(written, asm.ReturnIndex(1))
	asm.VZEROUPPER()
	asm.RET()
}

// varintsReadAhead is how many bytes the AVX2 kernel reads from the start of a varint.
const varintsReadAhead = 32 + 16

// varintsByPEXT emits the AVX2 form of simd.Varints. A vector finds where the next varints end, so
// that they need not wait for each other, and PEXT gathers each one's bits under a mask for its length.
func varintsByPEXT(name string, t *tables) {
	asm.Function(name)
	asm.SignatureExpr("func(dst *byte, src []byte, length int) (read, written int)")
	t.load()
	dst, count := argument("dst"), zeroed()
	src, readable := sliceArgument("src")
	end, last := argument("length"), asm.AllocLocal(8)
	asm.ADDQ(src, end)
	asm.MOVQ(address(indexed(at(src, -varintsReadAhead), readable, 1)), last)
	tooLarge := zeroed()

	asm.Label("block")
	asm.CMPQ(src, last)
	asm.JA(to("done"))
	block, ends, left, most := asm.YMM(), asm.GP64(), loaded(end), loaded(i32(32))
	asm.VMOVDQU(at(src, 0), block)
	asm.VPMOVMSKB(block, ends.As32())
	asm.NOTL(ends.As32())
	asm.SUBQ(src, left)
	asm.CMPQ(left, most)
	asm.CMOVQGT(most, left)
	asm.BZHIQ(left, ends, ends)
	asm.JZ(to("done"))

	start := zeroed()
	asm.Label("varint")
	final, extra, low, high := asm.GP64(), asm.GP64(), asm.GP64(), asm.GP64()
	asm.TZCNTL(ends.As32(), final.As32())
	asm.MOVL(final.As32(), extra.As32())
	asm.SUBL(start.As32(), extra.As32())
	asm.MOVQ(indexed(at(src, 0), start, 1), low)
	asm.MOVQ(indexed(at(src, 8), start, 1), high)
	asm.PEXTQ(indexed(t.at("low varint bits"), extra, 8), low, low)
	asm.PEXTQ(indexed(t.at("high varint bits"), extra, 8), high, high)
	asm.ORQ(high, tooLarge)
	asm.SHLQ(u8(56), high)
	asm.ORQ(high, low)
	asm.MOVQ(low, indexed(at(dst, 0), count, 8))
	asm.INCQ(count)
	asm.LEAL(at(final, 1), start.As32())
	asm.BLSRL(ends.As32(), ends.As32())
	asm.JNZ(to("varint"))
	asm.ADDQ(start, src)
	asm.JMP(to("block"))

	// If any varint had more than 64 bits, it gives up on all of them.
	asm.Label("done")
	first, _ := sliceArgument("src")
	asm.SUBQ(first, src)
	none := zeroed()
	asm.CMPQ(tooLarge, i32(0xFF))
	asm.CMOVQHI(none, src)
	asm.CMOVQHI(none, count)
	asm.Store(src, asm.ReturnIndex(0))
	asm.Store(count, asm.ReturnIndex(1))
	asm.VZEROUPPER()
	asm.RET()
}

// varintBits returns, for each length of a varint less one, the bits of its value in its first eight bytes and in
// the next eight. For one that is too long, the second includes bits that make the value too large.
func varintBits() (low, high []uint64) {
	const sevens = 0x7F7F7F7F7F7F7F7F
	for length := 1; length <= 32; length++ {
		low = append(low, sevens>>(8*max(8-length, 0)))
		high = append(high, []uint64{0, 0x7F, 0x7F7F, 0xFFFF}[min(max(length-8, 0), 3)])
	}
	return low, high
}
