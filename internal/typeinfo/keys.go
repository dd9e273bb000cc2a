package typeinfo

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
)

// A Member is all that a decoder needs for a common field.
type Member struct {
	// start has the first sixteen bytes of its name, as words that count only under masks.
	// end has the last sixteen bytes of a longer name.
	start, masks, end [2]uint64
	// Next is the member after it in the struct. Most input has the fields in their order.
	Next *Member

	Offset   mem.Offset
	Type     *Type // It is the type of the field, or of its target if Pointer is set.
	Field    *Field
	Required bool
	// NameLen is -1 for a name that is longer than its words, and so never matches by them.
	NameLen int8
	// Kind is that of Type, or Unsupported for a field that is behind an embedded pointer.
	Kind    Kind
	Size    uint8
	Index   uint8 // It is the field's Index, as far as that is below TrackedFields.
	Quoted  bool
	Pointer bool // It says that the field is a pointer to a scalar or a struct.
}

// TrackedFields is how many fields a Member's Index can tell apart.
const TrackedFields = 256

// LongestInWords is the length of the longest name that a Member's words cover.
const LongestInWords = 32

func newMember(f *Field) Member {
	m := Member{Offset: f.Offset, Type: f.Type, Required: f.Required != 0, Field: f, Quoted: f.Quoted, NameLen: -1}
	if t := f.Type; t.Kind == Pointer && (t.Elem.Kind == Struct || t.Elem.Kind.isScalar()) {
		m.Type, m.Pointer = t.Elem, true
	}
	m.Kind, m.Size = m.Type.Kind, uint8(m.Type.Size)
	if f.Indirect {
		// Its offset is in another struct, and may lie outside this one.
		var none mem.Offset
		m.Kind, m.Pointer, m.Offset = Unsupported, false, none
	}
	m.Index = uint8(f.Index)
	// The decoder for fxamacker/cbor must know by Index which fields it has filled.
	isUntracked := f.Index >= TrackedFields && f.Type.Dialect == Fxamacker
	if n := len(f.Name); n <= LongestInWords && f.isReadByName() && !isUntracked {
		m.NameLen = int8(n)
		var padded, filled [LongestInWords]byte
		for i := range n {
			padded[i], filled[i] = f.Name[i], 0xFF
		}
		m.start, m.masks, m.end = twoWords(padded[:]), twoWords(filled[:]), twoWords(padded[max(n-16, 0):])
	}
	return m
}

func twoWords(b []byte) [2]uint64 {
	return [2]uint64{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])}
}

// NameWords returns the first and the last eight bytes of the name at in[from:from+length].
// A shorter name is padded with zeros, but the input must have eight bytes at from.
func NameWords(in mem.Bytes, from, length int) (first, last uint64) {
	mask := lowBytes[min(length, 8)&15]
	return in.Uint64(from) & mask, in.Uint64(from+max(length-8, 0)) & mask
}

var lowBytes = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// wordsOf is NameWords for a name that nothing follows.
func wordsOf(name string) (first, last uint64) {
	if len(name) >= 8 {
		return NameWords(mem.ViewString(name), 0, len(name))
	}
	for i := range len(name) {
		first |= uint64(name[i]) << (8 * i & 63)
	}
	return first, first
}

// StartsAt reports whether the name at in[from:from+length] is as long as the member's, and starts like it.
// The input must have sixteen bytes at from.
func (m *Member) StartsAt(in mem.Bytes, from, length int) bool {
	return length == int(m.NameLen) && (in.Uint64(from)&m.masks[0]^m.start[0])|(in.Uint64(from+8)&m.masks[1]^m.start[1]) == 0
}

// EndsAt reports whether a name that StartsAt like the member's, and ends at end, is the member's.
func (m *Member) EndsAt(in mem.Bytes, end int) bool {
	return m.NameLen <= 16 || (in.Uint64(end-16)^m.end[0])|(in.Uint64(end-8)^m.end[1]) == 0
}

// Names is an open-addressed hash table of a struct's fields. It finds in a few steps a key
// that does not come in its order. Its hash ignores the case of ASCII letters.
type Names struct {
	slots      []uint32 // They are indexes in members.
	members    []Member // The first stands for an empty slot, and matches nothing.
	multiplier uint64
	shift      uint8
	allASCII   bool
}

