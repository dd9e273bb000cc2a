package dom

import (
	"strings"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/tape"
)

type action uint8

const (
	replacing action = iota
	inserting
	deleting
)

func (v Value) putGo(r route, x any, act action) error {
	if err := v.Err(); err != nil {
		return err
	}
	e, err := v.d.fromGo(x, 0)
	return v.put(r, e, err, act)
}

// put carries out every edit: it follows start from v, and there sets or inserts e, or deletes.
// failure is the error from making e, if any, which put returns with the path added.
func (v Value) put(start route, e tape.Entry, failure error, act action) error {
	switch {
	case !v.Exists():
		return v.Err()
	case !start.more():
		return newError(ErrPath, "empty path", "a value cannot replace or delete itself; edit it through its parent")
	case failure != nil:
		if err := start.check(); err != nil {
			return err
		}
		return within(start.pointer(), failure)
	}
	var buffer stepBuffer
	d, parent := v.d, v.e
	for r := start; ; {
		stop := r.next
		step, ok := r.step(&buffer)
		if !ok {
			return r.malformed()
		}
		if r.more() {
			if next := d.descend(parent, step); next != absent {
				parent = next
				continue
			}
		}
		switch kind := kinds[parent.Tag()]; {
		case kind == Object && act == replacing:
			failure = d.setMember(parent, step, r, e)
			if failure != nil {
				steps, _ := start.before(stop)
				return within(steps, failure)
			}
			return nil
		case r.more(): // The path breaks off here, and only Set creates what is missing.
		case kind == Object && act == deleting:
			if d.member(parent, step) != absent {
				n := d.mutable(parent)
				d.deleteMembers(n, step, len(n.entries))
				return nil
			}
		case kind == Array && r.syntax != literal:
			if d.editArray(parent, step, e, act) {
				return nil
			}
		}
		return editError(start, stop, !r.more(), d.value(parent), act)
	}
}

// setMember stores e under key, inside a new object for each step of rest.
func (d *document) setMember(object tape.Entry, key string, rest route, e tape.Entry) error {
	if rest.more() {
		var err error
		if e, err = d.wrap(e, rest); err != nil {
			return within(Pointer(strings.Clone(key)), err)
		}
	}
	n := d.mutable(object)
	if i := d.find(n, key, len(n.entries)); i >= 0 {
		n.replace(i+1, e)
		d.deleteMembers(n, key, i)
		return nil
	}
	k, err := d.ownString(mem.FromString(key))
	if err == nil {
		d.appendMember(n, k, e)
	}
	return err
}

// wrap returns new objects that lead along r to e.
func (d *document) wrap(e tape.Entry, r route) (tape.Entry, error) {
	var (
		buffer stepBuffer
		outer  tape.Entry
		slot   = &outer
	)
	for start := r; r.more(); {
		stop := r.next
		step, ok := r.step(&buffer)
		if !ok {
			return absent, r.malformed()
		}
		key, err := d.ownString(mem.FromString(step))
		if step == afterLast || parseIndex(step) >= 0 {
			err = newError(ErrNotFound, "no array or object for the step "+quote(step),
				"it could be an index or a key; call SetArray or SetObject first")
		}
		if err != nil {
			steps, _ := start.before(stop)
			return absent, within(steps, err)
		}
		var n *node
		*slot, n = d.ownContainer(tape.OwnObject, 1)
		n.entries = append(n.entries, key, e)
		slot = &n.entries[1]
	}
	return outer, nil
}

// editArray carries out an edit at the index that step spells. It reports false, and changes
// nothing, if step is not an index in range.
func (d *document) editArray(array tape.Entry, step string, e tape.Entry, act action) bool {
	i, length := parseIndex(step), d.value(array).Len()
	if step == afterLast {
		i = length
	}
	inRange := 0 <= i && i < length
	appends := i == length && act != deleting
	switch {
	case !inRange && !appends:
		return false
	case act == deleting:
		d.deleteElement(d.mutable(array), i)
	case act == inserting || appends:
		d.insertElement(d.mutable(array), i, e)
	default:
		d.mutable(array).replace(i, e)
	}
	return true
}

// editError returns the error for an edit that cannot take the step at stop from parent. last is
// whether that step ends the path.
func editError(r route, stop int, last bool, parent Value, act action) error {
	if err := r.check(); err != nil {
		return err
	}
	steps, step := r.before(stop)
	kind := parent.Kind()
	err := newError(ErrKind, "cannot set "+quote(step), "it is "+kind.withArticle())
	switch {
	case act == inserting && kind != Array && last:
		err.Cause, err.Hint = "cannot insert at "+quote(step), err.Hint+", not an array"
	case act == deleting || kind >= Array && r.syntax != literal:
		return missing(r, stop, parent).Err()
	}
	err.Path = steps
	return err
}
