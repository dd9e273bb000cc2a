package jsonpath

import (
	"errors"
	"unicode/utf8"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/fault"
)

// A test is an expression of the RFC's LogicalType. current is what @ stands for. If it fails, it sets
// e.err, and its result means nothing.
type test interface {
	holds(e *evaluator, current dom.Value) bool
}

// An operand is an expression of the RFC's ValueType. It fails as a test does.
type operand interface {
	evaluate(e *evaluator, current dom.Value) value
}

// A value is the result of an operand: part of a document, a literal or a count. The zero value is the
// RFC's Nothing.
type value struct {
	dom.Value
	count   int
	isCount bool
}

func countOf(n int) value { return value{count: n, isCount: true} }

type (
	anyOf []test
	allOf []test
	not   struct{ test }
)

func (tests anyOf) holds(e *evaluator, current dom.Value) bool {
	for _, t := range tests {
		if !e.spend(1) || t.holds(e, current) {
			return true
		}
	}
	return false
}

func (tests allOf) holds(e *evaluator, current dom.Value) bool {
	for _, t := range tests {
		if !e.spend(1) || !t.holds(e, current) {
			return false
		}
	}
	return true
}

func (n not) holds(e *evaluator, current dom.Value) bool {
	return e.spend(1) && !n.test.holds(e, current)
}

type literal struct{ dom.Value }

func (l literal) evaluate(*evaluator, dom.Value) value { return value{Value: l.Value} }

// A subquery is a query inside a filter. As a test, it holds if it selects anything.
type subquery struct {
	absolute bool // It starts from $, and not from @.
	segments []segment
}

func (q *subquery) holds(e *evaluator, current dom.Value) bool {
	return q.run(e, current, findFirst).count > 0
}

// run evaluates the subquery. Each subquery only ever has one goal, so its result can be kept.
func (q *subquery) run(e *evaluator, current dom.Value, g goal) tally {
	if q.absolute {
		if found, ok := e.absolute[q]; ok {
			return found
		}
		current = e.root
	}
	outerGoal, outerFound := e.goal, e.found
	e.goal, e.found = g, tally{}
	e.follow(q.segments, current)
	found := e.found
	e.goal, e.found = outerGoal, outerFound
	if q.absolute {
		e.absolute[q] = found
	}
	return found
}

// A singularQuery is a subquery in which each segment is one name or index.
type singularQuery struct{ *subquery }

func (q singularQuery) holds(e *evaluator, current dom.Value) bool {
	if e.editing {
		return q.subquery.holds(e, current) // Any of the members with a repeated key will do.
	}
	return q.evaluate(e, current).Exists()
}

func (q singularQuery) evaluate(e *evaluator, current dom.Value) value {
	if !q.absolute {
		return value{Value: q.find(e, current)}
	}
	if !e.editing {
		return value{Value: q.find(e, e.root)}
	}
	// An edit reads every key of an object, which is too slow to repeat for each value.
	found, ok := e.absolute[q.subquery]
	if !ok {
		found.last = q.find(e, e.root)
		e.absolute[q.subquery] = found
	}
	return value{Value: found.last}
}

// find returns the value that the segments lead to from v, or one that does not exist.
func (q singularQuery) find(e *evaluator, v dom.Value) dom.Value {
	for i := range q.segments {
		switch s := &q.segments[i].selectors[0]; {
		case e.editing && v.IsOpaque():
			e.fail(e.opaqueError())
			return dom.Value{}
		case s.kind == indexSelector && v.Kind() == dom.Array && e.spend(1):
			v, _ = element(v, s.index)
		case s.kind != nameSelector || v.Kind() != dom.Object:
			return dom.Value{}
		case e.editing:
			v = e.onlyMember(v, s.name)
		default:
			v = e.member(v, s.name)
		}
	}
	return v
}

type lengthCall struct{ argument operand }

func (c lengthCall) evaluate(e *evaluator, current dom.Value) value {
	v := c.argument.evaluate(e, current)
	e.spend(1)
	if v.Kind() >= dom.Array {
		return countOf(v.Len())
	}
	text, ok := e.text(v.Value)
	if !ok || !e.spend(len(text)/bytesPerStep) {
		return value{}
	}
	return countOf(utf8.RuneCount(text))
}

type countCall struct{ argument *subquery }

func (c countCall) evaluate(e *evaluator, current dom.Value) value {
	return countOf(c.argument.run(e, current, countAll).count)
}

type valueCall struct{ argument *subquery }

func (c valueCall) evaluate(e *evaluator, current dom.Value) value {
	if found := c.argument.run(e, current, countAll); found.count == 1 {
		return value{Value: found.last}
	}
	return value{}
}

// A patternCall is a call of match, for which whole is true, or of search.
type patternCall struct {
	subject, source operand
	whole           bool
	fixed           *pattern // It is nil unless the source is a string literal.
}

// A recentPattern is the last pattern that a call has read from the document.
type recentPattern struct {
	source dom.Value
	*pattern
}

func (c *patternCall) holds(e *evaluator, current dom.Value) bool {
	text, ok := e.text(c.subject.evaluate(e, current).Value)
	if !ok {
		return false
	}
	p := c.fixed
	if p == nil {
		p = c.compile(e, c.source.evaluate(e, current).Value)
	}
	if p == nil || p.Regexp == nil {
		return false
	}
	return e.spendMany(1+int64(len(text))*int64(p.size)/bytesPerStep) && p.Match(text)
}

// compile returns the pattern that a value of the document spells, or nil if it is not a string.
func (c *patternCall) compile(e *evaluator, source dom.Value) *pattern {
	if source.Kind() != dom.String {
		return nil
	}
	recent := e.patterns[c]
	if recent.source == source || e.relateValues(recent.source, source) == equal {
		return recent.pattern
	}
	text, _ := source.Text()
	p, err := compilePattern(text, c.whole, MaxPatternSize)
	if errors.Is(err, errPatternTooLarge) {
		e.fail(fault.New(format, dom.ErrTooLarge, "pattern too large in the document", patternLimits))
	}
	e.spendMany(stepsToCompile(text, p))
	e.patterns[c] = recentPattern{source, p}
	return p
}
