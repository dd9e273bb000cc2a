package msgjson

import (
	"math/bits"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/msglayout"
)

// MarshalOptions are those of package compat/protojson, with Multiline turned into an Indent.
type MarshalOptions struct {
	Indent            string
	AllowPartial      bool
	UseProtoNames     bool
	UseEnumNumbers    bool
	EmitUnpopulated   bool
	EmitDefaultValues bool
	Resolver          Resolver
}

// deepest is how many messages may nest, whatever the options. It keeps the stack well within Go's limit.
const deepest = 100_000

// An encoder's functions take the length of the output so far as n. They write a value and a comma,
// and return the new length, or -1 after an error.
type encoder struct {
	engine.Output
	MarshalOptions
	naming     int  // This is the index in a field's keys.
	emitsUnset bool // It says whether either of the options that start with Emit is set.
	// mayLackRequired is set once a message has been seen that may lack a required field.
	mayLackRequired bool

	depth int // This counts the messages that are being written.
	// landmarks has the address of the message at each depth that is a power of two, on the way to the present one.
	landmarks [bits.UintSize]uintptr

	anys  int // This counts the Anys that are being written.
	aside shelf[[]byte]

	entries  engine.Stack[msglayout.Entry]
	keys     engine.Stack[string]
	children engine.Stack[mem.Ref]
	orders   engine.Stack[uint64]
	usage    buffers.Usage
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// Append adds the JSON of m to dst. After an error it returns dst, unless the only fault is
// a missing required field: like protojson, it then returns the JSON too.
func (o *MarshalOptions) Append(dst []byte, m proto.Message) ([]byte, error) {
	if o.Indent != "" && strings.Trim(o.Indent, " \t") != "" {
		return dst, NewError(fault.ErrUnsupported, "invalid Indent "+quoted(o.Indent), "it may hold only spaces and tabs")
	}
	if m == nil {
		return append(dst, "{}"...), nil
	}
	// The encoder writes past the end of its output, so in dst itself it would outgrow a capacity that is just enough.
	e := encoders.Get().(*encoder)
	e.start(o)
	n := e.message(m, 0)
	if n < 0 {
		return dst, e.Err() // The encoder is left to the collector, since its stacks are not empty.
	}
	switch text := e.Buffer[:n-len(",")]; {
	case o.Indent != "":
		dst = appendIndented(dst, text, o.Indent)
	case dst == nil:
		// The compiler makes one call of these two lines, which is faster than append.
		exact := make([]byte, len(text))
		copy(exact, text)
		dst = exact
	default:
		dst = append(dst, text...)
	}
	mustCheck := e.mayLackRequired && !o.AllowPartial
	e.release(n)
	if mustCheck {
		return dst, checkRequired(m)
	}
	return dst, nil
}

func (e *encoder) start(o *MarshalOptions) {
	e.MarshalOptions = *o
	e.emitsUnset, e.mayLackRequired, e.naming = o.EmitUnpopulated || o.EmitDefaultValues, false, 0
	if o.UseProtoNames {
		e.naming = 1
	}
}

// release returns the encoder to the pool, unless it has stayed much larger than recent outputs have needed.
// Each entry on its stacks was once a few bytes of output, so the size of its buffer bounds theirs too.
func (e *encoder) release(needed int) {
	e.Resolver, e.aside = nil, nil
	if e.usage.Keep(needed, len(e.Buffer)) {
		encoders.Put(e)
	}
}

// message writes any message.
func (e *encoder) message(m proto.Message, n int) int {
	if p, place := planOf(m); p != nil {
		return e.planned(p, place, n)
	}
	return e.reflected(m.ProtoReflect(), n)
}

// planned writes the message at a place, which need not exist.
func (e *encoder) planned(p *plan, m mem.Ref, n int) int {
	const unwatched = 64
	if p.isReflected || !m.Exists() {
		return e.reflected(p.reflection(m), n)
	}
	e.depth++
	if e.depth >= unwatched && !e.watch(m) {
		return -1
	}
	if p.form > formEmpty {
		n = e.wellKnown(p, m, n)
	} else {
		n = e.close(e.members(p, m, e.open(n, '{')), '}')
	}
	e.depth--
	return n
}

// watch reports whether the encoder may go into a deep message, and if not records why.
// Comparing each message with one landmark finds a cycle within a few turns of it.
func (e *encoder) watch(m mem.Ref) bool {
	landmark := e.landmark()
	switch {
	case e.depth&(e.depth-1) == 0:
		*landmark = m.Address()
	case *landmark == m.Address():
		e.refuse("the message contains itself", "JSON cannot hold a cycle")
		return false
	}
	return e.withinLimit()
}

// landmark returns the place of the last landmark on the way to the present depth.
func (e *encoder) landmark() *uintptr { return &e.landmarks[bits.Len(uint(e.depth))] }

// members writes a message's fields, without the braces.
func (e *encoder) members(p *plan, m mem.Ref, n int) int {
	for _, s := range p.steps {
		f := s.field
		if m.Word(s.offset)&s.mask == 0 {
			if e.emitsUnset {
				n = e.unset(f, n)
			}
			continue
		}
		place := m.Add(f.Offset)
		switch f.reach {
		case reachDirect:
		case reachPointer:
			place = place.Deref()
		case reachOneof:
			f = f.member(place)
			if f == nil {
				continue
			}
			place = place.Add(mem.WordSize).Deref()
		case reachChecked:
			if f.IsUndecoded(m) {
				p.reflection(m).Get(f.Descriptor)
			}
			if !f.Has(m) {
				n = e.unset(f, n)
				continue
			}
			place = f.Value(m)
		}

		n = e.literal(&f.keys[e.naming&1], n)
		switch {
		case f.Shape == msglayout.List:
			n = e.list(f, place, n)
		case f.Shape == msglayout.Map:
			n = e.mapping(f, place, n)
		case f.kind == kindString:
			n = e.text(place.Text(), n)
		case f.kind == kindMessage:
			n = e.planned(f.child, place.Deref(), n)
		default:
			n = e.value(f, place, n)
		}
		if n < 0 {
			return e.Key(e.nameOf(f.Descriptor))
		}
	}
	if len(p.layout.Required) > 0 && !p.layout.HasRequired(m) {
		e.mayLackRequired = true
	}
	if p.layout.HasExtensions(m) {
		return e.extensions(p.reflection(m), n)
	}
	return n
}

// member returns the field that the oneof at a place holds, or nil. f must be the oneof's first.
func (f *field) member(oneof mem.Ref) *field {
	wrapper := oneof.Deref()
	for _, m := range f.members {
		if m.wrapper == wrapper {
			return m.field
		}
	}
	return nil
}

// writesUnset reports whether the options ask for a field that is not set, given its unsetText.
func (e *encoder) writesUnset(text string) bool {
	return e.emitsUnset && text != "" && (e.EmitUnpopulated || text != unsetNull)
}

// unset writes a field that is not set, if the options ask for it.
func (e *encoder) unset(f *field, n int) int {
	if !e.writesUnset(f.unset) {
		return n
	}
	n = e.literal(&f.keys[e.naming&1], n)
	if f.unset == unsetEnum {
		return e.enum(f.enum, 0, n)
	}
	return n + copy(e.Buffer[n:], f.unset)
}

// value writes one value of a field.
func (e *encoder) value(f *field, place mem.Ref, n int) int {
	switch f.kind {
	case kindMessage:
		return e.planned(f.child, place.Deref(), n)
	case kindString:
		return e.text(place.Text(), n)
	case kindBytes:
		return e.bytes(place.Bytes(), n)
	case kindEnum:
		return e.enum(f.enum, int32(place.Int(4)), n)
	case kindBool:
		return e.word(kindBool, place.Uint(1), n)
	case kindInt32, kindUint32, kindFloat:
		return e.word(f.kind, place.Uint(4), n)
	default:
		return e.word(f.kind, place.Uint(8), n)
	}
}

func (e *encoder) list(f *field, list mem.Ref, n int) int {
	n = e.open(n, '[')
	elements, size := list.Elements(), f.Storage.Size()
	for i := range list.Len() {
		if element := elements.Index(i, size); f.kind == kindMessage {
			n = e.planned(f.child, element.Deref(), n)
		} else {
			n = e.value(f, element, n)
		}
		if n < 0 {
			return e.Index(i)
		}
	}
	return e.close(n, ']')
}

// wellKnown writes a message that is not an object of its fields.
func (e *encoder) wellKnown(p *plan, m mem.Ref, n int) int {
	f := &p.fields[0]
	first := m.Add(f.Offset)
	switch p.form {
	case formValue:
		if !f.MayHave(m) {
			return e.emptyValue()
		}
		f = f.member(first)
		if f == nil {
			return e.emptyValue()
		}
		switch value := first.Add(mem.WordSize).Deref(); f.kind {
		case kindString:
			return e.text(value.Text(), n)
		case kindDouble:
			return e.numberValue(value.Float64(), n)
		default:
			return e.value(f, value, n)
		}
	case formStruct:
		return e.mapping(f, first, n)
	case formListValue:
		return e.list(f, first, n)
	case formTimestamp, formDuration:
		return e.time(p.form, first.Int(8), m.Add(p.fields[1].Offset).Int(4), n)
	case formAny:
		return e.any(first.Text(), m.Add(p.fields[1].Offset).Bytes(), n)
	case formFieldMask:
		return e.fieldMask(*mem.As[[]string](first), n)
	default:
		return e.value(f, first, n)
	}
}
