package dom_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
)

func TestOddKeysCanBeSet(t *testing.T) {
	v := parse(t, `{"a.b":1}`)
	must(t, v.Set("@time", "now"))
	must(t, v.Set(`a\.b`, 2))
	must(t, v.Set("#*?|", 3))
	must(t, v.SetField("/x.y\n", 4))
	must(t, v.Set("/", 5))
	wantJSON(t, v, `{"a.b":2,"@time":"now","#*?|":3,"/x.y\n":4,"":5}`)
	must(t, v.DeleteField("a.b"))
	wantJSON(t, v.Field("@time"), `"now"`)
}

func TestDeletingAMemberKeepsTheOthers(t *testing.T) {
	v := parse(t, `{"p": 1, "q": 2, "r": 3}`)
	must(t, v.Delete("q"))
	wantJSON(t, v, `{"p":1,"r":3}`)
}

func TestEditingARepeatedKeyLeavesNoStaleCopy(t *testing.T) {
	v := parse(t, `{"a":1,"b":2,"a":3,"b":4}`)
	must(t, v.Set("a", 5))
	wantJSON(t, v, `{"b":2,"a":5,"b":4}`)
	must(t, v.Delete("b"))
	wantJSON(t, v, `{"a":5}`)
}

func TestBuildingFromNothing(t *testing.T) {
	v := dom.NewObject(arena.New())
	must(t, v.SetString("user.name", "a\"b"))
	items, err := v.SetArray("items")
	must(t, err)
	item, err := items.SetObject("-")
	must(t, err)
	must(t, item.SetFloat64("price", 0.1))
	must(t, items.SetUint64("1", math.MaxUint64))
	must(t, v.Insert("items.0", nil))
	must(t, v.Append("items", false))
	must(t, v.SetInt64("n", math.MinInt64))
	must(t, v.SetBool("ok", true))
	must(t, v.SetNull("none"))
	wantJSON(t, v, `{"user":{"name":"a\"b"},"items":[null,{"price":0.1},18446744073709551615,false],"n":-9223372036854775808,"ok":true,"none":null}`)
}

func TestSetTakesAnyGoValue(t *testing.T) {
	type status string
	type record struct {
		Name   string    `json:"name"`
		Secret string    `json:"-"`
		Inner  dom.Value `json:"inner"`
	}
	for want, x := range map[string]any{
		`-8`: int8(-8), `7`: uint16(7), `0.1`: float32(0.1), `1e+21`: 1e21, `"<a>"`: status("<a>"), `"AQI="`: []byte{1, 2}, `null`: (*int)(nil),
		`12345678901234567890.10`:               json.Number("12345678901234567890.10"),
		`1267650600228229401496703205376`:       new(big.Int).Lsh(big.NewInt(1), 100),
		`{"a":["\ufffd"]}`:                      json.RawMessage(`{ "a": ["\ufffd"] }`),
		`"2024-02-29T01:02:03.000000004+08:00"`: time.Date(2024, 2, 29, 1, 2, 3, 4, time.FixedZone("", 8*3600)),
		`"::1"`:                                 netip.IPv6Loopback(),
		`{"a":[1,null],"b":null,"c":{}}`:        map[string]any{"c": map[string]any{}, "b": []any(nil), "a": []any{1, nil}},
		`{"name":"\\ufffd","inner":[1]}`:        record{`\ufffd`, "\xff", parse(t, "[1]")},
	} {
		v := dom.NewArray(nil)
		must(t, v.Append("", x))
		wantJSON(t, v.Index(0), want)
	}
}

