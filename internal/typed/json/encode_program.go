package json

import (
	"github.com/marshalyard/yard/internal/decimal"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/program"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/typed"
)

// run encodes an addressable value with its program. It returns -1 if the plain
// encoder must start over, which after an error is how that gets its path.
func (e *encoder) run(t *plan.Type, r mem.Ref, n int) int {
	p, levels := typed.ProgramFor(t, plan.JSONKey), e.Levels
	if p.Depth >= levels {
		return -1
	}
	var s program.State
	for s.Base, s.N = r, int64(n); n >= 0; s.N = int64(n) {
		op, r := e.Run(p.Ops, &s, simd.JSON)
		switch n = int(s.N); {
		case op == nil:
			return n
		case op.Code == program.String:
			n = e.text(r.Text(), n)
		case op.Code == program.Float64:
			out := mem.View(e.Buffer)
			if end := decimal.PutFloat(out, n, r.Float64()); end >= 0 {
				n = comma(out, end)
			} else {
				n = e.float(r.Float64(), 64, n)
			}
		default:
			e.Levels = levels - int(op.Depth)
			n = e.one(p.Plains[op.Plain], r, n, true)
		}
	}
	return -1
}
