// Package jsonpath selects, replaces and deletes parts of a dom document with JSONPath, as RFC 9535
// defines it.
//
//	q, err := jsonpath.Parse("$..password")
//	nodes, err := q.Select(root)
//	count, err := q.Replace(root, "[REDACTED]")
//
// Numbers compare exactly, however they are spelled. The members of an object are visited in the
// document's order. The results and the work of a query are limited in proportion to the document:
// see BaseResults and BaseSteps.
//
// The RFC leaves repeated keys open. When a query reads, a name selects the last member with that
// key, as dom's look-ups do. When it edits, a name selects all of them. Wildcards, filters and
// descendant segments always visit every member.
package jsonpath

import (
	"cmp"
	"strings"

	"github.com/marshalyard/yard/dom"
)

// A Query is a parsed JSONPath query. It is safe for concurrent use.
//
// The root that its methods take is what $ stands for, and may be any value of a document. Their
// errors are of the type *dom.Error, except for dom.ErrReleased.
type Query struct {
	text  string
	paths [][]segment // There are several only in a union.
	// badPattern is the error for the first literal pattern that is not an I-Regexp.
	badPattern error
}

// A segment applies its selectors to a value, and if it is a descendant segment, to all below it too.
type segment struct {
	selectors  []selector
	descendant bool
}

type selectorKind uint8

const (
	nameSelector selectorKind = iota
	indexSelector
	wildcardSelector
	sliceSelector
	filterSelector
)

// A selector chooses among the children of a value. Its kind says which other field counts.
type selector struct {
	kind   selectorKind
	name   string
	index  int64
	slice  slice
	filter test
}

// Parse parses a query. An error is a *dom.Error of the class dom.ErrPath, whose Offset, Line and
// Column give the place in the text.
func Parse(text string) (*Query, error) {
	p := parser{text: text}
	segments, err := p.wholeQuery()
	if err != nil {
		return nil, err
	}
	return &Query{text: text, paths: [][]segment{segments}, badPattern: p.badPattern}, nil
}

// MustParse is Parse for a query in the program's source. It panics if the query is malformed.
func MustParse(text string) *Query {
	q, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return q
}

// Union returns a query that selects what each of the queries does, one after another. As an edit,
// it finds all of those values before it changes any, so that one query cannot hide a value from the
// next.
func Union(queries ...*Query) *Query {
	var (
		union Query
		texts []string
	)
	for _, q := range queries {
		texts = append(texts, q.text)
		union.paths = append(union.paths, q.paths...)
		union.badPattern = cmp.Or(union.badPattern, q.badPattern)
	}
	union.text = strings.Join(texts, " | ")
	return &union
}

// String returns the text that was parsed. For a union, the texts are joined by " | ".
func (q *Query) String() string { return q.text }

// CheckPatterns returns an error if the query gives match or search a literal pattern that is not an
// I-Regexp, such as '\\d+'. The RFC calls such a query valid, and has the function return false.
func (q *Query) CheckPatterns() error { return q.badPattern }

// Select returns the values that the query selects, each with its place, in the RFC's order.
func (q *Query) Select(root dom.Value) ([]Node, error) {
	e := newEvaluator(root, listNodes)
	defer e.release()
	if err := e.run(q); err != nil {
		return nil, err
	}
	return e.nodes, nil
}

// AppendValues is Select without the places. It appends to dst, which it returns as it was on an
// error, and allocates only if dst is too short.
func (q *Query) AppendValues(dst []dom.Value, root dom.Value) ([]dom.Value, error) {
	e := newEvaluator(root, listValues)
	defer e.release()
	e.values = dst
	if err := e.run(q); err != nil {
		return dst, err
	}
	return e.values, nil
}

// A Filter is a logical expression, such as stands after the ? of a filter selector. It is safe for
// concurrent use.
type Filter struct {
	text       string
	test       test
	badPattern error
}

// ParseFilter parses a logical expression, such as `@.level == "error" && @.status >= 500`. Any query
// is one too, which holds if it selects something. Errors are as for Parse.
func ParseFilter(text string) (*Filter, error) {
	p := parser{text: text}
	t, err := p.wholeFilter()
	if err != nil {
		return nil, err
	}
	return &Filter{text: text, test: t, badPattern: p.badPattern}, nil
}

// String returns the text that was parsed.
func (f *Filter) String() string { return f.text }

// CheckPatterns is as for a Query.
func (f *Filter) CheckPatterns() error { return f.badPattern }

// Matches reports whether the expression holds for root, which both $ and its outermost @ stand for.
func (f *Filter) Matches(root dom.Value) (bool, error) {
	if err := root.Err(); err != nil {
		return false, err
	}
	e := newEvaluator(root, findFirst)
	defer e.release()
	holds := f.test.holds(e, root)
	return holds && e.err == nil, e.err
}