func TestARefusedEditSaysWhyAndChangesNothing(t *testing.T) {
	const text = `{"s":"x","null":null,"a":[1,2],"o":{}}`
	v := parse(t, text)
	cycle := map[string]any{}
	cycle["self"] = cycle
	for _, c := range []struct {
		err, class error
		want       string
	}{
		{v.Set("", 1), dom.ErrPath, "empty path"},
		{v.Set(`new.a\b`, 1), dom.ErrPath, "malformed path"},
		{v.Set("s.x", 1), dom.ErrKind, `cannot set "x" in /s: it is a string`},
		{v.Set("null.x.y", 1), dom.ErrKind, `cannot set "x" in /null: it is null`},
		{v.Get("a").SetField("0", 1), dom.ErrKind, `cannot set "0": it is an array`},
		{v.Set("a.3", 1), dom.ErrNotFound, "no element 3 in /a: it is an array of length 2"},
		{v.Set("a.x", 1), dom.ErrNotFound, `no member "x" in /a`},
		{v.Set("o.new.list.0", 1), dom.ErrNotFound, `for the step "0" in /o/new/list: it could be an index or a key`},
		{v.Get("nope").Set("x", 1), dom.ErrNotFound, `no member "nope"`},
		{v.Insert("o.x", 1), dom.ErrKind, `cannot insert at "x" in /o: it is an object, not an array`},
		{v.Insert("nope.0", 1), dom.ErrNotFound, `no member "nope"`},
		{v.Append("o", 1), dom.ErrKind, "an object in /o: expected an array"},
		{v.Append("a", math.NaN()), dom.ErrUnsupported, "NaN in /a/-"},
		{v.Delete("o.x"), dom.ErrNotFound, `no member "x" in /o`},
		{v.Delete("a.2"), dom.ErrNotFound, "no element 2 in /a"},
		{v.Delete("a.-"), dom.ErrNotFound, "in /a"},
		{v.SetFloat64("o.f", math.Inf(1)), dom.ErrUnsupported, "+Inf in /o/f: JSON has no such number"},
		{v.SetString("o.s", "\xff"), dom.ErrUnsupported, "invalid UTF-8 in /o/s"},
		{v.Set("o.\xff", 1), dom.ErrUnsupported, "invalid UTF-8 in /o"},
		{v.Set("x", map[string]any{"k": []any{1, math.NaN()}}), dom.ErrUnsupported, "NaN in /x/k/1"},
		{v.Set("x", struct{ S []string }{[]string{"\xff"}}), dom.ErrUnsupported, "invalid UTF-8"},
		{v.Set("x", map[string]int{"\xff": 1}), dom.ErrUnsupported, "invalid UTF-8"},
		{v.Set("x", make(chan int)), dom.ErrUnsupported, "unsupported type chan int in /x"},
		{v.Set("x", json.Number("1.")), dom.ErrUnsupported, "in /x"},
		{v.Set("x", cycle), dom.ErrTooDeep, "nesting"},
		{v.Set("x", v.Get("o.nope")), dom.ErrNotFound, `no member "nope" in /o`},
	} {
		wantError(t, c.err, c.class, c.want)
	}
	wantJSON(t, v, text)
}

func TestContainersAreSharedAndSetCopies(t *testing.T) {
	v, other := parse(t, `{"o":{"n":1}}`), arena.New()
	o, n := v.Get("o"), v.Get("o.n")
	must(t, v.Set("o.n", 2))
	wantJSON(t, o, `{"n":2}`)
	wantJSON(t, n, "1")

	must(t, v.Set("self", v))
	must(t, o.Set("n", 3))
	foreign, _ := dom.ParseJSON(other, []byte(`["\n"]`))
	must(t, v.SetValue("foreign", foreign))
	other.Reset()
	wantJSON(t, v, `{"o":{"n":3},"self":{"o":{"n":2}},"foreign":["\n"]}`)
}

func TestALoopSeesTheChildrenThatItStartedWith(t *testing.T) {
	for _, editedBefore := range []bool{false, true} {
		v := parse(t, `{"a":[1,2,3],"b":2,"c":3}`)
		if editedBefore {
			must(t, v.Set("a.0", 1))
			must(t, v.Set("b", 2))
		}
		var seen []string
		for element := range v.Get("a").Elements() {
			seen = append(seen, element.String())
			must(t, v.Insert("a.0", 0))
			must(t, v.Delete("a.1"))
			must(t, v.Delete("a.0"))
		}
		for key, member := range v.Members() {
			seen = append(seen, member.String())
			must(t, v.Set(string(key)+"2", member))
			must(t, v.Delete(string(key)))
		}
		if wantJSON(t, v, `{"a2":[],"b2":2,"c2":3}`); strings.Join(seen, " ") != "1 2 3 [] 2 3" {
			t.Errorf("saw %v", seen)
		}
	}
}

