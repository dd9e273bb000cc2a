package jsonengine

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// Options are the common ones, and those of encoding/json's Encoder and Decoder.
type Options struct {
	codec.Options
	// Dialect is typeinfo.Standard for compat/json, which also makes every error the one that encoding/json returns.
	Dialect typeinfo.Dialect
	// SharesInput gives an unmarshaler a part of the input in place of a copy.
	SharesInput bool
	// SpaceBefore is how much white space a stream has dropped before the input. It counts in an UnmarshalTypeError's offset.
	SpaceBefore int64

	RawHTML   bool // RawHTML leaves <, > and & unescaped.
	UseNumber bool
	// The rest serve the other formats, which pass some values through JSON.
	Strict     bool // Strict refuses invalid UTF-8, and uses a pointer's marshalers for any value.
	ExactInAny bool // ExactInAny decodes an integer that a float64 would round as an int64, uint64 or Number.
	// RefuseDynamic, if set, may return an error for the type of a value in an interface, which is then not encoded.
	RefuseDynamic func(*typeinfo.Type) *fault.Error
}

// Passing returns the options for values that pass through JSON inside another format.
func Passing(options codec.Options) Options {
	options.Validate = nil
	return Options{Options: options, RawHTML: true, Strict: true, ExactInAny: true}
}

// An encoder is the state of one call. Its methods write one value and a comma at n, and return
// where that ends, or a negative number after an error.
type encoder struct {
	engine.Output
	options *Options
	// form is for a value that has an address, and formOfCopies for one in a map or an interface.
	form, formOfCopies program.Form
	margin             program.Margin // Its Text is nil unless the output is indented.
	prefixLength       int            // It is how much of each margin is the prefix.

	first         int   // It is where the value's output starts.
	calledMethods bool  // It is whether any method of the user's may have run.
	isEndless     bool  // It is whether the failure may be a cycle of only pointers and interfaces.
	standard      error // After a failure, it is encoding/json's error for the same.
	badKeyAt      int64 // If the failure is a key that is no string, it is that key's offset.
}

func (e *encoder) start(dst []byte, options *Options, form program.Form) {
	depth := options.Limits.Depth()
	if options.hasNoDepthLimit() && form&program.Indented == 0 {
		depth = unlimited
	}
	e.Start(dst, depth)
	if options.RawHTML {
		form |= program.RawHTML
	}
	e.options, e.form, e.formOfCopies, e.first = options, form, form, len(dst)
	if !options.Strict {
		e.formOfCopies |= program.Unaddressable
	}
}

// unlimited is a depth that no stack can reach.
const unlimited = 1 << 30

// hasNoDepthLimit is true for compat/json before Go 1.27, where only a cycle is too deep to encode.
func (options *Options) hasNoDepthLimit() bool {
	return options.Dialect == typeinfo.Standard && !release.V2
}

// Append appends the encoding of v to dst.
func (options *Options) Append(dst []byte, v any) ([]byte, error) {
	var e encoder
	e.start(dst, options, program.JSON)
	out, err := e.Result(dst, e.typedValue(v, len(dst))-1)
	if err != nil {
		return out, e.errorOfDialect(err, v)
	}
	return out, nil
}

