package pbengine

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"sync"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/pbruntime"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// This file has what only a value can tell about a generated message: whether it holds unknown
// fields or extensions, and whether it lies in an interface.

// keepsUnknown reports whether g's unknown fields are written and read. Those of an embedded
// message are not, since their numbers may be those of the outer struct's fields.
func (g *generated) keepsUnknown() bool {
	return g.unknown != nil && len(g.index) == 0 && (g.reflects || g.unknown.IsExported())
}

// addHiddenFields adds the operations for what the generated message g holds beside its fields.
func addHiddenFields(r *program.Routine, m *message, g *generated) {
	if g.extensions != nil {
		r.Add(refusalOf(m, g, g.extensions))
	}
	switch {
	case g.keepsUnknown():
		offset := mem.OffsetOf(g.t, g.unknown.Index)
		r.Add(program.Op{Code: program.Rest, Offset: offset, Omit: program.IfNoLength, Source: new(program.Source)})
	case g.unknown != nil:
		r.Add(refusalOf(m, g, g.unknown))
	}
}

// refusalOf returns an operation that fails unless one of g's hidden fields is empty.
func refusalOf(m *message, g *generated, hidden *reflect.StructField) program.Op {
	index := append(g.index[:len(g.index):len(g.index)], hidden.Index...)
	isEmpty := func(r mem.Ref) bool {
		v, err := r.Value(&m.t.Type).FieldByIndexErr(index)
		if err != nil {
			return true // An embedded pointer on the way is nil.
		}
		hasLength := v.Kind() == reflect.Map || v.Kind() == reflect.Slice
		return v.IsZero() || hasLength && v.Len() == 0
	}
	return program.Op{Code: program.Unsupported, Omit: program.IfAsked, Source: &program.Source{Type: m.t, IsOmitted: isEmpty}}
}

// refusal returns the error for an operation with the code Unsupported.
func refusal(op *program.Op) *fault.Error {
	if op.Field != nil {
		return nilError(op)
	}
	cause := op.Type.Go.String() + " holds a generated message's extensions or unknown fields, which yard cannot write"
	return fault.New(pbwire.Format, fault.ErrUnsupported, cause, adviceFor(op.Type.Go))
}

// keepUnknown stores a field that m lacks in the generated message at r, as protobuf-go does, or else
// refuses it. The field lies from i to to, in a message that ends at end. It returns the index after what it has read, or -1.
func (d *decoder) keepUnknown(m *message, r mem.Ref, i, to, end int) int {
	tag, _ := pbwire.ReadVarint(d.data, i)
	for _, g := range m.generated {
		var problem string
		switch {
		case g.extensions != nil:
			problem, d.metExtension = "may be an extension", true
		case g.unknown == nil:
			continue // The message was generated to drop them.
		case !g.keepsUnknown():
			problem = "would be lost"
		}
		if problem != "" {
			cause := fmt.Sprintf("the unknown field %d of the generated message %v %s", tag>>3, g.t, problem)
			return d.Fail(fault.At(i, fault.New(pbwire.Format, fault.ErrUnknownField, cause, adviceFor(m.t.Go))))
		}
		to = d.storeUnknown(m, g, r, i, end)
		if to < 0 {
			break
		}
	}
	return to
}

// storeUnknown adds the field at i, and the unknown ones that follow it, to g's. It returns the index after them, or -1.
func (d *decoder) storeUnknown(m *message, g *generated, r mem.Ref, i, end int) int {
	place := r.Field(mem.OffsetOf(g.t, g.unknown.Index))
	fields := place.Bytes()
	for i < end {
		number, wireType, from, err := pbwire.ReadTag(d.data[:end], i)
		if err != nil || m.find(number) != nil {
			break
		}
		to := d.skip(from, end, number, wireType)
		if to < 0 {
			return to
		}
		if !d.slab.Spend(uint64(to - i)) {
			return d.overspent(i)
		}
		// protobuf-go writes the tag anew, in as few bytes as it needs.
		fields = binary.AppendUvarint(fields, uint64(number)<<3|uint64(wireType))
		fields = append(fields, d.data[from:to]...)
		i = to
	}
	if place.Value(&typeinfo.Of([]byte(nil)).Type).CanSet() {
		place.SetBytes(fields)
		return i
	}
	// Only a build without unsafe has to go through the message's methods, which is far slower.
	setUnknown := protoReflect(reflect.ValueOf(r.Pointer(&m.t.Type))).MethodByName("SetUnknown")
	setUnknown.Call([]reflect.Value{reflect.ValueOf(fields)})
	return i
}

