package json

import (
	"bytes"
	std "encoding/json"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/typed"
)

// rest writes the members in the Rest of the struct at r.
func (e *encoder) rest(t *plan.Type, r mem.Ref, n int) int {
	rest, contents, ok := t.Rest.Contents(r)
	switch {
	case !ok || contents.Value(&rest.Type).Len() == 0:
		return n
	case rest.Kind == plan.Map:
		return e.entries(rest, contents, n)
	}
	object := contents.Bytes()
	if e.check(object) != nil || object[json.SkipSpace(object, 0)] != '{' {
		return e.fail(typed.NotAnObject(json.Format, t), askMarshal(&embedsRaw{object}))
	}

	// The object is laid out as if it stood in the struct's place, and then loses its braces.
	e.margin.Len -= e.margin.Step
	end := e.validJSON(object, n)
	lastLine := e.margin.Len
	e.margin.Len += e.margin.Step
	if bytes.HasPrefix(e.Buffer[n:end], []byte("{}")) {
		return n
	}
	members := e.Buffer[n+len("{") : end-len("},")-lastLine]
	return putComma(mem.View(e.Buffer), n+copy(e.Buffer[n:], members))
}

// An embedsRaw lets encoding/json word what is wrong with such a field.
type embedsRaw struct {
	Rest std.RawMessage `json:",embed"` //nolint:staticcheck // Go 1.27 has this option.
}

// rest decodes the member whose key is at a tape index into the Rest of the struct at r.
func (d *decoder) rest(t *plan.Type, r mem.Ref, key int) int {
	value := d.skip(key)
	rest, contents, ok := d.slab.ReachRest(t, r)
	switch {
	case !ok:
		d.unreachable(t, t.Rest, value)
	case rest.Kind == plan.Map:
		return typed.UpdateEntry(rest, contents, d.text(key), func(r mem.Ref) int { return d.one(rest.Elem, r, value) })
	case !typed.AddMember(contents, d.raw(key), d.raw(value)) && d.isFirstFailure():
		standard := d.askInto(&embedsRaw{std.RawMessage("0")}, value)
		if mismatch, ok := typeError(standard); ok {
			mismatch.Offset = d.readUpTo(key)
		}
		d.record(value, typed.NotAnObject(json.Format, t), standard)
	}
	return d.skip(value)
}
