//go:build amd64 || arm64

package docbench

import (
	"encoding/json"
	"errors"

	"github.com/bytedance/sonic"
	"github.com/bytedance/sonic/ast"
)

type sonicEngine struct{ visitor sonicVisitor }

func newSonic() (engine, error) {
	if sonic.APIKind != sonic.UseSonicJSON {
		return nil, errors.New("falls back to encoding/json on this Go release")
	}
	return new(sonicEngine), nil
}

func (*sonicEngine) validate(m *message) error { return errUnlessValid(sonic.ValidString(m.text)) }

// readAll uses the visitor, which builds no tree.
func (e *sonicEngine) readAll(m *message, t *tally) error {
	e.visitor.t = t
	return ast.Preorder(m.text, &e.visitor, nil)
}

func (*sonicEngine) readFew(m *message, t *tally) error {
	for i := range m.paths {
		node, err := sonic.GetFromString(m.text, m.paths[i].mixed...)
		if err != nil {
			return err
		}
		switch node.TypeSafe() {
		case ast.V_STRING:
			var s string
			s, err = node.StrictString()
			t.addString(s)
		case ast.V_TRUE, ast.V_FALSE:
			t.addBool(node.TypeSafe() == ast.V_TRUE)
		case ast.V_NULL:
			t.nulls++
		default:
			var f float64
			f, err = node.StrictFloat64()
			t.addNumber(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (*sonicEngine) edit(m *message) ([]byte, error) {
	root, err := sonic.GetFromString(m.text)
	if err != nil {
		return nil, err
	}
	target := &m.target
	parent, last := root.GetByPath(target.mixed[:len(target.mixed)-1]...), target.steps[len(target.steps)-1]
	if last.index < 0 {
		_, err = parent.Set(last.key, ast.NewString(newValue))
	} else {
		_, err = parent.SetByIndex(last.index, ast.NewString(newValue))
	}
	if err != nil {
		return nil, err
	}
	return root.MarshalJSON()
}

type sonicVisitor struct{ t *tally }

func (v *sonicVisitor) OnNull() error                            { v.t.nulls++; return nil }
func (v *sonicVisitor) OnBool(b bool) error                      { v.t.addBool(b); return nil }
func (v *sonicVisitor) OnString(s string) error                  { v.t.addString(s); return nil }
func (v *sonicVisitor) OnInt64(n int64, _ json.Number) error     { v.t.addNumber(float64(n)); return nil }
func (v *sonicVisitor) OnFloat64(f float64, _ json.Number) error { v.t.addNumber(f); return nil }
func (v *sonicVisitor) OnObjectBegin(int) error                  { v.t.containers++; return nil }
func (v *sonicVisitor) OnObjectKey(key string) error             { v.t.addString(key); return nil }
func (v *sonicVisitor) OnObjectEnd() error                       { return nil }
func (v *sonicVisitor) OnArrayBegin(int) error                   { v.t.containers++; return nil }
func (v *sonicVisitor) OnArrayEnd() error                        { return nil }
