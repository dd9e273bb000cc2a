package typed

import (
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/program"
	"github.com/marshalyard/yard/internal/simd"
)

// Run runs a program from s until it needs the plain encoder, and returns the
// operation that does, or nil at the end. Unless that is a Close, its key has been
// written, and its value is at r. The caller sets s.N after writing it.
func (o *Output) Run(ops []program.Op, s *program.State, kernel simd.Dialect) (op *program.Op, r mem.Ref) {
	for {
		o.Reserve(int(s.N))
		simd.Record(kernel, ops, s, o.Buffer)
		switch op = &ops[uint64(s.Op)/program.OpSize]; {
		case op.Code == program.End:
			return nil, r
		case int(s.N)+Slack <= len(o.Buffer):
			s.Op, s.N = s.Op+program.OpSize, s.N+int64(op.KeyLen)
			return op, s.Base.Add(op.Offset)
		}
	}
}
