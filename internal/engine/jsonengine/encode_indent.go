package jsonengine

import (
	"slices"

	"github.com/marshalyard/yard/internal/engine/program"
)

// AppendIndented is Append with the layout of encoding/json's Indent.
func (options *Options) AppendIndented(dst []byte, v any, prefix, indent string) ([]byte, error) {
	var e encoder
	e.start(dst, options, program.JSON|program.Indented)
	// The margin always ends with a whole indent, which extendMargin repeats.
	text := append(e.Scratch().Margin[:0], '\n')
	text = append(append(text, prefix...), indent...)
	e.margin = program.Margin{Text: text, Len: len(text) - len(indent), Step: len(indent)}

	end := e.typedValue(v, len(dst)) - 1
	e.Scratch().Margin = e.margin.Text
	out, err := e.Result(dst, end)
	if err != nil {
		return out, e.errorOfDialect(err, v)
	}
	return out, nil
}

func (e *encoder) indents() bool { return e.form&program.Indented != 0 }

// indent returns one level's indent.
func (e *encoder) indent() []byte { return e.margin.Text[len(e.margin.Text)-e.margin.Step:] }

// extendMargin makes the margin's text long enough for some more levels.
func (e *encoder) extendMargin(levels int) {
	m := &e.margin
	for len(m.Text) < m.Len+levels*m.Step {
		m.Text = append(m.Text, e.indent()...)
	}
	m.Text = slices.Grow(m.Text, program.MarginOverrun)
}

// startLine writes the margin if it is wanted. It is small enough to inline, so compact output makes no call.
func (e *encoder) startLine(wanted bool, n int) int {
	if wanted {
		return e.newLine(n)
	}
	return n
}

func (e *encoder) newLine(n int) int {
	if len(e.margin.Text) < e.margin.Len {
		e.extendMargin(0)
	}
	e.Reserve(n + e.margin.Len)
	return n + copy(e.Buffer[n:], e.margin.Text[:e.margin.Len])
}
