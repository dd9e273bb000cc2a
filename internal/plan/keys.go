package plan

import (
	"strings"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/syntax/binary"
)

// The forms of a field's key, after those that a binary.Format numbers.
const (
	binaryForms = 2
	JSONKey     = 2 // with its quotes and colon, escaped for HTML
	RawJSONKey  = 3 // the same, not escaped
	BareKey     = 4 // the name alone
	forms       = 5
)

// A Key is a field's name as one format writes it, in a shape that needs no loop.
type Key struct {
	Len    int
	Padded [2][16]byte // its start
	// Two words of input are this key, if it fits them, when they equal Words under Masks.
	Words, Masks [2]uint64
	Text         string
}

// ShortKey is the length of the longest key that Padded holds.
const ShortKey = 32

func newKey(text []byte) Key {
	k := Key{Len: len(text), Text: string(text)}
	for i, c := range text[:min(len(text), ShortKey)] {
		k.Padded[i/16][i%16] = c
		if i < 16 {
			k.Words[i/8] |= uint64(c) << (i % 8 * 8)
			k.Masks[i/8] |= 0xFF << (i % 8 * 8)
		}
	}
	return k
}

// StartsAt reports whether the 16 bytes at i start like the key.
func (k *Key) StartsAt(in mem.Bytes, i int) bool {
	return (in.Uint64(i)&k.Masks[0]^k.Words[0])|(in.Uint64(i+8)&k.Masks[1]^k.Words[1]) == 0
}

// A QuickField is all that a binary decoder needs for a common field, in one cache line.
type QuickField struct {
	Words, Masks [2]uint64
	Offset       mem.Offset
	Kind         Kind // Unsupported if the field is not common
	Size, KeyLen uint8
}

func (f *Field) quick(key *Key) QuickField {
	q := QuickField{Words: key.Words, Masks: key.Masks, Offset: f.Offset, Size: f.Size}
	if key.Len <= 16 && !f.Indirect && f.Required == 0 {
		q.Kind, q.KeyLen = f.Kind, uint8(key.Len)
	}
	return q
}

// A nameTable is an open-addressed hash table of the fields with ASCII names. Its hash ignores case.
type nameTable struct {
	slots    []*Field
	allASCII bool
}

func (t *Type) indexFields() {
	size := 4
	for size < 4*len(t.Steps) {
		size *= 2
	}
	t.names = nameTable{slots: make([]*Field, size), allASCII: true}
	for i := range t.Steps {
		f := &t.Steps[i]
		f.Keys[BareKey] = newKey([]byte(f.Name))
		for form := range binary.Format(binaryForms) {
			f.Keys[form] = newKey(form.AppendText(nil, f.Name))
			t.Quick[form] = append(t.Quick[form], f.quick(&f.Keys[form]))
		}
		t.names.allASCII = t.names.allASCII && isASCII(f.Name)
		slot := hashName(f.Name)
		for t.names.slots[slot&uint(size-1)] != nil {
			slot++
		}
		t.names.slots[slot&uint(size-1)] = f
	}
}

func hashName(name string) uint {
	const lower, odd = 0x2020202020202020, 0x9E3779B97F4A7C15
	var h uint64
	if n := len(name); n >= 8 {
		in := mem.ViewString(name)
		h = (in.Uint64(0)|lower)*odd ^ (in.Uint64(n-8) | lower)
	} else if n > 0 {
		h = uint64(name[0]) | uint64(name[n/2])<<8 | uint64(name[n-1])<<16 | lower
	}
	return uint((h + uint64(len(name))) * odd >> 40)
}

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

// Lookup returns the field with the name, or else the first whose name differs only in case, or nil.
func (t *Type) Lookup(name string) *Field {
	var alike *Field
	slots := t.names.slots
	for slot := hashName(name); ; slot++ {
		f := slots[slot&uint(len(slots)-1)]
		if f == nil {
			break
		}
		if len(f.Name) != len(name) {
			continue
		}
		if f.Name == name {
			return f
		}
		if alike == nil && strings.EqualFold(f.Name, name) {
			alike = f
		}
	}
	if t.names.allASCII && isASCII(name) {
		return alike
	}
	// Beyond ASCII, folding changes more than one bit, and even the length.
	for i := range t.Steps {
		if strings.EqualFold(t.Steps[i].Name, name) {
			return &t.Steps[i]
		}
	}
	return nil
}
