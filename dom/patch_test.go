package dom_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestPatchPassesThePublicCases(t *testing.T) {
	for _, name := range testkit.DataFiles(t, "vectors/jsonpatch/*.json") {
		cases := parse(t, string(testkit.ReadFile(t, name)))
		if cases.Len() == 0 {
			t.Fatalf("%s has no cases", name)
		}
		for c := range cases.Elements() {
			before := c.Get("doc").String()
			v := parse(t, before)
			err := v.Patch(c.Get("patch"))
			switch {
			case c.Has("error") != (err != nil):
				t.Errorf("%v: got the error %v", c, err)
			case err != nil:
				wantJSON(t, v, before)
			case c.Has("expected") && !v.Equal(c.Get("expected")):
				t.Errorf("%v: got %v", c, v)
			}
		}
	}
}

func TestPatchKeepsOrderAndSpelling(t *testing.T) {
	for _, c := range []struct{ doc, patch, want string }{
		{`{"a":1.0, "b":"\u00e9"}`, `{"op":"add","path":"/a","value":1E400}`, `{"a":1E400,"b":"\u00e9"}`},
		{`{"a":1,"b":2,"a":3}`, `{"op":"replace","path":"/a","value":4}`, `{"b":2,"a":4}`},
		{`{"a":1,"b":2,"a":3}`, `{"op":"move","from":"/a","path":"/c"}`, `{"b":2,"c":3}`},
		{`{"a":1,"b":2}`, `{"op":"move","from":"/a","path":"/a"}`, `{"a":1,"b":2}`},
		{`{"a":1}`, `{"op":"move","from":"/a","path":"/ab"}`, `{"ab":1}`},
		{`{}`, `{"op":"add","path":"/","value":null},{"op":"add","path":"/a~1b.~0","value":0,"from":7}`, `{"":null,"a/b.~":0}`},
		{`{"a":[1]}`, `{"op":"copy","from":"","path":"/a/-"},{"op":"add","path":"/a/1/a/0","value":0}`, `{"a":[1,{"a":[0,1]}]}`},
		{`[[1],[2]]`, `{"op":"add","path":"/0/-","value":3},{"op":"add","path":"/1/-","value":4},{"op":"move","from":"/1","path":"/0"}`, `[[2,4],[1,3]]`},
		{`{"a":{"b":[1]},"c":2}`, `{"op":"move","from":"/a","path":""}`, `{"b":[1]}`},
		{`{"a":{"b":[1]},"c":2}`, `{"op":"move","from":"/a/b","path":""},{"op":"add","path":"/-","value":2}`, `[1,2]`},
		{`"text"`, `{"op":"test","path":"","value":"te\u0078t"},{"op":"replace","path":"","value":{}}`, `{}`},
	} {
		v := parse(t, c.doc)
		must(t, v.Patch(parse(t, "["+c.patch+"]")))
		wantJSON(t, v, c.want)
	}
}

