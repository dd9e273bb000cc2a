package json

import (
	"bytes"
	"encoding"
	std "encoding/json"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/simd"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/typed"
)

func (e *encoder) marshalText(t *plan.Type, r mem.Ref, n int) int {
	receiver := t.Receiver(r)
	if receiver == nil {
		return e.null(n)
	}
	text, err := receiver.(encoding.TextMarshaler).MarshalText()
	if err != nil {
		return e.methodFailed(t, "MarshalText", err)
	}
	return e.text(mem.String(text), n)
}

func (e *encoder) marshalJSON(t *plan.Type, r mem.Ref, n int) int {
	receiver := t.Receiver(r)
	if receiver == nil {
		return e.null(n)
	}
	text, err := receiver.(std.Marshaler).MarshalJSON()
	if err != nil {
		return e.methodFailed(t, "MarshalJSON", err)
	}
	if json.IsPlainScalar(text) {
		e.Reserve(n + len(text))
		return putComma(mem.View(e.Buffer), n+copy(e.Buffer[n:], text))
	}

	if e.options.Strict {
		err = json.Validate(text)
	} else {
		err = Check(text)
	}
	if err != nil {
		return e.methodFailed(t, "MarshalJSON", err)
	}
	out := simd.AppendMinified(e.Buffer[:n], text)
	if !e.options.RawHTML && mayBeUnsafeInHTML(out[n:]) {
		out = json.AppendHTMLSafe(out[:n], e.setAside(out[n:]))
	}
	if e.indents() {
		e.extendMargin(0)
		prefix := e.margin.Text[len("\n"):e.margin.Len]
		out = json.AppendIndented(out[:n], e.setAside(out[n:]), mem.String(prefix), mem.String(e.indent()))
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

func (e *encoder) methodFailed(t *plan.Type, method string, err error) int {
	failure := typed.MethodFailed(json.Format, t.Go, method, err)
	failure.Err = &std.MarshalerError{Type: t.Go, Err: err}
	return e.Fail(failure)
}
