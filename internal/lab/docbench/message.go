package docbench

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
)

// A message is one input, in each form that a library takes, so that none is timed converting it.
type message struct {
	data   []byte
	text   string
	paths  []path // paths lead to scalars spread through the message.
	target path   // target leads to the scalar that an edit replaces.

	checked, trusted *dom.Picker // These read the paths.
}

func (m *message) setPaths(paths []path) {
	pointers := make([]string, len(paths))
	for i, p := range paths {
		pointers[i] = p.pointer
	}
	m.paths = paths
	// dom.Pointer has spelled the paths, so none is malformed.
	m.checked, _ = dom.NewPicker(dom.PickOptions{}, pointers...)
	m.trusted, _ = dom.NewPicker(dom.PickOptions{Trusted: true}, pointers...)
}

// A path leads to one value, and is spelled in advance in the form that each library takes.
type path struct {
	steps   []step
	keys    []string // This form is for fastjson.
	mixed   []any    // This form is for sonic.
	pointer string   // This form is for yard.
	dotted  string   // This form is for gjson and sjson.
}

func newPath(steps []step) path {
	p := path{steps: slices.Clone(steps)}
	var escaped []string
	for _, s := range steps {
		p.keys = append(p.keys, s.key)
		// gjson.Escape leaves a colon alone, but it is special to sjson.
		escaped = append(escaped, strings.ReplaceAll(gjson.Escape(s.key), ":", `\:`))
		if s.index >= 0 {
			p.mixed = append(p.mixed, s.index)
		} else {
			p.mixed = append(p.mixed, s.key)
		}
	}
	p.pointer, p.dotted = dom.Pointer(p.keys...), strings.Join(escaped, ".")
	return p
}

const pathsPerMessage = 3

// newMessage picks the paths. An even spread is fair to libraries that stop reading
// at the value they want.
func newMessage(a *arena.Arena, data []byte) (*message, error) {
	a.Reset()
	root, err := dom.ParseJSON(a, data)
	if err != nil {
		return nil, err
	}
	m := &message{data: data, text: string(data)}
	m.setPaths(spreadPaths(root, pathsPerMessage, func(dom.Kind) bool { return true }))
	// simdjson-go can put a string only in place of a string or a number.
	targets := spreadPaths(root, 1, func(k dom.Kind) bool { return k == dom.String || k == dom.Number })
	targets = append(targets, m.paths...)
	if len(targets) > 0 {
		m.target = targets[0]
	}
	return m, nil
}

// spreadPaths divides the scalars of the wanted kinds into n equal runs, and returns the path to the middle of each.
func spreadPaths(root dom.Value, n int, wanted func(dom.Kind) bool) (paths []path) {
	total, seen := 0, 0
	eachScalar(root, nil, wanted, func([]step) { total++ })
	n = min(n, total)
	eachScalar(root, nil, wanted, func(steps []step) {
		if i := len(paths); i < n && seen == total*(2*i+1)/(2*n) {
			paths = append(paths, newPath(steps))
		}
		seen++
	})
	return paths
}

// eachScalar visits the scalars whose path every library can spell and reads alike.
// That leaves out repeated keys, the empty key, and keys with half a surrogate pair.
func eachScalar(v dom.Value, steps []step, wanted func(dom.Kind) bool, visit func([]step)) {
	switch v.Kind() {
	case dom.Object:
		uses := make(map[string]int, v.Len())
		for key := range v.Members() {
			uses[string(key)]++
		}
		for key, member := range v.Members() {
			key := string(key)
			portable := uses[key] == 1 && key != "" && !strings.Contains(key, "\uFFFD")
			if portable {
				eachScalar(member, append(steps, keyStep(key)), wanted, visit)
			}
		}
	case dom.Array:
		i := 0
		for element := range v.Elements() {
			eachScalar(element, append(steps, indexStep(i)), wanted, visit)
			i++
		}
	default:
		if len(steps) > 0 && wanted(v.Kind()) {
			visit(steps)
		}
	}
}
