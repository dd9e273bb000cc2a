package dom_test

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/wire/simd"
)

func newPicker(t testing.TB, trusted bool, paths ...string) *dom.Picker {
	t.Helper()
	p, err := dom.NewPicker(dom.PickOptions{Trusted: trusted}, paths...)
	must(t, err)
	return p
}

// observed returns all that a caller can see of a value, the errors of its accessors included.
func observed(v dom.Value) string {
	text, textErr := v.Text()
	float, floatErr := v.Float64()
	integer, integerErr := v.Int64()
	return fmt.Sprint(v.Kind(), v.Len(), v, v.Err(), text, textErr, float, floatErr, integer, integerErr)
}

// getFirst is Get, except that the first of repeated keys wins. It also reports whether it met a repeat.
func getFirst(v dom.Value, path string) (_ dom.Value, repeated bool) {
	steps, _ := dom.Steps(path)
	for _, step := range steps {
		var found []dom.Value
		for key, member := range v.Members() {
			if string(key) == step {
				found = append(found, member)
			}
		}
		repeated = repeated || len(found) > 1
		v = append(found, v.Get(dom.Pointer(step)))[0]
	}
	return v, repeated
}

// pickAgrees holds both kinds of Picker, on every kernel, to ParseJSON and Get.
func pickAgrees(t testing.TB, data []byte, paths ...string) {
	t.Helper()
	checked, trusted, a := newPicker(t, false, paths...), newPicker(t, true, paths...), arena.New()
	root, wantErr := dom.ParseJSON(nil, data)
	var want []string
	for _, path := range paths {
		want = append(want, observed(root.Get(path)))
	}
	testkit.OnEachKernel(func(level simd.Level) {
		a.Reset()
		values, err := checked.Pick(a, data, nil)
		hasty, hastyErr := trusted.Pick(a, data, nil)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || hastyErr != nil && hastyErr.Error() != fmt.Sprint(wantErr) {
			t.Fatalf("%s, %q in %.2000q:\nchecked %v\ntrusted %v\nwant    %v", level, paths, data, err, hastyErr, wantErr)
		}
		if wantErr != nil {
			for _, v := range hasty {
				if observed(v); v.Exists() && dom.ValidateJSON([]byte(v.String())) != nil {
					t.Fatalf("%s: a trusted pick of %q in %.2000q returned the malformed %s", level, paths, data, v)
				}
			}
			return
		}
		for i, path := range paths {
			if got := observed(values[i]); got != want[i] {
				t.Fatalf("%s, %q of %q in %.2000q:\ngot  %.500s\nwant %.500s", level, path, paths, data, got, want[i])
			}
			first, repeated := getFirst(root, path)
			same := hasty[i].Exists() == first.Exists() && (!first.Exists() || hasty[i].String() == first.String())
			if got := observed(hasty[i]); !same || !repeated && got != want[i] {
				t.Fatalf("%s, trusted, %q of %q in %.2000q:\ngot  %.500s\nwant %.500s", level, path, paths, data, got, observed(first))
			}
		}
	})
}

// randomPaths returns up to n paths into v. Some stop at a container, and some lead nowhere.
func randomPaths(source *testkit.Source, root dom.Value, n int) (paths []string) {
	for range 1 + source.IntN(n) {
		var steps []string
		for v := root; v.Len() > 0 && (len(steps) == 0 || source.IntN(10) > 0); {
			step := strconv.Itoa(source.IntN(v.Len()))
			var keys []string
			for key := range v.Members() {
				keys = append(keys, string(key))
			}
			if keys != nil {
				step = keys[source.IntN(len(keys))]
			}
			steps, v = append(steps, step), v.Get(dom.Pointer(step))
		}
		if source.IntN(4) == 0 {
			wrong := []string{"", "0", "7", "-", "01", "absent", "99999999999", "99999999998"}
			steps = append(steps[:source.IntN(len(steps)+1)], wrong[source.IntN(len(wrong))])
		}
		paths = append(paths, dom.Pointer(steps...))
	}
	return paths
}

func TestPicksAgreeWithGetOnRandomAndDamagedDocuments(t *testing.T) {
	source := testkit.NewSource(18)
	for i := range testkit.Cases(1200) {
		values, most := 1+source.IntN(40), 5
		if i%100 == 0 {
			values, most = 2000, 40 // This takes several batches.
		}
		data := source.Document(values)
		paths := randomPaths(source, parse(t, string(data)), most)
		pickAgrees(t, data, paths...)
		for range 3 {
			pickAgrees(t, source.Damage(data), paths...)
		}
	}
}

