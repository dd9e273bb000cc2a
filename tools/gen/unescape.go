package main

// unescapeKernel emits a function that unescapes a checked string up to its first
// \u escape or its end. It has no AVX2 form, which lacks masked stores and VPCOMPRESSB.
func unescapeKernel(name string, t *tables) {
	asm.Function(name)
	asm.SignatureExpr("func(dst *byte, src []byte) (read, written int)")
	t.load()
	v := newAVX512(t).(*avx512)
	dst := argument("dst")
	src, length := sliceArgument("src")
	read, written := zeroed(), zeroed()

	asm.Label("block")
	left, inBounds, k := loaded(length), loaded(i32(-1)), asm.K()
	asm.SUBQ(read, left)
	asm.JLE(to("done"))
	most := loaded(i32(64))
	asm.CMPQ(left, most)
	asm.CMOVQGT(most, left)
	asm.BZHIQ(left, inBounds, inBounds)
	asm.KMOVQ(inBounds, k)
	asm.VMOVDQU8_Z(indexed(at(src, 0), read, 1), k, v.block)

	escape := v.mask(backslashes)
	asm.ANDQ(alternate(escape, t.splat(0xAA)), escape)
	letter, u, unicode := address(indexed(at(escape, 0), escape, 1)), asm.K(), asm.GP64()
	asm.VPCMPEQB(t.splat('u'), v.block, u)
	asm.KMOVQ(u, unicode)
	asm.ANDQ(letter, unicode)
	asm.SHRQ(u8(1), unicode)

	// Stop before a \u, or before a backslash in the last byte.
	stop := loaded(escape)
	asm.SHRQ(u8(63), stop)
	asm.SHLQ(u8(63), stop)
	asm.ORQ(unicode, stop)
	asm.TZCNTQ(stop, stop)
	asm.CMPQ(stop, left)
	asm.CMOVQGT(left, stop)
	asm.ADDQ(stop, read)

	translated, notQuote := asm.K(), asm.K()
	asm.KMOVQ(letter, translated)
	const notEqual = 4
	asm.VPCMPUB(u8(notEqual), t.splat('"'), v.block, translated, notQuote)
	asm.VPERMB(t.at("unescaped"), v.block, notQuote, v.block)
	keep := asm.GP64()
	asm.NOTQ(escape)
	asm.BZHIQ(stop, escape, keep)
	kept := asm.K()
	asm.KMOVQ(keep, kept)
	asm.VMOVDQU8(v.compress(kept, v.block), k, indexed(at(dst, 0), written, 1))
	asm.POPCNTQ(keep, keep)
	asm.ADDQ(keep, written)
	asm.TESTQ(unicode, unicode)
	asm.JZ(to("block"))

	asm.Label("done")
	asm.Store(read, asm.ReturnIndex(0))
	asm.Store(written, asm.ReturnIndex(1))
	asm.VZEROUPPER()
	asm.RET()
}
