package jsonengine

import (
	"bytes"
	std "encoding/json"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// rest writes the members in the Rest of the struct at r.
func (e *encoder) rest(t *typeinfo.Type, r mem.Ref, n int) int {
	rest, contents, ok := t.Rest.Contents(r)
	switch {
	case !ok || contents.Value(&rest.Type).Len() == 0:
		return n
	case rest.Kind == typeinfo.Map:
		return e.entries(rest, contents, n)
	}
	object := contents.Bytes()
	if e.check(object) != nil || object[jsonwire.SkipSpace(object, 0)] != '{' {
		return e.fail(engine.NotAnObject(jsonwire.Format, t), askMarshal(&embedsRaw{object}))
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
	Rest std.RawMessage `json:",embed"`
}

// rest decodes the member whose key is at a tape index into the Rest of the struct at r.
func (d *decoder) rest(t *typeinfo.Type, r mem.Ref, key int) int {
	value := d.skip(key)
	if !d.slab.SpendOnRest(t, r) {
		return d.overspent(value)
	}
	rest, contents, ok := d.slab.ReachRest(t, r)
	switch {
	case !ok:
		d.unreachable(t, t.Rest, value)
	case rest.Kind == typeinfo.Map:
		return engine.UpdateEntry(rest, contents, d.text(key), func(r mem.Ref) int { return d.value(rest.Elem, r, value) })
	default:
		added := engine.AddMember(contents, d.raw(key), d.raw(value))
		if added || !d.countFailure() {
			break
		}
		standard := d.askInto(&embedsRaw{std.RawMessage("0")}, value)
		if mismatch, ok := typeError(standard); ok {
			mismatch.Offset = d.readUpTo(key)
		}
		d.record(value, engine.NotAnObject(jsonwire.Format, t), standard)
	}
	return d.skip(value)
}
