package binengine

import (
	std "encoding/json"
	"sync"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// custom encodes a value through one of its methods, or a json.Number.
func (e *encoder) custom(op *program.Op, r mem.Ref, n int) int {
	if e.dialect.IsForeign() {
		return e.foreignCustom(op, r, n)
	}
	receiver := op.Type.Receiver(r)
	switch {
	case receiver == nil:
		return e.null(n)
	case op.Code == program.ThroughJSON:
		return e.throughJSON(op.Type, r, n)
	case op.Code == program.Marshaler:
		return e.ownMarshaler(op.Type, receiver, n)
	}
	text, err := e.Text(op.Methods, receiver)
	if err != nil {
		return e.Fail(engine.MethodFailed(e.format.String(), op.Type.Go, op.Methods.TextMethod(), err))
	}
	return e.text(mem.String(text), n)
}

// ownMarshaler writes what the receiver's MarshalCBOR or MarshalMsgpack gives.
func (e *encoder) ownMarshaler(t *typeinfo.Type, receiver any, n int) int {
	if e.format == binwire.CBOR {
		data, err := receiver.(typeinfo.CBORMarshaler).MarshalCBOR()
		return e.encoded(t, "MarshalCBOR", data, err, n)
	}
	data, err := receiver.(typeinfo.MsgPackMarshaler).MarshalMsgpack()
	return e.encoded(t, "MarshalMsgpack", data, err, n)
}

// encoded writes what a method has returned, which must be exactly one value.
func (e *encoder) encoded(t *typeinfo.Type, method string, data []byte, err error, n int) int {
	if err != nil {
		return e.Fail(engine.MethodFailed(e.format.String(), t.Go, method, err))
	}
	if malformed := e.format.Check(data); malformed != nil {
		return e.Fail(engine.MethodFailed(e.format.String(), t.Go, method, malformed))
	}
	return e.Keep(append(e.Buffer[:n], data...))
}

// A jsonBuffer holds a value's JSON on its way to or from a binary format.
type jsonBuffer struct {
	text  []byte
	arena arena.Arena
}

var jsonBuffers = sync.Pool{New: func() any { return new(jsonBuffer) }}

func (p *jsonBuffer) release() {
	const largestPooled = 1 << 20
	p.arena.Reset()
	if cap(p.text) <= largestPooled {
		jsonBuffers.Put(p)
	}
}

// throughJSON encodes a value as JSON, and writes that converted to the binary format.
func (e *encoder) throughJSON(t *typeinfo.Type, r mem.Ref, n int) int {
	p := jsonBuffers.Get().(*jsonBuffer)
	defer p.release()
	var (
		d   jsonwire.Document
		err error
	)
	p.text, err = jsonengine.AppendValue(p.text[:0], t, r, &e.json)
	if err == nil {
		err = d.Parse(arena.Of[tape.Entry](&p.arena), p.text)
	}
	if err != nil {
		return e.Fail(engine.Nested(e.format.String(), err))
	}
	// Any number may be a decimal, whose trailing zeros matter. A raw document's are only spelling.
	care := binwire.Digits
	if _, raw := t.Receiver(r).(*std.RawMessage); raw && d.Tape[0].Wide() {
		care = binwire.Value
	}
	out, failure := e.format.AppendTape(e.Buffer[:n], &d, 0, care)
	if failure != nil {
		return e.Fail(engine.Nested(e.format.String(), failure))
	}
	if e.form == program.SortedCBOR {
		out = append(out[:n], binwire.AppendDeterministic(nil, out[n:])...)
	}
	return e.Keep(out)
}
