package dom

import (
	"iter"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/tape"
)

// The compiler inlines a range loop's body into these iterators only while each
// calls yield in one place, so one loop serves both the tape and the nodes.

// Members iterates over an object in order, repeated keys included. Each key is
// borrowed like the result of Bytes. For any other value it yields nothing.
//
// The loop may edit the object. It goes on over the members that it started with.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		entries, i := v.onTape(tape.Object)
		var r reading
		if i == 0 {
			entries = r.begin(v, Object)
		}
		for uint(i) < uint(len(entries)) && v.d.generation == v.generation {
			var key []byte
			if k := entries[i]; k&15 == tape.Entry(tape.String) {
				key = mem.Slice(v.d.Text, uint64(k>>4&(1<<30-1)), uint64(k>>34))
				i++
			} else if k, i = child(entries, i); k != deleted {
				key = v.d.text(k)
			} else {
				i++
				continue
			}
			member := v
			member.e, i = child(entries, i)
			if !yield(key, member) {
				break
			}
		}
		if r.first != nil {
			r.end()
		}
	}
}

// Elements iterates over an array in order. For any other value it yields nothing.
//
// The loop may edit the array. It goes on over the elements that it started with.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		entries, i := v.onTape(tape.Array)
		var r reading
		if i == 0 {
			entries = r.begin(v, Array)
		}
		for uint(i) < uint(len(entries)) && v.d.generation == v.generation {
			element := v
			element.e, i = child(entries, i)
			if !yield(element) {
				break
			}
		}
		if r.first != nil {
			r.end()
		}
	}
}

// child returns the value at entries[i], as a Value holds it, and the index after it.
// entries is either the tape or a node's.
func child(entries []tape.Entry, i int) (tape.Entry, int) {
	e := entries[i]
	if e&15 >= tape.Entry(tape.Escaped) && e.Size() > 0 {
		return e&15 | tape.Entry(i)<<4, i + e.Size()
	}
	return e, i + 1
}

// onTape returns the children of an unedited container as entries[first:]. For
// anything else, first is 0.
func (v Value) onTape(tag tape.Tag) (entries []tape.Entry, first int) {
	if v.is(tag) {
		at := v.e.Offset()
		if entries = v.d.Tape; !tape.Detail(entries[at+1]).Edited() {
			return entries[:at+entries[at].Size()], at + tape.ContainerLen
		}
	}
	return nil, 0
}

// children returns the children of any container as entries[first:].
func (d *document) children(e tape.Entry) (entries []tape.Entry, first int) {
	if n := d.node(e); n != nil {
		return n.entries, 0
	}
	return d.parsedChildren(e.Offset())
}

func (d *document) parsedChildren(at int) (entries []tape.Entry, first int) {
	return d.Tape[:at+d.Tape[at].Size()], at + tape.ContainerLen
}

// A reading is a loop over an edited container. While it lasts, an edit copies the
// container's entries instead of changing them.
type reading struct {
	v     Value
	first *tape.Entry
}

// begin returns v's children, or nil if v is not of the kind.
func (r *reading) begin(v Value, kind Kind) []tape.Entry {
	if v.Kind() != kind {
		return nil
	}
	n := v.d.node(v.e)
	if len(n.entries) > 0 {
		n.readers.Add(1)
		r.v, r.first = v, &n.entries[0]
	}
	return n.entries
}

func (r *reading) end() {
	if !r.v.Exists() {
		return
	}
	// An edit in the loop has left these entries behind, and their count of readers too.
	if n := r.v.d.node(r.v.e); len(n.entries) > 0 && &n.entries[0] == r.first {
		n.readers.Add(-1)
	}
}
