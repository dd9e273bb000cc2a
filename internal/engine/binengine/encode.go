package binengine

import (
	"reflect"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// An encoder is the state of one call of Append. Its functions take the length of the output
// so far as n. They return the new length, or -1 after an error.
type encoder struct {
	engine.Output
	*Engine
}

// Append appends the encoding of v to dst.
func (x *Engine) Append(dst []byte, v any) ([]byte, error) {
	var e encoder
	e.Engine = x
	e.Start(dst, x.options.Limits.Depth())
	return e.Result(dst, e.typedValue(v, len(dst)))
}

// call encodes the value at r, one level deeper if it is a struct.
func (e *encoder) call(routine *program.Routine, r mem.Ref, n int) int {
	levels := e.Levels
	e.Levels -= int(routine.Levels)
	switch {
	case e.Levels < e.Watched:
		n = e.callDeep(routine, r, n)
	case routine.ForKernel && program.HasKernel():
		n = e.runKernel(routine, r, n)
	default:
		n = e.execute(routine.Ops, r, n)
	}
	e.Levels = levels
	return n
}

// callDeep is call for a value that is nested deeply enough to be part of a cycle.
func (e *encoder) callDeep(routine *program.Routine, r mem.Ref, n int) int {
	if e.Levels < 0 {
		return e.tooDeep()
	}
	return e.ExecuteWatched(e.execute, routine.Ops, r, n, func(via reflect.Type) int {
		return e.Fail(engine.Cycle(e.format.String(), via))
	})
}

// runKernel runs a routine in assembly, and executes in Go the operations that the kernel hands back.
func (e *encoder) runKernel(routine *program.Routine, r mem.Ref, n int) int {
	var s program.State
	s.Start(routine, r, e.Levels)
	for {
		handed := e.Resume(program.Kernel(e.format), &s, n)
		if handed == nil {
			return s.N
		}
		n = e.execute(handed, s.Base, s.N)
		if n < 0 {
			return s.Within(&e.Trail)
		}
	}
}

// execute is the Go executor. It runs operations on the value at base.
//
// Before each operation it reserves room for the key and program.Slack bytes more. That is enough for any
// head, so heads are written with no check of bounds. A function that writes more reserves its own room.
func (e *encoder) execute(ops []program.Op, base mem.Ref, n int) int {
	for i := range ops {
		op := &ops[i]
		r := base.Field(op.Offset)
		if op.Omit != 0 && op.Omits(r) {
			continue
		}
		e.Reserve(n + len(op.KeyText))
		n = op.PutKey(e.Buffer, n)
		out := mem.View(e.Buffer)
		if op.Flags&program.Indirect != 0 {
			if r.IsNil() {
				n = e.null(n)
				continue
			}
			r = r.Deref()
		}

		switch op.Code {
		case program.String:
			n = e.text(r.Text(), n)
		case program.Int:
			if op.Prefix != 0 {
				n = binwire.PutFullWidth(out, n, op.Prefix, op.Size, uint64(r.Int(op.Size)))
			} else {
				n = e.putInt(out, n, r.Int(op.Size))
			}
		case program.Uint:
			if op.Prefix != 0 {
				n = binwire.PutFullWidth(out, n, op.Prefix, op.Size, r.Uint(op.Size))
			} else {
				n = e.format.PutHead(out, n, binwire.Uint, r.Uint(op.Size))
			}
		case program.Bool:
			n = e.putBool(out, n, r.Bool())
		case program.Float64:
			n = e.float(r.Float64(), 64, n)
		case program.Float32:
			n = e.float(float64(r.Float32()), 32, n)
		case program.Head: // The operation's key was all that it had to write.
		case program.Count:
			n = e.format.PutHead(out, n, binwire.Map, uint64(op.Routine.Present(r)))
		case program.Call:
			n = e.call(op.Routine, r, n)
		case program.Slice, program.Array:
			n = e.list(op, r, n)
		case program.Bytes:
			n = e.byteSlice(r, n)
		case program.ByteArray:
			n = e.bytes(r.ByteArray(op.Type.Len), n)
		case program.Time:
			n = e.time(op.Type, r, n)
		case program.Map:
			n = e.mapping(op, r, n)
		case program.Rest:
			n = e.structWithRest(op, r, n)
		case program.Interface:
			n = e.dynamic(op.Type.Dynamic(r), n)
		case program.Marshaler, program.TextMarshaler, program.ThroughJSON:
			n = e.custom(op, r, n)
		default:
			n = e.Fail(engine.BadType(e.format.String(), op.Type))
		}
		if n < 0 {
			return op.Within(&e.Trail)
		}
	}
	return n
}

func (e *encoder) list(op *program.Op, r mem.Ref, n int) int {
	if op.Code == program.Slice && r.IsNil() {
		return e.null(n)
	}
	array, length := op.Elements(r)
	switch {
	case op.IsTooDeep(length, e.Levels):
		return e.tooDeep()
	case uint64(length) > binwire.MaxLength:
		return e.tooLong()
	}
	n = e.head(n, binwire.Array, uint64(length))
	e.Levels--
	for i := range length {
		n = e.call(op.Routine, array.Index(i, op.Stride), n)
		if n < 0 {
			return e.Index(i)
		}
	}
	e.Levels++
	return n
}

// dynamic encodes the value in an interface. It has a short cut for the types that a decoder puts there.
func (e *encoder) dynamic(v any, n int) int {
	if e.Hops == 0 && v != nil {
		return e.tooDeep()
	}
	switch v := v.(type) {
	case string:
		return e.text(v, n)
	case float64:
		return e.float(v, 64, n)
	case bool:
		return e.putBool(e.Room(n, 0), n, v)
	case int:
		return e.putInt(e.Room(n, 0), n, int64(v))
	case int64:
		if !e.dialect.IsVmihailenco() {
			return e.putInt(e.Room(n, 0), n, v)
		}
	}
	return e.typedValue(v, n)
}

// typedValue encodes the value in an interface by its type's routine.
func (e *encoder) typedValue(v any, n int) int {
	if v == nil {
		return e.null(n)
	}
	e.Hops--
	members, isAnyMap := v.(map[string]any)
	mayBeCycle := e.Levels < e.Watched
	if isAnyMap && !e.options.Deterministic && !mayBeCycle {
		n = e.anyMap(members, n)
	} else if t := e.dialect.Of(v); t.Kind != typeinfo.Pointer {
		place, copied := e.Content(t, v)
		n = e.call(program.For(t, e.form), place, n)
		if copied {
			e.ReturnCopy(t, place)
		}
	} else if target, ok := mem.Target(v); ok {
		n = e.call(program.For(t.Elem, e.form), target, n)
	} else {
		n = e.null(n)
	}
	e.Hops++
	return n
}

func (e *encoder) tooDeep() int {
	return e.Fail(engine.TooDeepToEncode(e.format.String(), e.options.Limits.Depth()))
}

func (e *encoder) tooLong() int {
	return e.Fail(fault.New(e.format.String(), fault.ErrTooLarge, "a length past 2^32", "split the value"))
}
