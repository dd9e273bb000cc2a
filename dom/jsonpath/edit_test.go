package jsonpath_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/dom/jsonpath"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestAnEditChangesExactlyWhatIsSelected(t *testing.T) {
	for _, c := range []struct {
		query, document, replaced, deleted string
		count                              int
	}{
		{`$..k`, `{"k":1,"a":[{"k":2},3]}`, `{"k":0,"a":[{"k":0},3]}`, `{"a":[{},3]}`, 2},
		{`$..k`, `{"k":{"k":1},"z":2}`, `{"k":0,"z":2}`, `{"z":2}`, 2},
		{`$.k`, `{ "k": 1, "a": 2, "\u006b": 3 }`, `{"k":0,"a":2,"\u006b":0}`, `{"a":2}`, 2},
		{`$.a.k`, `{"a":{"k":1},"a":{"k":2}}`, `{"a":{"k":0},"a":{"k":0}}`, `{"a":{},"a":{}}`, 2},
		{`$[?@ == 1]`, `{"k":1,"k":2}`, `{"k":0,"k":2}`, `{"k":2}`, 1},
		{`$[?@.a.k]`, `[{"a":{"k":1},"a":2}]`, `[0]`, `[]`, 1},
		{`$[3,1,-1,1]`, `[1,2,3,4]`, `[1,0,3,0]`, `[1,3]`, 2},
		{`$[::-2]`, `[1,[2],3,4,5]`, `[0,[2],0,4,0]`, `[[2],4]`, 3},
		{`$[?@ == $[0]]`, `[7,8,7]`, `[0,8,0]`, `[8]`, 2},
		{`$.none`, `[1]`, `[1]`, `[1]`, 0},
	} {
		q := jsonpath.MustParse(c.query)
		root := parseJSON(t, c.document)
		if n, err := q.Replace(root, 0); n != c.count || err != nil || root.String() != c.replaced {
			t.Errorf("replacing %s in %s gave %s, %d, %v", c.query, c.document, root, n, err)
		}
		root = parseJSON(t, c.document)
		if n, err := q.Delete(root); n != c.count || err != nil || root.String() != c.deleted {
			t.Errorf("deleting %s in %s gave %s, %d, %v", c.query, c.document, root, n, err)
		}
	}
}

func TestEachReplacementIsACopyOfTheValueAsItWas(t *testing.T) {
	root := parseJSON(t, `[[1],[2]]`)
	if _, err := jsonpath.MustParse("$[*][0]").Replace(root, root.Index(0)); err != nil {
		t.Fatal(err)
	}
	if err := root.SetInt64("0.0.0", 9); err != nil || root.String() != `[[[9]],[[1]]]` {
		t.Errorf("got %s, %v", root, err)
	}
}

func TestAUnionFindsEverythingBeforeItEdits(t *testing.T) {
	root := parseJSON(t, `[{"type":"card","number":4111}]`)
	q := jsonpath.Union(jsonpath.MustParse("$..type"), jsonpath.MustParse("$[?@.type == 'card'].number"))
	if _, err := q.Replace(root, nil); err != nil || root.String() != `[{"type":null,"number":null}]` {
		t.Errorf("got %s, %v", root, err)
	}
}

func TestAnEditThatCouldMissAValueFailsAndChangesNothing(t *testing.T) {
	for _, c := range []struct {
		query string
		root  dom.Value
		want  string
	}{
		{`$`, parseJSON(t, `[1]`), "selects the root"},
		{`$[?match(@, '\\d+')]`, parseJSON(t, `["1"]`), "column 13: a pattern that can never match"},
		{`$[?@.t == 1].v`, parseJSON(t, `[{"t":1,"v":1},{"t":1,"t":2,"v":1}]`), `"t" is repeated with different values`},
		{`$..k`, parseCBOR(t, "a2616b01"+"6161d90103a1616b02"), "a tagged container or a key that is not text in /a"},
		{`$.k`, parseCBOR(t, "a1416b01"), "a key that is not text"},
	} {
		before, _ := c.root.AppendCBOR(nil)
		_, err := jsonpath.MustParse(c.query).Replace(c.root, 0)
		after, _ := c.root.AppendCBOR(nil)
		if err == nil || !strings.Contains(err.Error(), c.want) || string(before) != string(after) {
			t.Errorf("%s gave %x, %v", c.query, after, err)
		}
	}
}

func TestEditsReachWhatSelectFindsInRealDocuments(t *testing.T) {
	for _, line := range testkit.Documents(t, testkit.DataFiles(t, "corpus/github_webhooks.ndjson")[0])[:50] {
		for _, text := range []string{"$..login", "$..owner..id", "$..['url','name']", "$..[?@.type == 'User'].id"} {
			q := jsonpath.MustParse(text)
			got, want := parseJSON(t, string(line)), parseJSON(t, string(line))
			nodes, err := q.Select(want)
			for _, node := range nodes {
				err = errors.Join(err, want.SetNull(node.Pointer()))
			}
			n, failure := q.Replace(got, nil)
			if err != nil || failure != nil || n != len(nodes) || got.String() != want.String() {
				t.Fatalf("%s replaced %d of %d values: %v, %v", text, n, len(nodes), err, failure)
			}
		}
	}
}
