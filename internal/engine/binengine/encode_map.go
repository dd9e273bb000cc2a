package binengine

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// mapping writes a map. It works on a copy of the entries, since Go gives no address of a value in a map.
func (e *encoder) mapping(op *program.Op, r mem.Ref, n int) int {
	if r.IsNil() {
		return e.null(n)
	}
	if !e.options.Deterministic {
		switch members := r.Pointer(&op.Type.Type).(type) {
		case *map[string]any:
			return e.anyMap(*members, n)
		case *map[string]string:
			return e.textMap(*members, n)
		}
	}
	if e.Levels == 0 {
		return e.tooDeep()
	}
	e.Levels--
	var entries engine.Entries
	scratch := e.Scratch()
	scratch.CopyEntries(&entries, op.Type, r)
	n = e.head(n, binwire.Map, uint64(entries.Len))

	if e.options.Deterministic {
		n = e.sortedEntries(op, &entries, n)
	} else {
		n = e.entries(op, &entries, n)
	}
	if n < 0 {
		return n
	}
	scratch.ReturnEntries(&entries)
	e.Levels++
	return n
}

func (e *encoder) entries(op *program.Op, entries *engine.Entries, n int) int {
	for i := range entries.Len {
		n = e.key(op, entries, i, n)
		value := entries.Value(i)
		switch {
		case n < 0:
		case op.Type.Elem.Kind == typeinfo.String:
			n = e.text(value.Text(), n)
		default:
			n = e.call(op.Routine, value, n)
		}
		if n < 0 {
			return e.Key(entries.Describe(i))
		}
	}
	return n
}

// sortedEntries writes a map's entries in the order of their encoded keys. It sorts the keys
// before it writes any value, so that a value is not moved once for each map around it.
func (e *encoder) sortedEntries(op *program.Op, entries *engine.Entries, start int) int {
	scratch := e.Scratch()
	ends := scratch.Words.Borrow(entries.Len)
	n := start
	for i := range ends {
		n = e.key(op, entries, i, n)
		if n < 0 {
			return e.Key(entries.Describe(i))
		}
		ends[i] = uint64(n - start)
	}
	encodedKeys := scratch.Keys.Borrow(n - start)
	copy(encodedKeys, e.Buffer[start:n])
	keys := borrowPieces(scratch, encodedKeys, ends)
	order := scratch.SortedOrder(keys)

	n = start
	hasTies := false
	for k, i := range order {
		hasTies = hasTies || k > 0 && keys[i] == keys[order[k-1]]
		n = e.Keep(append(e.Buffer[:n], keys[i]...))
		n = e.call(op.Routine, entries.Value(int(i)), n)
		if n < 0 {
			return e.Key(entries.Describe(int(i)))
		}
		ends[k] = uint64(n - start)
	}
	if hasTies {
		// Keys such as two NaNs encode alike, and then only the values can give an order.
		e.sortEntries(e.Buffer[start:n], ends)
	}
	scratch.Words.Return(order)
	scratch.Texts.Return(keys)
	scratch.Keys.Return(encodedKeys)
	scratch.Words.Return(ends)
	return n
}

// borrowPieces cuts data at the given ends. The caller gives the result back to the scratch's Texts.
func borrowPieces(scratch *engine.Scratch, data []byte, ends []uint64) []string {
	pieces := scratch.Texts.Borrow(len(ends))
	start := uint64(0)
	for i, end := range ends {
		pieces[i] = mem.String(data[start:end])
		start = end
	}
	return pieces
}

func (e *encoder) key(op *program.Op, entries *engine.Entries, i, n int) int {
	switch {
	case op.Type.KeyKind == typeinfo.String:
		return e.text(entries.Key(i).Text(), n)
	case op.KeyRoutine != nil:
		return e.call(op.KeyRoutine, entries.Key(i), n)
	}
	text, err := op.Type.AppendKey(e.Scratch().Bytes[:0], entries.Key(i))
	if err != nil {
		return e.Fail(engine.KeyFailed(e.format.String(), err))
	}
	e.Scratch().Bytes = text
	return e.text(mem.String(text), n)
}

// sortEntries sorts encoded entries by their bytes. No encoded key is the start of another, so that sorts them by key.
func (e *encoder) sortEntries(encoded []byte, ends []uint64) {
	if len(ends) < 2 {
		return
	}
	scratch := e.Scratch()
	scratch.Bytes = append(scratch.Bytes[:0], encoded...)
	texts := borrowPieces(scratch, scratch.Bytes, ends)
	order := scratch.SortedOrder(texts)
	for _, i := range order {
		encoded = encoded[copy(encoded, texts[i]):]
	}
	scratch.Words.Return(order)
	scratch.Texts.Return(texts)
}

// anyMap is mapping for the commonest map, which in an interface has no place of its own. It does not sort.
func (e *encoder) anyMap(members map[string]any, n int) int {
	if members == nil {
		return e.null(n)
	}
	if e.Levels == 0 {
		return e.tooDeep()
	}
	e.Levels--
	left := len(members)
	n = e.head(n, binwire.Map, uint64(left))
	for key, value := range members {
		n = e.text(key, n)
		switch text, isText := value.(string); {
		case n < 0:
		case isText:
			n = e.text(text, n)
		default:
			n = e.dynamic(value, n)
		}
		if n < 0 {
			return e.Key(key)
		}
		// Leaving after the last entry spares the runtime a search for one more.
		left--
		if left == 0 {
			break
		}
	}
	if left != 0 {
		return e.Fail(fault.New(e.format.String(), fault.ErrUnsupported, "a map lost entries while it was encoded", "a marshaler must not change the map that holds it"))
	}
	e.Levels++
	return n
}

// textMap is mapping for a map of strings, which it need not copy. It does not sort.
func (e *encoder) textMap(members map[string]string, n int) int {
	if e.Levels == 0 {
		return e.tooDeep()
	}
	left := len(members)
	n = e.head(n, binwire.Map, uint64(left))
	for key, value := range members {
		n = e.text(key, n)
		if n >= 0 {
			n = e.text(value, n)
		}
		if n < 0 {
			return e.Key(key)
		}
		left--
		if left == 0 {
			break
		}
	}
	return n
}
