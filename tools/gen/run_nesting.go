package main

// frame returns a field of the innermost frame.
func (r *runner) frame(name string) mem {
	innermost := r.saved("Frames").Disp - r.constant("FrameSize")
	return indexed(r.structField("Frame", r.state, name).Offset(innermost), r.top, 1)
}

// nesting emits the operations that enter and leave routines.
func (r *runner) nesting() {
	r.enter()
	r.head()
	r.leave()
}

func (r *runner) enter() {
	count := asm.GP64()
	asm.Label("Array")
	asm.MOVQ(r.source(r.op, "Length"), count)
	asm.JMP(to("list"))

	asm.Label("Slice")
	asm.MOVQ(at(r.place, 8), count)
	asm.MOVQ(at(r.place, 0), r.place)
	asm.TESTQ(r.place, r.place)
	asm.JZ(to("Null"))
	asm.Label("list")
	levels := r.levelsInside()
	switch r.dialect {
	case inJSON:
		r.put(0, "[],")
		asm.TESTQ(count, count)
		asm.JNZ(to("elements"))
		r.advance(len("[],"))
		asm.Label("elements")
		asm.INCQ(r.at)
		r.indent(asm.ADDQ)
		r.newLine("first_element")
	case inCBOR, inMsgPack:
		r.length(count, "list")
		asm.TESTQ(count, count)
		asm.JNZ(to("elements"))
		r.advance(0)
		asm.Label("elements")
	case inProtobuf: // An empty list has been left out.
	}
	r.push(levels, count)

	asm.Label("Call")
	r.push(r.levelsInside(), loaded(i32(1)))
}

// levelsInside returns State.Levels for the operation's routine. It stops if there is no level or no frame for that.
func (r *runner) levelsInside() gpr {
	asm.CMPQ(r.top, i32(r.constant("MaxFrames")*r.constant("FrameSize")))
	asm.JAE(to("stop"))
	levels := loaded(r.saved("Levels"))
	asm.SUBQ(loadedByte(r.field("Levels")), levels)
	asm.JS(to("stop"))
	return levels
}

// push starts the operation's routine on the first of count values at r.place.
func (r *runner) push(levels, count gpr) {
	asm.MOVQ(levels, r.saved("Levels"))
	asm.ADDQ(u8(r.constant("FrameSize")), r.top)
	asm.MOVQ(r.op, r.frame("Op"))
	asm.MOVQ(r.base, r.frame("Base"))
	asm.MOVQ(count, r.frame("Left"))
	if r.dialect == inProtobuf {
		asm.MOVQ(r.offsetOf(r.at), r.frame("Mark"))
	}
	asm.MOVQ(r.place, r.base)
	asm.MOVQ(r.field("First"), r.op)
	asm.MOVQ(r.at, r.out)
	asm.JMP(to("begin"))
}

// head emits Head and Count, which start a struct.
func (r *runner) head() {
	asm.Label("Head")
	r.indent(asm.ADDQ)
	r.advance(0)

	asm.Label("Count")
	if r.dialect != inCBOR && r.dialect != inMsgPack {
		asm.JMP(to("stop"))
		return
	}
	source := loaded(r.field("Source"))
	count, tests := loaded(r.structField("Source", source, "Length")), r.structField("Source", source, "Tests")
	test, left := loaded(tests), loaded(tests.Offset(8))
	asm.Label("count_field")
	word := loaded(indexed(at(r.base, 0), loaded(r.structField("Test", test, "Offset")), 1))
	asm.ANDQ(r.structField("Test", test, "Mask"), word)
	asm.NEGQ(word) // This carries unless the word is zero.
	asm.ADCQ(u8(0), count)
	asm.ADDQ(u8(r.sizeOf("Test")), test)
	asm.DECQ(left)
	asm.JNZ(to("count_field"))
	r.length(count, "map")
	r.advance(0)
}

