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
