package protobuf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/marshalyard/yard/internal/mem"
	wire "github.com/marshalyard/yard/internal/syntax/protobuf"
	"github.com/marshalyard/yard/internal/typed"
)

// An entry holds its key in the form that it is sorted by, as protobuf-go sorts.
type entry struct {
	text       string
	number     uint64
	key, value mem.Ref
}

func (e *encoder) mapping(f *field, r mem.Ref, n int) int {
	if r.IsNil() {
		return n
	}
	t, key, value := f.holder, &f.entry.fields[0], &f.entry.fields[1]
	copied, entries := t.Entries(r), make([]entry, 0, 16)
	for i := range copied.Len {
		x := entry{key: copied.Keys.Index(i, t.Key.Size), value: copied.Values.Index(i, t.Elem.Size)}
		var err error
		switch {
		case key.kind == kindString:
			if x.text, err = t.KeyText(x.key); err != nil {
				return e.Fail(typed.MethodFailed(wire.Format, t.Key.Go, "MarshalText", err))
			}
		case key.kind == kindInt:
			x.number = uint64(x.key.Int(key.size)) ^ 1<<63
		case key.kind == kindUint:
			x.number = x.key.Uint(key.size)
		case key.kind == kindBool && x.key.Bool():
			x.number = 1
		}
		entries = append(entries, x)
	}
	if e.options.Deterministic {
		slices.SortFunc(entries, func(x, y entry) int { return cmp.Or(cmp.Compare(x.text, y.text), cmp.Compare(x.number, y.number)) })
	}
	for _, x := range entries {
		start := e.tag(f, n)
		if n = e.tag(key, start+1); key.kind == kindString {
			n = e.text(x.text, n)
		} else {
			n = e.value(key, x.key, n)
		}
		if n >= 0 {
			n = e.delimit(start, e.element(value, x.value, e.tag(value, n)))
		}
		if n < 0 {
			return e.Key(fmt.Sprint(x.key.Value(&t.Key.Type)))
		}
	}
	return n
}
