package dom_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/marshalyard/yard/dom"
)

const sample = `{"items":[{"price":9.5},{"price":12}],"a.b":1,"a":{"b":2},"":{"":3},"m~n/":4,"0":5,"\u00e9":6,"b\\":7,"/x":8,"s":"text"}`

func TestPathsPointersKeysAndIndexes(t *testing.T) {
	v := parse(t, sample)
	for path, want := range map[string]string{
		"": sample, "items.0.price": "9.5", "/items/1/price": "12", `a\.b`: "1", "/a.b": "1", "a.b": "2", "/": `{"":3}`, "//": "3", ".": "3",
		"/m~0n~1": "4", "m~n/": "4", "0": "5", "é": "6", `b\\`: "7", `/b\`: "7", `\/x`: "8",
	} {
		wantJSON(t, v.Get(path), want)
		steps, err := dom.Steps(path)
		if must(t, err); !v.Has(path) || v.Get(dom.Pointer(steps...)) != v.Get(path) {
			t.Errorf("%s: Has or Pointer%q disagrees with Get", path, steps)
		}
	}
	wantJSON(t, v.Field("a.b"), "1")
	wantJSON(t, v.Field("").Field(""), "3")
	wantJSON(t, v.Field("items").Index(1), `{"price":12}`)
}

func TestAFailedLookupSaysWhatIsMissing(t *testing.T) {
	v := parse(t, sample)
	for want, got := range map[string]dom.Value{
		`dom: no member "cost" in /items/0: the path is "items.0.cost.x"`: v.Get("items.0.cost.x"),
		`no element 2 in /items: it is an array of length 2`:              v.Get("/items/2"),
		`no member "01" in /items: it is an array`:                        v.Get("items.01"),
		`no element 99999999999999999999 in /items`:                       v.Get("items.99999999999999999999"),
		`no member "x" in /s: it is a string`:                             v.Get("s.x"),
		`a path looks like items.0.price`:                                 v.Get("items[0].price"),
		`dom: no member "nope"`:                                           v.Field("nope").Field("deeper").Index(3).Get("x"),
		`no member "0": it is an array`:                                   v.Get("items").Field("0"),
		`no element -1: it is an array of length 2`:                       v.Get("items").Index(-1),
		`no element 0: it is an object`:                                   v.Index(0),
		`the zero Value`:                                                  dom.Value{}.Get("x"),
	} {
		wantError(t, errorOf(got.Float64()), dom.ErrNotFound, want)
		if got.Exists() || got.Kind() != dom.Invalid {
			t.Errorf("%s: it exists", want)
		}
	}
	for _, path := range []string{`a\b`, `a\`, "/a~2", "/a~", "/nope/~"} {
		wantError(t, v.Get(path).Err(), dom.ErrPath, "malformed path")
		wantError(t, errorOf(dom.Steps(path)), dom.ErrPath, "malformed path")
	}
}

func TestTheLastOfRepeatedKeysIsFoundAndAllAreKept(t *testing.T) {
	for _, others := range []int{0, 500} {
		text := `{"a":1,` + strings.Repeat(`"x":0,`, others) + `"\u0061":2,"b":3}`
		v := parse(t, text)
		for range 50 { // enough to build the index
			wantJSON(t, v.Get("a"), "2")
		}
		if wantJSON(t, v, text); v.Len() != others+3 {
			t.Errorf("Len is %d", v.Len())
		}
	}
}

func largeObject(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `,"key%d":{"n":%d,"s":"\t%d"}`, i, i, i)
	}
	return "{" + b.String()[1:] + "}"
}

func TestConcurrentReadsAreSafe(t *testing.T) {
	const n = 2000
	v := parse(t, `{"o":`+largeObject(n)+`,"edited":`+largeObject(n)+`,"a":[`+strings.Repeat("[0],", n)+`[]]}`)
	must(t, v.Set("edited.extra", 1))
	want := v.String()
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			for i := range n {
				for _, object := range []string{"o", "edited"} {
					if s, err := v.Get(fmt.Sprintf("%s.key%d.s", object, i)).Text(); err != nil || s != "\t"+strconv.Itoa(i) {
						t.Errorf("%s key %d: %q, %v", object, i, s, err)
					}
				}
				_, err := v.Get("a").Index(i).Index(0).Text()
				if e, ok := errors.AsType[*dom.Error](err); !ok || e.Path != fmt.Sprintf("/a/%d/0", i) || v.Get("nope").Exists() {
					t.Errorf("element %d: %v", i, err)
				}
				for range v.Get("edited").Members() {
					break
				}
			}
			if v.String() != want || len(slices.Collect(v.Get("a").Elements())) != n+1 {
				t.Error("the document changed")
			}
		})
	}
	readers.Wait()
}
