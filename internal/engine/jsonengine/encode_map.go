package jsonengine

import (
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
)

func (e *encoder) mapping(t *typeinfo.Type, r mem.Ref, n int) int {
	if r.IsNil() {
		return e.null(n)
	}
	switch members := r.Pointer(&t.Type).(type) {
	case *map[string]any:
		return e.anyMap(*members, n)
	case *map[string]string:
		if len(*members) <= engine.FewEntries {
			return e.fewTexts(*members, n)
		}
	}
	if e.Levels == 0 {
		return e.tooDeep(n, "{")
	}
	n = e.entries(t, r, e.open(n, '{'))
	if n < 0 {
		return n
	}
	e.Levels++
	return e.close(n, '}')
}

// entries writes the members of a map that is not nil, without the braces.
func (e *encoder) entries(t *typeinfo.Type, r mem.Ref, n int) int {
	var entries engine.Entries
	scratch := e.Scratch()
	scratch.CopyEntries(&entries, t, r)
	keysMayHaveMethods := t.KeyKind == typeinfo.Custom || t.Key.Kind == typeinfo.Pointer || t.Key.Kind == typeinfo.Interface
	if keysMayHaveMethods {
		e.calledMethods = true
	}
	keys, err := scratch.KeyTexts(&entries)
	if err != nil {
		return e.keyFailed(t, err, n)
	}
	routine, order := program.For(t.Elem, e.formOfCopies), scratch.SortedOrder(keys)
	for _, i := range order {
		n = e.key(keys[i], n)
		switch value := entries.Value(int(i)); {
		case n < 0:
		case t.Elem.Kind == typeinfo.String:
			n = e.text(value.Text(), n)
		default:
			n = e.call(routine, value, n)
		}
		if n < 0 {
			return e.Key(keys[i])
		}
	}
	scratch.Words.Return(order)
	scratch.ReturnEntries(&entries)
	return n
}

// fewTexts is mapping for a small map of strings.
func (e *encoder) fewTexts(members map[string]string, n int) int {
	if e.Levels == 0 {
		return e.tooDeep(n, "{")
	}
	var (
		keyRoom, valueRoom [engine.FewEntries]string
		orderRoom          [engine.FewEntries]uint64
	)
	keys, values := appendEntries(keyRoom[:0], valueRoom[:0], members)
	order := orderRoom[:len(keys)]
	engine.SortInto(order, keys)

	n = e.open(n, '{')
	for _, i := range order {
		n = e.key(keys[i], n)
		if n >= 0 {
			n = e.text(values[i], n)
		}
		if n < 0 {
			return e.Key(keys[i])
		}
	}
	e.Levels++
	return e.close(n, '}')
}

func appendEntries[V any](keys []string, values []V, members map[string]V) ([]string, []V) {
	for key, value := range members {
		keys, values = append(keys, key), append(values, value)
		// Leaving after the last entry spares the runtime a search for one more.
		if len(keys) == len(members) {
			break
		}
	}
	return keys, values
}

// anyMap is mapping for the commonest map, which in an interface has no place of its own.
func (e *encoder) anyMap(members map[string]any, n int) int {
	switch {
	case members == nil:
		return e.null(n)
	case e.Levels == 0:
		return e.tooDeep(n, "{")
	case len(members) <= engine.FewEntries:
		var (
			keys   [engine.FewEntries]string
			values [engine.FewEntries]any
			order  [engine.FewEntries]uint64
		)
		return e.anyMembers(members, keys[:0], values[:0], order[:len(members)], n)
	}
	scratch, size := e.Scratch(), len(members)
	scratch.Expect(size)
	keys, values, order := scratch.Texts.Borrow(size), scratch.Anys.Borrow(size), scratch.Words.Borrow(size)
	n = e.anyMembers(members, keys[:0], values[:0], order, n)
	scratch.Words.Return(order)
	scratch.Anys.Return(values)
	scratch.Texts.Return(keys)
	return n
}

// anyMembers writes a map, given room for its keys, its values and their order.
func (e *encoder) anyMembers(members map[string]any, keys []string, values []any, order []uint64, n int) int {
	keys, values = appendEntries(keys, values, members)
	engine.SortInto(order, keys)
	n = e.open(n, '{')
	for _, i := range order {
		n = e.key(keys[i], n)
		if n >= 0 {
			n = e.dynamic(values[i], n)
		}
		if n < 0 {
			return e.Key(keys[i])
		}
	}
	e.Levels++
	return e.close(n, '}')
}

// key writes a map's key and its colon. It returns a negative number if the text cannot be encoded.
func (e *encoder) key(text string, n int) int {
	n = e.text(text, e.startLine(e.indents(), n))
	if n < 0 {
		return n
	}
	// The colon takes the place of the comma. The space after it counts only in indented output.
	mem.View(e.Buffer).PutUint32(n-1, ':'|' '<<8)
	if e.indents() {
		n++
	}
	return n
}
