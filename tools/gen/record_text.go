package main

// longestRecordText bounds what a record kernel copies itself. Past it, a call costs little.
const longestRecordText = 4096

// text emits String. It stops at a string that needs escapes or is not UTF-8, and
// with AVX2 at any that is not ASCII.
func (r *recorder) text() {
	place := r.value()
	src, n := loaded(place), loaded(place.Offset(8))
	asm.CMPQ(n, i32(longestRecordText))
	asm.JA(to("stop"))
	asm.CMPQ(address(indexed(at(r.out, 0), n, 1)), r.limit)
	asm.JA(to("stop"))
	if r.dialect == inJSON {
		r.put(0, `"`)
		asm.INCQ(r.at)
	} else {
		r.length(n, "text")
	}
	if r.wide {
		r.copyMasked(src, n)
	} else {
		r.copyOverlapping(src, n)
	}
	asm.Label("copied")
	asm.ADDQ(n, r.at)
	switch r.dialect {
	case inJSON:
		r.put(0, `",`)
		r.advance(2)
	case inProtobuf:
		r.advanceUnlessZero(n)
	case inCBOR, inMsgPack:
		r.advance(0)
	}
}

// copyMasked takes a block at a time. The last is partial, even if empty, as in textKernel.
func (r *recorder) copyMasked(src, n gpr) {
	v := r.isa.(*avx512)
	last, high := asm.K(), asm.K()
	inspect := func(label string, partial bool) {
		if r.dialect == inJSON {
			special, control := asm.K(), asm.K()
			x, y := v.comparands(escapable, v.block)
			asm.VPCMPEQB(x, y, special)
			if partial {
				asm.VPCMPUB(u8(lessOrEqual), v.splat(0x1F), v.block, last, control)
			} else {
				asm.VPCMPUB(u8(lessOrEqual), v.splat(0x1F), v.block, control)
			}
			asm.KORTESTQ(special, control)
			asm.JNZ(to("stop"))
		}
		if r.dialect != inMsgPack {
			asm.VPMOVB2M(v.block, high)
			asm.KORTESTQ(high, high)
			asm.JNZ(to(label))
		}
	}
	checkUTF8 := func(previous vector) {
		before, faults := v.fresh(), asm.K()
		asm.VALIGNQ(u8(6), previous, v.block, before)
		x := v.utf8Faults(v.block, before)
		asm.VPTESTMQ(x, x, faults)
		asm.KORTESTW(faults, faults)
		asm.JNZ(to("stop"))
	}
	loadLast := func(from mem, left gpr) {
		bits := loaded(i32(-1))
		asm.BZHIQ(left, bits, bits)
		asm.KMOVQ(bits, last)
		asm.VMOVDQU8_Z(from, last, v.block)
	}

	asm.CMPQ(n, u8(64))
	asm.JAE(to("blocks"))
	// A masked load from nil takes no fault, but hundreds of cycles.
	asm.TESTQ(n, n)
	asm.CMOVQEQ(r.op, src)
	loadLast(at(src, 0), n)
	v.store(at(r.at, 0))
	inspect("short_not_ascii", true)

	r.rare.add("blocks", func() {
		done, left := zeroed(), loaded(n)
		asm.Label("block")
		v.load(indexed(at(src, 0), done, 1))
		v.store(indexed(at(r.at, 0), done, 1))
		inspect("stop", false)
		asm.ADDQ(u8(64), done)
		asm.SUBQ(u8(64), left)
		asm.CMPQ(left, u8(64))
		asm.JAE(to("block"))
		loadLast(indexed(at(src, 0), done, 1), left)
		v.store(indexed(at(r.at, 0), done, 1))
		inspect("stop", true)
		asm.JMP(to("copied"))
	})
	if r.dialect != inMsgPack {
		r.rare.add("short_not_ascii", func() {
			checkUTF8(v.zero())
			asm.JMP(to("copied"))
		})
	}
}

// copyOverlapping covers the string with loads that lie inside it.
func (r *recorder) copyOverlapping(src, n gpr) {
	v := r.isa.(*avx2)
	x := v.fresh()
	// Only the low lanes of x, of which mask has a bit each, hold the string.
	inspect := func(mask int) {
		if r.dialect == inMsgPack {
			return
		}
		marked, bits := x, asm.GP64()
		if r.dialect == inJSON {
			// As signed bytes, the controls and all that is not ASCII are below a space.
			a, b := v.comparands(escapable, x)
			special := v.fresh()
			marked = v.fresh()
			asm.VPCMPEQB(a, b, special)
			asm.VPCMPGTB(x, v.table(" "), marked)
			v.or(special, marked, marked)
		}
		asm.VPMOVMSKB(marked, bits.As32())
		asm.TESTL(i32(mask), bits.As32())
		asm.JNZ(to("stop"))
	}
	from := func(back int) mem { return indexed(at(src, -back), n, 1) }
	end := func(back int) mem { return indexed(at(r.at, -back), n, 1) }

	asm.CMPQ(n, u8(16))
	asm.JA(to("over_16"))
	asm.CMPQ(n, u8(8))
	asm.JB(to("under_8"))
	asm.VMOVQ(at(src, 0), x.AsX())
	asm.VMOVHPS(from(8), x.AsX(), x.AsX())
	asm.VMOVQ(x.AsX(), at(r.at, 0))
	asm.VMOVHPS(x.AsX(), end(8))
	inspect(0xFFFF)

	r.rare.add("under_8", func() {
		asm.CMPQ(n, u8(4))
		asm.JB(to("under_4"))
		asm.VMOVD(at(src, 0), x.AsX())
		asm.VPINSRD(u8(1), from(4), x.AsX(), x.AsX())
		asm.VMOVD(x.AsX(), at(r.at, 0))
		asm.VPEXTRD(u8(1), x.AsX(), end(4))
		inspect(0xFF)
		asm.JMP(to("copied"))

		asm.Label("under_4")
		asm.TESTQ(n, n)
		asm.JZ(to("copied"))
		middle := loaded(n)
		asm.SHRQ(u8(1), middle)
		asm.VPBROADCASTB(at(src, 0), x)
		asm.VPINSRB(u8(1), indexed(at(src, 0), middle, 1), x.AsX(), x.AsX())
		asm.VPINSRB(u8(2), from(1), x.AsX(), x.AsX())
		asm.VMOVD(x.AsX(), at(r.at, 0))
		inspect(7)
		asm.JMP(to("copied"))
	})
	r.rare.add("over_16", func() {
		asm.CMPQ(n, u8(32))
		asm.JA(to("over_32"))
		asm.VMOVDQU(at(src, 0), x.AsX())
		asm.VINSERTI128(u8(1), from(16), x, x)
		asm.VMOVDQU(x.AsX(), at(r.at, 0))
		asm.VEXTRACTI128(u8(1), x, end(16))
		inspect(-1)
		asm.JMP(to("copied"))

		asm.Label("over_32")
		left := address(at(n, -32))
		asm.Label("piece")
		v.move(indexed(at(src, 0), left, 1), x)
		v.move(x, indexed(at(r.at, 0), left, 1))
		inspect(-1)
		asm.SUBQ(u8(32), left)
		asm.JG(to("piece"))
		v.move(at(src, 0), x)
		v.move(x, at(r.at, 0))
		inspect(-1)
		asm.JMP(to("copied"))
	})
}
