package pbengine

import (
	"cmp"
	"slices"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

const textKeyTag = 1<<3 | byte(pbwire.Delimited)

// mapping writes each entry as a message of its own. The first one's tag, which is op's key, ends at n.
func (e *encoder) mapping(op *program.Op, r mem.Ref, n int) int {
	n -= len(op.KeyText)
	var entries engine.Entries
	scratch := e.Scratch()
	scratch.CopyEntries(&entries, op.Type, r)
	var texts []string
	if op.KeyRoutine == nil {
		var err *typeinfo.KeyError
		texts, err = scratch.KeyTexts(&entries)
		if err != nil {
			return e.Fail(engine.KeyFailed(pbwire.Format, err))
		}
	}

	order := e.order(op, &entries, texts)
	for _, i := range order {
		e.Reserve(n)
		lengthAt := op.PutKey(e.Buffer, n)
		if op.KeyRoutine == nil {
			e.Buffer[lengthAt+1] = textKeyTag
			n = e.text(texts[i], lengthAt+2)
		} else {
			n = e.call(op.KeyRoutine, entries.Key(int(i)), lengthAt+1)
		}
		if n >= 0 {
			n = e.delimit(lengthAt, e.call(op.Routine, entries.Value(int(i)), n))
		}
		if n < 0 {
			return e.Key(entries.Describe(int(i)))
		}
	}
	scratch.Words.Return(order)
	scratch.ReturnEntries(&entries)
	return n
}

// order returns the indexes of the entries as they are to be written. Deterministic sorts as
// protobuf-go does. The caller gives the result back to the scratch's Words.
func (e *encoder) order(op *program.Op, entries *engine.Entries, texts []string) []uint64 {
	if e.options.Deterministic && op.KeyRoutine == nil {
		return e.Scratch().SortedOrder(texts)
	}
	order := e.Scratch().Words.Borrow(entries.Len)
	for i := range order {
		order[i] = uint64(i)
	}
	if e.options.Deterministic {
		rank := func(i uint64) uint64 { return rankOf(op.Type.Key.Plain, entries.Key(int(i))) }
		slices.SortFunc(order, func(x, y uint64) int { return cmp.Compare(rank(x), rank(y)) })
	}
	return order
}

// rankOf returns a number that sorts as an integer or a bool does.
func rankOf(t *typeinfo.Type, key mem.Ref) uint64 {
	switch {
	case t.Kind == typeinfo.Int:
		return uint64(key.Int(uint8(t.Size))) ^ 1<<63
	case t.Kind == typeinfo.Uint:
		return key.Uint(uint8(t.Size))
	case key.Bool():
		return 1
	}
	return 0
}
