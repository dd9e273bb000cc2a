package docbench

import "github.com/valyala/fastjson"

type fastjsonEngine struct {
	parser fastjson.Parser
	arena  fastjson.Arena
	out    []byte
}

func newFastjson() (engine, error) { return new(fastjsonEngine), nil }

func (*fastjsonEngine) validate(m *message) error { return fastjson.Validate(m.text) }

func (e *fastjsonEngine) readAll(m *message, t *tally) error {
	root, err := e.parser.Parse(m.text)
	if err != nil {
		return err
	}
	return readFastjson(root, t)
}

func readFastjson(v *fastjson.Value, t *tally) (err error) {
	switch v.Type() {
	case fastjson.TypeObject:
		t.containers++
		v.GetObject().Visit(func(key []byte, member *fastjson.Value) {
			t.addBytes(key)
			if failure := readFastjson(member, t); failure != nil {
				err = failure
			}
		})
	case fastjson.TypeArray:
		t.containers++
		for _, element := range v.GetArray() {
			if err := readFastjson(element, t); err != nil {
				return err
			}
		}
	case fastjson.TypeString:
		b, err := v.StringBytes()
		t.addBytes(b)
		return err
	case fastjson.TypeNumber:
		f, err := v.Float64()
		t.addNumber(f)
		return err
	case fastjson.TypeTrue:
		t.trues++
	case fastjson.TypeFalse:
		t.falses++
	case fastjson.TypeNull:
		t.nulls++
	}
	return err
}

func (e *fastjsonEngine) readFew(m *message, t *tally) error {
	root, err := e.parser.Parse(m.text)
	for i := 0; i < len(m.paths) && err == nil; i++ {
		v := root.Get(m.paths[i].keys...)
		if v == nil {
			return errNoValue
		}
		err = readFastjson(v, t)
	}
	return err
}

func (e *fastjsonEngine) edit(m *message) ([]byte, error) {
	root, err := e.parser.Parse(m.text)
	if err != nil {
		return nil, err
	}
	e.arena.Reset()
	keys := m.target.keys
	root.Get(keys[:len(keys)-1]...).Set(keys[len(keys)-1], e.arena.NewString(newValue))
	e.out = root.MarshalTo(e.out[:0])
	return e.out, nil
}