func TestAFailedPatchNamesTheOperationAndChangesNothing(t *testing.T) {
	const doc = `{"a":{"b":[1,2]},"n":9007199254740993}`
	for _, c := range []struct {
		operation string
		class     error
		text      string
	}{
		{`7`, dom.ErrPatch, `operation at index 1: it is a number: an operation is an object`},
		{`{"path":""}`, dom.ErrPatch, `it has no "op"`},
		{`{"op":"Add","path":""}`, dom.ErrPatch, `unknown "op" "Add"`},
		{`{"op":"add","path":"/x"}`, dom.ErrPatch, `it has no "value"`},
		{`{"op":"copy","path":"/x"}`, dom.ErrPatch, `it has no "from"`},
		{`{"op":"remove","path":null}`, dom.ErrPatch, `its "path" is null`},
		{`{"op":"remove","path":"a.b"}`, dom.ErrPatch, `its "path", "a.b", is not a JSON Pointer`},
		{`{"op":"remove","path":"/a~2"}`, dom.ErrPatch, `write "~0"`},
		{`{"op":"remove","path":"/n","path":"/a"}`, dom.ErrPatch, `it repeats "path"`},
		{`{"op":"remove","path":""}`, dom.ErrPatch, `cannot remove the whole document`},
		{`{"op":"move","from":"/a","path":"/a/c"}`, dom.ErrPatch, `(move "/a" to "/a/c"): cannot move a value into itself`},
		{`{"op":"move","from":"/n","path":"/x/y"}`, dom.ErrNotFound, `no member "x"`},
		{`{"op":"move","from":"/x","path":"/x"}`, dom.ErrNotFound, `no member "x"`},
		{`{"op":"replace","path":"/a/c","value":1}`, dom.ErrNotFound, `operation at index 1 (replace "/a/c"): no member "c" in /a`},
		{`{"op":"replace","path":"/a/b/-","value":1}`, dom.ErrNotFound, `array of length 1`},
		{`{"op":"add","path":"/a/b/2","value":1}`, dom.ErrNotFound, `no element 2 in /a/b`},
		{`{"op":"add","path":"/a/b/00","value":1}`, dom.ErrNotFound, `array of length 1`},
		{`{"op":"add","path":"/n/0","value":1}`, dom.ErrNotFound, `it is a number`},
		{`{"op":"test","path":"/n","value":9007199254740992}`, dom.ErrTestFailed, `found 9007199254740993 in /n: expected 9007199254740992`},
		{`{"op":"test","path":"/x","value":null}`, dom.ErrNotFound, `no member "x"`},
	} {
		v := parse(t, doc)
		wantError(t, v.Patch(parse(t, `[{"op":"remove","path":"/a/b/0"},`+c.operation+`]`)), c.class, c.text)
		wantJSON(t, v, doc)
	}
	v := parse(t, doc)
	wantError(t, v.Patch(parse(t, `{}`)), dom.ErrPatch, "the patch is an object")
	wantError(t, v.Patch(v.Get("x")), dom.ErrNotFound, "no patch to apply")
	wantError(t, new(dom.Value).Patch(parse(t, `[]`)), dom.ErrNotFound, "zero Value")
}

func TestAPatchReplacesAPartOfADocumentOnlyInPlace(t *testing.T) {
	v := parse(t, `{"part":{"a":{"b":1}},"patch":[{"op":"move","from":"/a","path":""}]}`)
	part := v.Get("part")
	must(t, part.Patch(v.Get("patch")))
	wantJSON(t, v.Get("part"), `{"b":1}`)
	wantError(t, part.Patch(parse(t, `[{"op":"move","from":"/b","path":""}]`)), dom.ErrKind, "cannot replace an object with a number")
	wantJSON(t, v.Get("part"), `{"b":1}`)
}

func TestPickedValuesArePatchedAndDecodedAsPartsOfADocument(t *testing.T) {
	picker, err := dom.NewPicker(dom.PickOptions{}, "b", "a")
	must(t, err)
	values, err := picker.Pick(nil, []byte(`{"a":[[1],[2]],"b":[[3],[4]]}`), nil)
	must(t, err)
	patch := parse(t, `[{"op":"add","path":"/0/-","value":0},{"op":"move","from":"/1","path":"/0"}]`)
	must(t, errors.Join(values[0].Patch(patch), values[1].Patch(patch)))
	wantJSON(t, values[0], `[[4],[3,0]]`)
	wantJSON(t, values[1], `[[2],[1,0]]`)
	wantAsUnmarshal(t, values[1], []byte(`[[2],[1,0]]`), reflect.TypeFor[[][]int]())
	wantError(t, values[0].MergePatch(parse(t, `1`)), dom.ErrKind, "part of a larger document")
}

func TestAPatchMayEditItself(t *testing.T) {
	v := parse(t, `[{"op":"replace","path":"/1/value","value":2},{"op":"replace","path":"/0","value":1}]`)
	must(t, v.Patch(v))
	wantJSON(t, v, `[1,{"op":"replace","path":"/0","value":2}]`)
}

func repeated(operation string, n int) string {
	return "[" + strings.Repeat(operation+",", n-1) + operation + "]"
}

