package msgjson

import (
	"cmp"
	"slices"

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

// namedEntries is anyEntries for the commonest maps, a Struct's among them. For a large one it borrows from stack.
func namedEntries[V string | mem.Ref](e *encoder, f *field, entries map[string]V, stack *engine.Stack[V], n int) int {
	size := len(entries)
	if size <= engine.FewEntries {
		var (
			keys   [engine.FewEntries]string
			values [engine.FewEntries]V
			order  [engine.FewEntries]uint64
		)
		return namedEntriesIn(e, f, entries, keys[:size], values[:size], order[:size], n)
	}
	keys, values, order := e.keys.Borrow(size), stack.Borrow(size), e.orders.Borrow(size)
	n = namedEntriesIn(e, f, entries, keys, values, order, n)
	e.orders.Return(order)
	stack.Return(values)
	e.keys.Return(keys)
	return n
}

// namedEntriesIn writes a map's entries, given room for its keys, its values and their order.
func namedEntriesIn[V string | mem.Ref](e *encoder, f *field, entries map[string]V, keys []string, values []V, order []uint64, n int) int {
	copied := 0
	for key, value := range entries {
		keys[copied], values[copied] = key, value
		copied++
		if copied == len(keys) {
			break // This spares the runtime a search for one more.
		}
	}
	engine.SortInto(order, keys)
	for _, i := range order {
		n = e.key(keys[i], n)
		switch value := mem.RefTo(&values[i]); {
		case n < 0:
		case f.kind == kindString:
			n = e.text(value.Text(), n)
		default:
			n = e.planned(f.child, value.Deref(), n)
		}
		if n < 0 {
			return e.Key(keys[i])
		}
	}
	return n
}

// anyEntries writes the entries of a map, without the braces.
func (e *encoder) anyEntries(f *field, place mem.Ref, n int) int {
	room := e.entries.Borrow(f.Entries.Len(place))
	entries := f.Entries.Append(room[:0], place)
	order := e.orders.Borrow(len(entries))
	e.sortInto(order, entries, f.keyKind)
	for _, i := range order {
		entry := &entries[i]
		if f.keyKind == kindString {
			n = e.key(entry.KeyText, n)
		} else {
			n = e.wordKey(f.keyKind, entry.KeyBits, n)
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
			return e.Key(valueOfWord(f.keyKind, entry.KeyBits).String())
		}
	}
	e.orders.Return(order)
	e.entries.Return(room)
	return n
}

// sortInto fills order with the indexes of the entries, in the order of their keys.
func (e *encoder) sortInto(order []uint64, entries []msglayout.Entry, key kind) {
	if key == kindString {
		keys := e.keys.Borrow(len(entries))
		for i := range entries {
			keys[i] = entries[i].KeyText
		}
		engine.SortInto(order, keys)
		e.keys.Return(keys)
		return
	}
	// With its sign bit flipped, a signed key sorts as an unsigned one does.
	var sign uint64
	if key == kindInt32 || key == kindInt64 {
		sign = largest[key][1]
	}
	for i := range order {
		order[i] = uint64(i)
	}
	slices.SortFunc(order, func(a, b uint64) int { return cmp.Compare(entries[a].KeyBits^sign, entries[b].KeyBits^sign) })
}

// wordKey writes a key that is not a string, and its colon.
func (e *encoder) wordKey(k kind, bits uint64, n int) int {
	if k == kindInt64 || k == kindUint64 {
		n = e.word(k, bits, n) // These have their quotes anyway.
	} else {
		n = e.word(k, bits, e.open(n, '"'))
		n = putClosingQuote(mem.View(e.Buffer), n-len(","))
	}
	e.Buffer[n-1] = ':'
	return n
}
