package pbengine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// messageOf returns the message for a top-level value.
func messageOf(t *typeinfo.Type, numbering Numbering) (*message, *fault.Error) {
	if m, ok := t.Protobuf[numbering].Load().(*message); ok {
		return m, nil
	}
	c := newLayout(numbering)
	hasOwnForm := t.Kind == typeinfo.Custom && t.Methods.HasAny(typeinfo.JSONMethods)
	if hasOwnForm && hasMessageMethods(t.Go) && !canHandOver(t) {
		c.refuseGenerated(t.Go, hasOwnMarshalers)
	}
	m := c.message(t, typeinfo.Integers{})
	if c.err != nil {
		return nil, c.err
	}
	m.hasProto2Text = c.hasProto2Text
	m.holdsRuntime = c.markHandovers()
	t.Protobuf[numbering].Store(m)
	return m, nil
}

// A layout works out the messages for one top-level type.
type layout struct {
	numbering Numbering
	// messages has each type from the moment that it is started, which is what ends the recursion.
	messages map[messageKey]*message
	verdict

	hasProto2Text bool // It says that a generated message that is not proto3 has strings.
}

// A messageKey identifies a message. One Go type has a wrapper for each encoding of its integers.
type messageKey struct {
	t        *typeinfo.Type
	integers typeinfo.Integers
}

// A verdict says whether a type is refused.
type verdict struct {
	err          *fault.Error // It is the first reason to refuse the type.
	namesField   bool         // It says that err already names the field at fault.
	reusesNumber bool         // It says that err is about a number which is reserved or another field's.
}

func newLayout(numbering Numbering) *layout {
	return &layout{numbering: numbering, messages: map[messageKey]*message{}}
}

func (c *layout) refuse(err *fault.Error) {
	if c.err == nil {
		c.err = err
	}
}

// bare returns t without the methods and the embed options that mean nothing here.
func bare(t *typeinfo.Type) *typeinfo.Type {
	if t.Kind == typeinfo.Custom && t.Methods&typeinfo.JSONMethods == 0 {
		t = t.Plain
	}
	return cmp.Or(t.Nested, t)
}

// message returns the message for t. For a recursive type it may not be finished yet.
func (c *layout) message(t *typeinfo.Type, integers typeinfo.Integers) *message {
	t = bare(t)
	hasRuntime := canHandOver(t)
	wrapper := t.Kind != typeinfo.Struct && !hasRuntime
	if !wrapper {
		integers = typeinfo.Integers{} // A struct's fields have tags of their own.
	}
	if m, ok := c.messages[messageKey{t, integers}]; ok {
		if c.err == nil {
			c.verdict = m.verdict
		}
		return m
	}
	m := &message{t: t, wrapper: wrapper, required: t.Required}
	c.messages[messageKey{t, integers}] = m
	earlier := c.verdict
	c.verdict = verdict{}
	switch {
	case wrapper:
		m.fields = []field{c.field(t, 1, false, integers)}
	case hasRuntime:
		c.addMembersOrHandOver(m)
	default:
		c.addMembers(m)
	}
	m.verdict = c.verdict
	if earlier.err != nil {
		c.verdict = earlier
	}
	slices.SortFunc(m.fields, func(x, y field) int { return x.number - y.number })
	m.indexTags()
	return m
}

// addMembers gives a struct's message its fields.
func (c *layout) addMembers(m *message) {
	c.findUnknown(m)
	c.findGenerated(m, m.t.Go, nil, map[reflect.Type]bool{})
	for i, number := range c.numbering.numbers(m.t) {
		source := &m.t.Fields[i]
		if g := m.owner(source); g != nil {
			m.fields = append(m.fields, c.generatedMember(m, g, source))
		} else {
			m.fields = append(m.fields, c.member(m, source, number))
		}
	}
}

