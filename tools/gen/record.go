package main

import "github.com/mmcloughlin/avo/operand"

// A dialect is the format that a record kernel writes.
type dialect int

const (
	inCBOR dialect = iota
	inMsgPack
	inJSON
	inProtobuf
)

var dialectNames = [...]string{"CBOR", "MsgPack", "JSON", "Protobuf"}

// A recorder emits a kernel that runs a program of package program. It returns at an
// End, a Call, or an operation that it cannot do or has no room for, with that
// operation not begun.
type recorder struct {
	*layout
	*tables
	dialect
	isa  vectorISA
	wide bool // whether there are masked loads
	rare cold

	state, op, base gpr
	out             gpr // the end of the output
	limit           mem // the last place where an operation may start
	at              gpr // the end of the key
}

// recordSlack must not be more than typed.Slack.
const recordSlack = 128

func recordKernel(suffix string, l *layout, t *tables, isa vectorISA, d dialect) {
	asm.Function("record" + dialectNames[d] + suffix)
	asm.SignatureExpr("func(ops *struct{}, s *struct{}, buffer []byte)")
	t.load()
	_, wide := isa.(*avx512)
	r := &recorder{layout: l, tables: t, dialect: d, isa: isa, wide: wide, state: argument("s"), op: argument("ops"), at: asm.GP64()}
	out, size := sliceArgument("buffer")
	r.out, r.limit = out, asm.AllocLocal(8)
	asm.MOVQ(address(indexed(at(out, -recordSlack), size, 1)), r.limit)
	asm.ADDQ(r.saved("N"), r.out)
	asm.ADDQ(r.saved("Op"), r.op)
	r.base = loaded(r.saved("Base"))
	asm.JMP(to("begin"))

	asm.Label("next")
	asm.ADDQ(u8(l.constant("OpSize")), r.op)
	asm.Label("begin")
	asm.CMPQ(r.out, r.limit)
	asm.JA(to("stop"))
	key := asm.YMM()
	asm.VMOVDQU(r.field("Key"), key)
	asm.VMOVDQU(key, at(r.out, 0))
	asm.MOVBLZX(r.field("KeyLen"), r.at.As32())
	asm.ADDQ(r.out, r.at)
	code := loadedByte(r.field("Code"))
	asm.TESTL(code.As32(), code.As32())
	asm.JNZ(to("not_string"))
	r.text()

	asm.Label("not_string")
	is := func(name string, jump func(operand.Op), label string) {
		asm.CMPL(code.As32(), u8(l.opcode(name)))
		jump(to(label))
	}
	is("Uint", asm.JA, "structure")
	is("Float64", asm.JB, "Int")
	asm.JE(to("Float64"))
	is("Bool", asm.JE, "Bool")
	r.integer(false)
	asm.Label("Int")
	r.integer(true)
	r.float()
	r.boolean()

	asm.Label("structure")
	for _, name := range []string{"Next", "Close", "Open", "Omit", "List", "Deref"} {
		is(name, asm.JE, name)
	}
	is("Key", asm.JNE, "stop")
	r.advance(0)
	r.loops()
	r.frames()
	r.omit()

	asm.Label("stop")
	asm.MOVQ(r.base, r.saved("Base"))
	asm.SUBQ(argument("ops"), r.op)
	asm.MOVQ(r.op, r.saved("Op"))
	asm.MOVQ(r.offsetOf(r.out), r.saved("N"))
	asm.VZEROUPPER()
	asm.RET()
	r.rare.flush()
}

func (r *recorder) field(name string) mem { return r.structField("Op", r.op, name) }
func (r *recorder) saved(name string) mem { return r.structField("State", r.state, name) }

func (r *recorder) buffer() gpr {
	start := asm.GP64()
	asm.Load(asm.Param("buffer").Base(), start)
	return start
}

func (r *recorder) offsetOf(place gpr) gpr {
	n := loaded(place)
	asm.SUBQ(r.buffer(), n)
	return n
}

// value returns the place of the operation's value.
func (r *recorder) value() mem { return indexed(at(r.base, 0), loaded(r.field("Offset")), 1) }

// advance ends an operation that has written n bytes from r.at.
func (r *recorder) advance(n int) {
	asm.LEAQ(at(r.at, n), r.out)
	asm.JMP(to("next"))
}

// put writes up to four constant bytes at r.at plus an offset.
func (r *recorder) put(offset int, s string) { asm.MOVL(operand.U32(text(s)), at(r.at, offset)) }

func (r *recorder) jump() {
	distance := asm.GP64()
	asm.MOVLQSX(r.field("Jump"), distance)
	asm.ADDQ(distance, r.op)
	asm.JMP(to("next"))
}

// push sets aside the base and one word of the state.
func (r *recorder) push(word string) {
	top := loaded(r.saved("Top"))
	frame := indexed(r.saved("Frames"), top, 1)
	asm.MOVQ(r.base, frame)
	asm.MOVQ(loaded(r.saved(word)), frame.Offset(8))
	asm.ADDQ(u8(16), top)
	asm.MOVQ(top, r.saved("Top"))
}

