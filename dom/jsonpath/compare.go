package jsonpath

import (
	"bytes"
	"cmp"
	"strconv"

	"github.com/marshalyard/yard/dom"
)

type operator string

// operators has each before any that is its prefix.
var operators = []operator{"==", "!=", "<=", ">=", "<", ">"}

// A comparison follows section 2.3.5.2.2.
type comparison struct {
	left, right operand
	op          operator
}

func (c *comparison) holds(e *evaluator, current dom.Value) bool {
	r := e.relate(c.left.evaluate(e, current), c.right.evaluate(e, current))
	switch c.op {
	case "==":
		return r == equal
	case "!=":
		return r != equal
	case "<":
		return r == less
	case ">":
		return r == greater
	case "<=":
		return r == less || r == equal
	default:
		return r == greater || r == equal
	}
}

// A relation says how one value stands to another. The first three are the results of cmp.Compare.
type relation int

const (
	less relation = iota - 1
	equal
	greater
	unrelated // The values differ, and have no order.
)

func (e *evaluator) relate(a, b value) relation {
	switch {
	case !e.spend(1):
		return unrelated
	case a.isCount && b.isCount:
		return relation(cmp.Compare(a.count, b.count))
	case a.isCount:
		return e.relateValues(e.number(a.count), b.Value)
	case b.isCount:
		return e.relateValues(a.Value, e.number(b.count))
	}
	return e.relateValues(a.Value, b.Value)
}

// number returns n as a value, which lasts until the next call.
func (e *evaluator) number(n int) dom.Value {
	e.numbers.Reset()
	v, _ := dom.ParseJSON(e.numbers, strconv.AppendInt(e.digits[:0], int64(n), 10))
	return v
}

func (e *evaluator) relateValues(a, b dom.Value) relation {
	if isText(a) && isText(b) {
		return e.relateTexts(a, b)
	}
	switch kind := a.Kind(); {
	case kind != b.Kind():
		return unrelated
	case kind == dom.Invalid:
		return equal // Nothing equals Nothing.
	case !e.spendMany(sizeOf(a) + sizeOf(b)):
		return unrelated
	}
	if order, ok := dom.CompareNumbers(a, b); ok {
		return relation(order)
	}
	if a.Equal(b) {
		return equal
	}
	return unrelated
}

// isText reports whether v is a string, or of a kind that JSON may write as one.
func isText(v dom.Value) bool {
	kind := v.Kind()
	return kind == dom.String || kind == dom.Bytes || kind == dom.Extension
}

func (e *evaluator) relateTexts(a, b dom.Value) relation {
	if a.Kind() == dom.Extension || b.Kind() == dom.Extension {
		return e.relateExtensions(a, b)
	}
	x, _ := e.text(a)
	y, _ := e.text(b)
	e.spend(min(len(x), len(y)) / bytesPerStep)
	return relation(bytes.Compare(x, y)) // UTF-8 keeps the order of code points.
}

// relateExtensions compares a time by its instant, with another time or with RFC 3339 text.
func (e *evaluator) relateExtensions(a, b dom.Value) relation {
	if !e.spendMany(sizeOf(a) + sizeOf(b)) {
		return unrelated
	}
	x, xErr := a.Time()
	y, yErr := b.Time()
	switch {
	case xErr == nil && yErr == nil:
		return relation(x.Compare(y))
	case a.Equal(b):
		return equal
	}
	return unrelated
}

// text returns the value of a string, or the string that JSON has for a byte string or a time.
func (e *evaluator) text(v dom.Value) (text []byte, ok bool) {
	if !isText(v) {
		return nil, false
	}
	if v.Kind() == dom.String {
		text, _ = v.Bytes()
		return text, true
	}
	quoted, err := v.AppendJSON(nil)
	e.spend(len(quoted) / bytesPerStep)
	return bytes.Trim(quoted, `"`), err == nil
}
