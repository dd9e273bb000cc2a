package jsonengine

import (
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// AppendIndented is Append with the layout of encoding/json's Indent.
func (options *Options) AppendIndented(dst []byte, v any, prefix, indent string) ([]byte, error) {
	var e encoder
	e.start(dst, options, program.JSON|program.Indented)
	// The margin always ends with a whole indent, which extendMargin repeats.
	text := append(e.Scratch().Margin[:0], '\n')
	text = append(append(text, prefix...), indent...)
	e.margin = program.Margin{Text: text, Len: len(text) - len(indent), Step: len(indent)}
	e.prefixLength = len(prefix)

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

// compactOutput returns the output up to n as it would be without indenting. It goes by
// the margins' lengths, since a prefix or an indent need not be white space.
func (e *encoder) compactOutput(n int) []byte {
	text := e.Buffer[e.first:n]
	if !e.indents() {
		return slices.Clip(text)
	}
	var compact []byte
	depth := 0
	for i := 0; i < len(text); {
		c, length := text[i], 1
		switch c {
		case '"':
			s := jsonwire.Splitter{}
			s.Advance(text[i:])
			length = s.End
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case ' ':
			i++
			continue
		case '\n':
			levels := depth
			if startsChild := strings.IndexByte("[{,", compact[len(compact)-1]) >= 0; !startsChild {
				levels-- // The line has a closing bracket.
			}
			i += len("\n") + e.prefixLength + levels*e.margin.Step
			continue
		}
		compact = append(compact, text[i:i+length]...)
		i += length
	}
	return compact
}
