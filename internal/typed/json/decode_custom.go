package json

import (
	"encoding"
	std "encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/tape"
	"github.com/marshalyard/yard/internal/typed"
)

func (d *decoder) custom(t *plan.Type, r mem.Ref, i int) int {
	switch e := d.Tape[i]; {
	case t.Methods.Has(plan.UnmarshalJSON):
		d.callJSON(t, r, i, d.raw(i))
	case !t.Methods.Has(plan.UnmarshalText) || e.Tag() == tape.Null:
		return d.one(t.Plain, r, i)
	case isString(e):
		d.callText(t, r, i, d.borrow(i))
	default:
		d.mismatch(t.Go, i)
	}
	return d.skip(i)
}

// A method gets a copy of the text, so that one which keeps it cannot alias the input.

func (d *decoder) callJSON(t *plan.Type, r mem.Ref, i int, text []byte) {
	if d.stopped {
		return
	}
	target := t.Receiver(r).(std.Unmarshaler)
	if _, copies := target.(*std.RawMessage); !copies {
		text = d.slab.Bytes(text)
	}
	if err := target.UnmarshalJSON(text); err != nil {
		d.stop(i, typed.MethodFailed(json.Format, t.Go, "UnmarshalJSON", err))
	}
}

func (d *decoder) callText(t *plan.Type, r mem.Ref, i int, text string) {
	if d.stopped {
		return
	}
	if err := t.Receiver(r).(encoding.TextUnmarshaler).UnmarshalText(d.slab.Bytes(mem.FromString(text))); err != nil {
		d.stop(i, typed.MethodFailed(json.Format, t.Go, "UnmarshalText", err))
	}
}

// field decodes any field of the struct at r, also one that lies behind an embedded pointer or has the string option.
func (d *decoder) field(f *plan.Field, r mem.Ref, i int) int {
	r, ok := f.Reach(r)
	switch e := d.Tape[i]; {
	case !ok:
		d.note(i, typed.Unreachable(json.Format, f))
	case !f.Quoted || e.Tag() == tape.Null:
		return d.one(f.Type, r, i)
	case e.Tag() == tape.String && setFromDigits(f.Type, r, d.borrow(i)):
	case !isString(e) || !d.quoted(f.Type, r, i, d.borrow(i)):
		cause := fmt.Sprintf("invalid use of ,string struct tag, trying to unmarshal %s into %v", fault.Excerpt(string(d.raw(i))), f.Type.Go)
		d.note(i, fault.New(json.Format, fault.ErrKind, cause, "expected the value's JSON inside a string"))
	}
	return d.skip(i)
}

// setFromDigits is quoted for what the string option is mostly used for: a 64-bit integer
// that is not negative. It reports whether the type and the text are such.
func setFromDigits(t *plan.Type, r mem.Ref, text string) bool {
	const mostDigits = 19 // No number of this many overflows a uint64.
	isWide := (t.Kind == plan.Int || t.Kind == plan.Uint) && t.Size == 8
	if !isWide || text == "" || len(text) > mostDigits {
		return false
	}
	var x uint64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return false
		}
		x = 10*x + uint64(digit)
	}
	if x > math.MaxInt64 {
		return false
	}
	r.SetInteger(8, x)
	return true
}

// quoted decodes the JSON inside the string at i, and reports whether it is of the right kind.
func (d *decoder) quoted(t *plan.Type, r mem.Ref, i int, text string) bool {
	if text == "" {
		return false
	}
	if t.Kind == plan.Pointer {
		if text[0] == 'n' {
			t.SetNull(r)
			return text == "null"
		}
		t, r = t.Elem, d.slab.Pointee(t.Elem, r)
	}
	inner, isString := unquote(text)
	switch kind := t.Plain.Kind; {
	case t.Methods.Has(plan.UnmarshalJSON):
		d.callJSON(t, r, i, mem.FromString(text))
	case text == "null":
	case t.Methods.Has(plan.UnmarshalText):
		if isString {
			d.callText(t, r, i, inner)
		}
		return isString
	case kind == plan.Bool && (text == "true" || text == "false"):
		r.SetBool(text == "true")
	case isString && (kind == plan.String || kind == plan.Number && json.IsNumber(inner)):
		r.SetText(inner)
	case isString && kind != plan.Number:
		d.mismatch(t.Go, i)
	case kind == plan.Bool || kind == plan.String || strings.IndexByte("-0123456789", text[0]) < 0:
		return false
	default:
		d.number(t.Plain, r, i, text)
	}
	return true
}

func unquote(text string) (string, bool) {
	if text[0] != '"' {
		return "", false
	}
	raw := []byte(text)
	if end, err := json.ConsumeString(raw, 0); err != nil || end < len(raw) {
		return "", false
	}
	return string(json.AppendUnescaped(nil, raw[1:len(raw)-1])), true
}
