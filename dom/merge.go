package dom

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// MergePatch applies a JSON Merge Patch (RFC 7396) to v. If patch is an object, each of its members
// is merged into v's member with that key, and a null deletes that member. Any other patch replaces
// v, as Patch describes. Members keep their places, and new ones go at the end. If the patch
// repeats a key, only the last repeat counts.
//
// It copies what it takes from patch, so one patch can serve many documents at once. If it returns
// an error it has changed nothing.
func (v *Value) MergePatch(patch Value) error {
	patch, err := v.preparePatch(patch)
	if err != nil {
		return err
	}
	t := v.d.begin()
	root, err := t.merge(v.e, patch.d, patch.e, 0)
	return t.end(v, root, err)
}

// preparePatch checks that v and the patch are valid, and returns a patch that edits to v cannot reach.
func (v *Value) preparePatch(patch Value) (Value, error) {
	if err := v.Err(); err != nil {
		return Value{}, err
	}
	if err := patch.Err(); err != nil {
		return Value{}, newError(err, "no patch to apply", err.Error())
	}
	if patch.d == v.d {
		return New(v.d.arena, patch)
	}
	return patch, nil
}

// merge returns the result of merging a patch, which is in the document from, into a target that
// may be absent. If both are objects it edits the target, and returns that.
func (t *transaction) merge(target tape.Entry, from *document, patch tape.Entry, depth int) (tape.Entry, error) {
	d := t.d
	switch {
	case kinds[patch.Tag()] != Object:
		return d.fromEntry(from, patch, depth)
	case depth >= MaxDepth:
		return absent, fault.TooDeep(format, MaxDepth)
	case kinds[target.Tag()] != Object:
		target, _ = d.ownContainer(tape.OwnObject, from.value(patch).Len())
	}
	for entries, i := from.children(patch); i < len(entries); {
		var key, value tape.Entry
		key, i = child(entries, i)
		value, i = child(entries, i)
		if key == deleted || from.isShadowed(patch, from.text(key), value) {
			continue
		}
		if err := t.mergeMember(target, from, key, value, depth+1); err != nil {
			return absent, withinChild(string(from.text(key)), err)
		}
	}
	return target, nil
}

// mergeMember merges one member of a patch into an object.
func (t *transaction) mergeMember(object tape.Entry, from *document, key, patch tape.Entry, depth int) error {
	d, name := t.d, mem.String(from.text(key))
	old := d.member(object, name)
	if patch.Tag() == tape.Null {
		if old != absent {
			n := d.mutable(object)
			t.deleteMembers(n, name, len(n.entries))
		}
		return nil
	}
	merged, err := t.merge(old, from, patch, depth)
	if err != nil {
		return err
	}
	if old != absent {
		// This is needed even if merged is old, so that no earlier repeat keeps what the patch deletes.
		t.replaceMember(d.mutable(object), name, merged)
		return nil
	}
	key, err = d.ownToken(from, key)
	if err != nil {
		return err
	}
	t.appendMember(d.mutable(object), key, merged)
	return nil
}