func TestCopyingIsLimitedByTheSizeOfTheInput(t *testing.T) {
	v := parse(t, `["`+strings.Repeat("x", 100)+`"]`)
	wantError(t, v.Patch(parse(t, repeated(`{"op":"copy","from":"","path":"/-"}`, 60))), dom.ErrTooLarge, "the patch copies more than")
	if v.Len() != 1 {
		t.Errorf("%d elements are left", v.Len())
	}

	const copyFirst = `{"op":"copy","from":"/0","path":"/-"}`
	v = parse(t, `["`+strings.Repeat("x", 2<<20)+`"]`)
	wantError(t, v.Patch(parse(t, repeated(copyFirst, 5))), dom.ErrTooLarge, "index 4")
	must(t, v.Patch(parse(t, repeated(copyFirst, 4))))

	v = parse(t, `1.`+strings.Repeat("0", 1<<18))
	must(t, v.Patch(parse(t, repeated(`{"op":"test","path":"","value":1}`, 2))))
	wantError(t, v.Patch(parse(t, repeated(`{"op":"test","path":"","value":1}`, 100))), dom.ErrTooLarge, "")
}

// randomOperation returns an operation that most likely fits v.
func randomOperation(source *testkit.Source, v dom.Value) string {
	var paths []string
	for at := range v.Walk() {
		paths = append(paths, at.Path())
	}
	path := func(ends ...string) string {
		text, _ := dom.New(nil, paths[source.IntN(len(paths))]+ends[source.IntN(len(ends))])
		return text.String()
	}
	name := []string{"add", "remove", "replace", "move", "move", "copy"}[source.IntN(6)]
	to := path("", "", "/-", "/0", "/new")
	if name == "remove" || name == "replace" {
		to = path("")
	}
	if to == `""` {
		to = `"/-"`
	}
	return fmt.Sprintf(`{"op":%q,"path":%s,"from":%s,"value":%s}`, name, to, path(""), source.Document(4))
}

const failingTest = `{"op":"test","path":"","value":"no document is this"}`

// Each operation is also applied alone to a fresh parse, which has no earlier edits to get wrong.
func TestAPatchDoesWhatItsOperationsDoOneByOne(t *testing.T) {
	source := testkit.NewSource(18)
	for range testkit.Cases(150) {
		v := parse(t, string(source.Document(60)))
		for range 3 {
			before := v.String()
			want, operations := before, []string{}
			for range 1 + source.IntN(15) {
				fresh := parse(t, want)
				operation := randomOperation(source, fresh)
				if fresh.Patch(parse(t, "["+operation+"]")) == nil {
					copied, err := dom.New(nil, fresh)
					must(t, err)
					want, operations = copied.String(), append(operations, operation)
				}
			}
			failing := append(slices.Clip(operations), failingTest)
			wantError(t, v.Patch(parse(t, "["+strings.Join(failing, ",")+"]")), dom.ErrTestFailed, "")
			wantJSON(t, v, before)
			must(t, v.Patch(parse(t, "["+strings.Join(operations, ",")+"]")))
			wantJSON(t, v, want)
		}
	}
}

func listOf(numbers []int) string { return strings.ReplaceAll(fmt.Sprint(numbers), " ", ",") }

