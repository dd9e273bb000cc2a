package pbengine

import (
	"fmt"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// This file has the field of a plain struct that is tagged yard:"unknown". It holds the tags and values
// of the fields that the struct lacks, as they came, and is written after the others.

// findUnknown gives m the struct's field for unknown fields, if it has one.
func (c *layout) findUnknown(m *message) {
	found := m.t.Unknown
	if len(found) > 0 {
		m.unknown = &found[0]
	}
	if len(found) > 1 {
		cause := fmt.Sprintf("%v keeps unknown fields both in %s and in %s", m.t.Go, goPath(&found[0]), goPath(&found[1]))
		c.refuse(fault.New(pbwire.Format, fault.ErrType, cause, "remove one, or give the embedded struct a name and a number"))
		c.namesField = true
	}
}

func goPath(f *typeinfo.Field) string { return strings.Join(f.GoPath, ".") }

// unknownMember returns the member that writes m's unknown fields.
func unknownMember(m *message) program.Member {
	source := &program.Source{Field: m.unknown, Table: m}
	op := program.Op{Code: program.Rest, Offset: m.unknown.Offset, Omit: program.IfNoLength, Source: source}
	return program.Member{Field: m.unknown, AddTo: func(r *program.Routine) { r.Add(op) }}
}

// unknownFields writes the fields that a struct or a generated message has kept.
func (e *encoder) unknownFields(op *program.Op, fields []byte, n int) int {
	if m, isPlain := op.Table.(*message); isPlain {
		if problem := m.checkUnknown(fields, e.Levels); problem != "" {
			hint := "leave the field as Unmarshal set it, or set it to nil"
			return e.Fail(fault.New(pbwire.Format, fault.ErrUnsupported, "the unknown fields "+problem, hint))
		}
	}
	e.Reserve(n + len(fields))
	return n + copy(e.Buffer[n:], fields)
}

// checkUnknown says what is wrong with the bytes that a program has left in m's field, or returns "".
// Malformed ones would damage the message, and a known number would replace that field's value.
func (m *message) checkUnknown(fields []byte, levels int) (problem string) {
	for i := 0; i < len(fields); {
		number, wireType, next, err := pbwire.ReadTag(fields, i)
		if err == nil {
			next, err = pbwire.Skip(fields, next, number, wireType, levels, levels)
		}
		if err != nil {
			return fmt.Sprintf("are not valid Protobuf from byte %d on", i)
		}
		if known := m.find(number); known != nil {
			return fmt.Sprintf("have the number %d of field %s", number, goPath(known.source))
		}
		i = next
	}
	return ""
}

// keepInField adds the field from i to end, with its tag, to the unknown fields of the struct at r. It returns end, or -1.
func (d *decoder) keepInField(m *message, r mem.Ref, i, end int) int {
	if !d.slab.SpendOnEmbedded(m.unknown, r) || !d.slab.Spend(uint64(end-i)) {
		return d.overspent(i)
	}
	place, ok := m.unknown.Reach(r)
	if !ok {
		return d.Fail(fault.At(i, engine.Unreachable(pbwire.Format, m.unknown)))
	}
	place.SetBytes(append(place.Bytes(), d.data[i:end]...))
	return end
}
