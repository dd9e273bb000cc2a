package dom

import (
	"slices"

	"github.com/marshalyard/yard/internal/wire/tape"
)

// A rope stands in for a large array while a patch inserts and deletes all over it. It is a B-tree
// that counts its elements, so each change takes logarithmic time. It lasts for only one patch, and
// so never merges the parts that deletions leave small.
type rope struct {
	length   int
	elements []tape.Entry // Only a leaf has them.
	parts    []*rope      // A leaf has none.
}

// A rope that outgrows one of these is split in two.
const (
	ropeElements = 256
	ropeParts    = 32
)

// newRope returns a rope with a copy of the elements.
func newRope(elements []tape.Entry) *rope {
	r := &rope{length: len(elements)}
	if len(elements) <= ropeElements {
		r.elements = slices.Clone(elements)
		return r
	}
	size := ropeElements
	for size <= (len(elements)-1)/ropeParts {
		size *= ropeParts
	}
	for part := range slices.Chunk(elements, size) {
		r.parts = append(r.parts, newRope(part))
	}
	return r
}

// partAt returns which part holds index i, and the index within that part. The last part also
// takes the index after the end.
func (r *rope) partAt(i int) (part, rest int) {
	for part < len(r.parts)-1 && i >= r.parts[part].length {
		i -= r.parts[part].length
		part++
	}
	return part, i
}

// at returns the place of element i.
func (r *rope) at(i int) *tape.Entry {
	if r.parts == nil {
		return &r.elements[i]
	}
	part, rest := r.partAt(i)
	return r.parts[part].at(rest)
}

func (r *rope) delete(i int) {
	r.length--
	if r.parts == nil {
		r.elements = slices.Delete(r.elements, i, i+1)
		return
	}
	part, rest := r.partAt(i)
	r.parts[part].delete(rest)
}

func (r *rope) insert(i int, e tape.Entry) {
	if right := r.insertAndSplit(i, e); right != nil {
		left := *r
		*r = rope{length: left.length + right.length, parts: []*rope{&left, right}}
	}
}

// insertAndSplit inserts e. If r grows too large, it gives up its second half and returns that.
func (r *rope) insertAndSplit(i int, e tape.Entry) *rope {
	r.length++
	if r.parts == nil {
		r.elements = slices.Insert(r.elements, i, e)
	} else {
		part, rest := r.partAt(i)
		if right := r.parts[part].insertAndSplit(rest, e); right != nil {
			r.parts = slices.Insert(r.parts, part+1, right)
		}
	}
	var right *rope
	switch {
	case len(r.elements) > ropeElements:
		right = newRope(r.elements[ropeElements/2:])
		r.elements = r.elements[:ropeElements/2]
	case len(r.parts) > ropeParts:
		right = &rope{parts: slices.Clone(r.parts[ropeParts/2:])}
		r.parts = r.parts[:ropeParts/2]
		for _, part := range right.parts {
			right.length += part.length
		}
	default:
		return nil
	}
	r.length -= right.length
	return right
}

func (r *rope) appendTo(dst []tape.Entry) []tape.Entry {
	for _, part := range r.parts {
		dst = part.appendTo(dst)
	}
	return append(dst, r.elements...)
}
