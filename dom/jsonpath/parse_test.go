package jsonpath_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/dom/jsonpath"
)

var malformed = map[string]string{
	"":                            "column 1: unexpected end of query: expected $",
	"items.0":                     "column 1: unexpected 'i'",
	"$.items.0":                   "column 9: unexpected '0': expected a name or *; write an index as",
	"$.é.x-id":                    "column 6: unexpected '-'",
	"$[1,\n  02]":                 "line 2, column 3: malformed integer 02",
	"$[9007199254740992]":         "column 3: integer 9007199254740992 out of range",
	"$['a":                        "column 3: unclosed string",
	`$['\ud800']`:                 "column 4: half of a surrogate pair",
	`$['\d']`:                     "column 4: invalid escape",
	"$.a\xff":                     "column 4: invalid UTF-8",
	"$[?@.a = 1]":                 "column 8: unexpected '=': expected ==",
	"$[?@.a == paid]":             "column 11: unknown word paid: put a string in quotes",
	"$[?@.* == 1]":                "column 4: a query that is not singular",
	"$[?size(@) == 1]":            "column 4: unknown function size",
	"$[?length(@)]":               "column 4: a value where a test is needed",
	"$[?!@.a == 1]":               "column 5: ! before a comparison",
	"$[?@ == 1.]":                 "column 9: malformed number 1.",
	"$[?match(@, 'a{1001}')]":     "column 13: pattern too large",
	"$[?match(@, '(a{50}){50}')]": "column 13: pattern too large",
}

func TestAnErrorGivesItsPositionInTheQuery(t *testing.T) {
	for text, want := range malformed {
		_, err := jsonpath.Parse(text)
		if !errors.Is(err, dom.ErrPath) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, level := range []string{"(", "@[?", "length(", "!("} {
		_, err := jsonpath.Parse("$[?" + strings.Repeat(level, 1<<20))
		if err == nil || !strings.Contains(err.Error(), "nesting deeper than 128") {
			t.Errorf("%s gave %v", level, err)
		}
	}
}

// FuzzParse checks that an error lies inside the query, and that the normalized path of each result of
// a valid query selects that result.
func FuzzParse(f *testing.F) {
	for text := range malformed {
		f.Add(text)
	}
	f.Add(`$..a[0, -1, 1:5:2, ::-1, 'b', *]`)
	f.Add(`$..[?@.a < 1e3 && !(count(@..*) == 2 || value($.b) != "\u00e9") || length(@) >= 1]`)
	f.Add(`$..[?search(@, '(a|[^b-d\\p{Lu}-]){1,2}\\.+$') || match(@, $.b)]`)
	const document = `{"a":[1,"ab",null,{"a":[true,2.5e1],"'\n":{}}],"b":"a.*"}`
	f.Fuzz(func(t *testing.T, text string) {
		root := parseJSON(t, document)
		if filter, err := jsonpath.ParseFilter(text); err == nil {
			_, _ = filter.Matches(root) // It must not panic.
		}
		q, err := jsonpath.Parse(text)
		if err != nil {
			failure, ok := errors.AsType[*dom.Error](err)
			if !ok || failure.Offset < 0 || failure.Offset > int64(len(text)) {
				t.Fatalf("no position in %v", err)
			}
			return
		}
		nodes, _ := q.Select(root)
		for _, node := range nodes[:min(len(nodes), 20)] {
			again, err := jsonpath.MustParse(node.Path()).Select(root)
			if len(again) != 1 || again[0].Value != node.Value {
				t.Fatalf("%s gave %v, %v", node.Path(), again, err)
			}
		}
		if n, err := q.Delete(root); err == nil && (n == 0) != (parseJSON(t, root.String()).String() == document) {
			t.Fatalf("deleting %d values left %s", n, root)
		}
	})
}
