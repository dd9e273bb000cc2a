package dom

import (
	"strconv"

	"github.com/marshalyard/yard/internal/wire/tape"
)

// Get returns the value at path, or an Invalid one whose Err says what is missing.
func (v Value) Get(path string) Value {
	if !v.Exists() {
		return v
	}
	r := newRoute(path)
	e, stop := v.d.follow(v.e, r)
	if stop >= 0 {
		return missing(r, stop, v.d.value(e))
	}
	v.e = e
	return v
}

// Has reports whether there is a value at path. Unlike Get, it does not record what is missing.
func (v Value) Has(path string) bool {
	if !v.Exists() {
		return false
	}
	_, stop := v.d.follow(v.e, newRoute(path))
	return stop < 0
}

// Field returns the member of an object whose key is exactly key.
func (v Value) Field(key string) Value {
	switch v.Kind() {
	case Invalid:
		return v
	case Object:
		if e := v.d.member(v.e, key); e != absent {
			return v.d.value(e)
		}
	}
	return missing(keyRoute(key), 0, v)
}

// Index returns element i of an array.
func (v Value) Index(i int) Value {
	switch v.Kind() {
	case Invalid:
		return v
	case Array:
		if e := v.d.element(v.e, i); e != absent {
			return v.d.value(e)
		}
	}
	var digits [20]byte
	return missing(route{path: string(strconv.AppendInt(digits[:0], int64(i), 10)), syntax: index}, 0, v)
}

// absent is the entry that a look-up returns if it finds nothing.
const absent tape.Entry = 0

// follow returns the value at the end of r, and -1. If it cannot get there, it
// returns the last value that it reached and where the step from there starts.
func (d *document) follow(e tape.Entry, r route) (last tape.Entry, stop int) {
	var buffer stepBuffer
	for r.more() {
		stop = r.next
		step, ok := r.step(&buffer)
		if !ok {
			return e, stop
		}
		next := d.descend(e, step)
		if next == absent {
			return e, stop
		}
		e = next
	}
	return e, -1
}

// descend returns the child of e that one step of a path names, or absent.
func (d *document) descend(e tape.Entry, step string) tape.Entry {
	switch kinds[e.Tag()] {
	case Object:
		return d.member(e, step)
	case Array:
		return d.element(e, parseIndex(step))
	default:
		return absent
	}
}

// Up to these sizes, walking the tape is faster than keeping a view.
const (
	fewMembers  = 128
	fewElements = 32
)

// member returns the value of the last member with the key, or absent.
func (d *document) member(object tape.Entry, key string) tape.Entry {
	n := d.node(object)
	if n == nil && d.detail(object).Count() > fewMembers {
		n = d.view(object.Offset())
	}
	if n != nil {
		if i := d.find(n, key, len(n.entries)); i >= 0 {
			return n.entries[i+1]
		}
		return absent
	}
	// The last of repeated keys counts, so there is no stopping at a match.
	found := absent
	entries, i := d.parsedChildren(object.Offset())
	for {
		i = skipOtherLengths(entries, i, len(key))
		if i >= len(entries) {
			return found
		}
		var k, e tape.Entry
		k, i = child(entries, i)
		e, i = child(entries, i)
		if d.hasText(k, key) {
			found = e
		}
	}
}

// skipOtherLengths passes over the members on the tape whose key cannot be one of
// the given length. It makes no calls, so it runs in registers.
func skipOtherLengths(entries []tape.Entry, i, length int) int {
	for uint(i+1) < uint(len(entries)) && entries[i].Size() != length && entries[i].Tag() == tape.String {
		if e := entries[i+1]; e.Wide() {
			i += e.Size() - 1
		}
		i += 2
	}
	return i
}

// hasText reports whether the key k, which may be deleted, is key.
func (d *document) hasText(k tape.Entry, key string) bool {
	if k.Tag() == tape.String {
		return string(d.plainText(k)) == key
	}
	return k != deleted && string(d.text(k)) == key
}

// mayEqual quickly rules out the parsed strings of another length.
func mayEqual(k tape.Entry, key string) bool { return k.Size() == len(key) || k.Tag() != tape.String }

// element returns the element with the index nth, or absent if that is out of range.
func (d *document) element(array tape.Entry, nth int) tape.Entry {
	n := d.node(array)
	if n == nil {
		count := d.detail(array).Count()
		entries, i := d.parsedChildren(array.Offset())
		switch {
		case nth < 0 || nth >= count:
			return absent
		case len(entries)-i == count:
			return entries[i+nth] // Every element takes one entry.
		case nth > fewElements:
			n = d.view(array.Offset())
		}
		if n == nil {
			for range nth {
				_, i = child(entries, i)
			}
			e, _ := child(entries, i)
			return e
		}
	}
	if nth < 0 || nth >= len(n.entries) {
		return absent
	}
	return n.entries[nth]
}
