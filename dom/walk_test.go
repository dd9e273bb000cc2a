package dom_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
)

func TestWalkVisitsEveryValueInOrder(t *testing.T) {
	v := parse(t, `{"gone":0,"a/b":[1,{"":null}],"skip":[2],"k":3,"k":4}`)
	must(t, v.Delete("gone"))
	var got []string
	for at, value := range v.Walk() {
		got = append(got, fmt.Sprintf("%s %s %d %d %s in %s", at.Path(), at.Key(), at.Index(), at.Depth(), value.Kind(), at.Parent().Kind()))
		if string(at.Key()) == "skip" {
			at.SkipChildren()
		}
	}
	const want = `  -1 0 object in invalid
/a~1b a/b -1 1 array in object
/a~1b/0  0 2 number in array
/a~1b/1  1 2 object in array
/a~1b/1/  -1 3 null in object
/skip skip -1 1 array in object
/k k -1 1 number in object
/k k -1 1 number in object`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestACursorReplacesExactlyItsValue(t *testing.T) {
	const doc = `{"x":0,"y":0,"z":0,"w":0,"k":1,"k":2,"list":[3,[4]]}`
	copied, err := dom.New(nil, parse(t, doc))
	must(t, err)
	for _, v := range []dom.Value{parse(t, doc), copied} {
		for at, value := range v.Walk() {
			switch n, err := value.Int64(); {
			case at.Depth() == 0:
				wantError(t, at.Set(1), dom.ErrPath, "cannot replace itself")
			case err != nil:
			case n == 0:
				must(t, at.Parent().DeleteField(string(at.Key())))
				wantError(t, at.Set(1), dom.ErrNotFound, "no longer in /")
			default:
				must(t, at.Set([]any{n * 10}))
			}
		}
		wantJSON(t, v, `{"k":[10],"k":[20],"list":[[30],[[40]]]}`)
	}
}

func TestWalkEndsAtABreakOrAReset(t *testing.T) {
	a := arena.New()
	v, err := dom.New(a, []any{[]any{1, 2}, 3})
	must(t, err)
	visits := 0
	for at := range v.Walk() {
		visits++
		if at.Depth() == 2 {
			break
		}
	}
	for at := range v.Walk() {
		visits++
		if at.Depth() == 1 {
			a.Reset()
			wantError(t, at.Set(1), dom.ErrReleased, "")
		}
	}
	for range v.Walk() {
		visits++
	}
	if visits != 3+2 {
		t.Errorf("%d visits", visits)
	}
}
