package dom

import (
	"iter"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// The compiler inlines a range loop's body into these iterators only while each
// calls yield in one place, so one loop serves both the tape and the nodes.
//
// To stay within the inlining budget, this file also spells out the methods of tape.Entry:
// e&15 is its Tag, e>>4&(1<<30-1) its Offset, and e>>34 its Size.

// Members iterates over an object in order, repeated keys included. Each key is
// borrowed like the result of Bytes. For any other value it yields nothing.
//
// The loop may edit the object. It does not visit the members that it adds, and may
// see one that it replaces or deletes ahead of itself either way.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		entries, i := v.onTape(tape.Object)
		var r iteration
		if i == 0 {
			entries = r.begin(v, Object)
		}
		for uint(i) < uint(len(entries)) && v.d.generation == v.generation {
			var key []byte
			if k := entries[i]; k&15 == tape.Entry(tape.String) {
				key = mem.Slice(v.d.Text, uint64(k>>4&(1<<30-1)), uint64(k>>34))
				i++
			} else {
				k, i = child(entries, i)
				if k == deleted {
					i++ // Skip the deleted member's value.
					continue
				}
				key = v.d.text(k)
			}
			member := v
			member.e, i = child(entries, i)
			if !yield(key, member) {
				break
			}
		}
		if r.node != nil {
			r.end()
		}
	}
}

// Elements iterates over an array in order. For any other value it yields nothing.
//
// The loop may edit the array. It visits the elements that it started with, however
// they move, and may see one that it replaces ahead of itself either way.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		entries, i := v.onTape(tape.Array)
		var r iteration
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
		if r.node != nil {
			r.end()
		}
	}
}

// child returns the value at entries[i], as a Value holds it, and the index after it. entries is
// either the tape or a node's. A wide entry on the tape becomes a reference to its index there. One
// in a node already is such a reference, which its size of 0 shows.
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
		entries = v.d.Tape
		if !tape.Detail(entries[at+1]).Edited() {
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

// parsedChildren returns the children that the container at a tape index had in the input, as
// entries[first:].
func (d *document) parsedChildren(at int) (entries []tape.Entry, first int) {
	return d.Tape[:at+d.Tape[at].Size()], at + tape.ContainerLen
}

// An iteration is a loop over an edited container. While it lasts, an edit that would move entries
// works on a copy.
type iteration struct {
	v      Value
	node   *node
	copies int // This is what node.copies was when the loop began.
}

// begin returns v's children, or nil if v is not of the kind.
func (r *iteration) begin(v Value, kind Kind) []tape.Entry {
	if v.Kind() != kind {
		return nil
	}
	n := v.d.node(v.e)
	n.readers.Add(1)
	*r = iteration{v, n, n.copies}
	return n.entries[2*n.leadingHoles:]
}

// end takes the loop off the count of whichever entries it was reading: the node's current ones, or
// its spare. Older copies are never reused, and so have no count.
func (r *iteration) end() {
	switch n := r.node; {
	case !r.v.Exists():
	case r.copies == n.copies:
		n.readers.Add(-1)
	case r.copies == n.copies-1:
		// The loop has made an edit, so no other goroutine is here.
		n.spareReaders--
	}
}
