package dom

import (
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// Walk iterates over v and every value inside it, in the order of the text: a container comes
// before its children, and every repeat of a key is visited. For an Invalid value it yields nothing.
//
// The Cursor says where the value is, and can replace it. The loop may also edit the document as a
// loop over Members or Elements may.
func (v Value) Walk() iter.Seq2[*Cursor, Value] {
	return func(yield func(*Cursor, Value) bool) {
		if !v.Exists() {
			return
		}
		c := cursors.Get().(*Cursor)
		c.value = v
		for yield(c, c.value) && c.advance() {
		}
		c.release()
	}
}

// A Cursor is the place that a Walk has reached. It is valid only in the body of the loop.
type Cursor struct {
	value  Value
	levels []level // It has the containers around the value, from the outermost.
	skip   bool    // It says whether to pass over the value's children.
}

// A level is a container that a walk is inside.
type level struct {
	container tape.Entry
	entries   []tape.Entry
	next      int        // This is the index in entries of the next child.
	position  int        // It counts the children before the current one, deleted members included.
	key       tape.Entry // This is the current child's key, or absent in an array.
	iteration iteration
}

var cursors = sync.Pool{New: func() any { return new(Cursor) }}

// advance moves to the next value, and reports whether there is one.
func (c *Cursor) advance() bool {
	kind := c.value.Kind()
	if kind == Invalid {
		return false // The loop has reset the arena.
	}
	if kind >= Array && !c.skip {
		c.enter(kind)
	}
	c.skip = false
	for len(c.levels) > 0 {
		l := &c.levels[len(c.levels)-1]
		if l.next == len(l.entries) {
			c.leave()
			continue
		}
		l.position++
		if kinds[l.container.Tag()] == Object {
			l.key, l.next = child(l.entries, l.next)
			if l.key == deleted {
				l.next++ // Skip the deleted member's value.
				continue
			}
		}
		c.value.e, l.next = child(l.entries, l.next)
		return true
	}
	return false
}

func (c *Cursor) enter(kind Kind) {
	v := c.value
	l := level{container: v.e, position: -1}
	if n := v.d.node(v.e); n != nil {
		l.entries = l.iteration.begin(v, kind)
		l.position += n.leadingHoles
	} else {
		l.entries, l.next = v.d.parsedChildren(v.e.Offset())
	}
	c.levels = append(c.levels, l)
}

func (c *Cursor) leave() {
	l := &c.levels[len(c.levels)-1]
	if l.iteration.node != nil {
		l.iteration.end()
	}
	*l = level{}
	c.levels = c.levels[:len(c.levels)-1]
}

func (c *Cursor) release() {
	for len(c.levels) > 0 {
		c.leave()
	}
	c.value, c.skip = Value{}, false
	if cap(c.levels) <= MaxDepth {
		cursors.Put(c)
	}
}

// Depth returns the number of containers between the start of the walk and the value.
func (c *Cursor) Depth() int { return len(c.levels) }

// Parent returns the container that holds the value. At the start of the walk it is Invalid.
func (c *Cursor) Parent() Value {
	if len(c.levels) == 0 {
		return Value{}
	}
	parent := c.value
	parent.e = c.levels[len(c.levels)-1].container
	return parent
}

// Key returns the value's key, borrowed like the result of Bytes, or nil if its parent is not an object.
func (c *Cursor) Key() []byte {
	if c.Parent().Kind() != Object {
		return nil
	}
	return c.value.d.text(c.levels[len(c.levels)-1].key)
}

// Index returns the index that the value had when the walk entered its array, or -1 if its parent
// is not an array.
func (c *Cursor) Index() int {
	if c.Parent().Kind() != Array {
		return -1
	}
	return c.levels[len(c.levels)-1].position
}

// Path returns the JSON Pointer from the start of the walk to the value. It allocates.
func (c *Cursor) Path() string {
	if !c.value.Exists() {
		return ""
	}
	var path strings.Builder
	for i := range c.levels {
		if l := &c.levels[i]; l.key == absent {
			path.WriteString("/" + strconv.Itoa(l.position))
		} else {
			path.WriteString(display.PointerStep(string(c.value.d.text(l.key))))
		}
	}
	return path.String()
}

// SkipChildren keeps the walk out of the value.
func (c *Cursor) SkipChildren() { c.skip = true }

// Set replaces the value with a copy of x, which is converted as by Value.Set. The walk enters
// neither the old value nor the new one. Other repeats of the value's key stay as they are.
//
// It is an error to replace the value at which the walk started, or one that the loop has deleted
// or shifted.
func (c *Cursor) Set(x any) error {
	if err := c.value.Err(); err != nil {
		return err
	}
	if len(c.levels) == 0 {
		return newError(ErrPath, "empty path", "a value cannot replace itself; edit it through its parent")
	}
	d, l := c.value.d, &c.levels[len(c.levels)-1]
	e, err := d.fromGo(x, 0)
	if err != nil {
		return within(c.Path(), err)
	}
	n := d.mutable(l.container)
	i := c.slot(n, l)
	if i < 0 {
		return within(c.Path(), newError(ErrNotFound, "the value is no longer", "the loop has deleted or shifted it"))
	}
	n.replace(i, e)
	c.value.e, c.skip = e, true
	return nil
}

// slot returns the index of the value in its parent's entries, or -1 if it cannot be found.
func (c *Cursor) slot(n *node, l *level) int {
	if !n.object {
		if l.position < len(n.entries) && n.entries[l.position] == c.value.e {
			return l.position
		}
		return -1
	}
	i := 2 * l.position
	if i < len(n.entries) && n.entries[i] == l.key {
		return i + 1
	}
	// Deletions have closed up the members. No two keys share an entry, so the right repeat can be told.
	d := c.value.d
	key := string(d.text(l.key))
	for i = d.find(n, key, len(n.entries)); i >= 0; i = d.find(n, key, i) {
		if n.entries[i] == l.key {
			return i + 1
		}
	}
	return -1
}