func (r *recorder) pop(word string) {
	top := loaded(r.saved("Top"))
	asm.SUBQ(u8(16), top)
	asm.MOVQ(top, r.saved("Top"))
	frame := indexed(r.saved("Frames"), top, 1)
	asm.MOVQ(frame, r.base)
	asm.MOVQ(loaded(frame.Offset(8)), r.saved(word))
}

func (r *recorder) loops() {
	count, target := asm.GP64(), asm.GP64()
	asm.Label("Deref")
	asm.MOVQ(r.value(), target)
	asm.MOVL(i32(1), count.As32())
	asm.TESTQ(target, target)
	asm.JNZ(to("enter"))
	asm.Label("nil")
	switch r.dialect {
	case inJSON:
		r.put(0, "null")
		r.put(4, ",")
		asm.LEAQ(at(r.at, 5), r.out)
	case inCBOR, inMsgPack:
		r.put(0, "\xF6\xC0"[r.dialect:][:1])
		asm.LEAQ(at(r.at, 1), r.out)
	case inProtobuf:
	}
	if r.dialect == inJSON {
		// A list's closing bracket follows its Next.
		asm.CMPB(r.field("Code"), u8(r.opcode("List")))
		asm.JNE(to("skip"))
		distance := asm.GP64()
		asm.MOVLQSX(r.field("Jump"), distance)
		asm.LEAQ(indexed(at(r.op, r.constant("OpSize")), distance, 1), r.op)
		asm.JMP(to("next"))
	}
	asm.Label("skip")
	r.jump()

	asm.Label("List")
	slice := r.value()
	asm.MOVQ(slice, target)
	asm.MOVQ(slice.Offset(8), count)
	asm.TESTQ(target, target)
	asm.JZ(to("nil"))
	switch r.dialect {
	case inJSON:
		r.put(0, "[")
		asm.INCQ(r.at)
	case inCBOR, inMsgPack:
		r.length(count, "list")
	case inProtobuf:
	}
	asm.MOVQ(r.at, r.out)
	asm.TESTQ(count, count)
	asm.JZ(to("skip"))
	asm.Label("enter")
	r.push("Left")
	asm.MOVQ(count, r.saved("Left"))
	asm.MOVQ(target, r.base)
	r.advance(0)

	asm.Label("Next")
	asm.DECQ(r.saved("Left"))
	asm.JZ(to("leave"))
	asm.ADDQ(r.field("Stride"), r.base)
	r.jump()
	asm.Label("leave")
	r.pop("Left")
	asm.JMP(to("next"))
}

// frames emits Open and Close. In CBOR, MessagePack and Protobuf, an Open's key ends
// with the byte that holds a count or a length.
func (r *recorder) frames() {
	asm.Label("Open")
	r.push("Mark")
	asm.MOVQ(r.offsetOf(r.at), r.saved("Mark"))
	r.advance(0)

	asm.Label("Close")
	if r.dialect == inJSON {
		comma, bracket := zeroed(), loadedByte(r.field("Size"))
		asm.CMPB(at(r.at, -1), u8(','))
		asm.SETEQ(comma.As8())
		asm.SUBQ(comma, r.at)
		asm.ORL(i32(','<<8), bracket.As32())
		asm.MOVL(bracket.As32(), at(r.at, 0))
		r.advance(2)
		return
	}
	mark := r.mark()
	if r.dialect == inProtobuf {
		length := loaded(r.out)
		asm.SUBQ(mark, length)
		asm.CMPQ(length, u8(0x7F))
		asm.JA(to("stop"))
		asm.MOVB(length.As8(), at(mark, -1))
	} else {
		asm.CMPB(loadedByte(at(mark, -1)).As8(), r.field("Size"))
		asm.JB(to("stop"))
	}
	r.pop("Mark")
	asm.JMP(to("next"))
}

func (r *recorder) mark() gpr {
	mark := r.buffer()
	asm.ADDQ(r.saved("Mark"), mark)
	return mark
}

func (r *recorder) omit() {
	asm.Label("Omit")
	place, size, x := r.value(), loadedByte(r.field("Size")), asm.GP64()
	asm.CMPL(size.As32(), u8(8))
	asm.JB(to("omit_small"))
	asm.MOVQ(place, x)
	asm.SUBL(u8(8), size.As32()) // NegativeZero shifts the sign out
	asm.SHLXQ(size, x, x)
	asm.JMP(to("omit_test"))
	asm.Label("omit_small")
	asm.MOVBLZX(place, x.As32())
	asm.CMPL(size.As32(), u8(1))
	asm.JE(to("omit_test"))
	asm.MOVL(place, x.As32())
	asm.Label("omit_test")
	asm.TESTQ(x, x)
	asm.JNZ(to("next"))
	if r.dialect <= inMsgPack {
		asm.DECB(at(r.mark(), -1))
	}
	r.jump()
}
