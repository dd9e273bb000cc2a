package jsonpath_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/dom/jsonpath"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/testkit"
)

func parseJSON(t testing.TB, text string) dom.Value {
	t.Helper()
	v, err := dom.ParseJSON(nil, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// selected returns the JSON of what a query selects, with spaces between the values.
func selected(t *testing.T, query string, root dom.Value) string {
	t.Helper()
	values, err := jsonpath.MustParse(query).AppendValues(nil, root)
	if err != nil {
		t.Fatalf("%.100s: %v", query, err)
	}
	list := fmt.Sprint(values)
	return list[1 : len(list)-1]
}

func TestTheComplianceSuitePasses(t *testing.T) {
	file := testkit.DataFiles(t, "vectors/jsonpath/cts.json")[0]
	cases := parseJSON(t, string(testkit.ReadFile(t, file))).Get("tests")
	if cases.Len() == 0 {
		t.Fatal("the suite has no cases")
	}
	for c := range cases.Elements() {
		if err := runComplianceCase(c); err != nil {
			t.Errorf("%s: %s: %v", c.Get("name"), c.Get("selector"), err)
		}
	}
	t.Logf("%d cases", cases.Len())
}

func runComplianceCase(c dom.Value) error {
	text, _ := c.Get("selector").Text()
	q, err := jsonpath.Parse(text)
	if c.Has("invalid_selector") {
		if !errors.Is(err, dom.ErrPath) {
			return fmt.Errorf("parsing gave %v, want ErrPath", err) //nolint:errorlint // It may be nil.
		}
		return nil
	}
	if err != nil {
		return err
	}
	nodes, err := q.Select(c.Get("document"))
	if err != nil {
		return err
	}
	values, paths := dom.NewArray(nil), dom.NewArray(nil)
	for _, node := range nodes {
		if err := errors.Join(values.SetValue("-", node.Value), paths.SetString("-", node.Path())); err != nil {
			return err
		}
	}
	if values.Equal(c.Get("result")) && paths.Equal(c.Get("result_paths")) {
		return nil
	}
	for i := range c.Get("results").Len() {
		if values.Equal(c.Get("results").Index(i)) && paths.Equal(c.Get("results_paths").Index(i)) {
			return nil
		}
	}
	return fmt.Errorf("got %s at %s", values, paths)
}

func TestANodeGivesItsPlaceInBothSyntaxes(t *testing.T) {
	root := parseJSON(t, `{"a/b":[0,{"it's\u000b\n~":1,"":2}]}`)
	nodes, err := jsonpath.MustParse(`$.*[-1].*`).Select(root)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, node := range nodes {
		got = append(got, node.Path(), root.Get(node.Pointer()).String())
	}
	if want := []string{`$['a/b'][1]['it\'s\u000b\n~']`, "1", `$['a/b'][1]['']`, "2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestReadingANameFindsTheLastOfRepeatedKeys(t *testing.T) {
	for _, padding := range []string{"", strings.Repeat(`"p":{},`, 200)} {
		root := parseJSON(t, `{`+padding+`"a":1,"\u0061":2}`)
		for query, want := range map[string]string{"$.a": "2", "$[?@ > 0]": "1 2", "$.b": ""} {
			if got := selected(t, query, root); got != want {
				t.Errorf("%s gave %s, want %s", query, got, want)
			}
		}
	}
}

func TestAFilterTestsTheRootItself(t *testing.T) {
	root := parseJSON(t, `{"level":"error","status":503,"tags":[],"on":false}`)
	for text, want := range map[string]bool{
		`@.level == "error" && $.status >= 500`: true, `$.on`: true, `$.tags[*]`: false, `!@.trace`: true,
		`$[?@ == 503]`: true, ` length(@) == 4.0 `: true, `@.status < 1e2`: false,
	} {
		f, err := jsonpath.ParseFilter(text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := f.Matches(root); got != want || err != nil {
			t.Errorf("%s gave %v, %v", text, got, err)
		}
	}
}

func TestAnInvalidRootGivesItsError(t *testing.T) {
	a := arena.New()
	root := dom.NewObject(a)
	a.Reset()
	if _, err := jsonpath.MustParse("$").Select(root); !errors.Is(err, dom.ErrReleased) {
		t.Errorf("got %v", err)
	}
}

func TestQueriesAndEditsDoNotAllocate(t *testing.T) {
	if testkit.Race {
		t.Skip("the race detector empties pools")
	}
	if mem.StringCopies {
		t.Skip("without unsafe, viewing bytes as a string copies them")
	}
	var (
		a      = arena.New()
		data   = []byte(`{"items":[{"n":"ab","p":5,"key":1},{"n":"c","p":7}],"key":{}}`)
		q      = jsonpath.MustParse(`$..[?@.p > 4 && length(@.n) == 2 && match(@.n, 'a.')].key`)
		values = make([]dom.Value, 0, 4)
	)
	allocations := testing.AllocsPerRun(100, func() {
		a.Reset()
		root, _ := dom.ParseJSON(a, data)
		values, _ = q.AppendValues(values[:0], root)
		if n, err := q.Replace(root, "x"); n != 1 || len(values) != 1 {
			t.Fatal(n, values, err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestGoroutinesShareAQuery(t *testing.T) {
	q := jsonpath.MustParse(`$.list[?@ == "a\tb" || match(@, $.pattern)]`)
	root := parseJSON(t, `{"pattern":"x+","list":["a\tb","xx","y"]}`)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 50 {
				if nodes, err := q.Select(root); len(nodes) != 2 {
					t.Error(nodes, err)
				}
			}
		})
	}
	group.Wait()
}
