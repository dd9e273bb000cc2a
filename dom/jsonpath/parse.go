package jsonpath

import "github.com/marshalyard/yard/arena"

// A parser follows the grammar of the RFC's appendix A. Each of its methods starts at the first byte
// of what it parses, and stops after the last.
type parser struct {
	text     string
	next     int
	nesting  int
	literals *arena.Arena // It is made for the first literal.

	patternSize int // It adds up the sizes of the literal patterns.
	badPattern  error
}

func (p *parser) wholeQuery() ([]segment, error) {
	if err := p.checkUTF8(); err != nil {
		return nil, err
	}
	if !p.take("$") {
		return nil, p.expected("$, as in $.items[0].price")
	}
	segments, err := p.segments()
	if err == nil && p.next < len(p.text) {
		err = p.expected("a dot, [ or the end; a name that has other characters than letters, digits and _ is written as ['a-name']")
	}
	return segments, err
}

func (p *parser) segments() ([]segment, error) {
	var segments []segment
	for {
		end := p.next
		p.skipSpace()
		if c := p.peek(); c != '.' && c != '[' {
			p.next = end
			return segments, nil
		}
		s, err := p.segment()
		if err != nil {
			return nil, err
		}
		segments = append(segments, s)
	}
}

func (p *parser) segment() (s segment, err error) {
	s.descendant = p.take("..")
	hasOneDot := !s.descendant && p.take(".")
	switch c := p.peek(); {
	case c == '[' && !hasOneDot:
		s.selectors, err = p.bracketed()
	case p.take("*"):
		s.selectors = []selector{{kind: wildcardSelector}}
	case isNameByte(c) && !isDigit(c):
		s.selectors = []selector{{kind: nameSelector, name: p.takeWhile(isNameByte)}}
	default:
		err = p.expected("a name or *; write an index as $.items[0], and any other key as $['a key']")
	}
	return s, err
}

func (p *parser) bracketed() ([]selector, error) {
	var selectors []selector
	p.takeOperator("[")
	for {
		s, err := p.selector()
		if err != nil {
			return nil, err
		}
		selectors = append(selectors, s)
		p.skipSpace()
		if p.take("]") {
			return selectors, nil
		}
		if !p.takeOperator(",") {
			return nil, p.expected("a comma or ]")
		}
	}
}

func (p *parser) selector() (selector, error) {
	switch c := p.peek(); {
	case c == '\'' || c == '"':
		name, err := p.quoted()
		return selector{kind: nameSelector, name: name}, err
	case p.take("*"):
		return selector{kind: wildcardSelector}, nil
	case p.takeOperator("?"):
		filter, err := p.logical()
		return selector{kind: filterSelector, filter: filter}, err
	case c == ':' || startsNumber(c):
		return p.indexOrSlice()
	}
	return selector{}, p.expected("a name in quotes, an index, a slice, * or a filter")
}

func (p *parser) indexOrSlice() (selector, error) {
	start, err := p.optionalInteger()
	if err != nil {
		return selector{}, err
	}
	if !p.takeOperator(":") {
		return selector{kind: indexSelector, index: start.value}, nil
	}
	s := slice{start: start}
	s.end, err = p.optionalInteger()
	if err == nil && p.takeOperator(":") {
		s.step, err = p.optionalInteger()
	}
	return selector{kind: sliceSelector, slice: s}, err
}

func (p *parser) optionalInteger() (optional, error) {
	if !startsNumber(p.peek()) {
		return optional{}, nil
	}
	n, err := p.integer()
	return optional{value: n, given: true}, err
}
