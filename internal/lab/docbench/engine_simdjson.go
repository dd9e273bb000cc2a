package docbench

import (
	"errors"

	"github.com/minio/simdjson-go"
)

type simdjsonEngine struct {
	parsed  *simdjson.ParsedJson
	options []simdjson.ParserOption
	out     []byte

	iter    simdjson.Iter
	object  simdjson.Object
	array   simdjson.Array
	element simdjson.Element
}

func newSimdjson() (engine, error) {
	if !simdjson.SupportedCPU() {
		return nil, errors.New("needs an x86-64 processor with AVX2")
	}
	return &simdjsonEngine{options: []simdjson.ParserOption{simdjson.WithCopyStrings(false)}}, nil
}

// validate parses the message into e.parsed, since the library has no separate validator.
func (e *simdjsonEngine) validate(m *message) (err error) {
	e.parsed, err = simdjson.Parse(m.data, e.parsed, e.options...)
	return err
}

// readAll goes straight along the tape, which is faster than descending into it.
func (e *simdjsonEngine) readAll(m *message, t *tally) error {
	if err := e.validate(m); err != nil {
		return err
	}
	for iter := e.parsed.Iter(); ; {
		switch tag := iter.AdvanceInto(); tag {
		case simdjson.TagEnd:
			return nil
		case simdjson.TagObjectStart, simdjson.TagArrayStart:
			t.containers++
		case simdjson.TagString:
			b, err := iter.StringBytes()
			if err != nil {
				return err
			}
			t.addBytes(b)
		case simdjson.TagInteger, simdjson.TagUint, simdjson.TagFloat:
			f, err := iter.Float()
			if err != nil {
				return err
			}
			t.addNumber(f)
		case simdjson.TagBoolTrue, simdjson.TagBoolFalse:
			t.addBool(tag == simdjson.TagBoolTrue)
		case simdjson.TagNull:
			t.nulls++
		default:
		}
	}
}

// seek points e.iter at the end of the steps.
func (e *simdjsonEngine) seek(steps []step) error {
	e.iter = e.parsed.Iter()
	e.iter.Advance()
	if _, _, err := e.iter.Root(&e.iter); err != nil {
		return err
	}
	for _, s := range steps {
		if s.index < 0 {
			if _, err := e.iter.Object(&e.object); err != nil {
				return err
			}
			if e.object.FindKey(s.key, &e.element) == nil {
				return errNoValue
			}
			e.iter = e.element.Iter
			continue
		}
		if _, err := e.iter.Array(&e.array); err != nil {
			return err
		}
		e.iter = e.array.Iter()
		for range s.index + 1 {
			e.iter.Advance()
		}
	}
	return nil
}

func (e *simdjsonEngine) readFew(m *message, t *tally) error {
	err := e.validate(m)
	for i := 0; i < len(m.paths) && err == nil; i++ {
		if err = e.seek(m.paths[i].steps); err == nil {
			err = e.readScalar(t)
		}
	}
	return err
}

func (e *simdjsonEngine) readScalar(t *tally) error {
	switch e.iter.Type() {
	case simdjson.TypeString:
		b, err := e.iter.StringBytes()
		t.addBytes(b)
		return err
	case simdjson.TypeBool:
		b, err := e.iter.Bool()
		t.addBool(b)
		return err
	case simdjson.TypeNull:
		t.nulls++
		return nil
	default:
		f, err := e.iter.Float()
		t.addNumber(f)
		return err
	}
}

func (e *simdjsonEngine) edit(m *message) (out []byte, err error) {
	if err := e.validate(m); err != nil {
		return nil, err
	}
	if err := e.seek(m.target.steps); err != nil {
		return nil, err
	}
	if err := e.iter.SetString(newValue); err != nil {
		return nil, err
	}
	root := e.parsed.Iter()
	e.out, err = root.MarshalJSONBuffer(e.out[:0])
	return e.out, err
}
