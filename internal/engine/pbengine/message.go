// Package pbengine is the Protocol Buffers engine for Go values.
package pbengine

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// A kind is how one value travels.
type kind uint8

const (
	kindString kind = iota
	kindInt
	kindUint
	kindFloat64
	kindBool
	kindMessage
	kindFloat32
	kindBytes
	kindByteArray
	kindTimestamp
	kindDuration
	kindCount    // a time, as an int64
	kindTimeText // a time, as a string
	kindText     // a type with text marshalers, as a string
	kindJSON     // as a message that holds its JSON
	// kindShaped stands in field.op for any field that is not one plain value.
	kindShaped
)

// A shape is how many values a field has, and where they are.
type shape uint8

const (
	single  shape = iota
	pointer       // nil is absent
	slice
	array
	mapping
)

// A message is a struct, or a wrapper: a message whose one field is a whole Go value
// that Protobuf cannot nest directly.
type message struct {
	t       *typeinfo.Type
	wrapper bool
	fields  []field  // by number
	byTag   []*field // for the small tags, as the encoder writes them
	routine atomic.Pointer[program.Routine]
}

type field struct {
	op     kind
	quick  kind  // op, for the decoder
	size   uint8 // of an integer
	always bool  // whether a zero is written
	tagLen uint8
	tag    uint64 // as a varint
	offset mem.Offset

	kind     kind
	shape    shape
	packed   bool
	indirect bool // whether each element is a pointer to the value
	wire     pbwire.WireType
	number   int
	required uint64

	holder  *typeinfo.Type // the field's own type
	t       *typeinfo.Type // each value's
	message *message
	entry   *message        // a map's key and value, with offsets of zero
	source  *typeinfo.Field // nil in a wrapper
}

// messageOf returns the message for a top-level value.
func messageOf(t *typeinfo.Type) (*message, *fault.Error) {
	if m, ok := t.Protobuf.Load().(*message); ok {
		return m, nil
	}
	c := compiler{messages: map[*typeinfo.Type]*message{}}
	m := c.message(t)
	if c.err != nil {
		return nil, c.err
	}
	t.Protobuf.Store(m)
	return m, nil
}

type compiler struct {
	messages map[*typeinfo.Type]*message
	err      *fault.Error
}

