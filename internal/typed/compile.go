package typed

import (
	"slices"

	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/program"
	"github.com/marshalyard/yard/internal/syntax/binary"
)

// A Program encodes a type in one of the formats that name their fields. Its
// operations tell the plain encoder their value's type.
type Program = program.Program[*plan.Type]

// ProgramFor returns t's program for a form of key: plan.JSONKey, or a binary.Format.
func ProgramFor(t *plan.Type, form int) *Program {
	if p := t.Programs[form].Load(); p != nil {
		return p
	}
	c := compiler{Program: new(Program), form: form}
	c.value(t, 0, 0)
	c.Add(program.Op{Code: program.End}, nil)
	t.Programs[form].Store(c.Program)
	return c.Program
}

type compiler struct {
	*Program
	form   int
	within []*plan.Type
}

// ScalarOp returns the operation that writes a value of type t, which is a Call unless t is a common scalar.
func ScalarOp(t *plan.Type, offset int64, depth int32) program.Op {
	op := program.Op{Code: program.Call, Offset: offset, Size: uint8(t.Size), Depth: depth}
	switch {
	case t.Kind == plan.String:
		op.Code = program.String
	case t.Kind == plan.Int && t.Size >= 4:
		op.Code = program.Int
	case t.Kind == plan.Uint && t.Size >= 4:
		op.Code = program.Uint
	case t.Kind == plan.Float64:
		op.Code = program.Float64
	case t.Kind == plan.Bool:
		op.Code = program.Bool
	}
	return op
}

func (c *compiler) value(t *plan.Type, offset int64, depth int32) {
	op := ScalarOp(t, offset, depth)
	if slices.Contains(c.within, t) || !c.CanNest(1) {
		c.Add(op, t)
		return
	}
	c.within = append(c.within, t)
	defer func() { c.within = c.within[:len(c.within)-1] }()
	switch json := c.form == plan.JSONKey; {
	case t.Kind == plan.Struct && len(t.Steps) < 256 && !slices.ContainsFunc(t.Steps, isHard):
		c.fields(t, offset, depth+1)
	case t.Kind == plan.Pointer:
		op.Code = program.Deref
		start := c.Add(op, t)
		c.value(t.Elem, 0, depth)
		c.Repeat(start, 0)
	case t.Kind == plan.Slice && (!json || t.Elem.Kind != plan.Float64): // one call then does them all
		op.Code, op.Depth = program.List, depth+1
		start := c.Add(op, t)
		c.value(t.Elem, 0, depth+1)
		if c.Repeat(start, t.Elem.Size); json {
			c.Bracket(']')
		}
	default:
		c.Add(op, t)
	}
}

func isHard(f plan.Field) bool {
	_, _, simple := f.Emptiness()
	return f.Quoted || f.Conditional && !simple
}

func (c *compiler) fields(t *plan.Type, offset int64, depth int32) {
	c.Depth = max(c.Depth, int(depth))
	json, closing := c.form == plan.JSONKey, program.Op{Code: program.Close}
	if json {
		c.Key("{")
	} else {
		head := binary.Format(c.form).AppendHead(nil, binary.Map, uint64(len(t.Steps)))
		if c.Key(string(head)); len(head) > 1 {
			_, limit := binary.Format(c.form).ShortMap()
			closing.Size, closing.Offset = uint8(limit), int64(len(head))
		}
		if t.Optional {
			c.Add(program.Op{Code: program.Open}, nil)
		}
	}
	for i := range t.Steps {
		f, omit := &t.Steps[i], -1
		at := offset + f.Offset.Bytes()
		if within, size, _ := f.Emptiness(); f.Conditional {
			omit = c.Add(program.Op{Code: program.Omit, Offset: at + within, Size: size}, nil)
		}
		c.Key(f.Keys[c.form].Text)
		if c.value(f.Type, at, depth); omit >= 0 {
			c.Land(omit)
		}
	}
	if json {
		c.Bracket('}')
	} else if t.Optional {
		c.Add(closing, nil)
	}
}