// missing returns the error for a message that lacks a required field. seen has the bits of those that it has.
func (m *message) missing(seen uint64) *fault.Error {
	if m.t.Required&^seen != 0 {
		return engine.Missing(pbwire.Format, m.t, seen)
	}
	var name string
	for i := len(m.fields) - 1; i >= 0; i-- {
		if f := &m.fields[i]; f.required&^seen != 0 {
			name = f.source.Name
		}
	}
	return fault.New(pbwire.Format, fault.ErrRequired, fmt.Sprintf("missing field %q", name), "it is required")
}

// invalidUTF8 returns the error for a string that is not text, anywhere in the top-level message m.
func (m *message) invalidUTF8(class error) *fault.Error {
	err := fault.InvalidUTF8(pbwire.Format, class)
	if m.hasProto2Text {
		err.Hint = "yard's strings must be text; if a generated proto2 message has other bytes in one, " + pbruntime.Advice
	}
	return err
}

// refuseInInterface returns the error for a value of type t in an interface, if it is or holds a generated message.
func refuseInInterface(t *typeinfo.Type) *fault.Error {
	held := generatedInJSON(t)
	if held == nil {
		return nil
	}
	return inInterface(held)
}

// refuseTopInterface is refuseInInterface for a top-level interface of type t at r. It refuses a message with
// its own JSON too, since whoever passes a pointer to that interface means the message's bytes.
func refuseTopInterface(t *typeinfo.Type, r mem.Ref) *fault.Error {
	if r.IsNil() {
		return nil
	}
	held := typeinfo.Of(t.Dynamic(r))
	if writesOwnJSON(held) {
		return inInterface(held.Elem.Go)
	}
	return refuseInInterface(held)
}

// writesOwnJSON reports whether t points at a generated message that has a JSON marshaler, as structpb's have.
func writesOwnJSON(t *typeinfo.Type) bool {
	return t.Kind == typeinfo.Pointer && isGenerated(t.Elem.Go) && t.Elem.Methods.HasAny(typeinfo.JSONMarshalers)
}

func inInterface(held reflect.Type) *fault.Error {
	cause := fmt.Sprintf("the generated message %v is in an interface, whose value travels as JSON", held)
	return fault.New(pbwire.Format, fault.ErrType, cause, "give the field the message's own type, or "+pbruntime.Advice)
}

// inJSON maps a plan to the result of generatedInJSON.
var inJSON sync.Map

// generatedInJSON returns a generated message that the JSON of a value of type t would include, or nil.
// One that writes its own JSON does not count, since that JSON is right.
func generatedInJSON(t *typeinfo.Type) reflect.Type {
	if t.Kind >= typeinfo.Bool && t.Kind <= typeinfo.Time || t.Elem != nil && t.Unnamed && t.Elem.IsAny() {
		return nil // Nearly every value in an interface is one of these.
	}
	found, ok := inJSON.Load(t)
	if !ok {
		found = searchJSON(t, map[*typeinfo.Type]bool{})
		inJSON.Store(t, found)
	}
	held, _ := found.(reflect.Type)
	return held
}

func searchJSON(t *typeinfo.Type, visited map[*typeinfo.Type]bool) reflect.Type {
	if t == nil || visited[t] || t.Plain.Kind == typeinfo.Interface || writesOwnJSON(t) {
		return nil
	}
	visited[t] = true
	if isGenerated(t.Go) {
		return t.Go
	}
	hasMarshaler := t.Methods.HasAny(typeinfo.JSONMarshalers)
	if t.Go.Kind() == reflect.Struct {
		for f := range t.Go.Fields() {
			if !f.Anonymous || typeinfo.ParseJSONTag(f.Tag).Skip {
				continue
			}
			// A marshaler decides what is written, unless it is promoted from the message.
			embedded := typeinfo.For(pointee(f.Type))
			if hasMarshaler && !embedded.Methods.HasAny(typeinfo.JSONMarshalers) {
				continue
			}
			if held := searchJSON(embedded, visited); held != nil {
				return held
			}
		}
	}
	if hasMarshaler {
		return nil
	}
	for i := range t.Plain.Fields {
		if held := searchJSON(t.Plain.Fields[i].Type, visited); held != nil {
			return held
		}
	}
	return searchJSON(t.Plain.Elem, visited)
}
