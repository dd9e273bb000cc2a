package docbench

import (
	"encoding/json"
	"errors"

	goccy "github.com/goccy/go-json"
	"github.com/tidwall/gjson"
)

// A treeEngine works on maps and slices of any.
type treeEngine struct {
	valid   func([]byte) bool
	decode  func(*message) (any, error)
	marshal func(any) ([]byte, error)
}

var (
	errRefused = errors.New("refused as malformed")
	errNoValue = errors.New("found no value at the path")
)

func errUnlessValid(valid bool) error {
	if !valid {
		return errRefused
	}
	return nil
}

func unmarshalling(unmarshal func([]byte, any) error) func(*message) (any, error) {
	return func(m *message) (tree any, err error) {
		err = unmarshal(m.data, &tree)
		return tree, err
	}
}

func newStandard() (engine, error) {
	return treeEngine{json.Valid, unmarshalling(json.Unmarshal), json.Marshal}, nil
}

func newGoccy() (engine, error) {
	marshal := func(v any) ([]byte, error) { return goccy.MarshalWithOption(v, goccy.UnorderedMap()) }
	return treeEngine{goccy.Valid, unmarshalling(goccy.Unmarshal), marshal}, nil
}

func newGjsonMap() (engine, error) {
	decode := func(m *message) (any, error) { return gjson.Parse(m.text).Value(), nil }
	return treeEngine{gjson.ValidBytes, decode, json.Marshal}, nil
}

func (e treeEngine) validate(m *message) error { return errUnlessValid(e.valid(m.data)) }

func (e treeEngine) readAll(m *message, t *tally) error {
	tree, err := e.decode(m)
	t.addTree(tree)
	return err
}

func (e treeEngine) readFew(m *message, t *tally) error {
	tree, err := e.decode(m)
	for i := 0; i < len(m.paths) && err == nil; i++ {
		var v any
		v, err = inTree(tree, m.paths[i].steps)
		t.addTree(v)
	}
	return err
}

func (e treeEngine) edit(m *message) ([]byte, error) {
	tree, err := e.decode(m)
	if err != nil {
		return nil, err
	}
	if err := setInTree(tree, m.target.steps); err != nil {
		return nil, err
	}
	return e.marshal(tree)
}

// inTree returns the value that the steps lead to, or errNoValue.
func inTree(v any, steps []step) (any, error) {
	for _, s := range steps {
		found := false
		switch parent := v.(type) {
		case map[string]any:
			v, found = parent[s.key]
		case []any:
			found = s.index >= 0 && s.index < len(parent)
			if found {
				v = parent[s.index]
			}
		}
		if !found {
			return nil, errNoValue
		}
	}
	return v, nil
}

// setInTree puts newValue where the steps lead. There must be at least one step.
func setInTree(tree any, steps []step) error {
	last := steps[len(steps)-1]
	parent, err := inTree(tree, steps[:len(steps)-1])
	switch parent := parent.(type) {
	case map[string]any:
		parent[last.key] = newValue
	case []any:
		parent[last.index] = newValue
	default:
		err = errNoValue
	}
	return err
}
