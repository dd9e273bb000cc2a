package dom

import (
	"slices"
	"sync"

	"github.com/marshalyard/yard/internal/wire/tape"
)

// A transaction makes many edits to a document, and can take them all back.
type transaction struct {
	d    *document
	undo []change

	// ropes has the arrays whose elements are in a rope for now. Their nodes are out of date.
	ropes      map[*node]*rope
	longShifts int
}

// A change records what it takes to undo one edit of a node.
type change struct {
	kind    changeKind
	node    *node
	index   int
	entry   tape.Entry
	entries []tape.Entry
}

type changeKind uint8

const (
	replacedEntry changeKind = iota
	appendedMember
	deletedMember
	insertedElement
	deletedElement
	replacedEntries
)

const (
	// An edit of an array with more than longShift elements after it is a long shift. The first few
	// are cheaper than building a rope.
	longShift        = 256
	shiftsBeforeRope = 16

	// A transaction with a longer log than this is not reused.
	longestPooledLog = 1 << 12
)

var transactions = sync.Pool{New: func() any { return new(transaction) }}

func (d *document) begin() *transaction {
	t := transactions.Get().(*transaction)
	t.d = d
	return t
}

// end keeps the edits if err is nil, and otherwise undoes them. root is what the patch has made of
// *v. It returns the error, if any.
func (t *transaction) end(v *Value, root tape.Entry, err error) error {
	d := t.d
	inPlace := v.Kind() >= Array && v.Kind() == kinds[root.Tag()]
	if err == nil && root != v.e && !inPlace && v.e != d.root {
		cause := "cannot replace " + v.Kind().withArticle() + " with " + kinds[root.Tag()].withArticle()
		err = newError(ErrKind, cause, "it is part of a larger document; patch its parent, or a copy from New")
	}
	if err != nil {
		t.rollBack()
		t.release()
		return err
	}
	for n := range t.ropes {
		t.flatten(n)
	}
	t.release()
	switch {
	case root == v.e:
	case inPlace:
		d.transfer(d.mutable(v.e), d.mutable(root))
	default:
		*v = d.top(root)
	}
	return nil
}

func (t *transaction) release() {
	if cap(t.undo) <= longestPooledLog {
		clear(t.undo)
		*t = transaction{undo: t.undo[:0]}
		transactions.Put(t)
	}
}

// transfer replaces a node's children with those of another, which is left empty because a child
// may have only one parent.
func (d *document) transfer(to, from *node) {
	d.copyIfIterating(from)
	to.setEntries(from.entries)
	from.setEntries(nil)
}

// setEntries gives a node other children altogether.
func (n *node) setEntries(entries []tape.Entry) {
	n.entries, n.head, n.tail, n.holes, n.leadingHoles = entries, 0, 0, 0, 0
	n.table.Store(nil)
	for i := 0; n.object && i < len(entries); i += 2 {
		if entries[i] == deleted {
			n.holes++
		}
	}
}

func (t *transaction) rollBack() {
	for _, c := range slices.Backward(t.undo) {
		switch n := c.node; c.kind {
		case replacedEntry:
			n.entries[c.index] = c.entry
		case appendedMember:
			n.entries = n.entries[:len(n.entries)-2]
			n.table.Store(nil)
		case deletedMember:
			n.entries[c.index] = c.entry
			n.holes--
			n.leadingHoles = min(n.leadingHoles, c.index/2)
			n.table.Store(nil)
		case insertedElement:
			t.d.deleteElement(n, c.index)
		case deletedElement:
			t.d.insertElement(n, c.index, c.entry)
		case replacedEntries:
			n.setEntries(c.entries)
		}
	}
}

// record must come before the edit that it describes.
func (t *transaction) record(kind changeKind, n *node, index int, e tape.Entry) {
	t.d.copyIfIterating(n) // A loop must not be left with entries that a rollback would miss.
	t.undo = append(t.undo, change{kind: kind, node: n, index: index, entry: e})
}

