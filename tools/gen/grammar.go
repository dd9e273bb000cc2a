package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// grammar is the second stage. Each state of the grammar is a label. A state that
// meets the zero after the batch's last token records itself and returns, so no
// state compares an index with the end of the list.
type grammar struct {
	*scanner
	build    bool
	follower *follower // nil unless following

	i     gpr // the next token
	tape  gpr // when validating, a stack with one byte for each open container
	depth gpr
	level gpr // as in tape.Builder; when validating, without the count

	deepest operand.Op

	// Only when building:
	n, open gpr // Builder.Len and Builder.Open
	origin  gpr // an entry whose offset is that of position 0

	stringFactors, stringBase vector // see plainString
}

var states = []string{
	"top", "object_next", "array_next", "object_value", "array_value",
	"in_object_string", "in_array_string", "in_key", "object_key", "object_colon",
	"object_first", "array_first",
}

func newGrammar(s *scanner) *grammar {
	build := s.mode == building
	g := &grammar{scanner: s, build: build, i: zeroed(), depth: asm.GP64(), level: asm.GP64()}
	if build {
		g.n, g.open, g.origin = asm.GP64(), asm.GP64(), loaded(s.start)
		asm.SHLQ(u8(g.constant("offsetShift")), g.origin)
		g.prepareStrings()
	}
	builder := argument("b")
	tape := g.builderField(builder, "Tape")
	g.tape, g.deepest = loaded(tape), i32(g.constant("MaxDepth"))
	if !build {
		room, most := loaded(tape.Offset(8)), loaded(g.deepest)
		asm.SHLQ(u8(3), room)
		asm.CMPQ(room, most)
		asm.CMOVQGT(most, room)
		g.deepest = asm.AllocLocal(8)
		asm.MOVQ(room, g.deepest)
	}
	for _, f := range g.saved() {
		asm.MOVQ(g.builderField(builder, f.name), f.register)
	}
	if s.mode == following {
		g.follower = newFollower(g)
	}
	return g
}

type savedField struct {
	name     string
	register gpr
}

func (g *grammar) saved() []savedField {
	fields := []savedField{{"Depth", g.depth}, {"Level", g.level}}
	if g.build {
		fields = append(fields, savedField{"Len", g.n}, savedField{"Open", g.open})
	}
	return fields
}

func (g *grammar) save() {
	g.follower.saveDepth()
	builder := argument("b")
	for _, f := range g.saved() {
		asm.MOVQ(f.register, g.builderField(builder, f.name))
	}
}

// char returns the first byte of the token that is ahead places from the next.
func (g *grammar) char(ahead int) mem { return indexed(g.chars, g.i, 1).Offset(ahead) }

func (g *grammar) position(ahead int) gpr {
	r := asm.GP64()
	asm.MOVWLZX(indexed(g.positions, g.i, 2).Offset(2*ahead), r.As32())
	return r
}

func (g *grammar) input(position gpr, disp int) mem { return indexed(at(g.batch, disp), position, 1) }

func (g *grammar) skip(tokens int) { asm.ADDQ(u8(tokens), g.i) }

// stuck returns the label to jump to when the next token does not fit the state.
func stuck(state string) string { return "stuck_" + state }

func (g *grammar) emit() {
	state := loaded(at(argument("carry"), carryState))
	asm.TESTQ(state, state)
	asm.JNZ(to("resume"))
	g.rare.add("resume", func() {
		for number, label := range states[1:] {
			asm.CMPQ(state, u8(number+1))
			asm.JE(to(label))
		}
		asm.JMP(to("invalid"))
	})

	asm.CMPB(g.char(0), u8('['))
	asm.JE(to("open_array"))
	asm.CMPB(g.char(0), u8('{'))
	asm.JNE(to("invalid"))
	g.objects()
	g.arrays()

	asm.Label("top_closed")
	end := g.position(-1)
	asm.INCQ(end)
	asm.CMPQ(end, g.length)
	asm.JNE(to("invalid"))
	g.save()
	g.answer("Done")

	for _, label := range states[1:] {
		asm.Label(stuck(label))
		asm.MOVQ(i32(slices.Index(states, label)), state)
		asm.JMP(to("stuck"))
	}
	asm.Label("stuck")
	asm.CMPQ(g.i, g.tokens)
	asm.JNE(to("invalid"))
	asm.MOVQ(state, at(argument("carry"), carryState))
	g.save()
	g.answer("Full")
}

func (g *grammar) objects() {
	g.openContainer("open_object", "Object", "InObject")
	asm.Label("object_first")
	asm.CMPB(g.char(0), u8('"'))
	asm.JNE(to("object_empty"))
	g.countChild()
	asm.Label("object_key")
	next := asm.GP64()
	asm.MOVL(g.char(0), next.As32())
	asm.ANDL(i32(0xFFFFFF), next.As32())
	asm.CMPL(next.As32(), i32(text(`"":`)))
	asm.JNE(to("hard_key"))
	g.follower.onPlainKey(0, "first_key")
	g.plainString(0)
	g.skip(3)
	asm.JMP(to("object_value"))

	asm.Label("object_empty")
	asm.CMPB(g.char(0), u8('}'))
	asm.JE(to("close_object"))
	asm.JMP(to(stuck("object_first")))

	// One comparison checks the comma, a key without escapes, and the colon.
	hotLabel("object_next")
	asm.CMPL(g.char(0), i32(text(`,"":`)))
	asm.JNE(to("object_end"))
	g.countChild()
	g.follower.onPlainKey(1, "later_key")
	g.plainString(1)
	g.skip(4)
	g.value("object")

	asm.Label("object_end")
	asm.CMPB(g.char(0), u8('}'))
	asm.JNE(to("object_comma"))
	g.closeContainer("close_object")

	g.rare.add("object_comma", func() {
		g.expect(',', "object_next")
		g.countChild()
		asm.JMP(to("object_key"))
	})
	g.rare.add("hard_key", func() {
		asm.CMPB(g.char(0), u8('"'))
		asm.JNE(to(stuck("object_key")))
		if g.follower != nil {
			g.anyString("in_key", "key_taken")
		} else {
			g.anyString("in_key", "object_colon")
		}
		asm.Label("object_colon")
		g.expect(':', "object_colon")
		asm.JMP(to("object_value"))
	})
}

