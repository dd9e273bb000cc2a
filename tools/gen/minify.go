package main

// minifyKernel emits a function that copies valid JSON without the white space
// between its tokens, and returns the length of the copy. It reads whole blocks only.
func minifyKernel(name string, t *tables, isa vectorISA) {
	asm.Function(name)
	asm.SignatureExpr("func(dst *byte, src []byte, carry " + carryType + ") int")
	t.load()
	var rare cold
	dst, carry := argument("dst"), argument("carry")
	src, left := sliceArgument("src")
	isa.start(quotes, backslashes, visible)
	strings := newStringFinder(t, carry)

	asm.Label("block")
	isa.load(at(src, 0))
	_, _, keep := strings.find(isa, &rare)
	asm.ORQ(isa.mask(visible), keep)
	isa.appendBytes(keep, dst)
	asm.ADDQ(u8(64), src)
	asm.SUBQ(u8(64), left)
	asm.JG(to("block"))

	strings.save(carry)
	asm.SUBQ(argument("dst"), dst)
	asm.Store(dst, asm.ReturnIndex(0))
	asm.VZEROUPPER()
	asm.RET()
	rare.flush()
}
