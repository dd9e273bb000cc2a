package main

// A follower adds to a validating grammar the work of simd.Scanner.Follow: it notes where the values on some paths start.
// Only one open container is watched at a time, the innermost on a path, so all others cost one comparison for each child.
//
// Its hooks do nothing if it is nil.
type follower struct {
	*grammar
	types *layout

	watched gpr // the depth inside the watched container, or -1 once the kernel has given up

	// These describe the watched container's Step.
	step, first, end, lengths, place mem

	key, size gpr // the position and the length of the key to match
}

func newFollower(g *grammar) *follower {
	f := &follower{grammar: g, types: g.in("simd"), key: asm.GP64(), size: asm.GP64()}
	for _, local := range []*mem{&f.step, &f.first, &f.end, &f.lengths, &f.place} {
		*local = asm.AllocLocal(8)
	}
	f.watched = loaded(f.field("depth"))
	f.watch(loaded(f.field("step")))
	f.rare.add("match_key", f.matchKey)
	f.rare.add("key_taken", f.matchHardKey)
	f.rare.add("match_index", f.matchIndex)
	return f
}

func (f *follower) field(name string) mem {
	return f.types.structField("trail", argument("trail"), name)
}

func (f *follower) stepField(step gpr, name string) mem {
	return f.types.structField("Step", step, name)
}

func (f *follower) placeField(place gpr, name string) mem {
	return f.types.structField("Place", place, name)
}

// item returns the address of an element of one of the trail's slices.
func (f *follower) item(slice, typeName string, index gpr) gpr {
	r := asm.GP64()
	asm.IMUL3Q(i32(f.types.sizeOf(typeName)), index, r)
	asm.ADDQ(f.field(slice), r)
	return r
}

// watch makes the Step with the given index that of the watched container.
func (f *follower) watch(index gpr) {
	asm.MOVQ(index, f.field("step"))
	asm.MOVQ(f.item("places", "Place", index), f.place)
	step := f.item("steps", "Step", index)
	asm.MOVQ(step, f.step)
	asm.MOVQ(loaded(f.stepField(step, "First")), f.first)
	asm.MOVQ(loaded(f.stepField(step, "End")), f.end)
	asm.MOVQ(loaded(f.types.structField("KeyFilter", address(f.stepField(step, "Keys")), "lengths")), f.lengths)
}

func (f *follower) saveDepth() {
	if f != nil {
		asm.MOVQ(f.watched, f.field("depth"))
	}
}

func (f *follower) jumpIfWatched(label string) {
	asm.CMPQ(f.depth, f.watched)
	asm.JE(to(label))
}

// onPlainKey is the hook for a key whose quotes are the tokens ahead and ahead+1.
func (f *follower) onPlainKey(ahead int, label string) {
	if f == nil {
		return
	}
	f.jumpIfWatched(label + "_watched")
	asm.Label(label + "_unwanted")
	f.rare.add(label+"_watched", func() {
		asm.LEAQ(at(f.position(ahead), 1), f.key)
		asm.MOVQ(f.position(ahead+1), f.size)
		asm.SUBQ(f.key, f.size)
		asm.BTQ(f.size, loaded(f.lengths))
		asm.JCC(to(label + "_unwanted"))
		f.skip(ahead + 2)
		asm.JMP(to("match_key"))
	})
}

// matchHardKey follows a key that has escapes, or that began in an earlier batch.
func (f *follower) matchHardKey() {
	asm.CMPQ(f.depth, f.watched)
	asm.JNE(to("object_colon"))
	carry := argument("carry")
	asm.CMPQ(at(carry, carryHasEscapes), u8(0))
	asm.JNE(to("object_colon_give_up"))
	asm.MOVQ(at(carry, carryQuote), f.key)
	asm.SUBQ(f.start, f.key)
	asm.INCQ(f.key)
	asm.MOVQ(f.position(-1), f.size)
	asm.SUBQ(f.key, f.size)
	asm.JMP(to("match_key"))
}

// eachChild starts a loop over the watched Step's children. A jump to label takes the next, and after the last to done.
func (f *follower) eachChild(label, done string) (index, step gpr) {
	index = loaded(f.end)
	asm.Label(label)
	asm.DECQ(index)
	asm.CMPQ(index, f.first)
	asm.JLT(to(done))
	return index, f.item("steps", "Step", index)
}

// matchKey compares the key with each child's. The next token should be the colon.
func (f *follower) matchKey() {
	asm.ADDQ(f.batch, f.key)
	index, step := f.eachChild("next_key", "object_colon")
	wanted := f.stepField(step, "Key")
	asm.CMPQ(f.size, wanted.Offset(8))
	asm.JNE(to("next_key"))
	text, left := loaded(wanted), loaded(f.size)
	asm.Label("key_words")
	asm.CMPQ(left, u8(4))
	asm.JB(to("key_bytes"))
	word := asm.GP64()
	asm.MOVL(indexed(at(text, -4), left, 1), word.As32())
	asm.CMPL(word.As32(), indexed(at(f.key, -4), left, 1))
	asm.JNE(to("next_key"))
	asm.SUBQ(u8(4), left)
	asm.JMP(to("key_words"))
	asm.Label("key_bytes")
	asm.DECQ(left)
	asm.JS(to("key_matches"))
	asm.CMPB(loadedByte(indexed(at(text, 0), left, 1)).As8(), indexed(at(f.key, 0), left, 1))
	asm.JE(to("key_bytes"))
	asm.JMP(to("next_key"))
	asm.Label("key_matches")
	f.found(index, 1, "object_colon")
}

// onElement is the hook before an element of an array.
func (f *follower) onElement() {
	if f != nil {
		f.jumpIfWatched("match_index")
	}
}

func (f *follower) matchIndex() {
	count := f.placeField(loaded(f.place), "Len")
	nth := loaded(count)
	asm.MOVQ(address(at(nth, 1)), count)
	index, step := f.eachChild("next_index", "array_value")
	asm.CMPQ(nth, f.stepField(step, "Index"))
	asm.JNE(to("next_index"))
	f.found(index, 0, "array_value")
}

// found notes that a Step's value starts at the token ahead, watches it if paths go on inside it, and jumps to next.
func (f *follower) found(index gpr, ahead int, next string) {
	c := loadedByte(f.char(ahead))
	asm.TESTL(c.As32(), c.As32())
	asm.JZ(to(next + "_give_up")) // The value is in the next batch.
	place, start := f.item("places", "Place", index), f.position(ahead)
	asm.ADDQ(f.start, start)
	asm.MOVQ(start, f.placeField(place, "Start"))
	asm.MOVQ(i32(0), f.placeField(place, "Len"))
	asm.ORL(u8(0x20), c.As32())
	asm.CMPL(c.As32(), u8('{'))
	asm.JNE(to(next))
	step := f.item("steps", "Step", index)
	asm.CMPQ(loaded(f.stepField(step, "First")), f.stepField(step, "End"))
	asm.JE(to(next))
	f.watch(index)
	asm.INCQ(f.watched)
	asm.JMP(to(next))

	asm.Label(next + "_give_up")
	asm.MOVQ(i32(-1), f.watched)
	asm.JMP(to(next))
}

// onClose is the hook before a container closes.
func (f *follower) onClose(label string) {
	if f == nil {
		return
	}
	f.jumpIfWatched(label + "_watched")
	asm.Label(label + "_left")
	f.rare.add(label+"_watched", func() {
		f.watch(loaded(f.stepField(loaded(f.step), "Parent")))
		asm.DECQ(f.watched)
		asm.JMP(to(label + "_left"))
	})
}
