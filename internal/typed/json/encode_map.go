package json

import (
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
)

type member[V any] struct {
	key   string
	value V
}

// fewMembers fit on the stack.
const fewMembers = 16

func (e *encoder) mapping(t *plan.Type, r mem.Ref, n int) int {
	if t.KeyKind() == plan.Unsupported {
		return e.unsupported(t)
	}
	if r.IsNil() {
		return e.null(n)
	}
	switch m := r.Pointer(&t.Type).(type) {
	case *map[string]any:
		return e.anyMap(*m, n)
	case *map[string]string:
		return writeMembers(e, appendMembers(make([]member[string], 0, fewMembers), *m), n, e.text)
	}
	entries, members := t.Entries(r), make([]member[mem.Ref], 0, fewMembers)
	for i := range entries.Len {
		key, err := t.KeyText(entries.Keys.Index(i, t.Key.Size))
		if err != nil {
			return e.methodFailed(t.Key, "MarshalText", err)
		}
		members = append(members, member[mem.Ref]{key, entries.Values.Index(i, t.Elem.Size)})
	}
	return writeMembers(e, members, n, func(value mem.Ref, n int) int { return e.one(t.Elem, value, n, false) })
}

func (e *encoder) anyMap(m map[string]any, n int) int {
	if m == nil {
		return e.null(n)
	}
	return writeMembers(e, appendMembers(make([]member[any], 0, fewMembers), m), n, e.dynamic)
}

func appendMembers[V any](members []member[V], m map[string]V) []member[V] {
	members = slices.Grow(members, len(m))
	for key, value := range m {
		members = append(members, member[V]{key, value})
	}
	return members
}

func writeMembers[V any](e *encoder, members []member[V], n int, write func(V, int) int) int {
	if !e.enter() {
		return -1
	}
	slices.SortFunc(members, func(x, y member[V]) int { return strings.Compare(x.key, y.key) })
	e.Room(n, 0).Put(n, '{')
	n++
	for _, m := range members {
		if n = e.text(m.key, n); n >= 0 {
			e.Buffer[n-1] = ':'
			n = write(m.value, n)
		}
		if n < 0 {
			return e.Key(m.key)
		}
	}
	e.Levels++
	return e.close(n, '}')
}
