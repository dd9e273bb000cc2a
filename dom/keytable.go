package dom

import (
	"hash/maphash"
	"math/bits"

	"github.com/marshalyard/yard/arena"
)

// seed is random, so that no input can choose keys that collide.
var seed = maphash.MakeSeed()

// A keyTable is a chained hash table of an object's members. Each chain runs from
// the last member to the first. A link is the index of a value's entry, so 0 ends it.
type keyTable struct {
	heads []uint32
	next  []uint32 // It has one link for each member.
}

const (
	// Building a table costs about as much as this many scans of the keys.
	scansBeforeTable = 12
	// An object with no more keys than this is always scanned.
	fewKeys = 32
)

// find returns the index of the last key in n.entries[:limit] that equals key, or -1.
// limit is the length of the entries, or the index of a later key that equals key.
func (d *document) find(n *node, key string, limit int) int {
	if t := d.keyTable(n); t != nil {
		var link uint32
		if limit < len(n.entries) {
			link = t.next[limit/2]
		} else {
			link = t.heads[maphash.String(seed, key)&uint64(len(t.heads)-1)]
		}
		for ; link != 0; link = t.next[link/2] {
			if k := n.entries[link-1]; mayEqual(k, key) && d.hasText(k, key) {
				return int(link - 1)
			}
		}
		return -1
	}
	for i := limit - 2; i >= 0; i -= 2 {
		if k := n.entries[i]; mayEqual(k, key) && d.hasText(k, key) {
			return i
		}
	}
	return -1
}

// keyTable returns n's table, which it builds once enough look-ups have gone without one. It
// returns nil if the caller should scan the keys.
func (d *document) keyTable(n *node) *keyTable {
	if len(n.entries) <= 2*fewKeys {
		return nil
	}
	if t := n.table.Load(); t != nil {
		return t
	}
	scans := n.scans.Add(1)
	if scans <= scansBeforeTable {
		return nil
	}
	d.arena.Shared(func(side *arena.Arena) {
		if n.table.Load() == nil {
			n.table.Store(d.newKeyTable(side, n))
		}
	})
	return n.table.Load()
}

func (d *document) newKeyTable(a *arena.Arena, n *node) *keyTable {
	t := &arena.Of[keyTable](a).Take(1)[0]
	links := arena.Of[uint32](a)
	// Leave room to double, if the node has it.
	members := min(cap(n.entries)/2, len(n.entries))
	t.heads = links.Make(1 << bits.Len(uint(members)))
	t.next = links.Take(members)
	for i := 0; i < len(n.entries); i += 2 {
		if k := n.entries[i]; k != deleted {
			t.add(d.text(k), i)
		}
	}
	return t
}

// add links in the member whose key is at entry i, which must come after all that the table has.
func (t *keyTable) add(key []byte, i int) {
	head := &t.heads[maphash.Bytes(seed, key)&uint64(len(t.heads)-1)]
	t.next[i/2], *head = *head, uint32(i+1)
}

// remove unlinks the member whose key is at entry i, which must be in the table.
func (t *keyTable) remove(key string, i int) {
	link := &t.heads[maphash.String(seed, key)&uint64(len(t.heads)-1)]
	for *link != uint32(i+1) {
		link = &t.next[*link/2]
	}
	*link = t.next[i/2]
}
