package msglayout

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/internal/base/mem"
)

// An Entry is one entry of any map. Only the members that suit the field's kinds are used.
// Bits are a number or a bool as it lies in memory, so a negative int32 has zeros above its 32 bits.
type Entry struct {
	KeyText string
	KeyBits uint64
	Text    string // It also holds bytes, and shares their memory.
	Bits    uint64
	Message mem.Ref
}

// Entries reads and fills the maps of one field. Each method takes the place of such a map.
type Entries interface {
	// Len returns the number of entries.
	Len(place mem.Ref) int
	// Append adds the entries to dst, in no order.
	Append(dst []Entry, place mem.Ref) []Entry
	// Make replaces the map with a new one that has room for n entries.
	Make(place mem.Ref, n int)
	// Put stores an entry, and reports whether its key is new. The map must not be nil. For bytes the map
	// takes over the memory of Text, which must be writable.
	Put(place mem.Ref, entry Entry) bool
}

// SortEntries puts entries in the order of their keys, which are of the given kind.
func SortEntries(entries []Entry, key protoreflect.Kind) {
	switch key {
	case protoreflect.StringKind:
		slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.KeyText, b.KeyText) })
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(int32(a.KeyBits), int32(b.KeyBits)) })
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(int64(a.KeyBits), int64(b.KeyBits)) })
	default:
		slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.KeyBits, b.KeyBits) })
	}
}

// entriesOf returns compiled code for a map of the same layout as the field's, on the assumption that package mem states.
func entriesOf(key, value Storage) Entries {
	switch key {
	case Bits8:
		return entriesWithKey[uint8](key, value)
	case Bits32:
		return entriesWithKey[uint32](key, value)
	case Bits64:
		return entriesWithKey[uint64](key, value)
	}
	return entriesWithKey[string](key, value)
}

func entriesWithKey[K comparable](key, value Storage) Entries {
	switch value {
	case Bits8:
		return &typedEntries[K, uint8]{key, value}
	case Bits32:
		return &typedEntries[K, uint32]{key, value}
	case Bits64:
		return &typedEntries[K, uint64]{key, value}
	case Text:
		return &typedEntries[K, string]{key, value}
	case Bytes:
		return &typedEntries[K, []byte]{key, value}
	}
	return &typedEntries[K, mem.Ref]{key, value}
}

type typedEntries[K comparable, V any] struct{ key, value Storage }

func (*typedEntries[K, V]) Len(place mem.Ref) int { return len(*mem.As[map[K]V](place)) }

func (*typedEntries[K, V]) Make(place mem.Ref, n int) { *mem.As[map[K]V](place) = make(map[K]V, n) }

func (t *typedEntries[K, V]) Append(dst []Entry, place mem.Ref) []Entry {
	m := *mem.As[map[K]V](place)
	dst = slices.Grow(dst, len(m))
	for key, value := range m {
		dst = append(dst, Entry{})
		entry := &dst[len(dst)-1]
		*mem.As[K](t.keyIn(entry)) = key
		if t.value == Bytes {
			entry.Text = mem.String(mem.RefTo(&value).Bytes())
		} else {
			*mem.As[V](t.valueIn(entry)) = value
		}
	}
	return dst
}

func (t *typedEntries[K, V]) Put(place mem.Ref, entry Entry) bool {
	m := *mem.As[map[K]V](place)
	value := t.valueIn(&entry)
	if t.value == Bytes {
		bytes := []byte{}
		if entry.Text != "" {
			bytes = mem.FromString(entry.Text)
		}
		value = mem.RefTo(&bytes)
	}
	before := len(m)
	m[*mem.As[K](t.keyIn(&entry))] = *mem.As[V](value)
	return len(m) > before
}

// keyIn returns the member that holds the key. A narrow number is at the start of its word, as on any little-endian machine.
func (t *typedEntries[K, V]) keyIn(entry *Entry) mem.Ref {
	if t.key == Text {
		return mem.RefTo(&entry.KeyText)
	}
	return mem.RefTo(&entry.KeyBits)
}

// valueIn is keyIn for a value that is not bytes.
func (t *typedEntries[K, V]) valueIn(entry *Entry) mem.Ref {
	switch t.value {
	case Text:
		return mem.RefTo(&entry.Text)
	case Pointer:
		return mem.RefTo(&entry.Message)
	}
	return mem.RefTo(&entry.Bits)
}
