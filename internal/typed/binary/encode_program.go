package binary

import (
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/program"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/typed"
)

// run encodes a value with its program. It returns -1 if the plain encoder must
// start over, which after an error is how that gets its path.
func (e *encoder) run(t *plan.Type, r mem.Ref, n int) int {
	p, levels := typed.ProgramFor(t, int(e.format)), e.Levels
	if p.Depth >= levels {
		return -1
	}
	var s program.State
	for s.Base, s.N = r, int64(n); n >= 0; s.N = int64(n) {
		op, r := e.Run(p.Ops, &s, simd.Dialect(e.format))
		switch n = int(s.N); {
		case op == nil:
			return n
		case op.Code == program.List: // too long for the kernel
			return -1
		case op.Code == program.Close:
			// So many fields were left out that the head is too long.
			mark := s.Close()
			start := mark - int(op.Offset)
			e.Buffer[start] = e.shortMap + e.Buffer[mark-1]
			n = start + 1 + copy(e.Buffer[start+1:], e.Buffer[mark:n])
		default:
			e.Levels = levels - int(op.Depth)
			n = e.one(p.Plains[op.Plain], r, n)
		}
	}
	return -1
}