func TestPicksAgreeWithGetOnTheCorpus(t *testing.T) {
	source := testkit.NewSource(19)
	for _, name := range testkit.CorpusFiles(t) {
		documents := testkit.Documents(t, name)
		for _, data := range documents[:min(len(documents), 50)] {
			pickAgrees(t, data, randomPaths(source, parse(t, string(data)), 6)...)
		}
	}
}

const pickSample = `{"a":{"b":1,"c":[0,{"b":"]}\""},[[],[2.5]]]},"v":"id","\u0069d":-7,"k\\\"":"\\","a":{"c":[null,{"b":"é\n"}],"":true},` +
	`"a_key_that_is_longer_than_th\u0065_window":1e3,"é":[ ],"id" : false}`

var pickSamplePaths = []string{"a.b", "a.c.1.b", "a.c.2.1.0", "a.c.x", "id", `k\\"`, "/a/", "a_key_that_is_longer_than_the_window", "é.0"}

func TestAPickedValueCanLieAnywhereInABlockOrBatch(t *testing.T) {
	plainKeys := strings.NewReplacer(`\u0069`, "i", `\u0065`, "e", `k\\\"`, "k").Replace(pickSample)
	for _, sample := range []string{pickSample, plainKeys} {
		for pad := range 130 {
			pickAgrees(t, fmt.Appendf(nil, `{"pad":"%*s",%s`, pad, "", sample[1:]), pickSamplePaths...)
			pickAgrees(t, fmt.Appendf(nil, `{"pad":"%*s",%s`, pad, "", sample[1:]), pickSamplePaths[pad%len(pickSamplePaths)])
		}
		const batchBytes = 32<<10 - 64
		for back := range testkit.Cases(len(sample)) {
			pickAgrees(t, fmt.Appendf(nil, `{%*s%s%64s}`, batchBytes-back, "", sample[1:len(sample)-1], ""), pickSamplePaths...)
		}
	}
}

func TestAPickGoesOnAfterAKernelPauses(t *testing.T) {
	const pause = 4 << 20
	for _, back := range []int{4, 5} {
		long := strings.Repeat(`]\"}`, pause/4+100)
		data := fmt.Appendf(nil, `{"a":[%*s["%s"],1],"b":2}`, back, "", long)
		testkit.OnEachKernel(func(level simd.Level) {
			for path, want := range map[string]string{"a.1": "[1]", "b": "[2]"} {
				values, err := newPicker(t, true, path).Pick(nil, data, nil)
				if err != nil || fmt.Sprint(values) != want {
					t.Errorf("%s: %s is %v (%v)", level, path, values, err)
				}
			}
		})
	}
}

func TestAPickerTakesAnyNumberOfPathsAtAnyDepth(t *testing.T) {
	for _, n := range []int{0, 9, 64, 65, 300} {
		var paths []string
		for i := range n {
			paths = append(paths, fmt.Sprintf("key%d.n", 2*i))
		}
		pickAgrees(t, []byte(largeObject(200)), paths...)
	}
	for _, depth := range []int{400, dom.MaxDepth, dom.MaxDepth + 1} {
		pickAgrees(t, []byte(strings.Repeat("[", depth)+strings.Repeat("]", depth)), strings.Repeat("/0", 390), "1")
	}
	pickAgrees(t, []byte(pickSample), "a.c.1", "", "a", "a.c.5", "a")
	pickAgrees(t, []byte(pickSample), "a.c.1", "a", "a.c.5", "a")
	for _, data := range []string{"", " ", " 12 ", `"a"`, "nul", " {} ", "{", "[1]]"} {
		pickAgrees(t, []byte(data), "a", "0")
	}
}

func TestATrustedPickStopsAtItsLastValue(t *testing.T) {
	data := []byte(`{"a":{"b":1,"b":2,"c":nonsense},"d":[3,` + strings.Repeat("?", 200))
	testkit.EachKernel(t, func(t *testing.T) {
		values, err := newPicker(t, true, "d.0", "a.b").Pick(nil, data, nil)
		if err != nil || fmt.Sprint(values) != "[3 1]" {
			t.Errorf("got %v (%v)", values, err)
		}
		for _, path := range []string{"a.c", "d.1", "d.2", "e"} {
			wantError(t, errorOf(newPicker(t, true, path).Pick(nil, data, nil)), dom.ErrSyntax, "nonsense")
		}
	})
}

