package json

import (
	"encoding"
	std "encoding/json"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/typed"
)

// field encodes a field that has methods, the string option, or both.
func (e *encoder) field(f *plan.Field, r mem.Ref, n int, addressable bool) int {
	t := f.Type
	if t.Kind == plan.Pointer {
		if r.IsNil() {
			return e.null(n)
		}
		t, r, addressable = t.Elem, r.Deref(), true
	}
	methods := t.ValueMethods
	if addressable || e.options.Strict {
		methods = t.Methods
	}
	if methods&(plan.MarshalJSON|plan.MarshalText) != 0 {
		return e.custom(t, methods, r, n)
	}
	end := e.one(t.Plain, r, n, addressable)
	if !f.Quoted || end < 0 || e.Buffer[n] == 'n' {
		return end
	}
	var room [64]byte
	inner := append(room[:0], e.Buffer[n:end-1]...)
	return e.Keep(append(json.AppendQuoted(e.Buffer[:n], inner), ','))
}

func (e *encoder) custom(t *plan.Type, methods plan.Methods, r mem.Ref, n int) int {
	receiver := t.Receiver(r)
	if receiver == nil {
		return e.null(n)
	}
	if !methods.Has(plan.MarshalJSON) {
		text, err := receiver.(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return e.methodFailed(t, "MarshalText", err)
		}
		return e.text(mem.String(text), n)
	}
	text, err := receiver.(std.Marshaler).MarshalJSON()
	if err == nil && e.options.Strict {
		err = json.Validate(text)
	} else if err == nil {
		err = Check(text)
	}
	if err != nil {
		return e.methodFailed(t, "MarshalJSON", err)
	}
	out := simd.AppendMinified(e.Buffer[:n], text)
	if !e.options.RawHTML && mayBeUnsafeInHTML(out[n:]) {
		out = append(out[:n], json.AppendHTMLSafe(nil, out[n:])...)
	}
	return e.Keep(append(out, ','))
}

func mayBeUnsafeInHTML(text []byte) bool {
	for _, c := range text {
		if c|2 == '>' || c == '&' || c == 0xE2 {
			return true
		}
	}
	return false
}

func (e *encoder) methodFailed(t *plan.Type, method string, err error) int {
	failure := typed.MethodFailed(json.Format, t.Go, method, err)
	failure.Err = &std.MarshalerError{Type: t.Go, Err: err}
	return e.Fail(failure)
}