func (n *Names) slot(first, last uint64, length int) uint64 {
	const lower = 0x2020202020202020
	return ((first | lower) + bits.RotateLeft64(last|lower, 23) + uint64(length)) * n.multiplier >> (n.shift & 63)
}

// Guess returns the member that a name with these words most likely is. If it is not, the caller asks Lookup.
func (n *Names) Guess(first, last uint64, length int) *Member {
	return &n.members[n.slots[n.slot(first, last, length)]]
}

// First returns the member of the first field. If there is none, it matches nothing.
func (n *Names) First() *Member { return n.members[0].Next }

// Member returns the member for a field.
func (n *Names) Member(f *Field) *Member { return &n.members[f.Index+1] }

func (t *Type) indexFields() {
	n := &t.Names
	n.members, n.allASCII = []Member{{NameLen: -1}}, true
	fields := t.Named()
	for i := range fields {
		f := &fields[i]
		n.members = append(n.members, newMember(f))
		n.allASCII = n.allASCII && isASCII(f.Name)
	}
	for i := range n.members {
		n.members[i].Next = &n.members[(i+1)%len(n.members)]
	}
	slotBits := bits.Len(uint(len(fields))) + 2
	n.slots, n.shift = make([]uint32, 1<<slotBits), uint8(64-slotBits)

	// It tries some multipliers, for the one under which the fewest names miss their own slot.
	const odd, tries = 0x9E3779B97F4A7C15, 200
	best, fewest := uint64(odd), len(fields)
	for try := uint64(1); try <= tries && fewest > 0; try++ {
		multiplier := odd * (2*try - 1) * (2*try + odd)
		if displaced := n.fill(fields, multiplier); displaced < fewest {
			best, fewest = multiplier, displaced
		}
	}
	n.fill(fields, best)
}

// fill puts the fields in their slots, and returns how many found theirs taken.
func (n *Names) fill(fields []Field, multiplier uint64) (displaced int) {
	n.multiplier = multiplier
	clear(n.slots)
	for i := range fields {
		if !fields[i].isReadByName() {
			continue
		}
		first, last := wordsOf(fields[i].Name)
		slot := n.slot(first, last, len(fields[i].Name))
		if n.slots[slot] != 0 {
			displaced++
		}
		for n.slots[slot] != 0 {
			slot = n.after(slot)
		}
		n.slots[slot] = uint32(i + 1)
	}
	return displaced
}

func (n *Names) after(slot uint64) uint64 { return (slot + 1) & uint64(len(n.slots)-1) }

func isASCII(s string) bool {
	var all uint64
	if in := mem.ViewString(s); len(s) >= 8 {
		for i := 0; i < len(s); i += 8 {
			all |= in.Uint64(min(i, len(s)-8))
		}
		return all&0x8080808080808080 == 0
	}
	for i := range len(s) {
		all |= uint64(s[i])
	}
	return all < utf8.RuneSelf
}

// Lookup returns the field with the name, or else one whose name differs only in case, or nil.
func (t *Type) Lookup(name string) *Field {
	var alike *Field
	n := &t.Names
	first, last := wordsOf(name)
	for slot := n.slot(first, last, len(name)); n.slots[slot] != 0; slot = n.after(slot) {
		f := &t.Fields[n.slots[slot]-1]
		if len(f.Name) != len(name) {
			continue
		}
		if f.Name == name {
			return f
		}
		if f.matchesBetter(name, alike) {
			alike = f
		}
	}
	if n.allASCII && isASCII(name) {
		return alike
	}
	// Beyond ASCII, folding changes more than one bit, and even the length.
	fields := t.Named()
	for i := range fields {
		if fields[i].matchesBetter(name, alike) {
			alike = &fields[i]
		}
	}
	return alike
}

// matchesBetter reports whether a key is f's name in another case, and f comes before the other field, which may be nil.
// The first field wins, but from Go 1.27 one that is less deeply embedded comes before it.
func (f *Field) matchesBetter(key string, other *Field) bool {
	switch {
	case f.ExactCase || f.IsIntKey || !strings.EqualFold(f.Name, key):
		return false
	case other == nil:
		return true
	case release.V2 && !f.Type.Dialect.IsForeign() && len(f.GoPath) != len(other.GoPath):
		return len(f.GoPath) < len(other.GoPath)
	}
	return f.Index < other.Index
}
