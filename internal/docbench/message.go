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
	data []byte
	text string
	// paths lead to scalars spread through the message. The middle one is the edit's target.
	paths []path
}

func (m *message) target() *path { return &m.paths[len(m.paths)/2] }

type path struct {
	steps   []step
	keys    []string // for fastjson
	mixed   []any    // for sonic
	pointer string   // for yard
	dotted  string   // for gjson and sjson
}

func newPath(steps []step) path {
	p := path{steps: slices.Clone(steps)}
	var escaped []string
	for _, s := range steps {
		p.keys, escaped = append(p.keys, s.key), append(escaped, gjson.Escape(s.key))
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

// newMessage picks the scalars a sixth, a half and five sixths of the way through
// data. An even spread is fair to libraries that stop reading at the value they want.
func newMessage(a *arena.Arena, data []byte) (*message, error) {
	a.Reset()
	root, err := dom.ParseJSON(a, data)
	if err != nil {
		return nil, err
	}
	total := 0
	eachScalar(root, nil, func([]step) { total++ })
	m, seen := &message{data: data, text: string(data)}, 0
	wanted := min(total, pathsPerMessage)
	eachScalar(root, nil, func(steps []step) {
		if n := len(m.paths); n < wanted && seen == total*(2*n+1)/(2*wanted) {
			m.paths = append(m.paths, newPath(steps))
		}
		seen++
	})
	return m, nil
}

// eachScalar visits the scalars whose path every library can spell and reads alike.
// That leaves out repeated keys, the empty key, and keys with half a surrogate pair.
func eachScalar(v dom.Value, steps []step, visit func([]step)) {
	switch v.Kind() {
	case dom.Object:
		uses := make(map[string]int, v.Len())
		for key := range v.Members() {
			uses[string(key)]++
		}
		for key, member := range v.Members() {
			if key := string(key); uses[key] == 1 && key != "" && !strings.Contains(key, "\uFFFD") {
				eachScalar(member, append(steps, keyStep(key)), visit)
			}
		}
	case dom.Array:
		i := 0
		for element := range v.Elements() {
			eachScalar(element, append(steps, indexStep(i)), visit)
			i++
		}
	default:
		if len(steps) > 0 {
			visit(steps)
		}
	}
}
