package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

// A class is a set of characters that a block can be searched for.
type class int

const (
	quotes class = iota
	backslashes
	spaces      // the four that JSON allows between tokens
	punctuation // , : [ ] { }, and two control characters that the grammar refuses anyway
	printable   // all but the control characters, which are below 0x20
	visible     // above 0x20
	escapable   // " \ < > &, and 0xE2, with which U+2028 and U+2029 start
	lineFeeds
	commas
)

// A vectorISA holds one 64-byte block of input in registers and answers questions
// about it. The logic that the instruction sets share works on the answers.
type vectorISA interface {
	// start prepares a function's constants.
	start(classes ...class)
	// load reads the block at src.
	load(src mem)
	// loadTail reads the n bytes at src, up to 64, which end an input of 64 bytes or more,
	// and pads them with zeros. Those make a token that no state of the grammar takes.
	loadTail(src mem, n gpr)
	// store writes the block.
	store(dst mem)
	// mask returns a bit for each byte of the block that is in the class.
	mask(class) gpr
	// anyBackslash returns zero exactly if the block has no backslash. It may be cheaper than a mask.
	anyBackslash() gpr

	// jumpUnlessText jumps if the block has a quote, a backslash or a control character.
	jumpUnlessText(label string)

	// startUTF8 prepares the check. If resume is nonzero, the block before src ended inside a character.
	startUTF8(src, resume mem)
	// checkUTF8 checks the block and updates resume. label makes its labels unique.
	checkUTF8(resume mem, label string, rare *cold)
	// jumpIfBadUTF8 jumps if any block has failed the check.
	jumpIfBadUTF8(label string)

	// startTokens prepares appendTokens. position starts at 0 and follows the blocks.
	startTokens(position gpr)
	// appendTokens adds the block's bytes that tokens selects to chars, and their
	// 16-bit positions to positions, from index n on. It advances n, and may write
	// 64 items in all. It may read the byte after the block. It leaves tokens zero exactly if it was.
	// It may hold the block back, and list that of the call before instead.
	appendTokens(tokens, n gpr, chars, positions mem, rare *cold)
	// blocksHeldBack says how many blocks appendTokens holds back.
	blocksHeldBack() int
	// flushTokens lists the block that is held back, if there is one.
	flushTokens(n gpr, chars, positions mem, rare *cold)
	// skipTokens stands in for appendTokens for a block that has none.
	skipTokens()
	// appendBytes stores the block's bytes that keep selects at dst and advances
	// dst. It may write 64 bytes in all.
	appendBytes(keep, dst gpr)
}

// vectors is what differs between the instruction sets only in width and spelling.
type vectors struct {
	*tables
	fresh        func() vector
	move         func(from, to operand.Op)
	and, or, xor func(x, y, to operand.Op)
	byNibble     func(table, index, to vector) // looks up each byte's low nibble

	held map[string]vector
}

// hold keeps tables in registers for the rest of the function.
func (v *vectors) hold(names ...string) {
	for _, name := range names {
		v.held[name] = v.table(name)
	}
}

func (v *vectors) table(name string) vector {
	r, ok := v.held[name]
	if !ok {
		r = v.fresh()
		v.move(v.at(name), r)
	}
	return r
}

func (v *vectors) splat(c byte) operand.Op {
	if r, ok := v.held[string(rune(c))]; ok {
		return r
	}
	return v.tables.splat(c)
}

func (v *vectors) zero() vector {
	r := v.fresh()
	v.xor(r, r, r)
	return r
}

func (v *vectors) start(classes ...class) {
	needs := map[class][]string{
		quotes: {`"`}, backslashes: {`\`}, spaces: {"space"},
		punctuation: {"punctuation", " "}, visible: {"!"},
	}
	for _, c := range classes {
		v.hold(needs[c]...)
	}
}

// comparands returns two operands that are equal in the bytes of block that are in
// the class. Each instruction set has its own way to find the printable ones.
func (v *vectors) comparands(c class, block vector) (operand.Op, vector) {
	x := v.fresh()
	switch c {
	case quotes:
		return v.splat('"'), block
	case backslashes:
		return v.splat('\\'), block
	case spaces:
		asm.VPSHUFB(block, v.table("space"), x)
	case punctuation:
		// Setting bit 5 turns square brackets into curly ones.
		curly := v.fresh()
		v.or(v.splat(' '), block, curly)
		asm.VPSHUFB(block, v.table("punctuation"), x)
		return x, curly
	case escapable:
		// Two pairs of these share a low nibble. Taking 0x5B off the large bytes, and
		// flipping the bits of what is left, gives each its own.
		folded := v.fresh()
		asm.VPSUBUSB(v.splat(0x5B), block, folded)
		v.xor(block, folded, folded)
		v.byNibble(v.table("escapable"), folded, x)
	case lineFeeds:
		return v.splat('\n'), block
	case commas:
		return v.splat(','), block
	case visible:
		asm.VPMAXUB(v.splat('!'), block, x)
	}
	return x, block
}
