package fidelity

import (
	"slices"
	"testing"
)

type shown struct {
	kind            Kind
	path, want, got string
}

func TestDifferencesAreGraded(t *testing.T) {
	for _, c := range []struct {
		want, got string
		found     []shown
	}{
		{`{"a":[1,"\u0078"],"b":null}`, `{"b":null,"a":[1,"x"]}`, nil},
		{`[1.0]`, `[1]`, []shown{{Respelled, "/0", "1.0", "1"}}},
		{`-65.613616999999977`, `-65.61361699999998`, []shown{{Respelled, "", "-65.613616999999977", "-65.61361699999998"}}},
		{`1000000000000000000000`, `1e+21`, []shown{{Respelled, "", "1000000000000000000000", "1e+21"}}},
		{`0.0e9999999999`, `0`, []shown{{Respelled, "", "0.0e9999999999", "0"}}},
		{`9007199254740993`, `9007199254740992`, []shown{{Rounded, "", "9007199254740993", "9007199254740992"}}},
		{`0.10000000000000000001`, `0.1`, []shown{{Rounded, "", "0.10000000000000000001", "0.1"}}},
		{`1e-999`, `0`, []shown{{Rounded, "", "1e-999", "0"}}},
		{`-0`, `0`, []shown{{Rounded, "", "-0", "0"}}},
		{`"2024-01-02T03:04:05.100+00:00"`, `"2024-01-02T03:04:05.1Z"`, []shown{{Respelled, "", `"2024-01-02T03:04:05.100+00:00"`, `"2024-01-02T03:04:05.1Z"`}}},
		{`"2024-01-02T08:00:00+08:00"`, `"2024-01-02T00:00:00Z"`, []shown{{Offset, "", `"2024-01-02T08:00:00+08:00"`, `"2024-01-02T00:00:00Z"`}}},
		{`"2024-01-02T00:00:00.0000000001Z"`, `"2024-01-02T00:00:00Z"`, []shown{{Rounded, "", `"2024-01-02T00:00:00.0000000001Z"`, `"2024-01-02T00:00:00Z"`}}},
		{`1`, `2`, []shown{{Changed, "", "1", "2"}}},
		{`{"a/":[],"b":1}`, `{"a/":{},"c":null}`, []shown{
			{Changed, "/a~1", "an array of length 0", "an object"}, {Changed, "/b", "1", "nothing"}, {Changed, "/c", "nothing", "null"},
		}},
		{`null`, `[1]`, []shown{{Changed, "", "null", "an array of length 1"}}},
	} {
		want, _ := Tree([]byte(c.want))
		got, _ := Tree([]byte(c.got))
		var found []shown
		Trees(want, got, func(d Difference) { found = append(found, shown{d.Kind, d.Path, d.Want, d.Got}) })
		if !slices.Equal(found, c.found) {
			t.Errorf("%s against %s: %+v", c.want, c.got, found)
		}
	}
	if _, err := Tree([]byte(`{} x`)); err == nil {
		t.Error("trailing text is accepted")
	}
}
