package pbengine

import (
	"math"
	"reflect"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// An Engine is the format with its options.
type Engine struct {
	options   codec.Options
	json      jsonengine.Options // They are for the values that travel as JSON.
	numbering Numbering
}

// New returns an engine. The options must have been checked.
func New(options codec.Options) *Engine {
	x := &Engine{options: options, json: jsonengine.Passing(options)}
	x.json.RefuseDynamic = refuseInInterface
	return x
}

// An encoder is the state of one call of Append. Its functions take the length of the output
// so far as n. They return the new length, or -1 after an error.
type encoder struct {
	engine.Output
	*Engine
	root *message // It is the top-level message.

	metExtension bool // It says that the error is for something hidden, which protobuf-go can write.

	isDeep      bool // It is set inside callDeep.
	longLengths []longLength
	moved       int // It counts the bytes that were moved to make room for lengths, so that a test can bound them.
}

// Append appends the encoding of v to dst.
func (x *Engine) Append(dst []byte, v any) ([]byte, error) {
	var e encoder
	e.Engine = x
	e.Start(dst, x.options.Limits.Depth())
	if pointer, target := engine.Target(v); pointer != nil {
		return e.Result(dst, e.topLevel(pointer.Elem, target, len(dst)))
	}
	if v == nil || typeinfo.Of(v).Kind == typeinfo.Pointer {
		return dst, fault.New(pbwire.Format, fault.ErrUnsupported, "nil", "Protobuf has no null message")
	}
	t := typeinfo.Of(v)
	if m, ok := t.Protobuf[x.numbering].Load().(*message); !ok || m.holdsRuntime {
		// protobuf-go writes to a message that it encodes, and the value in v may be in read-only memory.
		place := mem.New(&t.Type)
		place.SetContent(&t.Type, v)
		return e.Result(dst, e.topLevel(t, place, len(dst)))
	}
	place, copied := e.Content(t, v)
	n := e.topLevel(t, place, len(dst))
	if copied {
		e.ReturnCopy(t, place)
	}
	return e.Result(dst, n)
}

// topLevel writes the fields of the outermost message, which has no tag and no length.
func (e *encoder) topLevel(t *typeinfo.Type, r mem.Ref, n int) int {
	for t.Kind == typeinfo.Pointer && !r.IsNil() {
		t, r = t.Elem, r.Deref()
	}
	m, err := messageOf(t, e.numbering)
	if err == nil && t.Kind == typeinfo.Interface {
		err = refuseTopInterface(t, r)
	}
	if err != nil {
		return e.Fail(err)
	}
	e.root = m
	if m.runtime != nil {
		return e.generated(m, r, n, e.Levels)
	}
	return e.call(m.routineOnce(), r, n)
}

// call runs a routine on the value at r: in the kernel if it can, and otherwise in Go.
func (e *encoder) call(routine *program.Routine, r mem.Ref, n int) int {
	if e.Levels < e.Watched {
		return e.callDeep(routine, r, n)
	}
	if !routine.ForKernel || !program.HasKernel() {
		return e.execute(routine.Ops, r, n)
	}
	var s program.State
	levels := e.Levels
	s.Start(routine, r, levels)
	for {
		handed := e.Resume(program.ProtobufKernel, &s, n)
		if handed == nil {
			e.Levels = levels
			return s.N
		}
		n = e.execute(handed, s.Base, s.N)
		if n < 0 {
			return s.Within(&e.Trail)
		}
	}
}

// callDeep is call for a value that is nested deeply enough to be part of a cycle.
func (e *encoder) callDeep(routine *program.Routine, r mem.Ref, n int) int {
	isOutermost := !e.isDeep
	e.isDeep = true
	n = e.ExecuteWatched(e.execute, routine.Ops, r, n, func(via reflect.Type) int {
		return e.Fail(engine.Cycle(pbwire.Format, via))
	})
	if isOutermost {
		e.isDeep = false
		n = e.insertLengths(n)
	}
	return n
}

// execute is the Go executor. It runs operations on the value at base.
//
// Before each operation it reserves program.Slack bytes. That is room for the tag and for any number,
// so those are written with no check of bounds. A function that writes more reserves its own room.
func (e *encoder) execute(ops []program.Op, base mem.Ref, n int) int {
	for i := range ops {
		op := &ops[i]
		r := base.Field(op.Offset)
		if op.Omit != 0 && op.Omits(r) {
			continue
		}
		if op.Flags&program.Indirect != 0 {
			if r.IsNil() {
				e.Fail(nilError(op))
				return op.Within(&e.Trail)
			}
			r = r.Deref()
		}
		e.Reserve(n)
		n = op.PutKey(e.Buffer, n)
		out, keyEnd := mem.View(e.Buffer), n

		switch op.Code {
		case program.String:
			n = e.text(r.Text(), n)
		case program.Int:
			n = pbwire.PutVarint(out, n, uint64(r.Int(op.Size)))
		case program.Uint:
			n = pbwire.PutVarint(out, n, r.Uint(op.Size))
		case program.Bool:
			n = putBool(out, n, r.Bool())
		case program.Float64:
			out.PutUint64(n, math.Float64bits(r.Float64()))
			n = e.ifAllowed(r.Float64(), n+8)
		case program.Float32:
			out.PutUint32(n, math.Float32bits(r.Float32()))
			n = e.ifAllowed(float64(r.Float32()), n+4)
		case program.Call:
			n = e.nested(op, r, n)
		case program.Slice, program.Array:
			n = e.list(op, r, n)
		case program.Bytes:
			n = e.bytes(r.Bytes(), n)
		case program.ByteArray:
			n = e.bytes(r.ByteArray(op.Type.Len), n)
		case program.Time:
			n = e.time(op.Type, *r.Time(), n)
		case program.Duration:
			n = putSecondsAndNanos(out, n, r.Int(8)/1e9, r.Int(8)%1e9)
		case program.Map:
			n = e.mapping(op, r, n)
		case program.TextMarshaler:
			n = e.marshalText(op.Type, r, n)
		case program.Rest:
			n = e.unknownFields(op, r.Bytes(), n)
		case program.Zigzag, program.Fixed32, program.Fixed64:
			n = putInteger(out, n, op, r)
		case program.Integers:
			n = e.packedIntegers(op, r, n)
		case program.Generated:
			n = e.nestedGenerated(op.Table.(*message), r, n)
		case program.Unsupported:
			e.metExtension = op.Field == nil
			n = e.Fail(refusal(op))
		default:
			n = e.throughJSON(op.Type, r, n)
		}
		if n < 0 {
			return op.Within(&e.Trail)
		}
		if op.Flags&program.Delimited != 0 {
			n = e.delimit(keyEnd-1, n)
		}
	}
	return n
}

// nilError returns the error for a nil pointer that cannot be left out.
func nilError(op *program.Op) *fault.Error {
	if op.Field != nil {
		return fault.New(pbwire.Format, fault.ErrRequired, "nil", "the field is required, and Protobuf has no null")
	}
	return fault.New(pbwire.Format, fault.ErrUnsupported, "nil", "Protobuf's lists and maps cannot hold a nil message")
}

// nested writes the fields of a nested message. The caller writes its tag and its length.
func (e *encoder) nested(op *program.Op, r mem.Ref, n int) int {
	if e.Levels < int(op.Levels) {
		return e.tooDeep()
	}
	e.Levels -= int(op.Levels)
	n = e.call(op.Routine, r, n)
	e.Levels += int(op.Levels)
	return n
}

func (e *encoder) list(op *program.Op, r mem.Ref, n int) int {
	array, length := op.Elements(r)
	for i := range length {
		n = e.call(op.Routine, array.Index(i, op.Stride), n)
		if n < 0 {
			return e.Index(i)
		}
	}
	return n
}

func (e *encoder) tooDeep() int {
	return e.Fail(engine.TooDeepToEncode(pbwire.Format, e.options.Limits.Depth()))
}
