package pbengine

import (
	"encoding/binary"
	"time"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// routineOnce returns the routine that writes the message's fields.
func (m *message) routineOnce() *program.Routine {
	if r := m.routine.Load(); r != nil {
		return r
	}
	b := routineBuilder{started: map[*message]*program.Routine{}}
	r := b.message(m)
	program.Link(b.unlinked)
	m.routine.Store(r)
	return r
}

type routineBuilder struct {
	started  map[*message]*program.Routine
	unlinked []*program.Routine
}

func (b *routineBuilder) newRoutine(size uintptr) *program.Routine {
	r := program.NewRoutine(size)
	b.unlinked = append(b.unlinked, r)
	return r
}

// message returns a routine that may not be finished yet, if the message is recursive.
func (b *routineBuilder) message(m *message) *program.Routine {
	if r, ok := b.started[m]; ok {
		return r
	}
	r := b.newRoutine(m.t.Size)
	b.started[m] = r
	if m.wrapper {
		b.addField(r, &m.fields[0])
		return r
	}
	var members []program.Member
	for i := range m.fields {
		f := &m.fields[i]
		members = append(members, program.Member{Field: f.source, AddTo: func(to *program.Routine) { b.addField(to, f) }})
	}
	if m.unknown != nil {
		members = append(members, unknownMember(m))
	}
	embedded := r.AddMembers(members)
	b.unlinked = append(b.unlinked, embedded...)
	for _, g := range m.generated {
		addHiddenFields(r, m, g)
	}
	return r
}

func (b *routineBuilder) addField(r *program.Routine, f *field) {
	if f.nilIsAbsent && f.required != 0 {
		isSet := func(r mem.Ref) bool { return !r.IsNil() }
		r.Add(program.Op{Code: program.Unsupported, Offset: f.offset, Omit: program.IfAsked, Source: &program.Source{Field: f.source, IsOmitted: isSet}})
	}
	var op program.Op
	switch f.shape {
	case single:
		op = b.value(f, f.tagText())
		switch {
		case f.nilIsAbsent:
			op.Omit = program.IfNil
		case !f.always:
			op.Omit, op.IsOmitted = f.omission(), f.isZero
		}
	case pointer:
		op = b.value(f, f.tagText())
		op.Flags |= program.Indirect
		if f.required == 0 {
			op.Omit = program.IfNil
		}
	case array:
		if f.holder.Len == 0 {
			return
		}
		op = b.list(f, program.Array)
	case slice:
		op = b.list(f, program.Slice)
		op.Omit = program.IfNoLength
	case mapping:
		op = b.mapping(f)
	}
	op.Field, op.Offset = f.source, f.offset
	r.Add(op)
}

var codes = map[kind]program.Code{
	kindString: program.String, kindInt: program.Int, kindUint: program.Uint, kindBool: program.Bool,
	kindFloat64: program.Float64, kindFloat32: program.Float32, kindMessage: program.Call,
	kindBytes: program.Bytes, kindByteArray: program.ByteArray, kindDuration: program.Duration,
	kindTimestamp: program.Time, kindCount: program.Time, kindTimeText: program.Time,
	kindText: program.TextMarshaler, kindJSON: program.ThroughJSON, kindGenerated: program.Generated,
}

// lengthByte ends the key of a Delimited operation.
const lengthByte = "\x00"

// value returns the operation for one of a field's values.
func (b *routineBuilder) value(f *field, tag string) program.Op {
	op := program.Op{Code: codes[f.kind], Size: f.size, Source: &program.Source{Type: f.t, KeyText: tag}}
	switch f.kind {
	case kindZigzag, kindFixed:
		op.Code = f.integerCode()
	case kindGenerated:
		op.Table = f.message
	case kindMessage:
		op.Routine, op.Levels = b.message(f.message), 1
		op.Flags, op.KeyText = program.Delimited, tag+lengthByte
	default:
	}
	return op
}

// element returns the routine for a value of type t in a list or a map.
func (b *routineBuilder) element(t *typeinfo.Type, f *field, tag string) *program.Routine {
	op := b.value(f, tag)
	if f.indirect {
		op.Flags |= program.Indirect
	}
	r := b.newRoutine(t.Size)
	r.Add(op)
	return r
}

func (b *routineBuilder) list(f *field, code program.Code) program.Op {
	t := f.holder
	op := program.Op{Code: code, Source: &program.Source{Type: t, Stride: t.Elem.Size, Length: int64(t.Len)}}
	switch {
	case f.writesUnpacked:
		tag := binary.AppendUvarint(nil, uint64(f.number)<<3|uint64(f.wire))
		op.Routine = b.element(t.Elem, f, string(tag))
	case f.packed:
		op.Flags, op.KeyText = program.Delimited, f.tagText()+lengthByte
		op.Routine = b.element(t.Elem, f, "")
		if f.kind == kindZigzag || f.kind == kindFixed {
			op.Code = program.Integers
		}
	default:
		op.Routine = b.element(t.Elem, f, f.tagText())
	}
	return op
}

func (b *routineBuilder) mapping(f *field) program.Op {
	key, value := &f.entry.fields[0], &f.entry.fields[1]
	op := program.Op{Code: program.Map, Omit: program.IfNil, Source: &program.Source{Type: f.holder, KeyText: f.tagText()}}
	op.Routine = b.element(f.holder.Elem, value, value.tagText())
	if key.kind != kindString {
		op.KeyRoutine = b.element(f.holder.Key, key, key.tagText())
	}
	return op
}

func (f *field) tagText() string {
	return string(binary.LittleEndian.AppendUint64(nil, f.tag)[:f.tagLen])
}

// omission leaves out the value that a decoder assumes when a field is absent. A message is always written.
func (f *field) omission() program.Omission {
	switch f.kind {
	case kindMessage, kindGenerated:
		return 0
	case kindString, kindBytes:
		return program.IfNoLength
	case kindInt, kindUint, kindZigzag, kindFixed, kindBool, kindFloat64, kindFloat32, kindDuration:
		return program.IfZeroBits
	default:
		return program.IfAsked
	}
}

// isZero is the test behind IfAsked.
func (f *field) isZero(r mem.Ref) bool {
	if f.t.Kind == typeinfo.Time {
		return r.Time().IsZero() && r.Time().Location() == time.UTC
	}
	return r.Value(&f.t.Type).IsZero()
}
