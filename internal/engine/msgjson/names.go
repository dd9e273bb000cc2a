package msgjson

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
)

// A nameTable finds a field's index or an enum's number by a name in the input, without copying the name.
// It is a hash table with open addressing, whose multiplier is chosen so that few names, if any, share a slot.
type nameTable struct {
	names      []tableName // The first stands for a free slot, and matches nothing.
	slots      []int32     // They are indexes in names.
	multiplier uint64
	shift      uint8
}

type tableName struct {
	words nameWords
	text  string
	value int32
}

// nameWords are eight bytes from each of four places in a name, which overlap in a short one.
// Two names of one length, up to coveredByWords, are the same if their words are.
type nameWords struct{ first, second, third, last uint64 }

const coveredByWords = 32

// wordsAt returns the words of the name at in[from:from+length]. The input must have eight bytes at from.
func wordsAt(in mem.Bytes, from, length int) nameWords {
	mask, last := uint64(1)<<uint(8*length)-1, max(length-8, 0)
	return nameWords{in.Uint64(from) & mask, in.Uint64(from+min(last, 8)) & mask, in.Uint64(from+min(last, 16)) & mask, in.Uint64(from+last) & mask}
}

func (t *nameTable) home(w nameWords, length int) int {
	return int((w.first + bits.RotateLeft64(w.third, 41) + bits.RotateLeft64(w.last, 23) + uint64(length)) * t.multiplier >> (t.shift & 63))
}

// newNameTable returns a table of the given values. No name may be empty.
func newNameTable(values map[string]int32) nameTable {
	slotBits := bits.Len(uint(len(values))) + 2
	t := nameTable{names: make([]tableName, 1, 1+len(values)), slots: make([]int32, 1<<slotBits), shift: uint8(64 - slotBits)}
	for text, value := range values {
		t.names = append(t.names, tableName{wordsAt(mem.ViewString(text+"12345678"), 0, len(text)), text, value})
	}
	const odd, tries = 0x9E3779B97F4A7C15, 32
	best, fewest := uint64(odd), t.fill(odd)
	for i := 0; i < tries && fewest > 0; i++ {
		if collisions := t.fill(t.multiplier * odd); collisions < fewest {
			best, fewest = t.multiplier, collisions
		}
	}
	t.fill(best)
	return t
}

// fill puts the names in their slots for a multiplier, and returns how often one had to pass another.
func (t *nameTable) fill(multiplier uint64) (collisions int) {
	t.multiplier = multiplier
	clear(t.slots)
	for index := 1; index < len(t.names); index++ {
		i := t.home(t.names[index].words, len(t.names[index].text))
		for ; t.slots[i] != 0; collisions++ {
			i = (i + 1) & (len(t.slots) - 1)
		}
		t.slots[i] = int32(index)
	}
	return collisions
}

// find returns the value for the name at text[from:from+length].
func (t *nameTable) find(text []byte, from, length int) (value int32, found bool) {
	if from+8 > len(text) {
		return t.findAtEnd(text[from : from+length])
	}
	w := wordsAt(mem.View(text), from, length)
	for i := t.home(w, length); t.slots[i] != 0; i = (i + 1) & (len(t.slots) - 1) {
		name := &t.names[t.slots[i]]
		differences := (name.words.first ^ w.first) | (name.words.second ^ w.second) | (name.words.third ^ w.third) | (name.words.last ^ w.last)
		if differences == 0 && len(name.text) == length && (length <= coveredByWords || name.text == string(text[from:from+length])) {
			return name.value, true
		}
	}
	return 0, false
}

// findAtEnd is find for a short name that is too near the end of the input for a load of eight bytes.
func (t *nameTable) findAtEnd(name []byte) (value int32, found bool) {
	var padded [8]byte
	copy(padded[:], name)
	return t.find(padded[:], 0, len(name))
}
