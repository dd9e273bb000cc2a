package dom

import (
	"slices"
	"sync/atomic"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/tape"
)

// edits is what lives beside the tape.
type edits struct {
	text  []byte // the new scalars, as JSON
	nodes []*node
	moved []uint64 // a bit for each tape index whose container now has a node
}

// A node lists the children of a container, one entry each, so that they can change.
type node struct {
	entries []tape.Entry // for an object: key, value, key, value
	object  bool
	holes   int // members whose key is deleted

	readers atomic.Int32 // loops that are going over entries
	scans   atomic.Int32 // look-ups that had no hash table
	table   atomic.Pointer[keyTable]
}

// deleted stands for the key of a deleted member, so that the others keep their places.
const deleted tape.Entry = 0

func (n *node) stride() int {
	if n.object {
		return 2
	}
	return 1
}

func (n *node) len() int { return len(n.entries)/n.stride() - n.holes }

func (d *document) edit() *edits {
	if d.edits == nil {
		d.edits = &arena.Of[edits](d.arena).Take(1)[0]
	}
	return d.edits
}

// node returns a container's node, or nil if its children are still on the tape.
func (d *document) node(container tape.Entry) *node {
	if !container.Wide() {
		return d.edits.nodes[container.Offset()]
	}
	if detail := d.detail(container); detail.Edited() {
		return d.edits.nodes[detail.Count()]
	}
	return nil
}

// mutable returns a container's node, with entries that no loop is reading.
func (d *document) mutable(container tape.Entry) *node {
	n := d.node(container)
	if n == nil {
		at := container.Offset()
		n = d.listChildren(d.arena, at, 2)
		d.Tape[at+1] = d.detail(container).MovedTo(d.addNode(n))
		if d.edits.moved == nil {
			d.edits.moved = arena.Of[uint64](d.arena).Make(len(d.Tape)/64 + 1)
		}
		d.edits.moved[at/64] |= 1 << (at % 64)
	} else if n.readers.Load() > 0 {
		n.entries = regrow(d.arena, n.entries, cap(n.entries))
		n.readers.Store(0)
	}
	return n
}

func (d *document) addNode(n *node) int {
	e := d.edit()
	if len(e.nodes) == cap(e.nodes) {
		e.nodes = regrow(d.arena, e.nodes, max(4, 2*len(e.nodes)))
	}
	e.nodes = append(e.nodes, n)
	return len(e.nodes) - 1
}

// ownContainer returns a new, empty array or object with room for some children.
func (d *document) ownContainer(tag tape.Tag, children int) (tape.Entry, *node) {
	n := &arena.Of[node](d.arena).Take(1)[0]
	n.object = tag == tape.OwnObject
	n.entries = regrow(d.arena, n.entries, children*n.stride())
	return tape.Make(tag, d.addNode(n), 0), n
}

func regrow[T any](a *arena.Arena, s []T, capacity int) []T {
	return append(arena.Of[T](a).Take(capacity)[:0], s...)
}

// makeRoom ensures that one more child fits.
func (d *document) makeRoom(n *node) {
	if len(n.entries)+n.stride() > cap(n.entries) {
		n.entries = regrow(d.arena, n.entries, max(8, 2*len(n.entries)))
	}
}

func (d *document) appendMember(n *node, key, value tape.Entry) {
	d.makeRoom(n)
	n.entries = append(n.entries, key, value)
	if t := n.table.Load(); t != nil && len(n.entries)/2 <= len(t.next) {
		t.add(d.text(key), len(n.entries)-2)
	} else if t != nil {
		n.table.Store(nil)
	}
}

// deleteMembers deletes every member with the key whose entry comes before limit.
func (d *document) deleteMembers(n *node, key string, limit int) {
	for i := d.find(n, key, limit); i >= 0; n.holes++ {
		earlier := d.find(n, key, i)
		n.entries[i], i = deleted, earlier
	}
	if n.holes > 0 && n.holes > n.len() {
		n.closeHoles()
	}
}

func (n *node) closeHoles() {
	kept := n.entries[:0]
	for member := range slices.Chunk(n.entries, 2) {
		if member[0] != deleted {
			kept = append(kept, member...)
		}
	}
	n.entries, n.holes = kept, 0
	n.table.Store(nil)
}

func (d *document) insertElement(n *node, i int, e tape.Entry) {
	d.makeRoom(n)
	n.entries = slices.Insert(n.entries, i, e)
}

// deleteElement moves the shorter side, so that an array can serve as a queue.
func (n *node) deleteElement(i int) {
	if i < len(n.entries)/2 {
		copy(n.entries[1:], n.entries[:i])
		n.entries = n.entries[1:]
	} else {
		n.entries = slices.Delete(n.entries, i, i+1)
	}
}