// indexTags prepares the sorted fields for decoder.scalars.
func (m *message) indexTags() {
	const smallNumbers = 256
	for i := range m.fields {
		f := &m.fields[i]
		f.scalarOp = f.op
		if f.required != 0 {
			f.scalarOp = kindShaped
		}
		// A list that may have been stored as JSON is left to lookUp, which can tell.
		if f.number < smallNumbers && (f.asJSON == nil || !f.packed) {
			// Each number has eight tags, one for each wire type.
			m.byTag = append(m.byTag, make([]*field, 8*f.number+8-len(m.byTag))...)
			m.byTag[8*f.number+int(f.tag&7)] = f
		}
	}
}

// member returns the field for one of a struct's members.
func (c *layout) member(m *message, source *typeinfo.Field, number int) field {
	name := fmt.Sprintf("field %s of %v", strings.Join(source.GoPath, "."), m.t.Go)
	if c.err == nil {
		c.checkNumber(m, name, number)
	}
	wasSound := c.err == nil
	f := c.field(source.Type, number, source.Required != 0, source.Integers)
	if wasSound && c.err != nil && !c.namesField {
		c.err.Cause = name + " has " + c.err.Cause
		c.namesField = true
	}
	f.source, f.offset, f.required = source, source.Offset, source.Required
	if source.Indirect {
		// Writing a zero keeps the embedded struct from coming back nil.
		f.op, f.always = kindShaped, true
	}
	return f
}

// checkNumber refuses a number that the next field of m cannot have.
func (c *layout) checkNumber(m *message, name string, number int) {
	var problem, hint string
	earlier := slices.IndexFunc(m.fields, func(f field) bool { return f.number == number })
	switch {
	case number == 0:
		problem = "has no number"
		hint = `give it a tag such as yard:"1", or leave it out with json:"-"; if the type is not yours, copy its data to a struct that is`
	case !pbwire.Usable(number):
		problem = fmt.Sprint("has the number ", number)
		hint = "Protobuf has 1 to 536870911, with 19000 to 19999 reserved"
	case slices.Contains(m.t.Reserved, number):
		problem = fmt.Sprint("has the reserved number ", number)
		hint = "old messages used it for something else; take a new one"
		c.reusesNumber = true
	case earlier >= 0:
		problem = fmt.Sprintf("repeats the number %d of field %s", number, strings.Join(m.fields[earlier].source.GoPath, "."))
		hint = "give each its own"
		c.reusesNumber = true
	default:
		return
	}
	c.refuse(fault.New(pbwire.Format, fault.ErrType, name+" "+problem, hint))
	c.namesField = true
}

// field chooses the shape of a field of type t.
func (c *layout) field(t *typeinfo.Type, number int, required bool, integers typeinfo.Integers) field {
	t = bare(t)
	f := field{holder: t, number: number, always: required}
	isByteArray := t.Kind == typeinfo.Array && t.Elem.IsByte()
	switch {
	case t.Kind == typeinfo.Pointer:
		f.shape, f.always = pointer, true
		c.value(&f, t.Elem, integers)
	case required || isByteArray:
		// An empty list leaves no trace on the wire, so a required one is wrapped.
		c.value(&f, t, integers)
	case t.Kind == typeinfo.Slice || t.Kind == typeinfo.Array:
		f.shape, f.always = slice, true
		if t.Kind == typeinfo.Array {
			f.shape = array
		}
		c.element(&f, t.Elem, integers)
		f.packed = f.wire != pbwire.Delimited
	case t.Kind == typeinfo.Map:
		f.shape, f.kind, f.wire = mapping, kindMessage, pbwire.Delimited
		f.entry = c.entry(t, integers)
	default:
		c.value(&f, t, integers)
	}
	f.finish()
	return f
}

// finish works out the field's op and tag from the rest.
func (f *field) finish() {
	f.op = f.kind
	if f.shape != single || f.indirect {
		f.op = kindShaped
	}
	written := f.wire
	if f.packed {
		written = pbwire.Delimited
	}
	var tag [binary.MaxVarintLen64]byte
	f.tagLen = uint8(binary.PutUvarint(tag[:], uint64(f.number)<<3|uint64(written)))
	f.tag = binary.LittleEndian.Uint64(tag[:])
}

