package msgjson

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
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
	first, last uint64 // They are what typeinfo.NameWords gives, and cover a name of up to 16 bytes.
	text        string
	value       int32
}

func (t *nameTable) home(first, last uint64, length int) int {
	return int((first + bits.RotateLeft64(last, 23) + uint64(length)) * t.multiplier >> (t.shift & 63))
}

// newNameTable returns a table of the given values. No name may be empty.
func newNameTable(values map[string]int32) nameTable {
	slotBits := bits.Len(uint(len(values))) + 2
	t := nameTable{names: make([]tableName, 1, 1+len(values)), slots: make([]int32, 1<<slotBits), shift: uint8(64 - slotBits)}
	for text, value := range values {
		first, last := typeinfo.NameWords(mem.ViewString(text+"12345678"), 0, len(text))
		t.names = append(t.names, tableName{first, last, text, value})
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
		name := &t.names[index]
		i := t.home(name.first, name.last, len(name.text))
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
	first, last := typeinfo.NameWords(mem.View(text), from, length)
	for i := t.home(first, last, length); t.slots[i] != 0; i = (i + 1) & (len(t.slots) - 1) {
		name := &t.names[t.slots[i]]
		wordsMatch := name.first == first && name.last == last && len(name.text) == length
		if wordsMatch && (length <= 16 || name.text == string(text[from:from+length])) {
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

// An expectedName is compared with a name in the input in fewer steps than a table takes to find it.
type expectedName struct {
	length int
	// start has the first sixteen bytes, as words that count only under masks. end has the last sixteen of a longer name.
	start, masks, end [2]uint64
}

var neverExpected = expectedName{length: -1}

// expect returns what matches a name. It matches nothing if the name is long, or if the table does not give it that value.
func (t *nameTable) expect(name string, value int32) expectedName {
	var padded, filled [32]byte
	if got, found := t.find([]byte(name), 0, len(name)); !found || got != value || len(name) > len(padded) {
		return neverExpected
	}
	for i := range len(name) {
		padded[i], filled[i] = name[i], 0xFF
	}
	twoWords := func(b []byte) [2]uint64 { return [2]uint64{mem.View(b).Uint64(0), mem.View(b).Uint64(8)} }
	return expectedName{len(name), twoWords(padded[:]), twoWords(filled[:]), twoWords(padded[max(len(name)-16, 0):])}
}

// startsAt reports whether the name at in[from:from+length] is as long as n, and starts like it.
// The input must have sixteen bytes at from.
func (n *expectedName) startsAt(in mem.Bytes, from, length int) bool {
	return length == n.length && (in.Uint64(from)&n.masks[0]^n.start[0])|(in.Uint64(from+8)&n.masks[1]^n.start[1]) == 0
}

// endsAt reports whether a name that starts like n, and ends at end, is n.
func (n *expectedName) endsAt(in mem.Bytes, end int) bool {
	return n.length <= 16 || (in.Uint64(end-16)^n.end[0])|(in.Uint64(end-8)^n.end[1]) == 0
}