func TestAPickReadsNothingOutsideItsInput(t *testing.T) {
	memory, source := testkit.Guarded(t, 1<<16), testkit.NewSource(20)
	beside := func(data []byte, paths ...string) {
		for _, start := range []int{0, len(memory) - len(data)} {
			placed := memory[start : start+len(data) : start+len(data)]
			copy(placed, data)
			pickAgrees(t, placed, paths...)
		}
	}
	for n := range len(pickSample) + 1 {
		beside([]byte(pickSample[:n]), pickSamplePaths...)
		beside([]byte(pickSample[:n]+"}"), "a.c", "id", "v")
	}
	for range testkit.Cases(300) {
		data := source.Document(1 + source.IntN(20))
		damaged := source.Damage(data)
		beside(damaged[:source.IntN(len(damaged)+1)], randomPaths(source, parse(t, string(data)), 4)...)
	}
}

func TestPickedValuesAreOneDocumentThatCanBeEdited(t *testing.T) {
	a, data := arena.New(), []byte(` {"z": [1, 2], "a": {"b": {"c": "\n"}}}`)
	values, err := newPicker(t, false, "a.b", "a", "z", "absent").Pick(a, data, []dom.Value{{}})
	must(t, err)
	inner, outer, list, absent := values[1], values[2], values[3], values[4]
	must(t, inner.SetValue("list", list))
	must(t, list.Delete("0"))
	wantJSON(t, outer, `{"b":{"c":"\n","list":[1,2]}}`)
	wantJSON(t, list, `[2]`)
	var numbers []int
	if must(t, list.Decode(&numbers)); !slices.Equal(numbers, []int{2}) {
		t.Errorf("decoded %v", numbers)
	}
	wantError(t, absent.Err(), dom.ErrNotFound, `no member "absent"`)
	a.Reset()
	for _, v := range values[1:] {
		wantError(t, v.Err(), dom.ErrReleased, "Reset")
	}
}

func TestNewPickerRefusesAMalformedPath(t *testing.T) {
	wantError(t, errorOf(dom.NewPicker(dom.PickOptions{}, "a", "/b~2")), dom.ErrPath, `"/b~2"`)
}

func TestAPickerIsSafeForConcurrentUse(t *testing.T) {
	for _, trusted := range []bool{false, true} {
		p := newPicker(t, trusted, "list.1", "n")
		var group sync.WaitGroup
		for n := range 4 {
			group.Go(func() {
				data := fmt.Appendf(nil, `{"pad":"%100s","\u006e":%d,"list":[0,[%d]]}`, "", n, n)
				for range 200 {
					if values, err := p.Pick(nil, data, nil); fmt.Sprint(values) != fmt.Sprintf("[[%d] %d]", n, n) {
						t.Errorf("got %v (%v)", values, err)
					}
				}
			})
		}
		group.Wait()
	}
}

func FuzzPickerAgreesWithGet(f *testing.F) {
	f.Add([]byte(pickSample), strings.Join(pickSamplePaths, " "), uint64(0))
	f.Add([]byte(`[1,[true,{"a":"b","c":{"a":[]}}],-0.5]`), "1.1.a 2 3", uint64(90))
	memory := testkit.Guarded(f, 1<<16)
	f.Fuzz(func(t *testing.T, data []byte, list string, seed uint64) {
		paths := strings.Split(list, " ")
		if _, err := dom.NewPicker(dom.PickOptions{}, paths...); err != nil || len(data) > len(memory)/2 {
			return
		}
		if root, err := dom.ParseJSON(nil, data); err == nil {
			paths = append(paths, randomPaths(testkit.NewSource(seed), root, 3)...)
		}
		// Space after the first byte brings short inputs to the kernels, and moves them through a block.
		cut := min(1, len(data))
		data = slices.Concat(data[:cut], bytes.Repeat([]byte(" "), int(seed%200)), data[cut:])
		placed := memory[len(memory)-len(data):]
		copy(placed, data)
		pickAgrees(t, placed, paths...)
	})
}
