package docbench

import (
	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
)

type yardEngine struct {
	arena *arena.Arena
	out   []byte
}

func newYard() (engine, error) { return &yardEngine{arena: arena.New()}, nil }

func (e *yardEngine) parse(m *message) (dom.Value, error) {
	e.arena.Reset()
	return dom.ParseJSON(e.arena, m.data)
}

func (e *yardEngine) validate(m *message) error { return dom.ValidateJSON(m.data) }

func (e *yardEngine) readAll(m *message, t *tally) error {
	root, err := e.parse(m)
	if err != nil {
		return err
	}
	return readYard(root, t)
}

func readYard(v dom.Value, t *tally) error {
	switch v.Kind() {
	case dom.Object:
		t.containers++
		for key, member := range v.Members() {
			t.addBytes(key)
			if err := readYard(member, t); err != nil {
				return err
			}
		}
	case dom.Array:
		t.containers++
		for element := range v.Elements() {
			if err := readYard(element, t); err != nil {
				return err
			}
		}
	case dom.String:
		b, err := v.Bytes()
		t.addBytes(b)
		return err
	case dom.Number:
		f, err := v.Float64()
		t.addNumber(f)
		return err
	case dom.Bool:
		b, err := v.Bool()
		t.addBool(b)
		return err
	case dom.Null:
		t.nulls++
	case dom.Invalid:
		return v.Err()
	}
	return nil
}

func (e *yardEngine) readFew(m *message, t *tally) error {
	root, err := e.parse(m)
	for i := 0; i < len(m.paths) && err == nil; i++ {
		err = readYard(root.Get(m.paths[i].pointer), t)
	}
	return err
}

func (e *yardEngine) edit(m *message) ([]byte, error) {
	root, err := e.parse(m)
	if err != nil {
		return nil, err
	}
	if err := root.SetString(m.target.pointer, newValue); err != nil {
		return nil, err
	}
	e.out, err = root.AppendJSON(e.out[:0])
	return e.out, err
}

// A pickerEngine reads the paths with a dom.Picker.
type pickerEngine struct {
	yardEngine
	trusted bool
	values  []dom.Value
}

func newPicker() (engine, error) {
	return &pickerEngine{yardEngine: yardEngine{arena: arena.New()}}, nil
}

func newTrustedPicker() (engine, error) {
	return &pickerEngine{yardEngine: yardEngine{arena: arena.New()}, trusted: true}, nil
}

func (e *pickerEngine) readFew(m *message, t *tally) (err error) {
	picker := m.checked
	if e.trusted {
		picker = m.trusted
	}
	e.arena.Reset()
	e.values, err = picker.Pick(e.arena, m.data, e.values[:0])
	for i := 0; i < len(e.values) && err == nil; i++ {
		err = readYard(e.values[i], t)
	}
	return err
}
