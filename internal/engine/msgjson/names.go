package msgjson

import (
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A nameTable finds a field's index or an enum's number by a name in the input, without copying the name.
// It is a hash table with open addressing, keyed by the name's length and its first and last eight bytes.
type nameTable struct {
	slots []nameSlot
	shift uint8
}

type nameSlot struct {
	first, last uint64
	name        string // It is empty in a free slot.
	value       int32
}

// newNameTable returns a table for at most n names.
func newNameTable(n int) nameTable {
	slotBits := bits.Len(uint(n)) + 1
	return nameTable{slots: make([]nameSlot, 1<<slotBits), shift: uint8(64 - slotBits)}
}

func (t *nameTable) home(first, last uint64, length int) int {
	const odd = 0x9E3779B97F4A7C15
	return int((first + bits.RotateLeft64(last, 23) + uint64(length)) * odd >> (t.shift & 63))
}

func (t *nameTable) add(name string, value int32) {
	first, last := typeinfo.NameWords(mem.ViewString(name+"12345678"), 0, len(name))
	i := t.home(first, last, len(name))
	for t.slots[i].name != "" && t.slots[i].name != name {
		i = (i + 1) & (len(t.slots) - 1)
	}
	t.slots[i] = nameSlot{first, last, name, value}
}

// find returns the value for the name at text[from:from+length].
func (t *nameTable) find(text []byte, from, length int) (value int32, found bool) {
	var first, last uint64
	if from+8 <= len(text) {
		first, last = typeinfo.NameWords(mem.View(text), from, length)
	} else {
		for i, c := range text[from : from+length] {
			first |= uint64(c) << (8 * i & 63)
		}
		last = first
	}
	for i := t.home(first, last, length); ; i = (i + 1) & (len(t.slots) - 1) {
		slot := &t.slots[i]
		if slot.name == "" {
			return 0, false
		}
		wordsMatch := slot.first == first && slot.last == last && len(slot.name) == length
		if wordsMatch && (length <= 16 || slot.name == string(text[from:from+length])) {
			return slot.value, true
		}
	}
}
