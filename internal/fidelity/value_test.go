package fidelity

import (
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"testing"
	"time"
)

type base struct{ Inherited int }

type message struct {
	*base
	Flag   *bool              `json:"flag"`
	List   []float64          `json:"list"`
	At     time.Time          `json:"at"`
	ByUser map[string]message `json:"by/user"`
	ByTime map[time.Time]int
	Any    any
	Big    big.Int
	Raw    json.RawMessage
	Secret string `json:"-"`
	hidden int
}

var noon = time.Date(2024, 1, 2, 12, 0, 0, 5, time.FixedZone("CST", 8*3600))

func TestValuesAreGraded(t *testing.T) {
	for _, c := range []struct {
		want, got message
		found     []shown
	}{
		{message{Secret: "a", hidden: 1, List: []float64{math.NaN()}}, message{List: []float64{math.NaN()}}, nil},
		{message{ByTime: map[time.Time]int{noon: 1}}, message{ByTime: map[time.Time]int{noon.In(time.FixedZone("", 8*3600)): 1}}, nil},
		{message{Raw: []byte(`{"a": 1}`)}, message{Raw: []byte(`{"a":1}`)}, nil},
		{message{List: []float64{}}, message{}, []shown{{Emptied, "/list", "[]", "nil"}}},
		{message{Flag: new(false)}, message{}, []shown{{Dropped, "/flag", "false", "nil"}}},
		{message{base: &base{}}, message{}, []shown{{Dropped, "/Inherited", "0", "nothing"}}},
		{message{List: []float64{0.1234567, math.Copysign(0, -1), 1}}, message{List: []float64{0.123457, 0, 2}}, []shown{
			{Rounded, "/list/0", "0.1234567", "0.123457"}, {Changed, "/list/1", "-0", "0"}, {Changed, "/list/2", "1", "2"},
		}},
		{message{At: noon}, message{At: noon.In(time.FixedZone("", 8*3600))}, []shown{{Rezoned, "/at", `zone "CST"`, `zone ""`}}},
		{message{At: noon}, message{At: noon.UTC()}, []shown{{Offset, "/at", `"2024-01-02T12:00:00.000000005+08:00"`, `"2024-01-02T04:00:00.000000005Z"`}}},
		{message{At: noon}, message{At: noon.Truncate(time.Second)}, []shown{{Rounded, "/at", `"2024-01-02T12:00:00.000000005+08:00"`, `"2024-01-02T12:00:00+08:00"`}}},
		{message{Any: 3.0}, message{Any: int8(3)}, []shown{{Respelled, "/Any", "3 (float64)", "3 (int8)"}}},
		{message{Any: 1<<53 + int64(1)}, message{Any: float64(1 << 53)}, []shown{{Rounded, "/Any", "9007199254740993 (int64)", "9007199254740992 (float64)"}}},
		{message{Any: "3"}, message{Any: 3}, []shown{{Changed, "/Any", `"3" (string)`, "3 (int)"}}},
		{message{Big: *big.NewInt(7)}, message{}, []shown{{Changed, "/Big", "7", "0"}}},
	} {
		var found []shown
		Values(&c.want, &c.got, func(d Difference) { found = append(found, shown{d.Kind, d.Path, d.Want, d.Got}) })
		if !slices.Equal(found, c.found) {
			t.Errorf("got %+v, want %+v", found, c.found)
		}
	}
}

func TestAFieldHoldsNothingOfTheData(t *testing.T) {
	want := message{ByUser: map[string]message{"alice": {List: []float64{1}, Any: map[string]any{"key": 1}, Raw: []byte(`{"bob":1}`)}}}
	got := message{ByUser: map[string]message{"alice": {List: []float64{2}, Any: map[string]any{}, Raw: []byte(`{"bob":2}`)}}}
	var fields []string
	Values(want, got, func(d Difference) { fields = append(fields, d.Field) })
	if !slices.Equal(fields, []string{"/by~1user/*/list/*", "/by~1user/*/Any/*", "/by~1user/*/Raw/*"}) {
		t.Errorf("got %q", fields)
	}
}

func TestLeaksAreFoundAtAnyDepth(t *testing.T) {
	var found []shown
	Leaks(&message{hidden: 1, ByUser: map[string]message{"a": {}, "b": {Secret: "s"}}}, func(d Difference) {
		found = append(found, shown{d.Kind, d.Path, d.Want, d.Got})
	})
	if !slices.Equal(found, []shown{{Leaked, "/by~1user/b/Secret", "", `"s"`}}) {
		t.Errorf("got %+v", found)
	}
}

func TestARoundTripIsJudgedAgainstTheOriginalAndTheReference(t *testing.T) {
	type point struct{ X int }
	for _, c := range []struct {
		original, usual, got any
		kinds                []Kind
	}{
		{"\xff", "\ufffd", "\xff", nil},
		{"\xff", "\ufffd", "\ufffd", nil},
		{"\xff", "\ufffd", "?", []Kind{Changed}},
		{point{1}, map[string]any{"X": 1.0}, map[string]any{"X": 1.0}, nil},
		{point{1}, map[string]any{"X": 1.0}, map[string]any{"X": int64(1)}, []Kind{Respelled}},
		{point{1}, map[string]any{"X": 1.0}, point{2}, []Kind{Changed}},
		{point{1}, nil, point{2}, []Kind{Changed}},
	} {
		var kinds []Kind
		RoundTrip(c.original, c.got, func() (any, bool) { return c.usual, c.usual != nil }, func(d Difference) { kinds = append(kinds, d.Kind) })
		if !slices.Equal(kinds, c.kinds) {
			t.Errorf("%+v: got %v", c, kinds)
		}
	}
}

func TestACycleEnds(t *testing.T) {
	type node struct {
		Parent *node
		Kids   []*node
		N      int
		Secret int `json:"-"`
	}
	family := func(n int) *node {
		root := new(node)
		root.Kids = []*node{{Parent: root}, {Parent: root, N: n, Secret: n}}
		return root
	}
	var paths []string
	note := func(d Difference) { paths = append(paths, d.Path) }
	Values(family(1), family(2), note)
	if Leaks(family(2), note); !slices.Equal(paths, []string{"/Kids/1/N", "/Kids/1/Secret"}) {
		t.Errorf("got %q", paths)
	}
}
