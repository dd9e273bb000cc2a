package main

// A check is what a copier makes sure of.
type check int

const (
	noCheck check = iota
	checkUTF8
	checkAndEscape // It checks UTF-8, and writes JSON's escapes.
)

// A copier emits the code that copies a string of any length with AVX2. It reads nothing
// outside the string, and may write up to 64 bytes past the end of its copy.
//
// It first copies the string as it is, and notes whether any byte needs a closer look. Few do.
// That look reads the copy, which has room for whole vectors and can be padded with zeros.
type copier struct {
	*avx2
	check check
	rare  *cold

	src, length gpr
	at          gpr // where the copy starts, and afterwards where it ends

	badUTF8 string // the label to jump to

	// Only for escapes:
	rawHTML mem    // a bool
	limit   mem    // where the copy may end at most
	noRoom  string // the label to jump to if the escapes would pass that
}

func (c *copier) emit() {
	c.copyAsItIs()
	asm.Label("copied")
	asm.ADDQ(c.length, c.at)
	asm.Label("text_done")
	if c.check == noCheck {
		return
	}
	c.rare.add("look_closer", func() {
		c.validate()
		if c.check == checkUTF8 {
			asm.JMP(to("copied"))
			return
		}
		c.escape()
	})
}

// suspects returns a vector whose top bits mark the bytes of x that need a closer look.
func (c *copier) suspects(x vector) vector {
	if c.check != checkAndEscape {
		return x
	}
	marked, other := c.fresh(), c.fresh()
	asm.VPSHUFB(x, c.table("quote and HTML"), marked)
	asm.VPCMPEQB(x, marked, marked)
	asm.VPCMPEQB(c.splat('\\'), x, other)
	c.or(other, marked, marked)
	// As signed bytes, the controls and all that is not ASCII are below a space.
	asm.VPCMPGTB(x, c.table(" "), other)
	c.or(other, marked, marked)
	return marked
}

// inspect jumps if any of the low lanes of a result of suspects is marked. lanes has a bit for each.
func (c *copier) inspect(marked vector, lanes int) {
	if c.check == noCheck {
		return
	}
	bits := asm.GP64()
	asm.VPMOVMSKB(marked, bits.As32())
	asm.TESTL(i32(lanes), bits.As32())
	asm.JNZ(to("look_closer"))
}

// copyAsItIs covers the string with loads that lie inside it, and may overlap.
func (c *copier) copyAsItIs() {
	src, n, x := c.src, c.length, c.fresh()
	from := func(back int) mem { return indexed(at(src, -back), n, 1) }
	end := func(back int) mem { return indexed(at(c.at, -back), n, 1) }

	asm.CMPQ(n, u8(16))
	asm.JA(to("over_16"))
	asm.CMPQ(n, u8(8))
	asm.JB(to("under_8"))
	asm.VMOVQ(at(src, 0), x.AsX())
	asm.VMOVHPS(from(8), x.AsX(), x.AsX())
	asm.VMOVQ(x.AsX(), at(c.at, 0))
	asm.VMOVHPS(x.AsX(), end(8))
	c.inspect(c.suspects(x), 0xFFFF)

	c.rare.add("under_8", func() {
		asm.CMPQ(n, u8(4))
		asm.JB(to("under_4"))
		asm.VMOVD(at(src, 0), x.AsX())
		asm.VPINSRD(u8(1), from(4), x.AsX(), x.AsX())
		asm.VMOVD(x.AsX(), at(c.at, 0))
		asm.VPEXTRD(u8(1), x.AsX(), end(4))
		c.inspect(c.suspects(x), 0xFF)
		asm.JMP(to("copied"))

		asm.Label("under_4")
		asm.TESTQ(n, n)
		asm.JZ(to("copied"))
		middle := loaded(n)
		asm.SHRQ(u8(1), middle)
		asm.VPBROADCASTB(at(src, 0), x)
		asm.VPINSRB(u8(1), indexed(at(src, 0), middle, 1), x.AsX(), x.AsX())
		asm.VPINSRB(u8(2), from(1), x.AsX(), x.AsX())
		asm.VMOVD(x.AsX(), at(c.at, 0))
		c.inspect(c.suspects(x), 7)
		asm.JMP(to("copied"))
	})
	c.rare.add("over_16", func() {
		asm.CMPQ(n, u8(32))
		asm.JA(to("over_32"))
		asm.VMOVDQU(at(src, 0), x.AsX())
		asm.VINSERTI128(u8(1), from(16), x, x)
		asm.VMOVDQU(x.AsX(), at(c.at, 0))
		asm.VEXTRACTI128(u8(1), x, end(16))
		c.inspect(c.suspects(x), -1)
		asm.JMP(to("copied"))

		asm.Label("over_32")
		all, done, last := c.fresh(), zeroed(), address(at(n, -32))
		c.move(from(32), x)
		c.move(x, end(32))
		c.move(c.suspects(x), all)
		asm.Label("piece")
		c.move(indexed(at(src, 0), done, 1), x)
		c.move(x, indexed(at(c.at, 0), done, 1))
		c.or(c.suspects(x), all, all)
		asm.ADDQ(u8(32), done)
		asm.CMPQ(done, last)
		asm.JB(to("piece"))
		c.inspect(all, -1)
		asm.JMP(to("copied"))
	})
}

// validate checks the copy's UTF-8. The zeros after it show up a character that is cut short.
func (c *copier) validate() {
	previous, faults, block, done := c.zero(), c.zero(), c.fresh(), zeroed()
	c.move(previous, indexed(at(c.at, 0), c.length, 1))
	asm.Label("validate")
	c.move(indexed(at(c.at, 0), done, 1), block)
	asm.VPERM2I128(u8(0x21), block, previous, previous)
	c.or(c.utf8Faults(block, previous), faults, faults)
	c.move(block, previous)
	asm.ADDQ(u8(32), done)
	asm.CMPQ(done, c.length)
	asm.JBE(to("validate"))
	asm.VPTEST(faults, faults)
	asm.JNZ(to(c.badUTF8))
}

