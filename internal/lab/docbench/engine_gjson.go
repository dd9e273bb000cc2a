package docbench

import (
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// A gjsonEngine searches and splices the text without building a tree.
type gjsonEngine struct{ options sjson.Options }

func newGjsonEdit() (engine, error) { return &gjsonEngine{sjson.Options{Optimistic: true}}, nil }

func (*gjsonEngine) validate(m *message) error { return errUnlessValid(gjson.ValidBytes(m.data)) }

func (*gjsonEngine) readAll(m *message, t *tally) error {
	readGjson(gjson.Parse(m.text), t)
	return nil
}

func readGjson(v gjson.Result, t *tally) {
	switch v.Type {
	case gjson.JSON:
		t.containers++
		v.ForEach(func(key, child gjson.Result) bool {
			if key.Type == gjson.String {
				t.addString(key.Str)
			}
			readGjson(child, t)
			return true
		})
	case gjson.String:
		t.addString(v.Str)
	case gjson.Number:
		t.addNumber(v.Num)
	case gjson.True, gjson.False:
		t.addBool(v.Type == gjson.True)
	case gjson.Null:
		t.nulls++
	}
}

func (*gjsonEngine) readFew(m *message, t *tally) error {
	for i := range m.paths {
		v := gjson.Get(m.text, m.paths[i].dotted)
		if !v.Exists() {
			return errNoValue
		}
		readGjson(v, t)
	}
	return nil
}

func (e *gjsonEngine) edit(m *message) ([]byte, error) {
	return sjson.SetBytesOptions(m.data, m.target.dotted, newValue, &e.options)
}

// A gjsonValidEngine checks a message before it reads the paths, as gjson advises for input that may be malformed.
type gjsonValidEngine struct{ gjsonEngine }

func newGjsonValid() (engine, error) { return new(gjsonValidEngine), nil }

func (e *gjsonValidEngine) readFew(m *message, t *tally) error {
	if err := e.validate(m); err != nil {
		return err
	}
	return e.gjsonEngine.readFew(m, t)
}
