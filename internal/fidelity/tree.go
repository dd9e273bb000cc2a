package fidelity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/marshalyard/yard/internal/base/display"
)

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
	newComparison(new(place), reporting(report)).trees(want, got)
}

// absent stands for a member that only the other side has.
type absent struct{}

func (c *comparison) trees(want, got any) {
	kind := Changed
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			c.objects(want, got)
			return
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				c.subtrees(element(i), want[i], got[i])
			}
			return
		}
	default:
		if want == got {
			return
		}
		kind = scalars(want, got)
	}
	c.differ(kind, func() (string, string) { return describe(want), describe(got) })
}

func scalars(want, got any) Kind {
	switch want := want.(type) {
	case json.Number:
		if got, ok := got.(json.Number); ok {
			return numbers(string(want), string(got))
		}
	case string:
		if got, ok := got.(string); ok {
			return texts(want, got)
		}
	}
	return Changed
}

func (c *comparison) objects(want, got map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		other, ok := got[key]
		if !ok {
			other = absent{}
		}
		c.subtrees(member(key), want[key], other)
	}
	for key, extra := range got {
		if _, ok := want[key]; !ok {
			c.subtrees(member(key), absent{}, extra)
		}
	}
}

func (c *comparison) subtrees(s step, want, got any) {
	c.enter(s)
	c.trees(want, got)
	c.leave()
}

func describe(v any) string {
	switch v := v.(type) {
	case absent:
		return Absent
	case nil:
		return "null"
	case map[string]any:
		return "an object"
	case []any:
		return fmt.Sprintf("an array of length %d", len(v))
	case string:
		return `"` + display.Excerpt(v) + `"`
	}
	return display.Excerpt(fmt.Sprint(v))
}