// AppendValue is Append for a value that another engine has reached.
func AppendValue(dst []byte, t *typeinfo.Type, r mem.Ref, options *Options) ([]byte, error) {
	var e encoder
	e.start(dst, options, program.JSON)
	routine := program.For(t, e.form)
	return e.Result(dst, e.call(routine, r, len(dst))-1)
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

func (e *encoder) callDeep(routine *program.Routine, r mem.Ref, n int) int {
	if e.Levels < 0 {
		return e.tooDeep(n, "{")
	}
	return e.ExecuteWatched(e.execute, routine.Ops, r, n, e.cycle)
}

// runKernel runs a routine in assembly, and has execute carry out the operations that the kernel
// hands back.
func (e *encoder) runKernel(routine *program.Routine, r mem.Ref, n int) int {
	var s program.State
	s.Start(routine, r, e.Levels)
	s.RawHTML = e.options.RawHTML
	kernel := program.JSONKernel
	if e.indents() {
		// Each of the kernel's frames may be a list of structs.
		e.extendMargin(2*program.MaxFrames + 1)
		kernel, s.Margin = program.IndentedJSONKernel, e.margin
	}
	for {
		handed := e.Resume(kernel, &s, n)
		e.margin.Len = s.Margin.Len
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
func (e *encoder) execute(ops []program.Op, base mem.Ref, n int) int {
	for i := range ops {
		op := &ops[i]
		r := base.Field(op.Offset)
		switch op.Omit {
		case 0:
		case program.IfNil:
			if r.IsNil() {
				continue
			}
		case program.IfNoLength:
			if r.Len() == 0 {
				continue
			}
		default:
			e.calledMethods = e.calledMethods || op.Omit == program.IfAsked
			if op.Omits(r) {
				continue
			}
		}

		if op.Flags&(program.NewLine|program.LongKey) != 0 {
			n = e.startLine(op.Flags&program.NewLine != 0, n)
			e.Reserve(n + len(op.KeyText))
		}
		e.Reserve(n)
		n = op.PutKey(e.Buffer, n)
		out := mem.View(e.Buffer)
		if op.Flags&program.Indirect != 0 {
			if r.IsNil() {
				n = putNull(out, n)
				continue
			}
			r = r.Deref()
		}

		switch op.Code {
		case program.String:
			n = e.text(r.Text(), n)
		case program.Int:
			n = putComma(out, decimal.PutInt(out, n, r.Int(op.Size)))
		case program.Uint:
			n = putComma(out, decimal.PutUint(out, n, r.Uint(op.Size)))
		case program.Bool:
			n = putBool(out, n, r.Bool())
		case program.Float64:
			n = e.float64(r.Float64(), n)
		case program.Float32:
			n = e.float(float64(r.Float32()), 32, n)
		case program.Head:
			e.margin.Len += e.margin.Step
		case program.EndObject:
			if op.Size == 0 || e.indents() {
				n = e.close(n, '}')
			} else {
				// Some field is always written, so there is a comma for the brace to replace.
				out.PutUint32(n-1, '}'|','<<8)
				n++
			}
		case program.Call:
			n = e.call(op.Routine, r, n)
		case program.Slice, program.Array, program.Floats:
			n = e.list(op, r, n)
		case program.Bytes:
			n = e.bytes(r, n)
		case program.Time:
			n = e.time(op.Type, r, n)
		case program.EmbeddedTime:
			n = e.embeddedTime(op.Type, r, n)
		case program.Number:
			n = e.number(r.Text(), n)
		case program.Quoted:
			n = e.quoted(op, r, n)
		case program.Map:
			n = e.mapping(op.Type, r, n)
		case program.Interface:
			if release.V2 && op.Methods != 0 {
				n = e.marshalerInterface(op, r, n)
			} else {
				n = e.dynamic(op.Type.Dynamic(r), n)
			}
		case program.Marshaler:
			n = e.marshalJSON(op.Type, r, n)
		case program.TextMarshaler:
			n = e.marshalText(op, r, n)
		case program.MarshalerTo:
			n = e.marshalJSONTo(op, r, n)
		case program.Rest:
			n = e.rest(op.Type, r, n)
		default:
			n = e.unsupported(op.Type)
		}
		if n < 0 {
			// The operation for an embedded pointer has no Type.
			isThroughPointer := op.Flags&program.Indirect != 0 && op.Type != nil
			if isThroughPointer && !op.HasNamedPointer {
				e.blamePointer(op.Type)
			}
			return op.Within(&e.Trail)
		}
	}
	return n
}

// list encodes a slice or an array. The caller must have reserved four bytes at n.
func (e *encoder) list(op *program.Op, r mem.Ref, n int) int {
	if op.Type.Kind == typeinfo.Slice && r.IsNil() {
		return e.null(n)
	}
	array, length := op.Elements(r)
	if op.IsTooDeep(length, e.Levels) {
		return e.tooDeep(n, "[{")
	}
	if length == 0 {
		mem.View(e.Buffer).PutUint32(n, '['|']'<<8|','<<16)
		return n + len("[],")
	}
	n = e.open(n, '[')
	for i := range length {
		element := array.Index(i, op.Stride)
		n = e.startLine(e.indents(), n)
		if op.Code == program.Floats {
			n = e.float64(element.Float64(), n)
		} else {
			n = e.call(op.Routine, element, n)
		}
		if n < 0 {
			return e.Index(i)
		}
	}
	e.Levels++
	return e.close(n, ']')
}

// open starts a list or a map, and takes a level, which the caller has checked for and gives back.
func (e *encoder) open(n int, bracket byte) int {
	e.Levels--
	e.margin.Len += e.margin.Step
	e.Reserve(n)
	mem.View(e.Buffer).Put(n, bracket)
	return n + 1
}

// close ends a list, a map or a struct. The bracket takes the place of the last child's comma, if
// there is a child.
func (e *encoder) close(n int, bracket byte) int {
	e.margin.Len -= e.margin.Step
	if mem.View(e.Buffer).At(n-1) == ',' {
		n = e.startLine(e.indents(), n-1)
	}
	e.Reserve(n)
	mem.View(e.Buffer).PutUint32(n, uint32(bracket)|','<<8)
	return n + 2
}

// dynamic encodes the value in an interface. It has fast paths for the commonest scalars.
func (e *encoder) dynamic(v any, n int) int {
	if e.Hops == 0 && v != nil {
		if e.options.Dialect != typeinfo.Standard {
			return e.tooDeep(n, "")
		}
		// A chain of interfaces can be a cycle that takes no level, so watch all that follows.
		e.Hops, e.Watched = unlimited, unlimited+1
	}
	switch v := v.(type) {
	case string:
		return e.text(v, n)
	case float64:
		return e.float64(v, n)
	case bool:
		return putBool(e.Room(n, 0), n, v)
	case int:
		out := e.Room(n, 0)
		return putComma(out, decimal.PutInt(out, n, int64(v)))
	}
	return e.typedValue(v, n)
}

// typedValue encodes the value in an interface by its type's routine.
func (e *encoder) typedValue(v any, n int) int {
	if v == nil {
		return e.null(n)
	}
	if refuse := e.options.RefuseDynamic; refuse != nil {
		if err := refuse(e.options.Dialect.Of(v)); err != nil {
			return e.fail(err, nil)
		}
	}
	e.Hops--
	if members, ok := v.(map[string]any); ok && e.Levels >= e.Watched {
		n = e.anyMap(members, n)
	} else if t := e.options.Dialect.Of(v); t.Kind != typeinfo.Pointer {
		place, copied := e.Content(t, v)
		n = e.call(program.For(t, e.formOfCopies), place, n)
		if copied {
			e.ReturnCopy(t, place)
		}
	} else if target, ok := mem.Target(v); ok {
		n = e.call(program.For(t.Elem, e.form), target, n)
		if n < 0 && t.Unnamed {
			e.blamePointer(t.Elem)
		}
	} else {
		n = e.null(n)
	}
	e.Hops++
	return n
}
