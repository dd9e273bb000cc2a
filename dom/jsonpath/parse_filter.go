package jsonpath

import (
	"errors"
	"fmt"
	"strings"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A term is a literal, a query or a function's call. Where it stands decides which of its meanings
// is wanted, by the rules of section 2.4.3. A meaning that it does not have is nil.
type term struct {
	start   int
	asTest  test
	asValue operand
	asNodes *subquery
}

func (p *parser) wholeFilter() (test, error) {
	if err := p.checkUTF8(); err != nil {
		return nil, err
	}
	p.skipSpace()
	t, err := p.logical()
	if err != nil {
		return nil, err
	}
	p.skipSpace()
	if p.next < len(p.text) {
		return nil, p.expected("an operator such as == or &&, or the end")
	}
	return t, nil
}

// nest counts one more level of recursion, which the caller ends with unnest.
func (p *parser) nest() error {
	p.nesting++
	if p.nesting > MaxNesting {
		return p.errorAt(p.next, fmt.Sprintf("nesting deeper than %d levels", MaxNesting), "that is the limit for filters, parentheses and calls")
	}
	return nil
}

func (p *parser) unnest() { p.nesting-- }

func (p *parser) logical() (test, error) {
	defer p.unnest()
	if err := p.nest(); err != nil {
		return nil, err
	}
	tests, err := p.joined("||", p.conjunction)
	if len(tests) == 1 {
		return tests[0], nil
	}
	return anyOf(tests), err
}

func (p *parser) conjunction() (test, error) {
	tests, err := p.joined("&&", p.basic)
	if len(tests) == 1 {
		return tests[0], nil
	}
	return allOf(tests), err
}

// joined parses one or more parts with an operator between them.
func (p *parser) joined(operator string, part func() (test, error)) ([]test, error) {
	var tests []test
	for {
		t, err := part()
		if err != nil {
			return nil, err
		}
		tests = append(tests, t)
		if !p.takeOperator(operator) {
			return tests, nil
		}
	}
}

func (p *parser) basic() (test, error) {
	negated := p.takeOperator("!")
	var (
		t   test
		err error
	)
	if p.takeOperator("(") {
		t, err = p.restOfParentheses()
	} else {
		t, err = p.comparisonOrTest(negated)
	}
	if negated {
		t = not{t}
	}
	return t, err
}

func (p *parser) restOfParentheses() (test, error) {
	t, err := p.logical()
	if err != nil {
		return nil, err
	}
	return t, p.closeParenthesis()
}

func (p *parser) closeParenthesis() error {
	p.skipSpace()
	if !p.take(")") {
		return p.expected(")")
	}
	return nil
}

func (p *parser) comparisonOrTest(negated bool) (test, error) {
	left, err := p.term()
	if err != nil {
		return nil, err
	}
	for _, op := range operators {
		if !p.takeOperator(string(op)) {
			continue
		}
		if negated {
			return nil, p.errorAt(left.start, "! before a comparison", "put the comparison in parentheses")
		}
		return p.restOfComparison(left, op)
	}
	p.skipSpace()
	if p.peek() == '=' {
		return nil, p.expected("== to compare, or match() or search() for a pattern")
	}
	if left.asTest == nil {
		return nil, p.errorAt(left.start, "a value where a test is needed", "compare it, as with ==")
	}
	return left.asTest, nil
}

func (p *parser) restOfComparison(left term, op operator) (test, error) {
	if err := p.needValue(left); err != nil {
		return nil, err
	}
	right, err := p.value()
	return &comparison{left: left.asValue, op: op, right: right.asValue}, err
}

// value parses a term that must stand for a value.
func (p *parser) value() (term, error) {
	t, err := p.term()
	if err != nil {
		return t, err
	}
	return t, p.needValue(t)
}

func (p *parser) needValue(t term) error {
	switch {
	case t.asValue != nil:
		return nil
	case t.asNodes != nil:
		return p.errorAt(t.start, "a query that is not singular where a value is needed",
			"use only single names and indexes, with no space inside the brackets, or pass it to value() or count()")
	}
	return p.errorAt(t.start, "a test where a value is needed", "match() and search() stand alone, or after !")
}

func (p *parser) term() (t term, err error) {
	start := p.next
	switch c := p.peek(); {
	case c == '@' || c == '$':
		t, err = p.subquery()
	case c == '\'' || c == '"':
		t, err = p.stringLiteral()
	case startsNumber(c):
		t, err = p.numberLiteral()
	case isLetter(c):
		t, err = p.word()
	default:
		err = p.expected("a query that starts with @ or $, a literal or a function")
	}
	t.start = start
	return t, err
}

func (p *parser) subquery() (term, error) {
	q := &subquery{absolute: p.peek() == '$'}
	p.next++
	singular := true
	for {
		p.skipSpace()
		if c := p.peek(); c != '.' && c != '[' {
			break
		}
		start := p.next
		s, err := p.segment()
		if err != nil {
			return term{}, err
		}
		singular = singular && isSingular(s, p.text[start:p.next])
		q.segments = append(q.segments, s)
	}
	if singular {
		return term{asTest: singularQuery{q}, asValue: singularQuery{q}, asNodes: q}, nil
	}
	return term{asTest: q, asNodes: q}, nil
}

// isSingular reports whether a singular query may have a segment, which was written as text.
func isSingular(s segment, text string) bool {
	if s.descendant || len(s.selectors) > 1 || isSpace(text[1]) || isSpace(text[len(text)-2]) {
		return false
	}
	return s.selectors[0].kind == nameSelector || s.selectors[0].kind == indexSelector
}

func (p *parser) stringLiteral() (term, error) {
	text, err := p.quoted()
	if err != nil {
		return term{}, err
	}
	return p.literal(jsonwire.AppendQuoted(nil, []byte(text)))
}

// numberLiteral parses a number, whose grammar is JSON's.
func (p *parser) numberLiteral() (term, error) {
	start := p.next
	text := p.takeWhile(func(c byte) bool { return isDigit(c) || strings.IndexByte("+-.eE", c) >= 0 })
	if !jsonwire.IsNumber(text) {
		return term{}, p.errorAt(start, "malformed number "+display.Excerpt(text), "write it as in JSON")
	}
	return p.literal([]byte(text))
}

func (p *parser) literal(json []byte) (term, error) {
	if p.literals == nil {
		p.literals = arena.New()
	}
	v, err := dom.ParseJSON(p.literals, json)
	return term{asValue: literal{v}}, err
}

// word parses true, false, null or a function's call.
func (p *parser) word() (term, error) {
	start := p.next
	name := p.takeWhile(isNameByte)
	switch name {
	case "true", "false", "null":
		return p.literal([]byte(name))
	case "length", "count", "value", "match", "search":
		return p.call(name)
	}
	if p.peek() == '(' {
		return term{}, p.errorAt(start, "unknown function "+display.Excerpt(name), "the functions are length, count, match, search and value")
	}
	return term{}, p.errorAt(start, "unknown word "+display.Excerpt(name), "put a string in quotes, and write a member as @.name")
}

// call parses what follows a function's name.
func (p *parser) call(name string) (t term, err error) {
	defer p.unnest()
	if err := p.nest(); err != nil {
		return t, err
	}
	if !p.take("(") {
		return t, p.expected("( straight after " + name)
	}
	p.skipSpace()
	var argument term
	switch name {
	case "length":
		argument, err = p.value()
		t.asValue = lengthCall{argument.asValue}
	case "count":
		argument, err = p.nodes()
		t.asValue = countCall{argument.asNodes}
	case "value":
		argument, err = p.nodes()
		t.asValue = argument.asValue // A singular query is its own value.
		if t.asValue == nil {
			t.asValue = valueCall{argument.asNodes}
		}
	default:
		t.asTest, err = p.patternArguments(name == "match")
	}
	if err != nil {
		return t, err
	}
	return t, p.closeParenthesis()
}

// nodes parses a term that must be a query.
func (p *parser) nodes() (term, error) {
	t, err := p.term()
	if err == nil && t.asNodes == nil {
		err = p.errorAt(t.start, "an argument that is not a query", "count() and value() take a query, such as @.*")
	}
	return t, err
}

// patternArguments parses the arguments of match or search, and compiles a pattern that is a literal.
func (p *parser) patternArguments(whole bool) (test, error) {
	subject, err := p.value()
	if err != nil {
		return nil, err
	}
	if !p.takeOperator(",") {
		return nil, p.expected("a comma and a pattern")
	}
	source, err := p.value()
	if err != nil {
		return nil, err
	}
	call := &patternCall{subject: subject.asValue, source: source.asValue, whole: whole}
	constant, isLiteral := source.asValue.(literal)
	if !isLiteral || constant.Kind() != dom.String {
		return call, nil
	}
	text, _ := constant.Text()
	call.fixed, err = compilePattern(text, whole, MaxPatternSize-p.patternSize)
	p.patternSize += call.fixed.size
	switch {
	case errors.Is(err, errPatternTooLarge):
		return nil, p.errorAt(source.start, err.Error(), patternLimits)
	case err != nil && p.badPattern == nil:
		p.badPattern = p.errorAt(source.start, "a pattern that can never match", err.Error())
	}
	return call, nil
}
