package diff

import (
	"slices"
	"testing"
)

func TestDifferencesAreGraded(t *testing.T) {
	for _, c := range []struct {
		want, got string
		found     []Difference
	}{
		{`{"a":[1,"\u0078"],"b":null}`, `{"b":null,"a":[1,"x"]}`, nil},
		{`[1.0]`, `[1]`, []Difference{{Respelled, "/0", "1.0", "1"}}},
		{`-65.613616999999977`, `-65.61361699999998`, []Difference{{Respelled, "", "-65.613616999999977", "-65.61361699999998"}}},
		{`1000000000000000000000`, `1e+21`, []Difference{{Respelled, "", "1000000000000000000000", "1e+21"}}},
		{`0.0e9999999999`, `0`, []Difference{{Respelled, "", "0.0e9999999999", "0"}}},
		{`9007199254740993`, `9007199254740992`, []Difference{{Rounded, "", "9007199254740993", "9007199254740992"}}},
		{`0.10000000000000000001`, `0.1`, []Difference{{Rounded, "", "0.10000000000000000001", "0.1"}}},
		{`1e-999`, `0`, []Difference{{Rounded, "", "1e-999", "0"}}},
		{`-0`, `0`, []Difference{{Rounded, "", "-0", "0"}}},
		{`1`, `2`, []Difference{{Changed, "", "1", "2"}}},
		{`{"a/":[],"b":1}`, `{"a/":{},"c":null}`, []Difference{
			{Changed, "/a~1", "an array of length 0", "an object"}, {Changed, "/b", "1", "nothing"}, {Changed, "/c", "nothing", "null"},
		}},
		{`null`, `[1]`, []Difference{{Changed, "", "null", "an array of length 1"}}},
	} {
		want, _ := Tree([]byte(c.want))
		got, _ := Tree([]byte(c.got))
		var found []Difference
		Trees(want, got, func(d Difference) { found = append(found, d) })
		if !slices.Equal(found, c.found) {
			t.Errorf("%s against %s: %+v", c.want, c.got, found)
		}
	}
	if _, err := Tree([]byte(`{} x`)); err == nil {
		t.Error("trailing text is accepted")
	}
}
