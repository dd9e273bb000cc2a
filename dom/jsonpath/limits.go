package jsonpath

import (
	"fmt"
	"strings"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/fault"
)

// The limits on running a query. Each is a base, plus so much for each unit of the document's size. A
// unit is one value, or 16 bytes of keys, strings and numbers. Past a limit, the error is of the class
// dom.ErrTooLarge.
const (
	// BaseResults and ResultsPerUnit limit the values that a query selects. For Replace, each counts by
	// the size of the replacement.
	BaseResults    = 1 << 20
	ResultsPerUnit = 4
	// BaseSteps and StepsPerUnit limit its work. A step is about the cost of visiting a value, making a
	// comparison, or reading 16 bytes.
	BaseSteps    = 1 << 24
	StepsPerUnit = 256
)

// The limits on a query's text.
const (
	// MaxNesting limits the filters, parentheses and calls inside each other, and a pattern's groups.
	MaxNesting = 128
	// MaxPatternSize limits the characters, classes and operators of a query's patterns together, with
	// each counted repetition written out. It also applies to each pattern from a document.
	MaxPatternSize = 1 << 15
)

const (
	bytesPerStep = 16
	// keysPerStep is how many keys can be compared with a name for the cost of a step.
	keysPerStep = 4
)

// stepsToCompile returns the cost of a pattern from a document. Each Unicode category has hundreds of
// ranges to copy and sort.
func stepsToCompile(source string, p *pattern) int64 {
	const perPart, perCategory = 16, 2048
	categories := strings.Count(source, `\p{`) + strings.Count(source, `\P{`)
	return perPart*int64(len(source)+p.size) + perCategory*int64(categories)
}

// A budget starts with the bases. Few queries use those up, so few have to measure the document.
type budget struct {
	stepsLeft, resultsLeft int64
	size                   int64 // It is 0 until the document has been measured.
}

// spend counts some work, and reports whether the query may go on.
func (e *evaluator) spend(steps int) bool { return e.spendMany(int64(steps)) }

func (e *evaluator) spendMany(steps int64) bool {
	e.stepsLeft -= steps
	return e.stepsLeft >= 0 || e.extend()
}

// spendOnKeys counts the work of comparing some keys with a name.
func (e *evaluator) spendOnKeys(keys int, name string) bool {
	return e.spendMany(1 + int64(keys)*int64(1+len(name)/(bytesPerStep*keysPerStep))/keysPerStep)
}

// addResults counts some results, and reports whether the query may go on.
func (e *evaluator) addResults(n int64) bool {
	e.resultsLeft -= n
	return e.resultsLeft >= 0 || e.extend()
}

// extend adds the document's share to the budget, if it has not yet, and reports whether that is enough.
func (e *evaluator) extend() bool {
	if e.err != nil {
		return false
	}
	if e.size == 0 {
		e.size = sizeOf(e.root)
		e.stepsLeft += StepsPerUnit * e.size
		e.resultsLeft += ResultsPerUnit * e.size
	}
	var cause string
	switch {
	case e.resultsLeft < 0:
		cause = fmt.Sprintf("the query multiplies its results past %d", BaseResults+ResultsPerUnit*e.size)
	case e.stepsLeft < 0:
		cause = fmt.Sprintf("the query takes more than %d steps", BaseSteps+StepsPerUnit*e.size)
	default:
		return true
	}
	return e.fail(fault.New(format, dom.ErrTooLarge, cause,
		"that is the limit for a document of this size; use fewer descendant segments, repeated selectors or nested filters"))
}

// sizeOf returns the size of a value, with everything in it, in the units of the limits.
func sizeOf(v dom.Value) int64 {
	if v.Kind() < dom.Array {
		return 1 + int64(textLength(v)/bytesPerStep)
	}
	var values, length int64
	for at, inner := range v.Walk() {
		values++
		length += int64(len(at.Key()) + textLength(inner))
	}
	return values + length/bytesPerStep
}

// textLength returns the number of bytes in a scalar whose length can vary, and otherwise 0.
func textLength(v dom.Value) int {
	var text []byte
	switch v.Kind() {
	case dom.Number:
		text, _ = v.Numeral()
	case dom.String, dom.Bytes:
		text, _ = v.Bytes()
	case dom.Extension:
		// An extension can be written only in the format that it came from.
		text, _ = v.AppendCBOR(nil)
		if text == nil {
			text, _ = v.AppendMsgPack(nil)
		}
	}
	return len(text)
}