func (g *grammar) arrays() {
	g.openContainer("open_array", "Array", "InArray")
	asm.Label("array_first")
	asm.CMPB(g.char(0), u8(']'))
	asm.JE(to("close_array"))
	asm.CMPB(g.char(0), u8(0))
	asm.JE(to(stuck("array_first")))
	g.countChild()
	g.follower.onElement()
	asm.JMP(to("array_value"))

	hotLabel("array_next")
	asm.CMPB(g.char(0), u8(','))
	asm.JNE(to("array_end"))
	g.skip(1)
	g.countChild()
	g.follower.onElement()
	g.value("array")

	asm.Label("array_end")
	asm.CMPB(g.char(0), u8(']'))
	asm.JNE(to(stuck("array_next")))
	g.closeContainer("close_array")
}

func (g *grammar) expect(c int, state string) {
	asm.CMPB(g.char(0), u8(c))
	asm.JNE(to(stuck(state)))
	g.skip(1)
}

// value emits the state before a value. Objects and arrays each get a copy, so
// that the state after the value is known without a test.
func (g *grammar) value(in string) {
	asm.Label(in + "_value")
	c := loadedByte(g.char(0))
	asm.CMPL(c.As32(), u8('"'))
	asm.JNE(to(in + "_not_string"))
	asm.CMPB(g.char(1), u8('"'))
	asm.JNE(to(in + "_hard_string"))
	g.plainString(0)
	g.skip(2)
	asm.JMP(to(in + "_next"))
	g.rare.add(in+"_hard_string", func() { g.anyString("in_"+in+"_string", in+"_next") })

	asm.Label(in + "_not_string")
	distance := asm.GP64()
	asm.LEAL(at(c, -'-'), distance.As32())
	asm.CMPL(distance.As32(), u8('9'-'-'))
	asm.JA(to(in + "_not_number"))
	g.number(c, in)

	asm.Label(in + "_not_number")
	asm.CMPL(c.As32(), u8('{'))
	asm.JE(to("open_object"))
	asm.CMPL(c.As32(), u8('['))
	asm.JE(to("open_array"))
	g.literal(c, in)
}

func (g *grammar) countChild() {
	if g.build {
		asm.ADDQ(u8(g.constant("Child")), g.level)
	}
}

func (g *grammar) openContainer(label, tag, level string) {
	asm.Label(label)
	asm.CMPQ(g.depth, g.deepest)
	asm.JAE(to("invalid"))
	if g.build {
		g.putEntry(tag, g.position(0), g.open)
		asm.LEAQ(at(g.n, -1), g.open)
		g.put(g.level)
	} else {
		asm.MOVB(g.level.As8(), indexed(at(g.tape, 0), g.depth, 1))
	}
	asm.INCQ(g.depth)
	asm.MOVL(i32(g.constant(level)), g.level.As32())
	g.skip(1)
}

func (g *grammar) closeContainer(label string) {
	asm.Label(label)
	g.follower.onClose(label)
	asm.DECQ(g.depth)
	if g.build {
		first := indexed(at(g.tape, 0), g.open, 8)
		detail := loaded(g.level)
		asm.MOVQ(first.Offset(8), g.level)
		asm.SHRQ(u8(2), detail)
		asm.SHLQ(u8(32), detail)
		asm.ADDQ(g.position(0), detail)
		asm.ADDQ(g.start, detail)
		asm.MOVQ(detail, first.Offset(8))

		// Replace the parent's index, in the size field, with the size.
		entry, change := loaded(first), loaded(g.n)
		parent := loaded(entry)
		asm.SHRQ(u8(g.constant("sizeShift")), parent)
		asm.SUBQ(g.open, change)
		asm.SUBQ(parent, change)
		asm.SHLQ(u8(g.constant("sizeShift")), change)
		asm.ADDQ(change, entry)
		asm.MOVQ(entry, first)
		asm.MOVQ(parent, g.open)
	} else {
		asm.MOVBLZX(indexed(at(g.tape, 0), g.depth, 1), g.level.As32())
	}
	g.skip(1)
	asm.TESTB(u8(g.constant("InObject")), g.level.As8())
	asm.JNZ(to("object_next"))
	asm.TESTB(u8(g.constant("InArray")), g.level.As8())
	asm.JNZ(to("array_next"))
	asm.JMP(to("top_closed"))
}

func (g *grammar) put(entry gpr) {
	asm.MOVQ(entry, indexed(at(g.tape, 0), g.n, 8))
	asm.INCQ(g.n)
}

// putEntry writes an entry. It overwrites position and size.
func (g *grammar) putEntry(tag string, position, size gpr) {
	asm.SHLQ(u8(g.constant("offsetShift")), position)
	asm.SHLQ(u8(g.constant("sizeShift")), size)
	asm.ADDQ(g.origin, position)
	asm.LEAQ(indexed(at(position, g.constant(tag)), size, 1), position)
	g.put(position)
}