// leave emits End and EndObject. They go on with the next element, or after the frame's operation.
func (r *runner) leave() {
	asm.Label("ends")
	asm.CMPQ(r.out, r.limit)
	asm.JA(to("stop"))
	asm.MOVQ(r.out, r.at)
	if r.dialect == inJSON {
		asm.CMPB(r.field("Code"), u8(r.constant("End")))
		asm.JE(to("End"))
		r.indent(asm.SUBQ)
		// Reading what has just been written can stall, so it is avoided where the type settles the matter.
		asm.CMPB(r.field("Size"), u8(0))
		asm.JNE(to("has_members"))
		asm.CMPB(at(r.at, -1), u8(','))
		asm.JNE(to("no_members"))
		asm.Label("has_members")
		asm.DECQ(r.at)
		r.newLine("object_end")
		asm.Label("no_members")
		r.put(0, "},")
		asm.ADDQ(u8(2), r.at)
	}

	asm.Label("End")
	asm.TESTQ(r.top, r.top)
	asm.JZ(to("finished"))
	asm.DECQ(r.frame("Left"))
	asm.JZ(to("pop"))
	asm.ADDQ(r.field("Test"), r.base)
	asm.MOVQ(r.field("First"), r.op)
	r.newLine("next_element")
	asm.MOVQ(r.at, r.out)
	asm.JMP(to("begin"))

	asm.Label("pop")
	asm.MOVQ(r.frame("Op"), r.op)
	switch r.dialect {
	case inJSON:
		asm.CMPB(r.field("Code"), u8(r.constant("Call")))
		asm.JE(to("closed"))
		asm.DECQ(r.at)
		r.indent(asm.SUBQ)
		r.newLine("list_end")
		r.put(0, "],")
		asm.ADDQ(u8(2), r.at)
	case inProtobuf:
		asm.TESTB(r.flags("Delimited"), r.field("Flags"))
		asm.JZ(to("closed"))
		r.delimit()
	case inCBOR, inMsgPack:
	}
	asm.Label("closed")
	asm.MOVQ(r.frame("Base"), r.base)
	asm.SUBQ(u8(r.constant("FrameSize")), r.top)
	asm.ADDQ(loadedByte(r.field("Levels")), r.saved("Levels"))
	r.advance(0)

	r.rare.add("finished", func() {
		asm.MOVQ(r.at, r.out)
		asm.XORL(r.op.As32(), r.op.As32())
		asm.JMP(to("stop"))
	})
}

// delimit writes the length of what follows the frame's mark into the byte before that.
// If the length needs more bytes, the contents move up.
func (r *runner) delimit() {
	start := r.buffer()
	asm.ADDQ(r.frame("Mark"), start)
	length := loaded(r.at)
	asm.SUBQ(start, length)
	asm.CMPQ(length, u8(0x7F))
	asm.JA(to("long_length"))
	asm.MOVB(length.As8(), at(start, -1))

	r.rare.add("long_length", func() {
		more := highestBit(length)
		asm.MOVBLZX(indexed(r.tables.at("varint length"), more, 1), more.As32())
		asm.DECQ(more)
		first, piece, from := asm.YMM(), asm.YMM(), address(at(r.at, -32))
		asm.VMOVDQU(at(start, 0), first)
		asm.Label("move_up")
		asm.VMOVDQU(at(from, 0), piece)
		asm.VMOVDQU(piece, indexed(at(from, 0), more, 1))
		asm.SUBQ(u8(32), from)
		asm.CMPQ(from, start)
		asm.JA(to("move_up"))
		asm.VMOVDQU(first, indexed(at(start, 0), more, 1))
		asm.ADDQ(more, r.at)

		asm.Label("length_byte")
		asm.MOVB(length.As8(), at(start, -1))
		asm.ORB(u8(0x80), at(start, -1))
		asm.INCQ(start)
		asm.SHRQ(u8(7), length)
		asm.DECQ(more)
		asm.JNZ(to("length_byte"))
		asm.MOVB(length.As8(), at(start, -1))
		asm.JMP(to("closed"))
	})
}