func TestManyOperationsOnALargeArrayAgreeWithASlice(t *testing.T) {
	source := testkit.NewSource(18)
	for _, size := range []int{0, 300, 8192, 9000} {
		model := source.Perm(size)
		before := `{"a":` + listOf(model) + `}`
		var patch strings.Builder
		for step := range 20_000 {
			i := source.IntN(len(model) + 1)
			switch choice := source.IntN(8); {
			case step%7000 == 6999:
				fmt.Fprintf(&patch, `{"op":"test","path":"","value":{"a":%s}},`, listOf(model))
			case choice < 4 || i == len(model):
				fmt.Fprintf(&patch, `{"op":"add","path":"/a/%d","value":%d},`, i/8, step)
				model = slices.Insert(model, i/8, step)
			case choice == 4:
				fmt.Fprintf(&patch, `{"op":"remove","path":"/a/%d"},`, i)
				model = slices.Delete(model, i, i+1)
			case choice == 5:
				fmt.Fprintf(&patch, `{"op":"move","from":"/a/%d","path":"/a/-"},`, i)
				moved := model[i]
				model = append(slices.Delete(model, i, i+1), moved)
			default:
				fmt.Fprintf(&patch, `{"op":"test","path":"/a/%d","value":%d},{"op":"replace","path":"/a/%[1]d","value":-1},`, i, model[i])
				model[i] = -1
			}
		}
		v := parse(t, before)
		wantError(t, v.Patch(parse(t, "["+patch.String()+failingTest+"]")), dom.ErrTestFailed, "")
		wantJSON(t, v, before)
		must(t, v.Patch(parse(t, "["+strings.TrimSuffix(patch.String(), ",")+"]")))
		wantJSON(t, v, `{"a":`+listOf(model)+`}`)
	}
}

func TestALargeObjectIsWholeAfterAFailedPatchEvenForALoop(t *testing.T) {
	const size = 500
	v := parse(t, largeObject(size))
	must(t, v.Delete("key0"))
	before := v.String()
	var patch strings.Builder
	for i := 1; i < size; i++ {
		fmt.Fprintf(&patch, `{"op":"move","from":"/key%d","path":"/new%[1]d"},{"op":"remove","path":"/new%[1]d"},`, i)
	}
	failing, visited := parse(t, "["+patch.String()+failingTest+"]"), 0
	for key := range v.Members() {
		visited++
		if visited%100 == 1 {
			wantError(t, v.Patch(failing), dom.ErrTestFailed, "found {}")
		}
		if string(key) != "key"+strconv.Itoa(visited) || !v.Has(string(key)) {
			t.Fatalf("member %d is %s, or cannot be found", visited, key)
		}
	}
	wantJSON(t, v, before)
	if visited != size-1 || v.Len() != size-1 || v.Has("new1") {
		t.Errorf("visited %d of %d members", visited, v.Len())
	}
}

func TestPatchesKeepWhatJSONLacks(t *testing.T) {
	v, err := dom.ParseCBOR(nil, []byte("\xa1\x61b\x41\x01")) // {"b": h'01'}
	must(t, err)
	merge, err := dom.ParseCBOR(nil, []byte("\xa1\x07\xd8\x64\x01")) // {7: 100(1)}
	must(t, errors.Join(err, v.MergePatch(merge), v.Patch(parse(t, `[{"op":"move","from":"/b","path":"/c"}]`))))
	if got, err := v.AppendCBOR(nil); err != nil || string(got) != "\xa2\x07\xd8\x64\x01\x61c\x41\x01" {
		t.Errorf("got %x (%v)", got, err)
	}
}

// BenchmarkPatchScaling applies as many operations as a container has children. The time for each
// should stay about the same as both grow.
func BenchmarkPatchScaling(b *testing.B) {
	for _, c := range []struct{ name, operation string }{
		{"insert", `{"op":"add","path":"/array/%d","value":0}`},
		{"rotate", `{"op":"move","from":"/array/0","path":"/array/%d"}`},
		{"rename", `{"op":"move","from":"/object/key%d","path":"/object/new%[1]d"}`},
		{"move", `{"op":"move","from":"/array","path":"/a%d"},{"op":"move","from":"/a%[1]d","path":"/array"}`},
	} {
		for _, n := range []int{10_000, 300_000} {
			b.Run(fmt.Sprint(c.name, "/", n), func(b *testing.B) {
				operations := make([]string, n)
				for i := range operations {
					operations[i] = fmt.Sprintf(c.operation, i)
				}
				patch := parse(b, "["+strings.Join(operations, ",")+"]")
				data, a := []byte(`{"array":`+repeated("0", n)+`,"object":`+largeObject(n)+`}`), arena.New()
				for b.Loop() {
					a.Reset()
					v, err := dom.ParseJSON(a, data)
					must(b, errors.Join(err, v.Patch(patch), errorOf(v.AppendJSON(nil))))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/child")
			})
		}
	}
}
