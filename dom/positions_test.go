package dom_test

import (
	"errors"
	"testing"

	"github.com/marshalyard/yard/dom"
)

func TestPositionsCountOnlyTheMembersThatAreLeft(t *testing.T) {
	v, err := dom.ParseJSON(nil, []byte(`{"a":1,"gone":0,"k":2,"k":3,"k":4,"z":5}`))
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(v.Delete("gone"), v.SetAt([]int{1, 4}, v.Get("a")), v.DeleteAt([]int{0, 3}))
	if err != nil || v.String() != `{"k":1,"k":3,"z":1}` || v.Get("k").String() != "3" {
		t.Errorf("got %s, %v", v, err)
	}
}

func TestBadPositionsChangeNothing(t *testing.T) {
	v, err := dom.ParseJSON(nil, []byte(`[1,2,3]`))
	if err != nil {
		t.Fatal(err)
	}
	for _, positions := range [][]int{{-1}, {0, 3}, {1, 1}, {2, 0}} {
		if v.SetAt(positions, v) == nil || v.DeleteAt(positions) == nil || v.String() != `[1,2,3]` {
			t.Errorf("%v left %s", positions, v)
		}
	}
}
