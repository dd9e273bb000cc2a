package json

import (
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/program"
	"github.com/marshalyard/yard/internal/typed"
)

func (e *encoder) mapping(t *plan.Type, r mem.Ref, n int) int {
	if r.IsNil() {
		return e.null(n)
	}
	if members, ok := r.Pointer(&t.Type).(*map[string]any); ok {
		return e.anyMap(*members, n)
	}
	var entries typed.Entries
	scratch := e.Scratch()
	scratch.CopyEntries(&entries, t, r)
	keys, err := scratch.KeyTexts(&entries)
	if err != nil {
		return e.methodFailed(t.Key, "MarshalText", err)
	}
	if e.Levels == 0 {
		return e.tooDeep()
	}
	routine, order := program.For(t.Elem, e.formOfCopies), scratch.SortedOrder(keys)

	n = e.open(n, '{')
	for _, i := range order {
		n = e.key(keys[i], n)
		switch value := entries.Value(int(i)); {
		case n < 0:
		case t.Elem.Kind == plan.String:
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
	e.Levels++
	return e.close(n, '}')
}

// anyMap is mapping for the commonest map, which in an interface has no place of its own.
func (e *encoder) anyMap(members map[string]any, n int) int {
	if members == nil {
		return e.null(n)
	}
	if e.Levels == 0 {
		return e.tooDeep()
	}
	scratch := e.Scratch()
	keys, values := scratch.Texts.Borrow(len(members))[:0], scratch.Anys.Borrow(len(members))[:0]
	for key, value := range members {
		keys, values = append(keys, key), append(values, value)
	}
	order := scratch.SortedOrder(keys)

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
	scratch.Words.Return(order)
	scratch.Anys.Return(values)
	scratch.Texts.Return(keys)
	e.Levels++
	return e.close(n, '}')
}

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
