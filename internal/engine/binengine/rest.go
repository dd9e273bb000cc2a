package binengine

import (
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// structWithRest writes one map of a struct's named fields and the members in its Rest.
func (e *encoder) structWithRest(op *program.Op, r mem.Ref, n int) int {
	start, named := n, op.Routine.Present(r)
	switch rest, contents, ok := op.Type.Rest.Contents(r); {
	case !ok || contents.Value(&rest.Type).Len() == 0:
		return e.call(op.Routine, r, e.head(n, binwire.Map, uint64(named)))
	case rest.Kind == typeinfo.Map:
		n = e.withMap(op, r, named, rest, contents, n)
	default:
		n = e.withObject(op, r, named, contents, n)
	}
	if n < 0 || !e.options.Deterministic {
		return n
	}
	return e.sortMap(start, n)
}

// withMap is structWithRest for a Rest that is a map. named is how many named fields are written.
func (e *encoder) withMap(op *program.Op, r mem.Ref, named int, rest *typeinfo.Type, contents mem.Ref, n int) int {
	var entries engine.Entries
	scratch := e.Scratch()
	scratch.CopyEntries(&entries, rest, contents)
	n = e.call(op.Routine, r, e.head(n, binwire.Map, uint64(named+entries.Len)))
	if n < 0 {
		return n
	}
	routine := program.For(rest.Elem, e.form)
	for i := range entries.Len {
		key := entries.Key(i).Text()
		if isNameOfField(op.Type, key) {
			return e.repeatedKey(op.Type, key)
		}
		n = e.text(key, n)
		if n >= 0 {
			n = e.call(routine, entries.Value(i), n)
		}
		if n < 0 {
			return e.Key(key)
		}
	}
	scratch.ReturnEntries(&entries)
	return n
}

// withObject is structWithRest for a Rest that is a RawMessage.
func (e *encoder) withObject(op *program.Op, r mem.Ref, named int, contents mem.Ref, n int) int {
	raw := op.Type.Rest.Type
	if raw.Kind == typeinfo.Pointer {
		raw = raw.Elem
	}
	end := e.throughJSON(raw, contents, n)
	if end < 0 {
		return end
	}
	object := append([]byte(nil), e.Buffer[n:end]...)
	h, first, _ := e.format.Head(object, 0)
	if h.Kind != binwire.Map {
		return e.Fail(engine.NotAnObject(e.format.String(), op.Type))
	}
	for i := first; i < len(object); i = e.entryEnd(object, i) {
		keyHead, next, _ := e.format.Head(object, i)
		key, _, _ := e.format.Content(object, keyHead, next)
		if isNameOfField(op.Type, mem.String(key)) {
			return e.repeatedKey(op.Type, string(key))
		}
	}
	n = e.call(op.Routine, r, e.head(n, binwire.Map, uint64(named)+h.N))
	if n < 0 {
		return n
	}
	return e.Keep(append(e.Buffer[:n], object[first:]...))
}

func isNameOfField(t *typeinfo.Type, key string) bool {
	f := t.Lookup(key)
	return f != nil && f.Name == key
}

func (e *encoder) repeatedKey(t *typeinfo.Type, key string) int {
	cause := "field " + t.Rest.Name + ` has the key "` + display.Excerpt(key) + `", which is another field's name`
	return e.Fail(fault.New(e.format.String(), fault.ErrUnsupported, cause, "a map may have each key once"))
}

// entryEnd returns where the entry at i ends, in bytes that the encoder has written.
func (e *encoder) entryEnd(encoded []byte, i int) int {
	value, _ := e.format.Skip(encoded, i, 2*fault.MaxDepth, fault.MaxDepth)
	end, _ := e.format.Skip(encoded, value, 2*fault.MaxDepth, fault.MaxDepth)
	return end
}

// sortMap sorts the entries of the map that has been written from start to end, and returns end.
func (e *encoder) sortMap(start, end int) int {
	h, first, _ := e.format.Head(e.Buffer[:end], start)
	entries, ends := e.Buffer[first:end], e.Scratch().Words.Borrow(int(h.N))
	at := 0
	for i := range ends {
		at = e.entryEnd(entries, at)
		ends[i] = uint64(at)
	}
	e.sortEntries(entries, ends)
	e.Scratch().Words.Return(ends)
	return end
}

// rest decodes the value at i into the Rest of the struct at r.
func (d *decoder) rest(t *typeinfo.Type, r mem.Ref, name []byte, i int) int {
	if !d.slab.SpendOnRest(t, r) {
		return d.overspent(i)
	}
	rest, contents, ok := d.slab.ReachRest(t, r)
	if !ok {
		return d.Fail(fault.At(i, engine.Unreachable(d.format.String(), t.Rest)))
	}
	if rest.Kind == typeinfo.Map {
		return engine.UpdateEntry(rest, contents, string(name), func(value mem.Ref) int { return d.value(rest.Elem, value, i) })
	}
	end := d.skip(i)
	if end < 0 {
		return end
	}
	value, end := d.appendJSON(nil, nil, i)
	if end < 0 {
		return end
	}
	if !engine.AddMember(contents, jsonwire.AppendQuoted(nil, name), value) {
		return d.Fail(fault.At(i, engine.NotAnObject(d.format.String(), t)))
	}
	return end
}
