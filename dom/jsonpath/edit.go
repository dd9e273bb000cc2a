package jsonpath

import (
	"cmp"
	"slices"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
)

// Replace puts a copy of x, which is converted as by dom's Set, in the place of each value that the
// query selects. It returns how many different values that was, counting those inside another.
//
// It finds all of them before it changes any, so after an error the document is as it was, unless the
// copies have taken it past dom.MaxSize. An edit never passes over a value in silence. So these are
// errors, though Select allows them:
//
//   - The query is $, since the root has no parent in which to replace it.
//   - The query fails CheckPatterns.
//   - A filter reads the value of a key that is repeated with different values.
//   - The query leads into a value for which IsOpaque is true.
func (q *Query) Replace(root dom.Value, x any) (int, error) {
	e := newEvaluator(root, listTargets)
	defer e.release()
	replacement, err := e.holdReplacement(x)
	if err != nil {
		return 0, err
	}
	if err := e.findTargets(q); err != nil {
		return 0, err
	}
	// One copy is the caller's own, but a query can multiply it.
	copies := int64(max(len(e.targets)-1, 0))
	if !e.addResults(copies * (sizeOf(replacement) - 1)) {
		return 0, e.err
	}
	return e.change(func(parent dom.Value, positions []int) error { return parent.SetAt(positions, replacement) })
}

// Delete removes each value that the query selects from its array or object. Indexes refer to the
// document as it was before. The count and the errors are as for Replace.
func (q *Query) Delete(root dom.Value) (int, error) {
	e := newEvaluator(root, listTargets)
	defer e.release()
	if err := e.findTargets(q); err != nil {
		return 0, err
	}
	return e.change(dom.Value.DeleteAt)
}

// An edit holds the values that a query is about to replace or delete.
type edit struct {
	targets []target
	// parents numbers the containers of the targets, so that sorting brings the children of each together.
	parents   map[dom.Value]int
	positions []int

	scratch *arena.Arena // It holds the replacement.
	// scratchSize is the size of what scratch holds, in the units of the limits.
	scratchSize int64
}

type target struct {
	parent           dom.Value
	number, position int // The number is the parent's.
}

func (e *edit) resetEdit() {
	clear(e.targets)
	clear(e.parents)
	e.targets = e.targets[:0]
	if e.scratchSize > 0 {
		e.scratch.Reset()
		e.scratchSize = 0
	}
}

// holdReplacement returns x as a value that the edit itself cannot change.
func (e *edit) holdReplacement(x any) (dom.Value, error) {
	if v, ok := x.(dom.Value); ok && v.Exists() && v.Kind() < dom.Array {
		return v, nil
	}
	v, err := dom.New(e.scratch, x)
	e.scratchSize = sizeOf(v)
	if err != nil {
		e.scratch = arena.New() // The part that was copied is of unknown size.
	}
	return v, err
}

func (e *edit) addTarget(s step) {
	e.targets = append(e.targets, target{parent: s.parent, position: s.position})
}

// sortTargets orders the targets by parent and position, and drops repeats.
func (e *edit) sortTargets() {
	for i := range e.targets {
		t := &e.targets[i]
		number, known := e.parents[t.parent]
		if !known {
			number = len(e.parents)
			e.parents[t.parent] = number
		}
		t.number = number
	}
	slices.SortFunc(e.targets, func(a, b target) int { return cmp.Or(a.number-b.number, a.position-b.position) })
	e.targets = slices.Compact(e.targets)
}

// findTargets lists each selected value once, in order of parent and position.
func (e *evaluator) findTargets(q *Query) error {
	if q.badPattern != nil {
		return q.badPattern
	}
	if slices.ContainsFunc(q.paths, func(segments []segment) bool { return len(segments) == 0 }) {
		return fault.New(format, dom.ErrPath, "the query $ selects the root", "an edit needs a value inside it, such as $.*")
	}
	if err := e.run(q); err != nil {
		return err
	}
	if len(e.targets) > 1 {
		e.sortTargets()
	}
	return nil
}

// change calls apply once for each container that has targets, and returns the number of targets.
func (e *edit) change(apply func(parent dom.Value, positions []int) error) (int, error) {
	for done := 0; done < len(e.targets); done += len(e.positions) {
		parent := e.targets[done].parent
		e.positions = e.positions[:0]
		for _, t := range e.targets[done:] {
			if t.parent != parent {
				break
			}
			e.positions = append(e.positions, t.position)
		}
		if err := apply(parent, e.positions); err != nil {
			return done, err
		}
	}
	return len(e.targets), nil
}

// onlyMember is member for a filter in an edit. It fails if the name is repeated with different
// values, since the filter might then pass over something that another reader would have it select.
func (e *evaluator) onlyMember(object dom.Value, name string) (found dom.Value) {
	if !e.spendOnKeys(object.Len(), name) {
		return found
	}
	for key, child := range object.Members() {
		if string(key) != name {
			continue
		}
		if found.Exists() && e.relateValues(found, child) != equal {
			e.fail(e.errorHere(dom.ErrPath, `the key "`+display.Excerpt(name)+`" is repeated with different values`,
				"the filter cannot tell which one you mean"))
		}
		found = child
	}
	return found
}

func (e *evaluator) opaqueError() error {
	return e.errorHere(dom.ErrUnsupported, "a tagged container or a key that is not text",
		"a query cannot see into it, so the edit could miss a value")
}

// errorHere returns an error whose path is the trail.
func (e *evaluator) errorHere(class error, cause, hint string) error {
	err := fault.New(format, class, cause, hint)
	err.Path = Node{place: e.place(len(e.trail))}.Pointer()
	return err
}
