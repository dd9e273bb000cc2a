package binary

import (
	std "encoding/json"
	"sync"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/program"
	"github.com/marshalyard/yard/internal/syntax/binary"
	syntax "github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/tape"
	"github.com/marshalyard/yard/internal/typed"
	"github.com/marshalyard/yard/internal/typed/json"
)

// custom encodes a value through one of its methods, or a json.Number.
func (e *encoder) custom(op *program.Op, r mem.Ref, n int) int {
	var (
		data   []byte
		err    error
		method string
	)
	switch receiver := op.Type.Receiver(r); {
	case receiver == nil:
		return e.null(n)
	case op.Code == program.ThroughJSON:
		return e.throughJSON(op.Type, r, n)
	case op.Code == program.TextMarshaler:
		method = op.Methods.TextMethod()
		data, err = e.Text(op.Methods, receiver)
		if err == nil {
			return e.text(mem.String(data), n)
		}
	case e.format == binary.CBOR:
		method = "MarshalCBOR"
		data, err = receiver.(plan.CBORMarshaler).MarshalCBOR()
	default:
		method = "MarshalMsgpack"
		data, err = receiver.(plan.MsgPackMarshaler).MarshalMsgpack()
	}
	if err == nil {
		malformed := e.format.Check(data)
		if malformed == nil {
			return e.Keep(append(e.Buffer[:n], data...))
		}
		err = malformed
	}
	return e.Fail(typed.MethodFailed(e.format.String(), op.Type.Go, method, err))
}

// A passage holds a value's JSON on its way to or from a binary format.
type passage struct {
	text  []byte
	arena arena.Arena
}

var passages = sync.Pool{New: func() any { return new(passage) }}

func (p *passage) release() {
	const largestPooled = 1 << 20
	if p.arena.Reset(); cap(p.text) <= largestPooled {
		passages.Put(p)
	}
}

func (e *encoder) throughJSON(t *plan.Type, r mem.Ref, n int) int {
	p := passages.Get().(*passage)
	defer p.release()
	var (
		d   syntax.Document
		err error
	)
	if p.text, err = json.AppendValue(p.text[:0], t, r, &e.json); err == nil {
		err = d.Parse(arena.Of[tape.Entry](&p.arena), p.text)
	}
	if err != nil {
		return e.Fail(typed.Nested(e.format.String(), err))
	}
	// Any number may be a decimal, whose trailing zeros matter. A raw document's are only spelling.
	care := binary.Digits
	if _, raw := t.Receiver(r).(*std.RawMessage); raw && d.Tape[0].Wide() {
		care = binary.Value
	}
	out, failure := e.format.AppendTape(e.Buffer[:n], &d, 0, care)
	if failure != nil {
		return e.Fail(typed.Nested(e.format.String(), failure))
	}
	if e.form == program.SortedCBOR {
		out = append(out[:n], binary.AppendDeterministic(nil, out[n:])...)
	}
	return e.Keep(out)
}
