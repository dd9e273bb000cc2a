package pbengine

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/pbruntime"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// This file hands a message of protobuf-go to that library where the engine cannot follow it. That is decided
// for the whole type if it has, say, a oneof. It is decided for one value if that has, say, an extension.

// canHandOver reports whether t is a message that protobuf-go can be asked to encode.
// A yard tag or a pair of text methods would give the type another meaning, so a type with either is not.
func canHandOver(t *typeinfo.Type) bool {
	if t.Go.Kind() != reflect.Struct || t.Methods.TextOnly() || !hasProtoReflect(t.Go) || !isGenerated(t.Go) {
		return false
	}
	for f := range t.Go.Fields() {
		if _, hasYardTag := f.Tag.Lookup("yard"); hasYardTag {
			return false
		}
	}
	return true
}

// IsGenerated reports whether t is a generated message, whose numbers come from its .proto file.
func IsGenerated(t reflect.Type) bool { return isGenerated(t) }

// HoldsHandedOver reports whether t holds a message that only protobuf-go encodes, and whose fields Describe leaves out.
func HoldsHandedOver(t reflect.Type, numbering Numbering) bool {
	c := newLayout(numbering)
	c.message(rootOf(t), typeinfo.Integers{})
	return slices.ContainsFunc(slices.Collect(maps.Values(c.messages)), func(m *message) bool { return m.isHandedOver })
}

// hasMessageState reports whether protoc-gen-go wrote the struct t.
func hasMessageState(t reflect.Type) bool {
	return slices.ContainsFunc(slices.Collect(t.Fields()), isMessageState)
}

// addMembersOrHandOver is addMembers for a type that canHandOver.
func (c *layout) addMembersOrHandOver(m *message) {
	m.hasState = hasMessageState(m.t.Go)
	m.runtime = pbruntime.NewType(m.t.Go, m.hasState)
	m.isHandedOver = m.t.Kind != typeinfo.Struct || !m.hasState || holdsOneof(m.t, map[*typeinfo.Type]bool{})
	if !m.isHandedOver {
		c.addMembers(m)
		m.isHandedOver = c.err != nil
		c.verdict = verdict{}
	}
	if m.isHandedOver {
		m.fields, m.generated, m.required = nil, nil, 0
	}
}

// holdsOneof reports whether t or a message inside it has a oneof. Such a message is handed over whole, since each call
// of protobuf-go has a fixed cost. The types of structpb do not count, since what holds them may have been stored.
func holdsOneof(t *typeinfo.Type, visited map[*typeinfo.Type]bool) bool {
	if t == nil || visited[t] || t.Kind == typeinfo.Custom {
		return false
	}
	visited[t] = true
	for i := range t.Fields {
		f := &t.Fields[i]
		if f.Declared.Tag.Get("protobuf_oneof") != "" || holdsOneof(f.Type, visited) {
			return true
		}
	}
	return holdsOneof(t.Elem, visited)
}

// markHandovers gives kindGenerated to each field at which protobuf-go may take over: one whose message is
// always handed over, and one that leads from yard's own types into protobuf-go's. It reports whether there is any.
// It has to wait until all messages are laid out, since they may hold each other.
func (c *layout) markHandovers() (found bool) {
	for _, m := range c.messages {
		found = found || m.runtime != nil
		for i := range m.fields {
			f := &m.fields[i]
			if f.shape == mapping {
				f = &f.entry.fields[1]
			}
			if f.message == nil || f.message.runtime == nil || m.runtime != nil && !f.message.isHandedOver {
				continue
			}
			f.kind = kindGenerated
			if f.op == kindMessage {
				f.op = kindGenerated
			}
		}
	}
	return found
}

// nestedGenerated writes a field of kindGenerated, with its length.
func (e *encoder) nestedGenerated(m *message, r mem.Ref, n int) int {
	if e.Levels == 0 {
		return e.tooDeep()
	}
	return e.delimit(n, e.generated(m, r, n+1, e.Levels-1))
}