// entry returns the message for one entry of a map: its key is field 1, and its value is field 2.
func (c *layout) entry(t *typeinfo.Type, integers typeinfo.Integers) *message {
	key := field{number: 1, always: true, holder: t.Key}
	value := field{number: 2, always: true, holder: t.Elem}
	hasText := t.KeyKind != typeinfo.Unsupported || hasTextFromV2(t.Key)
	switch {
	case t.KeyKind == typeinfo.Int || t.KeyKind == typeinfo.Uint || t.Key.Kind == typeinfo.Bool:
		c.value(&key, t.Key.Plain, typeinfo.Integers{})
		if key.kind == kindDuration {
			key.kind, key.wire = kindInt, pbwire.Varint // A key cannot be a message.
		}
		if integers.Keys.Suits(t.Key.Go) {
			key.setEncoding(integers.Keys)
		}
	case !hasText || !t.ReadsKeys():
		c.refuse(engine.BadType(pbwire.Format, t))
	default:
		// The key has no type here, since AppendKey and SetKey convert it to and from text.
		key.kind, key.wire = kindString, pbwire.Delimited
	}
	c.element(&value, t.Elem, integers)
	key.finish()
	value.finish()
	return &message{t: t, fields: []field{key, value}}
}

// hasTextFromV2 reports whether a key is of a kind that JSON has written since Go 1.27.
func hasTextFromV2(key *typeinfo.Type) bool {
	return release.V2 && (key.Plain.Kind == typeinfo.Float32 || key.Plain.Kind == typeinfo.Float64 || key.IsAny())
}

// element is value for a list or a map, where generated code has pointers to messages.
func (c *layout) element(f *field, t *typeinfo.Type, integers typeinfo.Integers) {
	f.indirect = t.Kind == typeinfo.Pointer && (bare(t.Elem).Kind == typeinfo.Struct || canHandOver(t.Elem))
	if f.indirect {
		t = t.Elem
	}
	c.value(f, t, integers)
}

var durationType = reflect.TypeFor[time.Duration]()

// value chooses the kind and the wire type for a field whose values have type t.
func (c *layout) value(f *field, t *typeinfo.Type, integers typeinfo.Integers) {
	t = bare(t)
	hasRuntime := canHandOver(t)
	if !hasRuntime {
		c.checkOwnForm(t)
	}
	f.t, f.size, f.wire = t, uint8(t.Size), pbwire.Delimited
	switch kind := t.Kind; {
	case hasRuntime:
		f.kind, f.message = kindMessage, c.message(t, integers)
	case t.Go == durationType:
		f.kind = kindDuration
	case kind == typeinfo.Bool:
		f.kind, f.wire = kindBool, pbwire.Varint
	case kind == typeinfo.Int:
		f.kind, f.wire = kindInt, pbwire.Varint
		f.setEncoding(integers.Values)
	case kind == typeinfo.Uint:
		f.kind, f.wire = kindUint, pbwire.Varint
		f.setEncoding(integers.Values)
	case kind == typeinfo.Float32:
		f.kind, f.wire = kindFloat32, pbwire.Fixed32
	case kind == typeinfo.Float64:
		f.kind, f.wire = kindFloat64, pbwire.Fixed64
	case kind == typeinfo.String:
		f.kind = kindString
	case kind == typeinfo.Bytes:
		f.kind = kindBytes
	case kind == typeinfo.Array && t.Elem.IsByte():
		f.kind = kindByteArray
	case kind == typeinfo.Time && t.TimeFormat.Counts():
		f.kind, f.wire = kindCount, pbwire.Varint
	case kind == typeinfo.Time && t.TimeFormat == typeinfo.RFC3339:
		f.kind = kindTimeText
	case kind == typeinfo.Time:
		f.kind = kindTimestamp
	case kind == typeinfo.Custom && t.Methods.TextOnly():
		f.kind = kindText
	case kind == typeinfo.Custom || kind == typeinfo.Interface || kind == typeinfo.Number:
		f.kind = kindJSON
	case kind == typeinfo.Unsupported:
		c.refuse(engine.BadType(pbwire.Format, t))
	default:
		f.kind, f.message = kindMessage, c.message(t, integers)
	}
}
