package jsonpath

import (
	"sync"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/mem"
)

// A goal says what an evaluator does with each value that it selects.
type goal uint8

const (
	findFirst goal = iota
	countAll
	listValues
	listNodes
	listTargets // A target is a value to replace or delete.
)

// An evaluator runs one query. It takes each value through all the remaining segments before it goes
// on to the next value. That gives the RFC's order, and needs no list between two segments.
//
// Its methods report whether to go on. After a false, err says whether the cause was a failure.
type evaluator struct {
	root    dom.Value
	goal    goal
	editing bool // Unlike the goal, it stays the same inside a filter.
	err     error
	budget

	found  tally
	values []dom.Value
	nodes  []Node
	trail  []step // It leads from the root to the current value, if the goal needs that.
	edit

	// absolute has the result of each query from $ inside a filter, which is the same for every value.
	absolute map[*subquery]tally
	patterns map[*patternCall]recentPattern

	// These hold a count while it is compared with a number.
	numbers *arena.Arena
	digits  [20]byte
}

// A tally sums up the values that a query has selected.
type tally struct {
	count int
	last  dom.Value
}

// A step leads from a container to one of its children.
type step struct {
	parent   dom.Value
	position int    // It is unknown for a member that a query reads by name.
	key      []byte // It is borrowed from the document or the query.
	place    *place // It is made when a node first needs it.
}

var evaluators = sync.Pool{New: func() any {
	return &evaluator{
		edit:     edit{parents: map[dom.Value]int{}, scratch: arena.New()},
		absolute: map[*subquery]tally{},
		patterns: map[*patternCall]recentPattern{},
		numbers:  arena.New(),
	}
}}

func newEvaluator(root dom.Value, g goal) *evaluator {
	e := evaluators.Get().(*evaluator)
	e.root, e.goal, e.editing = root, g, g == listTargets
	e.budget = budget{stepsLeft: BaseSteps, resultsLeft: BaseResults}
	return e
}

// release returns e to the pool, with no reference to the document. One that has grown large is dropped.
func (e *evaluator) release() {
	const most = 1024
	if max(cap(e.trail), cap(e.targets), len(e.absolute), len(e.patterns)) > most || e.scratchSize > most {
		return
	}
	e.root, e.err, e.found, e.values, e.nodes = dom.Value{}, nil, tally{}, nil, nil
	clear(e.absolute)
	clear(e.patterns)
	e.resetEdit()
	evaluators.Put(e)
}

func (e *evaluator) run(q *Query) error {
	e.err = e.root.Err()
	for _, segments := range q.paths {
		if e.err == nil {
			e.follow(segments, e.root)
		}
	}
	return e.err
}

// fail records the first error, and returns false. It empties the budget, so that every loop stops.
func (e *evaluator) fail(err error) bool {
	e.stepsLeft = -1
	if e.err == nil {
		e.err = err
	}
	return false
}

// follow takes v through the segments.
func (e *evaluator) follow(segments []segment, v dom.Value) bool {
	if len(segments) == 0 {
		return e.keep(v)
	}
	if e.editing && v.IsOpaque() {
		return e.fail(e.opaqueError())
	}
	if v.Kind() < dom.Array {
		return true
	}
	s := &segments[0]
	if e.editing && s.descendant && len(s.selectors) == 1 && s.selectors[0].kind == nameSelector && v.Kind() == dom.Object {
		return e.descendForName(segments, v)
	}
	for i := range s.selectors {
		if !e.spend(1) || !e.apply(&s.selectors[i], v, segments[1:]) {
			return false
		}
	}
	return !s.descendant || e.descend(segments, v)
}

// enter takes the child that a step leads to through the segments.
func (e *evaluator) enter(s step, child dom.Value, segments []segment) bool {
	if e.goal < listNodes {
		return e.follow(segments, child)
	}
	last := len(e.trail)
	e.trail = append(e.trail, s)
	goOn := e.follow(segments, child)
	e.trail[last] = step{}
	e.trail = e.trail[:last]
	return goOn
}

// descend applies a descendant segment, which is the first of segments, to the children of v.
func (e *evaluator) descend(segments []segment, v dom.Value) bool {
	if !e.spend(v.Len()) {
		return false
	}
	// An extension has no children, but an edit has to see whether it hides any.
	position := 0
	if v.Kind() == dom.Array {
		for child := range v.Elements() {
			if child.Kind() >= dom.Extension && !e.enter(step{parent: v, position: position}, child, segments) {
				return false
			}
			position++
		}
		return true
	}
	for key, child := range v.Members() {
		if child.Kind() >= dom.Extension && !e.enter(step{parent: v, position: position, key: key}, child, segments) {
			return false
		}
		position++
	}
	return true
}

