//go:build !race && !nounsafe

package dom_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
)

func readAll(v dom.Value) (n int) {
	for key, member := range v.Members() {
		n += len(key) + readAll(member)
	}
	for element := range v.Elements() {
		n += readAll(element)
	}
	if v.Kind() == dom.String {
		b, _ := v.Bytes()
		n += len(b)
	} else if v.Kind() == dom.Number {
		f, _ := v.Float64()
		n += int(f)
	}
	return n
}

func TestAReusedArenaAndBufferAllocateNothing(t *testing.T) {
	data := []byte(`{"o": ` + largeObject(500) + `, "a.b": [1.5e300, 0.1234567890123456789012345678901234567890, [[], {}]], "deep": ` +
		strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}")
	var (
		pool arena.Pool
		out  []byte
		keys []string
	)
	for i := range 500 {
		keys = append(keys, "key"+strconv.Itoa(i))
	}
	long := strings.Repeat("long \"text\" ", 10)
	operations := parse(t, `[{"op":"copy","from":"/a.b","path":"/c~1d"},{"op":"move","from":"/c~1d/0","path":"/e"},
		{"op":"test","path":"/e","value":15e299},{"op":"remove","path":"/o/key7"}]`)
	merge := parse(t, `{"o":{"key8":null},"f":{"g":[1]}}`)
	work := func() {
		a := pool.Get()
		must(t, dom.ValidateJSON(data))
		v, err := dom.ParseJSON(a, data)
		if must(t, err); readAll(v) == 0 || v.Get("o.optional").Exists() || v.Index(9).Exists() {
			t.Fatal("wrong answer")
		}
		for _, key := range keys {
			n, _ := v.Get("o").Field(key).Get("n").Int64()
			must(t, v.Get("o").SetInt64(key, n))
		}
		must(t, v.SetString("new.text", long))
		must(t, v.SetFloat64(`a\.b.-`, 0.25))
		must(t, v.SetValue("/copy~1", v.Get(`a\.b`)))
		must(t, v.Set("status", "paid"))
		must(t, v.Delete("deep"))
		must(t, v.Patch(operations))
		must(t, v.MergePatch(merge))
		for at := range v.Walk() {
			if string(at.Key()) == "text" {
				must(t, at.Set("redacted"))
			}
		}
		must(t, errorOf(dom.NewObject(a).SetArray("list")))
		out, _ = v.AppendJSON(out[:0])
		out, _ = v.AppendIndentedJSON(out[:0], " ")
		must(t, a.Release())
	}
	testkit.EachKernel(t, func(t *testing.T) {
		if allocs := testing.AllocsPerRun(50, work); allocs != 0 {
			t.Errorf("%v allocations", allocs)
		}
	})
}

func TestAPickAllocatesNothing(t *testing.T) {
	paths := append([]string{"a.c", "absent", strings.Repeat("a.", 200)}, pickSamplePaths...)
	a, data := arena.New(), []byte(pickSample)
	testkit.EachKernel(t, func(t *testing.T) {
		for _, trusted := range []bool{false, true} {
			p, values := newPicker(t, trusted, paths...), []dom.Value(nil)
			allocs := testing.AllocsPerRun(50, func() {
				a.Reset()
				values, _ = p.Pick(a, data, values[:0])
			})
			if allocs != 0 || len(values) != len(paths) {
				t.Errorf("trusted %v: %v allocations for %d values", trusted, allocs, len(values))
			}
		}
	})
}
