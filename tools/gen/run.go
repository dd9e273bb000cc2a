package main

import (
	"strings"

	"github.com/mmcloughlin/avo/operand"
)

// A dialect is the format that a run kernel writes.
type dialect int

const (
	inCBOR dialect = iota
	inMsgPack
	inJSON
	inProtobuf
)

// A runner emits a kernel that runs the routines of package program. It returns at the
// end, or at an operation that it cannot do or has no room for, with that operation not begun.
// So an operation moves out only when nothing can stop it any more.
//
// It uses AVX2 also where there is AVX-512, since most strings fit in half a vector.
type runner struct {
	*layout
	*tables
	dialect
	indents bool
	vectors *avx2
	rare    cold

	state, op, base gpr
	top             gpr // State.Top
	out             gpr // the end of the output
	limit           mem // the last place where an operation may start

	place gpr // of the operation's value
	code  gpr
	at    gpr // the end of what the operation has written so far
}

func runKernel(name string, l *layout, t *tables, d dialect, indents bool) {
	asm.Function(name)
	asm.SignatureExpr("func(s *struct{}, buffer []byte)")
	t.load()
	r := &runner{
		layout: l.in("program"), tables: t, dialect: d, indents: indents, vectors: newAVX2(t).(*avx2),
		state: argument("s"), limit: asm.AllocLocal(8), place: asm.GP64(), code: asm.GP64(), at: asm.GP64(),
	}
	out, size := sliceArgument("buffer")
	asm.MOVQ(address(indexed(at(out, -r.constant("Slack")), size, 1)), r.limit)
	asm.ADDQ(r.saved("N"), out)
	r.out, r.op, r.base, r.top = out, loaded(r.saved("Op")), loaded(r.saved("Base")), loaded(r.saved("Top"))
	if d == inJSON {
		r.vectors.hold("quote and HTML", " ", `\`)
	}
	asm.JMP(to("begin"))

	r.begin()
	r.dispatch()
	r.nesting()

	asm.Label("stop")
	asm.MOVQ(r.op, r.saved("Op"))
	asm.MOVQ(r.base, r.saved("Base"))
	asm.MOVQ(r.top, r.saved("Top"))
	asm.MOVQ(r.offsetOf(r.out), r.saved("N"))
	asm.VZEROUPPER()
	asm.RET()
	r.rare.flush()
}

func (r *runner) field(name string) mem { return r.structField("Op", r.op, name) }
func (r *runner) saved(name string) mem { return r.structField("State", r.state, name) }

// source returns a field of an operation's Source.
func (r *runner) source(op gpr, name string) mem {
	return r.structField("Source", loaded(r.structField("Op", op, "Source")), name)
}

// flags returns the sum of some flags, which are separated by spaces.
func (r *runner) flags(names string) operand.Op {
	sum := 0
	for name := range strings.FieldsSeq(names) {
		sum |= r.constant(name)
	}
	return u8(sum)
}

func (r *runner) buffer() gpr {
	start := asm.GP64()
	asm.Load(asm.Param("buffer").Base(), start)
	return start
}

func (r *runner) offsetOf(place gpr) gpr {
	n := loaded(place)
	asm.SUBQ(r.buffer(), n)
	return n
}

// advance ends an operation that has written n more bytes from r.at.
func (r *runner) advance(n int) {
	asm.LEAQ(at(r.at, n), r.out)
	asm.JMP(to("next"))
}

// put writes up to four constant bytes at r.at plus an offset.
func (r *runner) put(offset int, s string) { asm.MOVL(operand.U32(text(s)), at(r.at, offset)) }

// begin emits what all operations start with. It passes over those that are left out, finds the value and writes the key.
func (r *runner) begin() {
	flags := asm.GP64()
	hotLabel("next")
	asm.ADDQ(u8(r.sizeOf("Op")), r.op)
	asm.Label("begin")
	asm.MOVBLZX(r.field("Flags"), flags.As32())
	asm.TESTB(r.flags("Tested Ends"), flags.As8())
	asm.JZ(to("present"))
	asm.JS(to("ends"))
	asm.TESTQ(loaded(indexed(at(r.base, 0), loaded(r.field("Test")), 1)), r.field("Mask"))
	asm.JZ(to("next"))

	asm.Label("present")
	asm.CMPQ(r.out, r.limit)
	asm.JA(to("stop"))
	asm.MOVQ(r.out, r.at)
	if r.indents {
		asm.TESTB(r.flags("NewLine"), flags.As8())
		asm.JZ(to("line_started"))
		r.newLine("field")
		asm.Label("line_started")
	}
	key := asm.YMM()
	asm.VMOVDQU(r.field("Key"), key)
	asm.VMOVDQU(key, at(r.at, 0))
	asm.MOVQ(r.field("Offset"), r.place)
	asm.ADDQ(r.base, r.place)
	asm.MOVBLZX(r.field("Code"), r.code.As32())
	asm.TESTB(r.flags("Nullable LongKey InGo"), flags.As8())
	asm.JNZ(to("flagged"))
	asm.Label("located")
	asm.ADDQ(loadedByte(r.field("KeyLen")), r.at)

	r.rare.add("flagged", func() {
		asm.TESTB(r.flags("LongKey InGo"), flags.As8())
		asm.JNZ(to("long_key"))
		asm.Label("nullable")
		first := loaded(at(r.place, 0))
		asm.TESTB(r.flags("Indirect"), flags.As8())
		asm.CMOVQNE(first, r.place)
		asm.TESTQ(first, first)
		asm.JNZ(to("located"))
		asm.MOVL(i32(r.constant("Null")), r.code.As32())
		asm.JMP(to("located"))

		asm.Label("long_key")
		asm.TESTB(r.flags("InGo"), flags.As8())
		asm.JNZ(to("stop"))
		asm.VMOVDQU(r.source(r.op, "KeyRest"), key)
		asm.VMOVDQU(key, at(r.at, r.constant("KeyRoom")))
		asm.TESTB(r.flags("Nullable"), flags.As8())
		asm.JNZ(to("nullable"))
		asm.JMP(to("located"))
	})
}

// dispatch jumps to the label of the operation's code, by comparisons that each settle two codes.
func (r *runner) dispatch() {
	asm.TESTL(r.code.As32(), r.code.As32())
	asm.JNZ(to("not_string"))
	r.text()

	split := func(below, equal string) {
		asm.CMPL(r.code.As32(), u8(r.constant(equal)))
		asm.JB(to(below))
		asm.JE(to(equal))
	}
	asm.Label("not_string")
	split("scalar", "Call")
	split("Slice", "Head")
	split("Count", "Array")
	asm.CMPL(r.code.As32(), u8(r.constant("Null")))
	asm.JNE(to("stop"))
	r.null()

	asm.Label("scalar")
	split("Int", "Bool")
	split("Uint", "Float64")
	r.float32()
	r.integer("Int")
	r.integer("Uint")
	r.float64()
	r.boolean()
}

// margin returns a field of the state's Margin.
func (r *runner) margin(name string) mem {
	return r.structField("Margin", r.state, name).Offset(r.saved("Margin").Disp)
}

// indent moves the margin in or out by a step. change is ADDQ or SUBQ.
func (r *runner) indent(change func(from, to operand.Op)) {
	if r.indents {
		change(loaded(r.margin("Step")), r.margin("Len"))
	}
}

// newLine writes the margin at r.at, if the kernel indents. name makes its label unique.
func (r *runner) newLine(name string) {
	if !r.indents {
		return
	}
	text, done, piece := loaded(r.margin("Text")), zeroed(), asm.YMM()
	asm.Label(name + "_margin")
	asm.VMOVDQU(indexed(at(text, 0), done, 1), piece)
	asm.VMOVDQU(piece, indexed(at(r.at, 0), done, 1))
	asm.ADDQ(u8(32), done)
	asm.CMPQ(done, r.margin("Len"))
	asm.JB(to(name + "_margin"))
	asm.ADDQ(r.margin("Len"), r.at)
}
