// Package diff compares two values and grades each difference.
package diff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/fault"
)

// A Kind is a way in which two values can differ.
type Kind int

// The kinds, mildest first.
const (
	Respelled Kind = iota // the same number, written another way
	Rounded               // a number that lost digits
	Changed               // anything else
)

// A Difference is one place where two values differ.
type Difference struct {
	Kind      Kind
	Path      string // a JSON Pointer
	Want, Got string
}

// Tree decodes JSON into maps, slices and scalars, keeping each number's text.
func Tree(data []byte) (any, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(any))
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var tree any
	err := decoder.Decode(&tree)
	return tree, err
}

// Trees calls report for each difference between two results of Tree.
func Trees(want, got any, report func(Difference)) {
	(&comparison{report: report}).values(want, got)
}

type comparison struct {
	steps  []string
	report func(Difference)
}

// absent stands for a member or element that only the other side has.
type absent struct{}

func (c *comparison) values(want, got any) {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			c.objects(want, got)
			return
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				c.child(strconv.Itoa(i), want[i], got[i])
			}
			return
		}
	case json.Number:
		if got, ok := got.(json.Number); ok {
			if got != want {
				c.differ(numbers(string(want), string(got)), want, got)
			}
			return
		}
	default:
		if want == got {
			return
		}
	}
	c.differ(Changed, want, got)
}

func (c *comparison) objects(want, got map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		other, ok := got[key]
		if !ok {
			other = absent{}
		}
		c.child(key, want[key], other)
	}
	for key, extra := range got {
		if _, ok := want[key]; !ok {
			c.child(key, absent{}, extra)
		}
	}
}

func (c *comparison) child(step string, want, got any) {
	c.steps = append(c.steps, step)
	c.values(want, got)
	c.steps = c.steps[:len(c.steps)-1]
}

func (c *comparison) differ(kind Kind, want, got any) {
	var path strings.Builder
	for _, step := range c.steps {
		path.WriteString(fault.PointerStep(step))
	}
	c.report(Difference{Kind: kind, Path: path.String(), Want: describe(want), Got: describe(got)})
}

func describe(v any) string {
	switch v := v.(type) {
	case absent:
		return "nothing"
	case nil:
		return "null"
	case map[string]any:
		return "an object"
	case []any:
		return fmt.Sprintf("an array of length %d", len(v))
	case string:
		return `"` + fault.Excerpt(v) + `"`
	}
	return fault.Excerpt(fmt.Sprint(v))
}

// float64Digits is the most digits that a program prints for a float64.
const float64Digits = 17

// numbers grades two different spellings. A fraction of up to 17 digits is taken to
// stand for a float64, so another spelling of that float loses nothing. An integer
// or a longer decimal must keep its exact value.
func numbers(want, got string) Kind {
	w, _ := strconv.ParseFloat(want, 64)
	g, _ := strconv.ParseFloat(got, 64)
	switch {
	case math.Float64bits(w) != math.Float64bits(g):
		if Close(w, g) {
			return Rounded
		}
		return Changed
	case w == 0 || math.IsInf(w, 0):
		// The exponent may be too large to expand.
		if significant(want) == "" && significant(got) == "" {
			return Respelled
		}
		return Rounded
	case strings.ContainsAny(want, ".eE") && len(significant(want)) <= float64Digits:
		return Respelled
	}
	exactWant, ok1 := new(big.Rat).SetString(want)
	exactGot, ok2 := new(big.Rat).SetString(got)
	if ok1 && ok2 && exactWant.Cmp(exactGot) == 0 {
		return Respelled
	}
	return Rounded
}

// Close reports whether two floats are as near as sloppy rounding leaves them.
func Close(x, y float64) bool { return x == y || math.Abs(x-y) <= 1e-12*math.Abs(x)+1e-300 }

func significant(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
}
