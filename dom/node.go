package dom

import (
	"slices"
	"sync/atomic"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// edits holds everything that is not on the tape: new scalars, and the nodes of new or changed
// containers.
type edits struct {
	text  []byte // It holds the new scalars, as JSON.
	nodes []*node
	moved []uint64 // It has a bit for each tape index, set if the container there now has a node.
	// hasNonJSON is whether there may be a scalar or key that JSON cannot hold.
	hasNonJSON bool
	// reordered is whether a patch has moved a value, so that parsed values may be out of order.
	reordered bool
	// binary is whether the document was parsed from a binary format. If so, format says which.
	binary bool
	format binwire.Format

	// One edit to a small message fits in here, and so costs one allocation in the arena.
	firstText    [48]byte
	firstNodes   [2]*node
	firstMoved   [4]uint64
	firstNode    node
	firstEntries [24]tape.Entry
}

// A node lists the children of a container, one entry each, so that they can change.
type node struct {
	entries []tape.Entry // In an object, keys and values alternate.
	object  bool
	// holes counts the members whose key is deleted, and leadingHoles those of them at the start.
	holes, leadingHoles int
	// head and tail count the entries at the start and at the end that are still as they were
	// parsed. The writer copies those straight from the input.
	head, tail int

	readers atomic.Int32 // It counts the loops that are going over entries.
	copies  int          // It counts the times that entries was left to such loops and replaced by a copy.
	// spare is the slice that was last left to loops, and spareReaders counts those that are still
	// running. Once they have ended, spare serves for the next copy.
	spare        []tape.Entry
	spareReaders int32

	scans atomic.Int32 // It counts the look-ups that had no hash table.
	table atomic.Pointer[keyTable]
}

// deleted stands for the key of a deleted member, so that the others keep their places.
const deleted tape.Entry = 0

// stride returns how many entries each child takes.
func (n *node) stride() int {
	if n.object {
		return 2
	}
	return 1
}

func (n *node) len() int { return len(n.entries)/n.stride() - n.holes }

// markChanged shrinks the head and the tail so that they exclude entries[from:to]. Call it before
// each change, with the entries that the change replaces.
func (n *node) markChanged(from, to int) {
	n.head, n.tail = min(n.head, from), min(n.tail, len(n.entries)-to)
}

func (n *node) replace(i int, e tape.Entry) {
	n.markChanged(i, i+1)
	n.entries[i] = e
}

// edit returns d.edits, which it makes if need be.
func (d *document) edit() *edits {
	if d.edits == nil {
		d.startEditing()
	}
	return d.edits
}

func (d *document) startEditing() {
	e := &arena.Of[edits](d.arena).Take(1)[0]
	d.edits, e.text, e.nodes = e, e.firstText[:0], e.firstNodes[:0]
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

// mutable returns a container's node, which it makes if need be.
func (d *document) mutable(container tape.Entry) *node {
	if n := d.node(container); n != nil {
		return n
	}
	return d.moveToNode(container.Offset())
}

// copyIfIterating must be called before entries change their places. If a loop is reading them, it
// leaves them to that loop and gives the node a copy.
func (d *document) copyIfIterating(n *node) {
	if n.readers.Load() == 0 {
		return
	}
	old := n.entries
	if n.spareReaders == 0 && cap(n.spare) > len(old) {
		n.entries = append(n.spare[:0], old...)
	} else {
		n.entries = regrow(d.arena, old, cap(old))
	}
	n.spare, n.spareReaders = old, n.readers.Swap(0)
	n.copies++
}

// moveToNode gives the container at a tape index a node with its parsed children, and marks it on
// the tape as edited.
func (d *document) moveToNode(at int) *node {
	detail, object := tape.Detail(d.Tape[at+1]), d.Tape[at].Tag() == tape.Object
	n, number := d.newNode(object, detail.Count()+1)
	n.entries = d.appendChildren(n.entries, at)
	n.head, n.tail = len(n.entries), len(n.entries)
	d.Tape[at+1] = detail.MovedTo(number)

	e := d.edits
	if e.moved == nil {
		if words := len(d.Tape)/64 + 1; words <= len(e.firstMoved) {
			e.moved = e.firstMoved[:]
		} else {
			e.moved = arena.Of[uint64](d.arena).Make(words)
		}
	}
	e.moved[uint(at)/64] |= 1 << (uint(at) % 64)
	return n
}

// newNode returns an empty node with room for some children, and its number.
func (d *document) newNode(object bool, children int) (*node, int) {
	e := d.edit()
	n := &e.firstNode
	if len(e.nodes) > 0 {
		n = &arena.Of[node](d.arena).Take(1)[0]
	}
	n.object = object
	if size := children * n.stride(); n == &e.firstNode && size <= len(e.firstEntries) {
		n.entries = e.firstEntries[:0]
	} else {
		n.entries = regrow(d.arena, n.entries, size)
	}
	if len(e.nodes) == cap(e.nodes) {
		e.nodes = regrow(d.arena, e.nodes, 4*len(e.nodes))
	}
	e.nodes = append(e.nodes, n)
	return n, len(e.nodes) - 1
}

// ownContainer returns a new, empty array or object with room for some children.
func (d *document) ownContainer(tag tape.Tag, children int) (tape.Entry, *node) {
	n, number := d.newNode(tag == tape.OwnObject, children)
	return tape.Make(tag, number, 0), n
}

// regrow returns a copy of s in the arena, with the given capacity.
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
	n.tail = 0
	n.entries = append(n.entries, key, value)
	if t := n.table.Load(); t != nil && len(n.entries)/2 <= len(t.next) {
		t.add(d.text(key), len(n.entries)-2)
	} else if t != nil {
		n.table.Store(nil) // It is full. Later look-ups will build a larger one.
	}
}

// deleteMembers deletes every member with the key whose entry comes before limit.
func (d *document) deleteMembers(n *node, key string, limit int) {
	for i := d.find(n, key, limit); i >= 0; {
		earlier := d.find(n, key, i)
		n.makeHole(key, i)
		i = earlier
	}
	if n.holes > n.len() {
		d.copyIfIterating(n)
		n.closeHoles()
	}
}

// makeHole deletes the member whose key is at entry i.
func (n *node) makeHole(key string, i int) {
	n.markChanged(i, i+2)
	if t := n.table.Load(); t != nil {
		t.remove(key, i)
	}
	n.entries[i] = deleted
	n.holes++
	for n.leadingHoles < n.holes && n.entries[2*n.leadingHoles] == deleted {
		n.leadingHoles++
	}
}

// closeHoles drops the deleted members. That moves the others, so it drops the hash table too.
func (n *node) closeHoles() {
	kept := n.entries[:0]
	for member := range slices.Chunk(n.entries, 2) {
		if member[0] != deleted {
			kept = append(kept, member...)
		}
	}
	n.entries, n.holes, n.leadingHoles = kept, 0, 0
	n.table.Store(nil)
}

func (d *document) insertElement(n *node, i int, e tape.Entry) {
	if i < len(n.entries) {
		d.copyIfIterating(n)
	}
	d.makeRoom(n)
	n.markChanged(i, i)
	n.entries = slices.Insert(n.entries, i, e)
}

// deleteElement moves the shorter side, so that an array can serve as a queue.
func (d *document) deleteElement(n *node, i int) {
	if i > 0 {
		d.copyIfIterating(n)
	}
	n.markChanged(i, i+1)
	if i == 0 || i < len(n.entries)/2 {
		copy(n.entries[1:], n.entries[:i])
		n.entries = n.entries[1:]
	} else {
		n.entries = slices.Delete(n.entries, i, i+1)
	}
}
