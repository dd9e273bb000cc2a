package main

// A seek kernel passes through one container without checking it. It pairs quotes and counts brackets,
// and stops at the container's end or, on the container's own level, at a wanted key or comma.
type seeker struct {
	*tables
	layout *layout
	isa    *avx2
	rare   cold

	block, depth gpr
	origin, last mem // the addresses of offset 0 and of the last block that may be read in place
}

// seekTail is how much of the input's end is copied, so that the last blocks can be read whole.
// It is repeated in internal/wire/simd, which gives shorter inputs to the twin.
const seekTail = 96

// seekKernel emits the assembly of simd.NextKey, or without forKeys that of simd.PassCommas.
func seekKernel(name string, l *layout, t *tables, forKeys bool) {
	asm.Function(name)
	if forKeys {
		asm.SignatureExpr("func(text []byte, s *struct{}, keys *struct{}) int")
	} else {
		asm.SignatureExpr("func(text []byte, s *struct{}) int")
	}
	t.load()
	s := &seeker{tables: t, layout: l.in("simd"), isa: newAVX2(t).(*avx2), origin: asm.AllocLocal(8), last: asm.AllocLocal(8)}
	reach := 64 + s.layout.constant("keyWindow")

	start, length := sliceArgument("text")
	s.block, s.depth = loaded(s.field("pos")), loaded(s.field("depth"))
	asm.MOVQ(start, s.origin)
	asm.ADDQ(start, s.block)
	last, pause := address(indexed(at(start, -reach), length, 1)), address(at(s.block, s.layout.constant("textLimit")))
	asm.CMPQ(last, pause)
	asm.CMOVQGT(pause, last)
	asm.MOVQ(last, s.last)
	s.isa.hold(`"`, `\`, " ", "{", "}")
	strings := newStringFinder(t, address(s.field("carry")))
	asm.JMP(to("block"))

	hotLabel("next_block")
	asm.ADDQ(u8(64), s.block)
	asm.Label("block")
	asm.CMPQ(s.block, s.last)
	asm.JGT(to("past_last"))
	s.isa.load(at(s.block, 0))
	asm.PREFETCHT0(at(s.block, prefetchDistance))
	quote, escape, inside := strings.find(s.isa, &s.rare)
	opens, closes := s.isa.brackets()
	asm.ANDNQ(opens, inside, opens)
	asm.ANDNQ(closes, inside, closes)
	s.passIfNested(opens, closes)

	var stops, end gpr
	if forKeys {
		asm.ANDQ(inside, quote)
		stops, end = s.ownLevel(opens, closes)
		asm.ANDQ(quote, stops)
		s.keepLikelyKeys(stops, escape)
	} else {
		stops, end = s.ownLevel(opens, closes)
		commas := s.isa.mask(commas)
		asm.ANDNQ(commas, inside, commas)
		asm.ANDQ(commas, stops)
		s.keepLastComma(stops)
	}
	asm.ORQ(end, stops)
	asm.JZ(to("next_block"))
	first := asm.GP64()
	asm.TZCNTQ(stops, first)
	if forKeys {
		asm.SHRXQ(first, stops, stops)
		asm.MOVQ(stops, s.field("stops"))
	}
	asm.ADDQ(first, s.block)
	asm.SUBQ(s.origin, s.block)
	s.answer(s.block)

	asm.Label("past_last")
	s.pauseOrCopyTail(strings, reach)
	s.rare.flush()
}

func (s *seeker) field(name string) mem { return s.layout.structField("search", argument("s"), name) }

func (s *seeker) answer(offset gpr) {
	asm.Store(offset, asm.ReturnIndex(0))
	asm.VZEROUPPER()
	asm.RET()
}

// passIfNested goes on to the next block if all of this one lies inside a nested container.
func (s *seeker) passIfNested(opens, closes gpr) {
	// A closing bracket cannot lower the depth if the bracket before it is an opening one.
	// Adding a bit after each opening bracket sends a carry to the next bracket.
	lowering := loaded(opens)
	asm.ORQ(closes, lowering)
	asm.NOTQ(lowering)
	asm.LEAQ(indexed(at(lowering, 0), opens, 2), lowering)
	asm.ANDNQ(closes, lowering, lowering)
	asm.POPCNTQ(lowering, lowering)
	asm.CMPQ(lowering, s.depth)
	asm.JGE(to("may_surface"))
	asm.POPCNTQ(opens, opens)
	asm.POPCNTQ(closes, closes)
	asm.SUBQ(closes, opens)
	asm.ADDQ(opens, s.depth)
	asm.JMP(to("next_block"))
	asm.Label("may_surface")
}

// ownLevel takes the block's brackets one by one. It returns a mask of the bytes that lie
// directly in the container, and the bit of the bracket that closes it, or zero.
func (s *seeker) ownLevel(opens, closes gpr) (level, end gpr) {
	allIfZero := func(x gpr) gpr {
		r := zeroed()
		asm.CMPQ(x, u8(1))
		asm.SBBQ(r, r)
		return r
	}
	level, end = allIfZero(s.depth), zeroed()
	brackets := closes
	asm.ORQ(opens, brackets)
	asm.JZ(to("level_known"))
	asm.Label("bracket")
	before := address(at(brackets, -1))
	asm.ANDNQ(brackets, before, end)
	asm.LEAQ(at(end, -1), before)
	asm.ANDQ(before, level)
	opening := loaded(end)
	asm.ANDQ(opens, opening)
	asm.LEAQ(indexed(at(s.depth, 1), allIfZero(opening), 2), s.depth)
	asm.TESTQ(s.depth, s.depth)
	asm.JS(to("level_known"))
	asm.ANDNQ(allIfZero(s.depth), before, before)
	asm.ORQ(before, level)
	asm.XORQ(end, brackets)
	asm.JNZ(to("bracket"))
	asm.XORL(end.As32(), end.As32())
	asm.Label("level_known")
	return level, end
}

// keepLastComma counts the commas off, and leaves in the lowest bit the one that ends the count, if any does.
func (s *seeker) keepLastComma(commas gpr) {
	left, count := s.field("commas"), asm.GP64()
	asm.POPCNTQ(commas, count)
	asm.CMPQ(count, left)
	asm.JGE(to("count_ends"))
	asm.SUBQ(count, left)
	asm.XORL(commas.As32(), commas.As32())
	asm.Label("commas_counted")
	s.rare.add("count_ends", func() {
		asm.MOVQ(left, count)
		asm.MOVQ(i32(0), left)
		asm.Label("drop_comma")
		asm.DECQ(count)
		asm.JZ(to("commas_counted"))
		asm.BLSRQ(commas, commas)
		asm.JMP(to("drop_comma"))
	})
}

// keepLikelyKeys clears the opening quotes of the strings that a simd.KeyFilter rules out.
func (s *seeker) keepLikelyKeys(opening, escape gpr) {
	keys := argument("keys")
	misfits := [2]vector{s.isa.zero(), s.isa.zero()}
	for probe := range s.layout.constant("probes") {
		table, distance := asm.YMM(), loaded(s.layout.structField("KeyFilter", keys, "distances").Offset(8*probe))
		asm.VBROADCASTI128(s.layout.structField("KeyFilter", keys, "misfits").Offset(16*probe), table)
		for half, sum := range misfits {
			found := asm.YMM()
			asm.VPSHUFB(indexed(at(s.block, 32*half), distance, 1), table, found)
			asm.VPOR(found, sum, sum)
		}
	}
	ones, ruledOut, upper := s.isa.zero(), asm.GP64(), asm.GP64()
	asm.VPCMPEQB(ones, ones, ones)
	for half, bits := range []gpr{ruledOut, upper} {
		asm.VPCMPEQB(ones, misfits[half], misfits[half])
		asm.VPMOVMSKB(misfits[half], bits.As32())
	}
	asm.SHLQ(u8(32), upper)
	asm.ORQ(upper, ruledOut)
	asm.ANDQ(opening, ruledOut)

	search := func(c byte, from mem) gpr {
		marked, bits := asm.XMM(), asm.GP64()
		asm.VPCMPEQB(from, s.isa.table(string(rune(c))).AsX(), marked)
		asm.VPMOVMSKB(marked, bits.As32())
		return bits
	}
	asm.ORQ(search('\\', at(s.block, 64)), escape)
	asm.JNZ(to("near_escapes"))
	asm.XORQ(ruledOut, opening)
	asm.Label("keys_filtered")

	// An escape shifts the bytes after it, so the filter cannot rule out a key that has one early on.
	s.rare.add("near_escapes", func() {
		asm.TESTQ(ruledOut, ruledOut)
		asm.JZ(to("keys_filtered"))
		quote, bit := asm.GP64(), asm.GP64()
		asm.TZCNTQ(ruledOut, quote)
		asm.BLSIQ(ruledOut, bit)
		asm.XORQ(bit, ruledOut)
		asm.ADDQ(s.block, quote)
		within := search('"', at(quote, 1))
		asm.BLSMSKQ(within, within)
		asm.TESTQ(search('\\', at(quote, 1)), within)
		asm.JZ(to("ruled_out"))
		asm.CMPB(at(quote, -1), u8(':'))
		asm.JNE(to("near_escapes"))
		asm.Label("ruled_out")
		asm.XORQ(bit, opening)
		asm.JMP(to("near_escapes"))
	})
}

// pauseOrCopyTail handles a block that is past the last. Far from the input's end, the kernel saves its state and
// returns -1, so that the runtime can preempt it. Near the end, it goes on in a copy that is padded with zeros.
func (s *seeker) pauseOrCopyTail(strings *stringFinder, reach int) {
	start, length := sliceArgument("text")
	asm.SUBQ(s.origin, s.block)
	asm.CMPQ(s.block, length)
	asm.JGE(to("input_ends"))
	asm.CMPQ(address(at(s.block, reach)), length)
	asm.JLE(to("pause"))

	buffer, padding := asm.AllocLocal(2*seekTail), s.isa.zero()
	for i := 0; i < seekTail; i += 32 {
		part := asm.YMM()
		asm.VMOVDQU(indexed(at(start, i-seekTail), length, 1), part)
		asm.VMOVDQU(part, buffer.Offset(i))
		asm.VMOVDQU(padding, buffer.Offset(seekTail+i))
	}
	origin := address(buffer.Offset(seekTail - 1))
	asm.MOVQ(origin, s.last)
	asm.INCQ(origin)
	asm.SUBQ(length, origin)
	asm.MOVQ(origin, s.origin)
	asm.ADDQ(origin, s.block)
	asm.JMP(to("block"))

	asm.Label("pause")
	asm.MOVQ(s.block, s.field("pos"))
	asm.MOVQ(s.depth, s.field("depth"))
	strings.save(address(s.field("carry")))
	asm.MOVQ(i32(-1), length)
	asm.Label("input_ends")
	s.answer(length)
}

// plainRunKernel emits the assembly of simd.PlainRun. The text must have at least 32 bytes.
func plainRunKernel(name string, t *tables) {
	asm.Function(name)
	asm.SignatureExpr("func(text []byte, pos int) (end int, ascii bool)")
	t.load()
	text, length := sliceArgument("text")
	pos, last, allHigh := argument("pos"), address(at(length, -32)), zeroed()
	stops, high := asm.GP64(), asm.GP64()
	search := func(offset gpr) {
		// Flipping bit 1 moves the quote to 0x20, next to the control characters.
		window, flipped, low := asm.YMM(), asm.YMM(), asm.YMM()
		asm.VMOVDQU(indexed(at(text, 0), offset, 1), window)
		asm.VPMOVMSKB(window, high.As32())
		asm.VPXOR(t.splat(2), window, flipped)
		asm.VPMINUB(t.splat(' '), flipped, low)
		asm.VPCMPEQB(flipped, low, low)
		asm.VPCMPEQB(t.splat('\\'), window, window)
		asm.VPOR(low, window, window)
		asm.VPMOVMSKB(window, stops.As32())
	}

	asm.Label("window")
	asm.CMPQ(pos, last)
	asm.JGT(to("last_window"))
	search(pos)
	asm.TESTL(stops.As32(), stops.As32())
	asm.JNZ(to("found"))
	asm.ORQ(high, allHigh)
	asm.ADDQ(u8(32), pos)
	asm.JMP(to("window"))

	asm.Label("last_window")
	search(last)
	asm.BTSQ(u8(32), stops) // the text's end
	overlap := loaded(pos)
	asm.SUBQ(last, overlap)
	asm.SHRXQ(overlap, stops, stops)
	asm.SHRXQ(overlap, high, high)

	asm.Label("found")
	asm.TZCNTQ(stops, stops)
	asm.ADDQ(stops, pos)
	asm.Store(pos, asm.Return("end"))
	asm.BZHIQ(stops, high, high)
	asm.ORQ(high, allHigh)
	asm.SETEQ(high.As8())
	asm.Store(high.As8(), asm.Return("ascii"))
	asm.VZEROUPPER()
	asm.RET()
}