func TestLoopsThatEditAndBreakDoNotCopyTheContainerEachTime(t *testing.T) {
	const n = 5000
	a := arena.New()
	object, _ := dom.ParseJSON(a, []byte(largeObject(n)))
	array, _ := dom.ParseJSON(a, []byte("["+strings.Repeat("0,", n-1)+"0]"))
	for range n - 2 {
		for key := range object.Members() {
			must(t, errors.Join(object.DeleteField(string(key)), object.SetNull("tmp"), object.Delete("tmp")))
			break
		}
		for range array.Elements() {
			must(t, errors.Join(array.SetBool("0", true), array.Delete(strconv.Itoa(array.Len()-1))))
			break
		}
	}
	if wantJSON(t, array, "[true,0]"); object.Len() != 2 || !object.Has("key4999") || a.Stats().Used > 500*n {
		t.Errorf("%v; %+v", object, a.Stats())
	}
}

func TestAValueCanBeAFieldForEncodingJSON(t *testing.T) {
	var wrapper struct{ V dom.Value }
	data := []byte(`{"V": {"n": 9007199254740993}}`)
	must(t, json.Unmarshal(data, &wrapper))
	clear(data)
	wantJSON(t, wrapper.V, `{"n":9007199254740993}`)
}

func TestALoopStopsWhenItsArenaIsReset(t *testing.T) {
	a, n := arena.New(), 0
	v, _ := dom.ParseJSON(a, []byte(`["a","b","c"]`))
	for range v.Elements() {
		n++
		a.Reset()
		must(t, errorOf(dom.ParseJSON(a, []byte(`[[[[]]]]`))))
	}
	if wantError(t, v.Err(), dom.ErrReleased, ""); n != 1 {
		t.Errorf("the loop ran %d times", n)
	}
}

// A quadratic version of these loops would compare keys or move entries some 10^11
// times, and the arena's counter would show a copy for each edit.
func TestEveryKeyOfALargeObjectCanBeReadSetAndDeleted(t *testing.T) {
	n, a := testkit.Cases(200_000), arena.New()
	text := largeObject(n)
	v, _ := dom.ParseJSON(a, []byte(text))
	built := dom.NewObject(a)
	each := func(do func(key string, i int64)) {
		for i := range n {
			do("key"+strconv.Itoa(i), int64(i))
		}
	}
	read := func(v dom.Value, want int64) {
		if got, err := v.Int64(); got != want || err != nil {
			t.Fatalf("got %d, %v; want %d", got, err, want)
		}
	}
	each(func(key string, i int64) { read(v.Field(key).Field("n"), i) })
	each(func(key string, i int64) { must(t, v.SetInt64(key, -i)); must(t, built.SetInt64(key, i)) })
	each(func(key string, i int64) { read(v.Get(key), -i); read(built.Get(key), i); must(t, v.Delete(key)) })
	if wantJSON(t, v, "{}"); built.Len() != n || a.Stats().Used > 15*len(text) {
		t.Errorf("%d members; %+v for %d bytes", built.Len(), a.Stats(), len(text))
	}
}

func TestEveryIndexOfALargeArrayCanBeReadSetAndDeleted(t *testing.T) {
	n := testkit.Cases(500_000)
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, ",[%d]", i)
	}
	v := parse(t, "["+b.String()[1:]+"]")
	for i := range v.Len() {
		if got, _ := v.Index(i).Index(0).Int64(); got != int64(i) {
			t.Fatalf("element %d is %d", i, got)
		}
	}
	for i := range n {
		must(t, v.SetBool(strconv.Itoa(i), true))
	}
	for range n {
		must(t, v.Delete("0"))
	}
	wantJSON(t, v, "[]")
}
