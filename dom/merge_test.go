package dom_test

import (
	"strings"
	"testing"

	"github.com/marshalyard/yard/dom"
)

type mergeCase struct{ doc, patch, want string }

func checkMerges(t *testing.T, cases []mergeCase) {
	t.Helper()
	for _, c := range cases {
		v := parse(t, c.doc)
		must(t, v.MergePatch(parse(t, c.patch)))
		wantJSON(t, v, c.want)
	}
}

func TestMergePatchPassesAppendixAOfRFC7396(t *testing.T) {
	checkMerges(t, []mergeCase{
		{`{"a":"b"}`, `{"a":"c"}`, `{"a":"c"}`},
		{`{"a":"b"}`, `{"b":"c"}`, `{"a":"b","b":"c"}`},
		{`{"a":"b"}`, `{"a":null}`, `{}`},
		{`{"a":"b","b":"c"}`, `{"a":null}`, `{"b":"c"}`},
		{`{"a":["b"]}`, `{"a":"c"}`, `{"a":"c"}`},
		{`{"a":"c"}`, `{"a":["b"]}`, `{"a":["b"]}`},
		{`{"a":{"b":"c"}}`, `{"a":{"b":"d","c":null}}`, `{"a":{"b":"d"}}`},
		{`{"a":[{"b":"c"}]}`, `{"a":[1]}`, `{"a":[1]}`},
		{`["a","b"]`, `["c","d"]`, `["c","d"]`},
		{`{"a":"b"}`, `["c"]`, `["c"]`},
		{`{"a":"foo"}`, `null`, `null`},
		{`{"a":"foo"}`, `"bar"`, `"bar"`},
		{`{"e":null}`, `{"a":1}`, `{"e":null,"a":1}`},
		{`[1,2]`, `{"a":"b","c":null}`, `{"a":"b"}`},
		{`{}`, `{"a":{"bb":{"ccc":null}}}`, `{"a":{"bb":{}}}`},
	})
}

func TestMergePatchKeepsSpellingAndTakesTheLastRepeat(t *testing.T) {
	checkMerges(t, []mergeCase{
		{`{"a":1.0}`, `{"\u0062":[null,{"c":null},1E2]}`, `{"a":1.0,"\u0062":[null,{"c":null},1E2]}`},
		{`{"a":1,"b":2,"a":3}`, `{"a":null}`, `{"b":2}`},
		{`{"a":{"secret":1},"a":{"secret":2}}`, `{"a":{"secret":null}}`, `{"a":{}}`},
		{`{"a":{"x":0}}`, `{"a":null,"a":{"y":1},"a":{"z":2}}`, `{"a":{"x":0,"z":2}}`},
	})
}

func TestAFailedMergePatchChangesNothing(t *testing.T) {
	const doc = `{"a":1,"b":{"c":2}}`
	v, patch := parse(t, doc), parse(t, `{"a":null,"b":{"c":3,"d":4}}`)
	must(t, patch.SetNull(strings.Repeat("/x", dom.MaxDepth+1)))
	wantError(t, v.MergePatch(patch), dom.ErrTooDeep, "")
	part := v.Get("b")
	wantError(t, part.MergePatch(parse(t, `1`)), dom.ErrKind, "patch its parent")
	wantJSON(t, v, doc)
}
