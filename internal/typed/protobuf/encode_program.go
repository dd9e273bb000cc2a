package protobuf

import (
	"encoding/binary"
	"slices"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/program"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/typed"
)

// A programmer writes a message's program. A Call stands for a whole field, which it
// gives the plain encoder as a message of its own.
type programmer struct {
	program.Program[*message]
	within []*message
}

func (m *message) programOnce() *program.Program[*message] {
	if p := m.program.Load(); p != nil {
		return p
	}
	p := new(programmer)
	p.fields(m, 0, 0)
	p.Add(program.Op{Code: program.End}, nil)
	m.program.Store(&p.Program)
	return &p.Program
}

func (p *programmer) fields(m *message, offset int64, depth int32) {
	p.within = append(p.within, m)
	for i := range m.fields {
		f := &m.fields[i]
		at := offset + f.offset.Bytes()
		switch {
		case !p.can(f):
			p.Add(program.Op{Code: program.Call, Offset: offset, Depth: depth}, &message{fields: m.fields[i : i+1]})
		case f.shape == single:
			p.tagged(f, at, depth)
		case f.packed:
			omit := p.Add(program.Op{Code: program.Omit, Offset: at + 8, Size: 8}, nil)
			p.open(f)
			start := p.Add(program.Op{Code: program.List, Offset: at}, nil)
			p.value(f, 0, depth)
			p.Repeat(start, f.t.Size)
			p.Add(program.Op{Code: program.Close}, nil)
			p.Land(omit)
		default:
			start := p.Add(program.Op{Code: map[shape]program.Code{slice: program.List, pointer: program.Deref}[f.shape], Offset: at}, nil)
			p.tagged(f, 0, depth)
			p.Repeat(start, f.t.Size)
		}
	}
	p.within = p.within[:len(p.within)-1]
}

func (p *programmer) can(f *field) bool {
	switch {
	case f.shape > slice || f.indirect || f.source != nil && f.source.Indirect || f.shape == pointer && f.required != 0 || !p.CanNest(2):
		return false
	case f.kind == kindMessage:
		return !slices.Contains(p.within, f.message)
	}
	return f.kind < kindMessage && typed.ScalarOp(f.t, 0, 0).Code != program.Call
}

func (f *field) tagText() string {
	return string(binary.LittleEndian.AppendUint64(nil, f.tag)[:f.tagLen])
}

func (p *programmer) open(f *field) {
	p.Key(f.tagText() + "\x00")
	p.Add(program.Op{Code: program.Open}, nil)
}

func (p *programmer) tagged(f *field, offset int64, depth int32) {
	if f.kind != kindMessage {
		p.Key(f.tagText())
		p.value(f, offset, depth)
		return
	}
	p.open(f)
	p.fields(f.message, offset, depth+1)
	p.Add(program.Op{Code: program.Close, Depth: depth + 1}, nil)
}

func (p *programmer) value(f *field, offset int64, depth int32) {
	op := typed.ScalarOp(f.t, offset, depth)
	op.Always = f.always
	p.Add(op, nil)
}

// run encodes a message with its program. It returns -1 if the plain encoder must
// start over, which after an error is how that gets its path.
func (e *encoder) run(p *program.Program[*message], r mem.Ref, n int) int {
	levels := e.Levels
	if p.Depth >= levels {
		return -1
	}
	var s program.State
	for s.Base, s.N = r, int64(n); n >= 0; s.N = int64(n) {
		op, r := e.Run(p.Ops, &s, simd.Protobuf)
		switch n = int(s.N); {
		case op == nil:
			return n
		case op.Code == program.Close:
			n = e.delimit(s.Close()-1, n)
		case op.Code == program.String:
			n = e.text(r.Text(), n)
		default:
			e.Levels = levels - int(op.Depth)
			n = e.fields(p.Plains[op.Plain], r, n)
		}
	}
	return -1
}
