package main

// pairKernel emits the assembly of simd.Pairing.PassBlocks.
func pairKernel(name string, l *layout, t *tables) {
	asm.Function(name)
	asm.SignatureExpr("func(text []byte, p *struct{}, carry " + carryType + ")")
	t.load()
	var rare cold
	isa, p, carry := newAVX2(t).(*avx2), argument("p"), argument("carry")
	field := func(name string) mem { return l.in("simd").structField("Pairing", p, name) }
	start, length := sliceArgument("text")
	lastBlock := asm.AllocLocal(8)
	asm.MOVQ(address(indexed(at(start, -64), length, 1)), lastBlock)
	block, depth := loaded(field("End")), loaded(field("Depth"))
	asm.ADDQ(start, block)
	isa.start(quotes, backslashes)
	strings := newStringFinder(t, carry)

	// The state is saved before each block, so that the kernel can give up in the middle of one.
	asm.Label("block")
	strings.save(carry)
	asm.MOVQ(depth, field("Depth"))
	asm.CMPQ(block, lastBlock)
	asm.JA(to("done"))
	isa.load(at(block, 0))
	_, escape, inside := strings.find(isa, &rare)
	odd := isa.mask(lineFeeds)
	asm.ANDQ(inside, odd)
	asm.ANDNQ(escape, inside, escape)
	asm.ORQ(escape, odd)
	asm.JNZ(to("done"))

	opens, closes := isa.brackets()
	count := asm.GP64()
	asm.ANDNQ(opens, inside, opens)
	asm.ANDNQ(closes, inside, closes)
	asm.POPCNTQ(closes, count)
	asm.CMPQ(count, depth)
	asm.JAE(to("may_end"))
	asm.Label("goes_on")
	asm.POPCNTQ(opens, opens)
	asm.ADDQ(opens, depth)
	asm.CMPQ(depth, field("Room"))
	asm.JG(to("done"))
	asm.SUBQ(count, depth)
	asm.ADDQ(u8(64), block)
	asm.JMP(to("block"))

	// The value ends at a closing bracket if too few opening ones come before it.
	rare.add("may_end", func() {
		left := loaded(depth)
		asm.Label("closer")
		before := asm.GP64()
		asm.BLSMSKQ(closes, before)
		asm.ANDQ(opens, before)
		asm.POPCNTQ(before, before)
		asm.DECQ(left)
		asm.ADDQ(left, before)
		asm.JZ(to("done"))
		asm.BLSRQ(closes, closes)
		asm.JNZ(to("closer"))
		asm.JMP(to("goes_on"))
	})

	asm.Label("done")
	start, _ = sliceArgument("text")
	asm.SUBQ(start, block)
	asm.MOVQ(block, field("End"))
	asm.VZEROUPPER()
	asm.RET()
	rare.flush()
}