func (c *compiler) refuse(err *fault.Error) {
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

func (c *compiler) message(t *typeinfo.Type) *message {
	t = bare(t)
	if m, ok := c.messages[t]; ok {
		return m
	}
	m := &message{t: t, wrapper: t.Kind != typeinfo.Struct}
	c.messages[t] = m
	if m.wrapper {
		m.fields = []field{c.field(t, 1, false)}
	} else {
		for i := range t.Steps {
			m.fields = append(m.fields, c.member(m, &t.Steps[i]))
		}
	}
	slices.SortFunc(m.fields, func(x, y field) int { return x.number - y.number })
	const smallNumbers = 256
	for i := range m.fields {
		f := &m.fields[i]
		if f.quick = f.op; f.required != 0 {
			f.quick = kindShaped
		}
		if f.number < smallNumbers {
			m.byTag = append(m.byTag, make([]*field, 8*f.number+8-len(m.byTag))...)
			m.byTag[8*f.number+int(f.tag&7)] = f
		}
	}
	return m
}

const (
	hintReserved = "old messages used it for something else; take a new one"
	hintRepeated = "give each its own"
)

// ReusesNumber reports whether err refuses a type for a number that is reserved or another field's.
func ReusesNumber(err error) bool {
	e, ok := errors.AsType[*fault.Error](err)
	return ok && (e.Hint == hintReserved || e.Hint == hintRepeated)
}

func (c *compiler) member(m *message, source *typeinfo.Field) field {
	problem, hint, n := "", "", source.Number
	switch other := slices.IndexFunc(m.fields, func(f field) bool { return f.number == n }); {
	case n == 0:
		problem, hint = "has no number", `give it a tag such as yard:"1", or leave it out with json:"-"`
	case !pbwire.Usable(n):
		problem, hint = fmt.Sprint("has the number ", n), "Protobuf has 1 to 536870911, with 19000 to 19999 reserved"
	case slices.Contains(m.t.Reserved, n):
		problem, hint = fmt.Sprint("has the reserved number ", n), hintReserved
	case other >= 0:
		problem, hint = fmt.Sprintf("repeats the number %d of field %s", n, strings.Join(m.fields[other].source.GoPath, ".")), hintRepeated
	}
	name := fmt.Sprintf("field %s of %v", strings.Join(source.GoPath, "."), m.t.Go)
	if problem != "" {
		c.refuse(fault.New(pbwire.Format, fault.ErrType, name+" "+problem, hint))
	}
	sound := c.err == nil
	f := c.field(source.Type, n, source.Required != 0)
	if sound && c.err != nil && !strings.HasPrefix(c.err.Cause, "field ") {
		c.err.Cause = name + " has " + c.err.Cause
	}
	f.source, f.offset, f.required = source, source.Offset, source.Required
	if source.Indirect {
		// Writing a zero keeps the embedded struct from coming back nil.
		f.op, f.always = kindShaped, true
	}
	return f
}

func (c *compiler) field(t *typeinfo.Type, number int, required bool) field {
	t = bare(t)
	f := field{holder: t, number: number, always: required}
	switch byteArray := t.Kind == typeinfo.Array && t.Elem.IsByte(); {
	case t.Kind == typeinfo.Pointer:
		f.shape, f.always = pointer, true
		c.value(&f, t.Elem)
	case required || byteArray:
		// An empty list leaves no trace on the wire, so a required one is wrapped.
		c.value(&f, t)
	case t.Kind == typeinfo.Slice || t.Kind == typeinfo.Array:
		if f.shape, f.always = slice, true; t.Kind == typeinfo.Array {
			f.shape = array
		}
		c.element(&f, t.Elem)
		f.packed = f.wire != pbwire.Delimited
	case t.Kind == typeinfo.Map:
		f.shape, f.kind, f.wire, f.entry = mapping, kindMessage, pbwire.Delimited, c.entry(t)
	default:
		c.value(&f, t)
	}
	f.finish()
	return f
}

func (f *field) finish() {
	if f.op = f.kind; f.shape != single || f.indirect {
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

func (c *compiler) entry(t *typeinfo.Type) *message {
	key, value := field{number: 1, always: true, holder: t.Key}, field{number: 2, always: true, holder: t.Elem}
	switch kind := t.KeyKind; {
	case kind == typeinfo.Int || kind == typeinfo.Uint || t.Key.Kind == typeinfo.Bool:
		if c.value(&key, t.Key.Plain); key.kind == kindDuration {
			key.kind, key.wire = kindInt, pbwire.Varint // a key cannot be a message
		}
	case kind == typeinfo.Unsupported && !hasTextFromV2(t.Key) || !t.ReadsKeys():
		c.refuse(engine.BadType(pbwire.Format, t))
	default:
		key.kind, key.wire = kindString, pbwire.Delimited // with no type: AppendKey and SetKey convert it
	}
	c.element(&value, t.Elem)
	key.finish()
	value.finish()
	return &message{t: t, fields: []field{key, value}}
}

// hasTextFromV2 reports whether a key is of a kind that JSON has written since Go 1.27.
func hasTextFromV2(key *typeinfo.Type) bool {
	return release.V2 && (key.Plain.Kind == typeinfo.Float32 || key.Plain.Kind == typeinfo.Float64 || key.IsAny())
}

// element is value for a list or a map, where generated code has pointers to messages.
func (c *compiler) element(f *field, t *typeinfo.Type) {
	if f.indirect = t.Kind == typeinfo.Pointer && bare(t.Elem).Kind == typeinfo.Struct; f.indirect {
		t = t.Elem
	}
	c.value(f, t)
}

var durationType = reflect.TypeFor[time.Duration]()

func (c *compiler) value(f *field, t *typeinfo.Type) {
	t = bare(t)
	f.t, f.size, f.wire = t, uint8(t.Size), pbwire.Delimited
	switch kind := t.Kind; {
	case t.Go == durationType:
		f.kind = kindDuration
	case kind == typeinfo.Bool:
		f.kind, f.wire = kindBool, pbwire.Varint
	case kind == typeinfo.Int:
		f.kind, f.wire = kindInt, pbwire.Varint
	case kind == typeinfo.Uint:
		f.kind, f.wire = kindUint, pbwire.Varint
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
		f.kind, f.message = kindMessage, c.message(t)
	}
}

// find returns the field with a number, or nil.
func (m *message) find(number int) *field {
	if i := number - 1; i < len(m.fields) && m.fields[i].number == number {
		return &m.fields[i]
	}
	low, high := 0, len(m.fields)
	for low < high {
		if middle := (low + high) / 2; m.fields[middle].number < number {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low < len(m.fields) && m.fields[low].number == number {
		return &m.fields[low]
	}
	return nil
}

func (f *field) within(trail *fault.Trail) int {
	if f.source != nil {
		trail.Key(f.source.Name)
	}
	return -1
}
