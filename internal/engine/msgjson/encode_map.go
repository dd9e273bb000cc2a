package msgjson

import (
	"strconv"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// mapping writes a map in the order of its keys.
func (e *encoder) mapping(f *field, place mem.Ref, n int) int {
	n = e.open(n, '{')
	switch {
	case f.keyKind == kindString && f.kind == kindMessage:
		n = namedEntries(e, f, *mem.As[map[string]mem.Ref](place), &e.children, n)
	case f.keyKind == kindString && f.kind == kindString:
		n = namedEntries(e, f, *mem.As[map[string]string](place), &e.keys, n)
	default:
		n = e.anyEntries(f, place, n)
	}
	return e.close(n, '}')
}

// namedEntries is anyEntries for the commonest maps, a Struct's among them. It borrows room for the values from stack.
func namedEntries[V string | mem.Ref](e *encoder, f *field, entries map[string]V, stack *engine.Stack[V], n int) int {
	size := len(entries)
	keys, values, order := e.keys.Borrow(size), stack.Borrow(size), e.orders.Borrow(size)
	copied := 0
	for key, value := range entries {
		keys[copied], values[copied] = key, value
		copied++
		if copied == size {
			break // This spares the runtime a search for one more.
		}
	}
	engine.SortInto(order, keys)
	for _, i := range order {
		n = e.key(keys[i], n)
		if n >= 0 {
			n = e.value(f, mem.RefTo(&values[i]), n)
		}
		if n < 0 {
			return e.Key(keys[i])
		}
	}
	e.orders.Return(order)
	stack.Return(values)
	e.keys.Return(keys)
	return n
}

// anyEntries writes the entries of a map, without the braces.
func (e *encoder) anyEntries(f *field, place mem.Ref, n int) int {
	room := e.entries.Borrow(f.Entries.Len(place))
	entries := f.Entries.Append(room[:0], place)
	msglayout.SortEntries(entries, f.KeyKind)
	for i := range entries {
		entry := &entries[i]
		if f.keyKind == kindString {
			n = e.key(entry.KeyText, n)
		} else {
			n = e.Keep(append(appendWordKey(append(e.Buffer[:n], '"'), f.keyKind, entry.KeyBits), `":`...))
		}
		switch {
		case n < 0:
		case f.kind == kindMessage:
			n = e.planned(f.child, entry.Message, n)
		case f.kind == kindString:
			n = e.text(entry.Text, n)
		case f.kind == kindBytes:
			n = e.bytes(mem.FromString(entry.Text), n)
		default:
			n = e.value(f, mem.RefTo(&entry.Bits), n)
		}
		if n < 0 && f.keyKind == kindString {
			return e.Key(entry.KeyText)
		}
		if n < 0 {
			return e.Key(string(appendWordKey(nil, f.keyKind, entry.KeyBits)))
		}
	}
	e.entries.Return(room)
	return n
}

// appendWordKey appends a key that is not a string, without its quotes.
func appendWordKey(dst []byte, k kind, bits uint64) []byte {
	switch k {
	case kindBool:
		return strconv.AppendBool(dst, bits != 0)
	case kindInt32:
		return strconv.AppendInt(dst, int64(int32(bits)), 10)
	case kindInt64:
		return strconv.AppendInt(dst, int64(bits), 10)
	default:
		return strconv.AppendUint(dst, bits, 10)
	}
}
