package main

// A textJob is what a text kernel does besides checking UTF-8.
type textJob int

const (
	checkOnly textJob = iota
	copyAll
)

// textKernel emits a function that checks the UTF-8 of a string and returns how
// many bytes it took, or -1 for bad UTF-8. It stores whole blocks. With AVX2 the
// string must be at least 64 bytes long.
func textKernel(name string, t *tables, isa vectorISA, job textJob) {
	asm.Function(name)
	asm.SignatureExpr("func(dst *byte, src string) int")
	t.load()
	var rare cold
	src, length := sliceArgument("src")
	dst, position, inCharacter := argument("dst"), zeroed(), asm.AllocLocal(8)
	asm.MOVQ(position, inCharacter)
	isa.startUTF8(at(src, 0), inCharacter)
	block := indexed(at(src, 0), position, 1)

	// The zeros after the last byte show up a character that is cut short, so a
	// string that fills its last block gets an empty one too.
	asm.Label("block")
	left := loaded(length)
	asm.SUBQ(position, left)
	asm.CMPQ(left, u8(64))
	asm.JGE(to("whole_block"))
	isa.loadTail(block, left)
	rare.add("whole_block", func() {
		isa.load(block)
		asm.JMP(to("loaded"))
	})
	asm.Label("loaded")
	if job == copyAll {
		isa.store(indexed(at(dst, 0), position, 1))
		// A decoder fills memory that nothing has cleared, and so nothing has cached.
		asm.PREFETCHT0(indexed(at(dst, 512), position, 1))
	}
	isa.checkUTF8(inCharacter, "block", &rare)
	asm.ADDQ(u8(64), position)
	asm.CMPQ(position, length)
	asm.JLE(to("block"))
	asm.MOVQ(length, position)
	isa.jumpIfBadUTF8("bad")
	asm.Label("done")
	asm.Store(position, asm.ReturnIndex(0))
	asm.VZEROUPPER()
	asm.RET()
	rare.add("bad", func() {
		asm.MOVQ(i32(-1), position)
		asm.JMP(to("done"))
	})
	rare.flush()
}