// escape copies the string again, a vector at a time up to the next byte that may need an escape.
// It reads the last vectors from a padded copy in the frame, where the zeros stop it at the end.
func (c *copier) escape() {
	src, block := c.src, c.fresh()
	tail, toTail := asm.AllocLocal(64), asm.AllocLocal(8)
	tailStart := loaded(c.length)
	none := zeroed()
	asm.SUBQ(u8(32), tailStart)
	asm.CMOVQLT(none, tailStart)
	c.move(indexed(at(c.at, 0), tailStart, 1), block)
	c.move(block, tail)
	c.move(c.zero(), tail.Offset(32))
	distance := address(tail)
	asm.SUBQ(src, distance)
	asm.SUBQ(tailStart, distance)
	asm.MOVQ(distance, toTail)
	left := c.length

	asm.Label("escape_block")
	from := loaded(src)
	asm.ADDQ(toTail, from)
	asm.CMPQ(left, u8(32))
	asm.CMOVQCC(src, from)
	c.move(at(from, 0), block)
	c.move(block, at(c.at, 0))
	marked, control, plain := c.fresh(), c.fresh(), asm.GP64()
	x, y := c.comparands(escapable, block)
	asm.VPCMPEQB(x, y, marked)
	asm.VPMINUB(c.splat(0x1F), block, control)
	asm.VPCMPEQB(block, control, control)
	c.or(control, marked, marked)
	asm.VPMOVMSKB(marked, plain.As32())
	asm.TZCNTL(plain.As32(), plain.As32())
	asm.ADDQ(plain, src)
	asm.ADDQ(plain, c.at)
	asm.SUBQ(plain, left)
	asm.JZ(to("text_done"))
	asm.CMPL(plain.As32(), u8(32))
	asm.JE(to("escape_block"))

	// An entry of the table is the text, and its length in the top byte.
	entry := loadedByte(at(src, 0))
	asm.CMPL(entry.As32(), i32(0xE2))
	asm.JNE(to("look_up_escape"))
	// The string is valid, so two more bytes follow.
	pair := asm.GP64()
	asm.MOVWLZX(at(src, 1), pair.As32())
	asm.ANDL(i32(0xFEFF), pair.As32())
	asm.CMPL(pair.As32(), i32(0xA880))
	asm.JNE(to("look_up_escape"))
	asm.MOVBLZX(at(src, 2), entry.As32())
	asm.MOVQ(indexed(c.tables.at("line separators").Offset(-8*0xA8), entry, 8), entry)
	asm.ADDQ(u8(2), src)
	asm.SUBQ(u8(2), left)
	asm.JMP(to("put_escape"))
	asm.Label("look_up_escape")
	table := loadedByte(c.rawHTML)
	asm.SHLL(u8(8), table.As32())
	asm.ADDL(table.As32(), entry.As32())
	asm.MOVQ(indexed(c.tables.at("escapes"), entry, 8), entry)
	asm.Label("put_escape")
	asm.MOVQ(entry, at(c.at, 0))
	asm.SHRQ(u8(56), entry)
	asm.ADDQ(entry, c.at)
	asm.INCQ(src)
	asm.DECQ(left)
	asm.CMPQ(address(indexed(at(c.at, 0), left, 1)), c.limit)
	asm.JBE(to("escape_block"))
	asm.JMP(to(c.noRoom))
}

// copyKernel emits a function that copies a string, and reports whether it is UTF-8.
func copyKernel(name string, t *tables) {
	asm.Function(name)
	asm.SignatureExpr("func(dst *byte, src string) bool")
	t.load()
	c := &copier{avx2: newAVX2(t).(*avx2), check: checkUTF8, rare: new(cold), badUTF8: "bad", at: argument("dst")}
	c.src, c.length = sliceArgument("src")
	// A decoder fills memory that nothing has cleared, and so nothing has cached.
	asm.PREFETCHT0(at(c.at, 256))
	c.emit()
	answer := func(valid int) {
		asm.Store(loaded(i32(valid)).As8(), asm.ReturnIndex(0))
		asm.VZEROUPPER()
		asm.RET()
	}
	answer(1)
	c.rare.add("bad", func() { answer(0) })
	c.rare.flush()
}

// escapeKernel emits the assembly of simd.Escape.
func escapeKernel(name string, l *layout, t *tables) {
	asm.Function(name)
	asm.SignatureExpr("func(dst []byte, n int, src string, rawHTML bool) int")
	t.load()
	start, size := sliceArgument("dst")
	c := &copier{
		avx2: newAVX2(t).(*avx2), check: checkAndEscape, rare: new(cold), badUTF8: "InvalidUTF8", noRoom: "NoRoom",
		at: argument("n"), limit: asm.AllocLocal(8), rawHTML: parameter("rawHTML"),
	}
	asm.ADDQ(start, c.at)
	asm.MOVQ(address(indexed(at(start, -l.in("simd").constant("Overrun")), size, 1)), c.limit)
	c.src, c.length = sliceArgument("src")
	c.emit()
	asm.SUBQ(start, c.at)
	asm.Label("answer")
	asm.Store(c.at, asm.ReturnIndex(0))
	asm.VZEROUPPER()
	asm.RET()
	for _, failure := range []string{c.badUTF8, c.noRoom} {
		c.rare.add(failure, func() {
			asm.MOVQ(i32(l.in("simd").constant(failure)), c.at)
			asm.JMP(to("answer"))
		})
	}
	c.rare.flush()
}