// generated writes the fields of a message of protobuf-go, in which others may nest so many levels deep.
func (e *encoder) generated(m *message, r mem.Ref, n, levels int) int {
	var firstError *fault.Error
	if !m.isHandedOver {
		// An encoder that has failed cannot go on, so the attempt has its own.
		attempt := encoder{Engine: e.Engine, root: m}
		attempt.Start(e.Buffer[:n], levels)
		out, err := attempt.Result(nil, attempt.call(m.routineOnce(), r, n))
		if err == nil {
			return e.Keep(out)
		}
		firstError, _ = errors.AsType[*fault.Error](err)
		if !errors.Is(err, fault.ErrUnsupported) {
			return e.Fail(firstError)
		}
		if attempt.metExtension {
			firstError = nil
		}
	}
	out, err := m.runtime.Append(e.Buffer[:n], r.Pointer(&m.t.Type), &e.options, levels)
	if err != nil && firstError != nil {
		err = firstError // It has the path.
	}
	return e.KeepOrFail(out, err)
}

// nestedGenerated decodes the contents of a field of kindGenerated.
func (d *decoder) nestedGenerated(f *field, r mem.Ref, from, to int) int {
	if d.levels == 0 {
		return d.Fail(fault.At(from, fault.TooDeep(pbwire.Format, d.options.Limits.Depth())))
	}
	m := f.message
	d.levels--
	if r.Value(&m.t.Type).IsZero() {
		to = d.generated(m, r, from, to, f.indirect)
	} else {
		to = d.laterPart(m, r, from, to)
	}
	d.levels++
	return to
}

// laterPart decodes more of a message that comes in several parts. The engine is not tried, since it could not be undone.
func (d *decoder) laterPart(m *message, r mem.Ref, from, to int) int {
	// Each part may cost a search of all before it for required fields. To charge for that keeps the time linear.
	if m.runtime.MayLackFields() && !d.slab.Spend(uint64(from)) {
		return d.overspent(from)
	}
	return d.handOver(m, r, from, to)
}

// generated decodes the fields from from to to into an empty message of protobuf-go.
// wasWrapped says that the message's stored JSON, if it has that, lies in a wrapper.
func (d *decoder) generated(m *message, r mem.Ref, from, to int, wasWrapped bool) int {
	if m.isHandedOver {
		if next, isStored := d.storedMessage(m, r, from, to, wasWrapped); isStored {
			return next
		}
		return d.handOver(m, r, from, to)
	}
	budget := d.slab.Budget
	if d.fields(m, r, from, to) >= 0 {
		return to
	}
	firstError, _ := errors.AsType[*fault.Error](d.Err())
	metExtension := d.metExtension
	d.Trail, d.metExtension, d.unpacked = fault.Trail{}, false, false
	// protobuf-go takes any bytes in a proto2 string, and a required field in any part of a message.
	mayBeValid := metExtension || errors.Is(firstError, fault.ErrSyntax) || errors.Is(firstError, fault.ErrRequired)
	if !mayBeValid || d.slab.IsOverspent() {
		return d.Fail(firstError)
	}
	d.slab.Budget = budget
	m.clear(r)
	if d.handOver(m, r, from, to) >= 0 {
		return to
	}
	if !metExtension {
		d.Trail = fault.Trail{}
		d.Fail(firstError) // It has the path.
	}
	return -1
}

func (d *decoder) handOver(m *message, r mem.Ref, from, to int) int {
	err := m.runtime.Merge(d.data[:to], from, r.Pointer(&m.t.Type), &d.options, d.levels, &d.slab.Budget)
	if err != nil {
		return d.Fail(err)
	}
	return to
}

// clear empties the message of protobuf-go at r. Reset keeps a dynamic message's descriptor, and the hidden
// state without which a protoreflect.Message that the caller already holds would panic.
func (m *message) clear(r mem.Ref) {
	message, canReset := r.Pointer(&m.t.Type).(interface{ Reset() })
	if canReset {
		message.Reset()
	} else {
		r.Clear(&m.t.Type)
	}
}
