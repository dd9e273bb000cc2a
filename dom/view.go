package dom

import (
	"sync/atomic"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// A view lists the parsed children of a large container, so that reading them all by
// key or index takes linear time. Readers make views on demand, in the arena's
// Shared part, whose lock also orders their writes. Finding one takes no lock.
type view struct {
	at   int // This is the container's index on the tape.
	next *view
	uses atomic.Int32
	node atomic.Pointer[node]
}

// A viewTable has a list of views for each stretch of the tape.
type viewTable struct{ lists []atomic.Pointer[view] }

const (
	// viewStretch is how many entries of the tape share one list.
	viewStretch = 64
	// walksBeforeView spares the cost of a view to a caller who reads a path or two.
	walksBeforeView = 3
)

// view returns the listed children of the container at a tape index, or nil if the
// caller should walk the tape this time.
func (d *document) view(at int) *node {
	v := d.findView(at)
	if v == nil {
		d.arena.Shared(func(side *arena.Arena) { v = d.addView(side, at) })
	}
	if n := v.node.Load(); n != nil {
		return n
	}
	uses := v.uses.Add(1)
	if uses <= walksBeforeView {
		return nil
	}
	d.arena.Shared(func(side *arena.Arena) {
		if v.node.Load() == nil {
			v.node.Store(d.listChildren(side, at))
		}
	})
	return v.node.Load()
}

func (d *document) findView(at int) *view {
	table := d.views.Load()
	if table == nil {
		return nil
	}
	v := table.lists[at/viewStretch].Load()
	for v != nil && v.at != at {
		v = v.next
	}
	return v
}

// addView returns the view for a tape index, and adds it unless another goroutine just has. Call it
// only inside the arena's Shared.
func (d *document) addView(side *arena.Arena, at int) *view {
	if v := d.findView(at); v != nil {
		return v
	}
	table := d.views.Load()
	if table == nil {
		table = &arena.Of[viewTable](side).Take(1)[0]
		table.lists = arena.Of[atomic.Pointer[view]](side).Take(len(d.Tape)/viewStretch + 1)
		d.views.Store(table)
	}
	list := &table.lists[at/viewStretch]
	v := &arena.Of[view](side).Take(1)[0]
	v.at, v.next = at, list.Load()
	list.Store(v)
	return v
}

// listChildren returns a new node with the parsed children of the container at a tape index.
func (d *document) listChildren(a *arena.Arena, at int) *node {
	n, count := &arena.Of[node](a).Take(1)[0], 0
	for entries, i := d.parsedChildren(at); i < len(entries); count++ {
		_, i = child(entries, i)
	}
	n.entries = d.appendChildren(regrow(a, n.entries, count), at)
	return n
}

func (d *document) appendChildren(dst []tape.Entry, at int) []tape.Entry {
	for entries, i := d.parsedChildren(at); i < len(entries); {
		var e tape.Entry
		e, i = child(entries, i)
		dst = append(dst, e)
	}
	return dst
}
