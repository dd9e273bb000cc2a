package main

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Short names for avo's operands. Instructions are in Go's order: destination last.
type (
	gpr = reg.GPVirtual
	mem = operand.Mem
)

func at(base reg.Register, disp int) mem { return mem{Base: base, Disp: disp} }

func indexed(m mem, index reg.Register, scale uint8) mem { return m.Idx(index, scale) }

func u8(n int) operand.Op  { return operand.U8(n) }
func i32(n int) operand.Op { return operand.I32(n) }

func to(label string) operand.Op { return operand.LabelRef(label) }

// text returns up to four characters as the number that loading them gives.
func text(s string) int {
	n := 0
	for i := range len(s) {
		n |= int(s[i]) << (8 * i)
	}
	return n
}

func loaded(from operand.Op) gpr {
	r := asm.GP64()
	asm.MOVQ(from, r)
	return r
}

func loadedByte(from mem) gpr {
	r := asm.GP64()
	asm.MOVBLZX(from, r.As32())
	return r
}

func zeroed() gpr {
	r := asm.GP64()
	asm.XORL(r.As32(), r.As32())
	return r
}

// highestBit returns the number of the highest set bit of x, which must not be zero.
// BSR may leave its destination as it was, so avo wants that to hold a value already.
func highestBit(x gpr) gpr {
	r := loaded(x)
	asm.BSRQ(r, r)
	return r
}

func address(m mem) gpr {
	r := asm.GP64()
	asm.LEAQ(m, r)
	return r
}

func argument(name string) gpr {
	r := asm.GP64()
	asm.Load(asm.Param(name), r)
	return r
}

// parameter returns the place of an argument.
func parameter(name string) mem {
	basic, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func sliceArgument(name string) (base, length gpr) {
	base, length = asm.GP64(), asm.GP64()
	asm.Load(asm.Param(name).Base(), base)
	asm.Load(asm.Param(name).Len(), length)
	return base, length
}

// hotLabel starts a loop on a boundary of the instruction cache's windows. Without
// it, unrelated changes move the kernels' speed by several percent.
func hotLabel(name string) {
	asm.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{u8(64)}})
	asm.Label(name)
}

// cold collects rarely run code, to be placed after the hot loops.
type cold []func()

func (c *cold) add(label string, emit func()) {
	*c = append(*c, func() {
		asm.Label(label)
		emit()
	})
}

func (c *cold) flush() {
	for len(*c) > 0 {
		emit := (*c)[0]
		*c = (*c)[1:]
		emit()
	}
}
