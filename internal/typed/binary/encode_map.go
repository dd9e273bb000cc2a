package binary

import (
	"fmt"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/syntax/binary"
	"github.com/marshalyard/yard/internal/typed"
)

func (e *encoder) mapping(t *plan.Type, r mem.Ref, n int) int {
	if r.IsNil() {
		return e.null(n)
	}
	if !e.options.Deterministic {
		switch m := r.Pointer(&t.Type).(type) {
		case *map[string]any:
			return writeMap(e, *m, n, e.dynamic)
		case *map[string]string:
			return writeMap(e, *m, n, e.text)
		}
	}
	if e.Levels--; e.Levels < 0 {
		return e.tooDeep()
	}
	entries := t.Entries(r)
	n = e.head(n, binary.Map, uint64(entries.Len))
	var bounds []int
	for i := range entries.Len {
		if e.options.Deterministic {
			bounds = append(bounds, n)
		}
		key := entries.Keys.Index(i, t.Key.Size)
		if n = e.key(t, key, n); n >= 0 {
			n = e.one(t.Elem, entries.Values.Index(i, t.Elem.Size), n)
		}
		if n < 0 {
			return e.Key(fmt.Sprint(key.Value(&t.Key.Type)))
		}
	}
	if e.options.Deterministic {
		binary.SortEntries(e.Buffer, append(bounds, n))
	}
	e.Levels++
	return n
}

// key writes as text what JSON would, except integers. Any other key, which JSON
// refuses, is written as a value.
func (e *encoder) key(t *plan.Type, key mem.Ref, n int) int {
	switch t.KeyKind() {
	case plan.Unsupported:
		return e.one(t.Key, key, n)
	case plan.Int, plan.Uint:
		return e.one(t.Key.Plain, key, n)
	default:
		text, err := t.KeyText(key)
		if err != nil {
			return e.Fail(typed.MethodFailed(e.format.String(), t.Key.Go, "MarshalText", err))
		}
		return e.text(text, n)
	}
}

func writeMap[V any](e *encoder, m map[string]V, n int, write func(V, int) int) int {
	if e.Levels--; e.Levels < 0 {
		return e.tooDeep()
	}
	n = e.head(n, binary.Map, uint64(len(m)))
	for key, value := range m {
		if n = e.text(key, n); n >= 0 {
			n = write(value, n)
		}
		if n < 0 {
			return e.Key(key)
		}
	}
	e.Levels++
	return n
}
