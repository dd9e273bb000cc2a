package jsonpath_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/dom/jsonpath"
)

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestAQueryThatMultipliesIsRefused(t *testing.T) {
	for _, c := range []struct{ query, document, want string }{
		{"$" + strings.Repeat("[0,0]", 60), nested(100), "multiplies its results past 1048976"},
		{"$..*..*..*..*..*..*.none", nested(200), "steps"},
		{"$..[?@..[?@..[?@..[?@..none]]]]", nested(500), "steps"},
		{"$[?search(@, '(.{900}){1}b{900}')]", `["` + strings.Repeat("a", 1<<20) + `"]`, "steps"},
		{"$[?match(@, @)]", `["a{1001}"]`, "pattern too large in the document"},
	} {
		values, err := jsonpath.MustParse(c.query).AppendValues(nil, parseJSON(t, c.document))
		if !errors.Is(err, dom.ErrTooLarge) || !strings.Contains(err.Error(), c.want) || values != nil {
			t.Errorf("%s gave %d values and %v", c.query, len(values), err)
		}
	}
}

func TestALargeDocumentRaisesTheLimits(t *testing.T) {
	const length = jsonpath.BaseResults + 10
	root := parseJSON(t, "["+strings.Repeat("0,", length-1)+"0]")
	// The count is taken once, and not for each element.
	values, err := jsonpath.MustParse("$[?count($.*) == count($[:])]").AppendValues(make([]dom.Value, 0, length), root)
	if len(values) != length {
		t.Errorf("got %d values, %v", len(values), err)
	}
}

func TestALargeReplacementCannotBeMultiplied(t *testing.T) {
	document := "[" + strings.Repeat("0,", 2000) + "0]"
	root := parseJSON(t, document)
	_, err := jsonpath.MustParse("$.*").Replace(root, strings.Repeat("x", 1<<20))
	if !errors.Is(err, dom.ErrTooLarge) || root.String() != document {
		t.Errorf("got %v", err)
	}
}