// detach sets a node's entries aside for a rollback, and gives the node empty ones with room for
// size. It returns the old entries, which must not change.
func (t *transaction) detach(n *node, size int) []tape.Entry {
	t.d.copyIfIterating(n)
	old := n.entries
	t.undo = append(t.undo, change{kind: replacedEntries, node: n, entries: old})
	n.setEntries(regrow(t.d.arena, old[:0], size))
	return old
}

func (t *transaction) replace(n *node, i int, e tape.Entry) {
	t.record(replacedEntry, n, i, n.entries[i])
	n.replace(i, e)
}

// replaceMember gives e to the last member with the key, and deletes the earlier ones. It reports
// whether there was such a member.
func (t *transaction) replaceMember(n *node, key string, e tape.Entry) bool {
	i := t.d.find(n, key, len(n.entries))
	if i < 0 {
		return false
	}
	t.replace(n, i+1, e)
	t.deleteMembers(n, key, i)
	return true
}

func (t *transaction) appendMember(n *node, key, value tape.Entry) {
	t.record(appendedMember, n, 0, absent)
	t.d.appendMember(n, key, value)
}

// deleteMembers deletes every member with the key whose entry comes before limit.
func (t *transaction) deleteMembers(n *node, key string, limit int) {
	for i := t.d.find(n, key, limit); i >= 0; {
		earlier := t.d.find(n, key, i)
		t.record(deletedMember, n, i, n.entries[i])
		n.makeHole(key, i)
		i = earlier
	}
	if n.holes > n.len() && n.holes > fewKeys {
		old := t.detach(n, len(n.entries))
		n.entries = append(n.entries, old...)
		n.closeHoles()
	}
}

// ropeOf returns the rope that holds an array's elements, or nil if there is none.
func (t *transaction) ropeOf(array tape.Entry) *rope {
	if len(t.ropes) == 0 {
		return nil
	}
	return t.ropes[t.d.node(array)]
}

// ropeForShift is ropeOf before an insertion or deletion at index i. It makes a rope if shifting
// the elements has become too costly.
func (t *transaction) ropeForShift(array tape.Entry, i int) *rope {
	n := t.d.mutable(array)
	if r := t.ropeOf(array); r != nil || len(n.entries)-i <= longShift {
		return r
	}
	t.longShifts++
	if t.longShifts <= shiftsBeforeRope {
		return nil
	}
	if t.ropes == nil {
		t.ropes = map[*node]*rope{}
	}
	t.ropes[n] = newRope(n.entries)
	return t.ropes[n]
}

// flatten brings a node up to date with its rope, if it has one, and drops the rope.
func (t *transaction) flatten(n *node) {
	if r := t.ropes[n]; r != nil {
		delete(t.ropes, n)
		t.detach(n, r.length)
		n.entries = r.appendTo(n.entries)
	}
}

// length is Len for a value that may be in a rope.
func (t *transaction) length(e tape.Entry) int {
	if kinds[e.Tag()] == Array {
		if r := t.ropeOf(e); r != nil {
			return r.length
		}
	}
	return t.d.value(e).Len()
}

// descend is the document's method for a value that may be in a rope.
func (t *transaction) descend(e tape.Entry, step string) tape.Entry {
	if kinds[e.Tag()] != Array || t.ropeOf(e) == nil {
		return t.d.descend(e, step)
	}
	r, i := t.ropeOf(e), parseIndex(step)
	if i < 0 || i >= r.length {
		return absent
	}
	return *r.at(i)
}

func (t *transaction) replaceElement(array tape.Entry, i int, e tape.Entry) {
	if r := t.ropeOf(array); r != nil {
		*r.at(i) = e
		return
	}
	t.replace(t.d.mutable(array), i, e)
}

func (t *transaction) insertElement(array tape.Entry, i int, e tape.Entry) {
	if r := t.ropeForShift(array, i); r != nil {
		r.insert(i, e)
		return
	}
	n := t.d.node(array)
	t.record(insertedElement, n, i, absent)
	t.d.insertElement(n, i, e)
}

func (t *transaction) deleteElement(array tape.Entry, i int) {
	if r := t.ropeForShift(array, i); r != nil {
		r.delete(i)
		return
	}
	n := t.d.node(array)
	t.record(deletedElement, n, i, n.entries[i])
	t.d.deleteElement(n, i)
}
