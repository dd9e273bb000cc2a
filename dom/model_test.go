package dom_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/testkit"
	"github.com/marshalyard/yard/internal/testkit/property"
)

// A model is the simplest tree that has the documented behaviour.
type model struct {
	kind     dom.Kind
	token    string
	children []*model
	key      string // within an object
}

func modelOf(v dom.Value) *model {
	m := &model{kind: v.Kind()}
	if m.kind < dom.Array {
		m.token = v.String()
	}
	for element := range v.Elements() {
		m.children = append(m.children, modelOf(element))
	}
	for key, member := range v.Members() {
		child := modelOf(member)
		child.key = string(key)
		m.children = append(m.children, child)
	}
	return m
}

func (m *model) String() string {
	parts := []string{m.kind.String(), strconv.Quote(m.key), m.token}
	for _, child := range m.children {
		parts = append(parts, child.String())
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func (m *model) last(key string) int {
	for i, child := range slices.Backward(m.children) {
		if child.key == key {
			return i
		}
	}
	return -1
}

// pick walks down to some container, and returns it with the steps there.
func (m *model) pick(t *rapid.T) (*model, []string) {
	var steps []string
	for len(m.children) > 0 && rapid.IntRange(0, 3).Draw(t, "descend") > 0 {
		i := rapid.IntRange(0, len(m.children)-1).Draw(t, "child")
		step := strconv.Itoa(i)
		if m.kind == dom.Object {
			step = m.children[i].key
			i = m.last(step)
		}
		if m.children[i].kind < dom.Array {
			break
		}
		m, steps = m.children[i], append(steps, step)
	}
	return m, steps
}

func (m *model) edit(t *rapid.T, v dom.Value, source *testkit.Source) error {
	parent, steps := m.pick(t)
	x, _ := dom.ParseJSON(nil, source.Document(1+source.IntN(2)*source.IntN(5)))
	child, action := modelOf(x), rapid.SampledFrom([]string{"set", "delete", "add"}).Draw(t, "action")
	i := rapid.IntRange(0, len(parent.children)).Draw(t, "place")
	if i == len(parent.children) {
		action = "add"
	}
	if parent.kind == dom.Array {
		path := dom.Pointer(append(steps, strconv.Itoa(i))...)
		switch action {
		case "set":
			parent.children[i] = child
			return v.Set(path, x)
		case "delete":
			parent.children = slices.Delete(parent.children, i, i+1)
			return v.Delete(path)
		}
		parent.children = slices.Insert(parent.children, i, child)
		return v.Insert(path, x)
	}

	if child.key = rapid.StringOfN(rapid.SampledFrom([]rune("ab./\n")), 0, 3, -1).Draw(t, "key"); action != "add" {
		child.key = parent.children[i].key
	}
	path := dom.Pointer(append(steps, child.key)...)
	if last := parent.last(child.key); action != "delete" && last >= 0 {
		parent.children[last] = child
	} else if action != "delete" {
		parent.children = append(parent.children, child)
	}
	parent.children = slices.DeleteFunc(parent.children, func(c *model) bool { return c.key == child.key && c != child })
	if action == "delete" {
		return v.Delete(path)
	}
	return v.Set(path, x)
}

func TestEditsMatchAPlainTree(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		source := testkit.NewSource(rapid.Uint64().Draw(t, "seed"))
		text := string(source.Document(rapid.IntRange(2, 40).Draw(t, "values")))
		if rapid.Bool().Draw(t, "wide") { // enough keys for a hash table, some repeated
			var members strings.Builder
			for range 140 {
				members.WriteString(`"` + strconv.Itoa(source.IntN(200)) + `":[],`)
			}
			text = "{" + members.String() + `"rest":` + text + "}"
		}
		v, _ := dom.ParseJSON(nil, []byte(text))
		m := modelOf(v)
		for range rapid.IntRange(1, 4).Draw(t, "bursts") {
			for range rapid.SampledFrom([]int{1, 3, 150}).Draw(t, "edits") {
				if err := m.edit(t, v, source); err != nil {
					t.Fatal(err)
				}
			}
			written, err := dom.ParseJSON(nil, []byte(v.String()))
			indented, _ := v.AppendIndentedJSON(nil, " ")
			again, _ := dom.ParseJSON(nil, indented)
			if want := m.String(); err != nil || modelOf(v).String() != want || modelOf(written).String() != want ||
				again.String() != v.String() || v.Len() != len(m.children) {
				t.Fatalf("%v\n got %v\nwant %v", err, v, m)
			}
		}
	})
}
