package jsonengine

import (
	"bytes"
	std "encoding/json"
	"reflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

func (e *encoder) marshalText(op *program.Op, r mem.Ref, n int) int {
	receiver := op.Type.Receiver(r)
	if receiver == nil {
		return e.null(n)
	}
	e.calledMethods = true
	text, err := e.Text(op.Methods, receiver)
	if err != nil {
		return e.methodFailed(op.Type, op.Methods.TextMethod(), err)
	}
	return e.text(mem.String(text), n)
}

// marshalerInterface encodes an interface type that has a marshaler, as Go 1.27 does.
func (e *encoder) marshalerInterface(op *program.Op, r mem.Ref, n int) int {
	v := op.Type.Dynamic(r)
	switch held := reflect.ValueOf(v); {
	case held.Kind() != reflect.Pointer || !held.IsNil():
		return e.dynamic(v, n)
	case op.Methods.Has(typeinfo.MarshalJSONTo):
		return e.marshalJSONTo(op, r, n)
	case op.Methods.Has(typeinfo.MarshalJSON):
		return e.marshalJSON(op.Type, r, n)
	}
	return e.marshalText(op, r, n)
}

func (e *encoder) marshalJSONTo(op *program.Op, r mem.Ref, n int) int {
	t := op.Type
	settings := release.Settings{Quoted: op.Field != nil && op.Field.Quoted, RawHTML: e.options.RawHTML, RefuseInvalidUTF8: e.options.Strict}
	e.calledMethods = true
	text, declined, err := release.MarshalTo(t.Receiver(r), settings)
	switch {
	case err != nil:
		return e.hostedMethodFailed(t, err)
	case !declined:
		return e.validJSON(text, n)
	case op.Routine == nil: // It is a nil pointer in an interface.
		return e.null(n)
	case settings.Quoted && op.Routine.Ops[0].Code <= program.Float32:
		return e.quoted(op, r, n)
	}
	return e.call(op.Routine, r, n)
}

func (e *encoder) marshalJSON(t *typeinfo.Type, r mem.Ref, n int) int {
	receiver := t.Receiver(r)
	if receiver == nil {
		return e.null(n)
	}
	e.calledMethods = true
	text, err := receiver.(std.Marshaler).MarshalJSON()
	if err != nil {
		return e.methodFailed(t, "MarshalJSON", err)
	}
	if jsonwire.IsPlainScalar(text) {
		e.Reserve(n + len(text))
		return putComma(mem.View(e.Buffer), n+copy(e.Buffer[n:], text))
	}
	if err := e.check(text); err != nil {
		return e.malformedOutput(t, text, err, n)
	}
	return e.validJSON(text, n)
}

func (e *encoder) check(text []byte) error {
	if e.options.Strict {
		return jsonwire.Validate(text)
	}
	return Check(text)
}

// validJSON writes text with the escapes and the layout that the options ask for.
func (e *encoder) validJSON(text []byte, n int) int {
	out := simd.AppendMinified(e.Buffer[:n], text)
	// Go 1.27 escapes U+2028 and U+2029 in any case, which only matters if the output stays JSON.
	escapes := !e.options.RawHTML || release.V2 && !e.options.Strict
	if escapes && mayBeUnsafeInHTML(out[n:]) {
		out = jsonwire.AppendScriptSafe(out[:n], e.setAside(out[n:]), !e.options.RawHTML)
	}
	if e.indents() {
		e.extendMargin(0)
		prefix := e.margin.Text[len("\n"):e.margin.Len]
		out = jsonwire.AppendIndented(out[:n], e.setAside(out[n:]), mem.String(prefix), mem.String(e.indent()))
	}
	return e.Keep(append(out, ','))
}

// setAside returns a copy of text that is valid until the scratch is next used.
func (e *encoder) setAside(text []byte) []byte {
	scratch := e.Scratch()
	used := len(scratch.Bytes)
	extended := append(scratch.Bytes, text...)
	scratch.Bytes = extended[:used]
	return extended[used:]
}

func mayBeUnsafeInHTML(text []byte) bool {
	// U+2028 and U+2029 start with the last of these.
	for _, c := range [...]byte{'<', '>', '&', 0xE2} {
		if bytes.IndexByte(text, c) >= 0 {
			return true
		}
	}
	return false
}
