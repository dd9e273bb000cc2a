package main

// A scan kernel checks one batch of JSON in two stages. The first finds the tokens
// of each 64-byte block at once and lists them in the function's frame. The second
// walks that list through the grammar and, when parsing, writes the tape.
//
// The caller guarantees an input of at least 64 bytes that ends with a bracket, so
// every number, literal and backslash has a byte after it.
const (
	batchTokens = 1024        // repeated in internal/wire/simd, which sizes the tape by it
	batchBytes  = 32<<10 - 64 // with a last block, positions still fit a signed 16-bit word

	// prefetchDistance is how far ahead the input is fetched. It pays only for input that is not in the near caches.
	prefetchDistance = 2048

	// quietBlocks without a token suggest a long string. A smaller number would
	// mispredict on strings such as URLs.
	quietBlocks = 3
)

// A scanner holds what both stages share. Positions count from the batch's start.
type scanner struct {
	*layout
	*tables
	mode scanMode
	rare cold

	batch            gpr // the address of position 0
	start            mem // the offset of position 0 in the input
	length           mem // the position of the input's end
	chars, positions mem // each token's first byte and its position
	tokens           mem // how many there are
}

// A scanMode says what a kernel does besides checking.
type scanMode int

const (
	validating scanMode = iota
	building            // writes the tape
	following           // notes where the values on some paths start
)

func scanKernel(name string, l *layout, t *tables, isa vectorISA, mode scanMode) {
	asm.Function(name)
	parameters := "data []byte, b *struct{}, carry " + carryType
	if mode == following {
		parameters += ", trail *struct{}"
	}
	asm.SignatureExpr("func(" + parameters + ") int")
	t.load()
	s := &scanner{
		layout: l, tables: t, mode: mode,
		start: asm.AllocLocal(8), length: asm.AllocLocal(8), tokens: asm.AllocLocal(8),
		chars: asm.AllocLocal(batchTokens + 8), positions: asm.AllocLocal(2 * (batchTokens + 8)),
	}
	s.findTokens(isa)
	newGrammar(s).emit()
	asm.Label("invalid")
	s.answer("Invalid")
	s.rare.flush()
}

func (s *scanner) answer(status string) {
	asm.Store(loaded(i32(s.constant(status))), asm.ReturnIndex(0))
	asm.VZEROUPPER()
	asm.RET()
}

// findTokens is the first stage. The tokens are the punctuation, both quotes of each
// string, the first byte of anything else, and inside strings each escape and each
// control character. A zero follows the last one.
func (s *scanner) findTokens(isa vectorISA) {
	var length gpr
	s.batch, length = sliceArgument("data")
	start := loaded(s.builderField(argument("b"), "Pos"))
	asm.MOVQ(start, s.start)
	asm.ADDQ(start, s.batch)
	asm.SUBQ(start, length)
	asm.MOVQ(length, s.length)

	wholeBlocks, most := asm.AllocLocal(8), loaded(i32(batchBytes))
	asm.SUBQ(u8(64), length) // the last block always counts as a tail
	asm.CMPQ(length, most)
	asm.CMOVQGT(most, length)
	asm.MOVQ(length, wholeBlocks)

	carry := argument("carry")
	isa.start(quotes, backslashes, spaces, punctuation)
	strings := newStringFinder(s.tables, carry)
	afterBoundary, inCharacter := loaded(at(carry, carryBoundary)), asm.AllocLocal(8)
	asm.MOVQ(loaded(at(carry, carryUTF8)), inCharacter)
	isa.startUTF8(at(s.batch, 0), inCharacter)
	position, n, spaced := zeroed(), zeroed(), asm.AllocLocal(8)
	asm.MOVQ(n, spaced)
	isa.startTokens(position)
	busy := loaded(i32(1)) // a bit for each recent block that had tokens
	block := indexed(at(s.batch, 0), position, 1)

	hotLabel("block")
	asm.CMPQ(position, wholeBlocks)
	asm.JGE(to("last_block"))
	isa.load(block)
	asm.PREFETCHT0(block.Offset(prefetchDistance))
	asm.Label("loaded")
	isa.checkUTF8(inCharacter, "block", &s.rare)
	quote, tokens, inside := strings.find(isa, &s.rare)
	asm.ORQ(quote, tokens)
	control := isa.mask(printable)
	asm.ANDNQ(inside, control, control)
	asm.ORQ(control, tokens)

	// Spaces, punctuation and quotes are boundaries. A number or a literal starts after one.
	space, boundary := isa.mask(spaces), isa.mask(punctuation)
	asm.ORQ(space, boundary)
	asm.ORQ(quote, boundary)
	starts := address(indexed(at(afterBoundary, 0), boundary, 2))
	asm.ORQ(boundary, starts)
	asm.SHRQ(u8(63), boundary)
	asm.MOVQ(boundary, afterBoundary)
	if s.mode == building {
		outside := asm.GP64()
		asm.ANDNQ(space, inside, outside)
		asm.ORQ(outside, spaced)
	}
	asm.ORQ(inside, space)
	asm.ANDNQ(starts, space, starts)
	asm.ORQ(starts, tokens)

	isa.appendTokens(tokens, n, s.chars, s.positions, &s.rare)
	asm.ADDQ(u8(64), position)
	asm.NEGQ(tokens)
	asm.ADCQ(busy, busy)
	asm.TESTB(u8(1<<quietBlocks-1), busy.As8())
	asm.JZ(to("quiet"))
	asm.CMPQ(n, i32(batchTokens-64*(1+isa.blocksHeldBack())))
	asm.JBE(to("block"))

	asm.Label("tokens_found")
	isa.flushTokens(n, s.chars, s.positions, &s.rare)
	asm.MOVL(i32(0), indexed(s.chars, n, 1))
	asm.MOVQ(n, s.tokens)
	isa.jumpIfBadUTF8("invalid")
	carry, builder := argument("carry"), argument("b")
	strings.save(carry)
	asm.MOVQ(afterBoundary, at(carry, carryBoundary))
	asm.MOVQ(loaded(inCharacter), at(carry, carryUTF8))
	asm.ADDQ(position, s.builderField(builder, "Pos"))
	if s.mode == building {
		asm.CMPQ(spaced, u8(0))
		asm.SETNE(n.As8())
		asm.ORB(n.As8(), s.builderField(builder, "Spaced"))
	}

	// Deep inside a string, a block needs far fewer tests.
	s.rare.add("quiet", func() {
		asm.TESTQ(strings.inString, strings.inString)
		asm.JZ(to("block"))
		asm.Label("text")
		asm.CMPQ(position, wholeBlocks)
		asm.JGE(to("last_block"))
		isa.load(block)
		isa.jumpUnlessText("loaded")
		isa.checkUTF8(inCharacter, "text", &s.rare)
		isa.skipTokens()
		asm.ADDQ(u8(64), position)
		asm.JMP(to("text"))
	})
	s.rare.add("last_block", func() {
		left := loaded(s.length)
		asm.SUBQ(position, left)
		asm.JLE(to("tokens_found"))
		asm.CMPQ(left, u8(64))
		asm.JG(to("tokens_found"))
		isa.loadTail(block, left)
		asm.JMP(to("loaded"))
	})
}