// descendForName is follow for the usual redaction, a segment such as ..password. An edit needs no
// order, so one loop over an object can both select and descend.
func (e *evaluator) descendForName(segments []segment, object dom.Value) bool {
	name := segments[0].selectors[0].name
	if !e.spend(object.Len()) || !e.spendOnKeys(object.Len(), name) {
		return false
	}
	position := 0
	for key, child := range object.Members() {
		if string(key) == name && !e.enter(step{parent: object, position: position, key: key}, child, segments[1:]) {
			return false
		}
		if child.Kind() >= dom.Extension && !e.enter(step{parent: object, position: position, key: key}, child, segments) {
			return false
		}
		position++
	}
	return true
}

// apply takes the children of the container v that s selects through the rest of the segments.
func (e *evaluator) apply(s *selector, v dom.Value, rest []segment) bool {
	isArray := v.Kind() == dom.Array
	switch {
	case s.kind == nameSelector && !isArray:
		return e.selectName(s.name, v, rest)
	case s.kind == indexSelector && isArray:
		child, position := element(v, s.index)
		return !child.Exists() || e.enter(step{parent: v, position: position}, child, rest)
	case s.kind == sliceSelector && isArray:
		return e.selectSlice(s.slice, v, rest)
	case s.kind == wildcardSelector || s.kind == filterSelector:
		return e.selectChildren(s.filter, v, rest)
	}
	return true
}

func (e *evaluator) selectName(name string, object dom.Value, rest []segment) bool {
	if !e.editing {
		child := e.member(object, name)
		if !child.Exists() {
			return e.err == nil
		}
		return e.enter(step{parent: object, key: mem.FromString(name)}, child, rest)
	}
	if !e.spendOnKeys(object.Len(), name) {
		return false
	}
	position := 0
	for key, child := range object.Members() {
		if string(key) == name && !e.enter(step{parent: object, position: position, key: key}, child, rest) {
			return false
		}
		position++
	}
	return true
}

// member returns the last member of an object that has the name, or the zero Value.
func (e *evaluator) member(object dom.Value, name string) (found dom.Value) {
	// Field indexes a large object. For a small one, a loop spares it the record of what is missing.
	const few = 128
	length := object.Len()
	if !e.spendOnKeys(min(length, few), name) {
		return found
	}
	if length > few {
		return object.Field(name)
	}
	for key, child := range object.Members() {
		if string(key) == name {
			found = child
		}
	}
	return found
}

// element returns the element of an array at an index that may be negative, and its position. If there
// is none, it returns the zero Value.
func element(array dom.Value, index int64) (dom.Value, int) {
	length := int64(array.Len())
	index = fromStart(index, length)
	if index < 0 || index >= length {
		return dom.Value{}, 0
	}
	return array.Index(int(index)), int(index)
}

func (e *evaluator) selectSlice(s slice, array dom.Value, rest []segment) bool {
	first, stop, stride := s.indexes(int64(array.Len()))
	for i := first; stride > 0 && i < stop || stride < 0 && i > stop; i += stride {
		if !e.spend(1) || !e.enter(step{parent: array, position: int(i)}, array.Index(int(i)), rest) {
			return false
		}
	}
	return true
}

// selectChildren selects the children of v that pass the filter, or all of them if it is nil.
func (e *evaluator) selectChildren(filter test, v dom.Value, rest []segment) bool {
	position := -1
	offer := func(key []byte, child dom.Value) bool {
		position++
		passes := filter == nil || filter.holds(e, child)
		if !e.spend(1) {
			return false
		}
		return !passes || e.enter(step{parent: v, position: position, key: key}, child, rest)
	}
	for child := range v.Elements() {
		if !offer(nil, child) {
			return false
		}
	}
	for key, child := range v.Members() {
		if !offer(key, child) {
			return false
		}
	}
	return true
}

// keep records a value that has passed the last segment.
func (e *evaluator) keep(v dom.Value) bool {
	if e.goal <= countAll {
		e.found = tally{count: e.found.count + 1, last: v}
		return e.goal == countAll
	}
	if !e.addResults(1) {
		return false
	}
	switch e.goal {
	case listValues:
		e.values = append(e.values, v)
	case listNodes:
		e.nodes = append(e.nodes, Node{Value: v, place: e.place(len(e.trail))})
	default:
		e.addTarget(e.trail[len(e.trail)-1])
	}
	return e.err == nil
}

// place returns the place that the first steps of the trail lead to.
func (e *evaluator) place(steps int) *place {
	if steps == 0 {
		return nil
	}
	s := &e.trail[steps-1]
	if s.place == nil {
		s.place = &place{parent: e.place(steps - 1), index: s.position}
		if s.parent.Kind() == dom.Object {
			s.place.key, s.place.index = string(s.key), -1
		}
		// The copy of a key takes memory, as results do. If that is too much, the caller sees e.err.
		e.addResults(int64(len(s.key) / bytesPerStep))
	}
	return s.place
}
