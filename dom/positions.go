package dom

import (
	"fmt"

	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// SetAt replaces some children of an array or object, each with its own copy of x. A position
// counts the children from 0, as Elements and Members yield them, and the positions must increase.
// Unlike a path, a position tells the members with a repeated key apart.
func (v Value) SetAt(positions []int, x Value) error {
	if err := v.checkPositions(positions); err != nil || len(positions) == 0 {
		return err
	}
	// The copies come first, since x may be part of v, and a failure must change nothing.
	var few [8]tape.Entry
	copies := few[:0]
	for range positions {
		e, err := v.d.fromValue(x, 0)
		if err != nil {
			return err
		}
		copies = append(copies, e)
	}
	n := v.d.withoutHoles(v.e)
	for i, position := range positions {
		n.replace((position+1)*n.stride()-1, copies[i])
	}
	return nil
}

// DeleteAt removes the children of an array or object that are at the positions, which are as for
// SetAt. It takes linear time, however many there are.
func (v Value) DeleteAt(positions []int) error {
	if err := v.checkPositions(positions); err != nil || len(positions) == 0 {
		return err
	}
	n := v.d.withoutHoles(v.e)
	v.d.copyIfIterating(n)
	stride := n.stride()
	n.markChanged(positions[0]*stride, (positions[len(positions)-1]+1)*stride)
	kept := n.entries[:positions[0]*stride]
	for i, position := range positions {
		end := len(n.entries)
		if i+1 < len(positions) {
			end = positions[i+1] * stride
		}
		kept = append(kept, n.entries[(position+1)*stride:end]...)
	}
	n.entries = kept
	n.table.Store(nil)
	return nil
}

func (v Value) checkPositions(positions []int) error {
	if v.Kind() < Array {
		return v.notA("an array or an object")
	}
	previous, length := -1, v.Len()
	for _, position := range positions {
		if position < 0 || position >= length {
			return newError(ErrNotFound, fmt.Sprintf("no child at position %d", position), fmt.Sprintf("the length is %d", length))
		}
		if position <= previous {
			return newError(ErrPath, fmt.Sprintf("position %d after %d", position, previous), "the positions must increase")
		}
		previous = position
	}
	return nil
}

// withoutHoles returns a container's node, in which a child's position gives its entries.
func (d *document) withoutHoles(container tape.Entry) *node {
	n := d.mutable(container)
	if n.holes > 0 {
		d.copyIfIterating(n)
		n.closeHoles()
	}
	return n
}

// IsOpaque reports whether v, from CBOR or MessagePack, has children that no path can name. That is
// so for a tag around an array or a map, and for a map with a key that is a byte string, a tagged
// value or a container. It does not look into v's children.
func (v Value) IsOpaque() bool {
	if !v.Exists() || v.d.edits == nil || !v.d.edits.hasNonJSON {
		return false
	}
	switch v.e.Tag() {
	case tape.OwnExtension:
		return v.d.wrapsContainer(v.e)
	case tape.OwnObject:
		entries := v.d.node(v.e).entries
		for i := 0; i < len(entries); i += 2 {
			if entries[i].Tag() == tape.OwnExtension && v.d.mayHoldText(entries[i]) {
				return true
			}
		}
	}
	return false
}

// wrapsContainer reports whether an extension is an array or a map inside any number of tags.
func (d *document) wrapsContainer(extension tape.Entry) bool {
	from, item := d.encoded(extension)
	h, next, _ := from.Head(item, 0)
	for h.Kind == binwire.Tag {
		h, next, _ = from.Head(item, next)
	}
	return h.Kind == binwire.Array || h.Kind == binwire.Map
}

func (d *document) mayHoldText(extension tape.Entry) bool {
	from, item := d.encoded(extension)
	h, _, _ := from.Head(item, 0)
	return binwire.Bytes <= h.Kind && h.Kind <= binwire.Tag
}
