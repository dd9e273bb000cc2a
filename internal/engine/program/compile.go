package program

import (
	"slices"
	"strings"
	"sync"

	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// This file compiles for the formats that name their fields. The Protobuf engine
// builds its routines from its own description of a message.

// A Form is a format, with those of its options that change a routine.
type Form uint8

// The formats.
const (
	CBOR Form = iota
	MsgPack
	SortedCBOR // It is deterministic CBOR, which sorts fields and shortens floats.
	JSON

	formatBits Form = 3
)

// These may be added to JSON.
const (
	RawHTML Form = 4 << iota
	Indented
	// Unaddressable is for a value in a map or an interface, whose pointer's marshalers encoding/json ignores.
	Unaddressable
)

// For returns the routine for a type. It is safe for concurrent use.
func For(t *typeinfo.Type, form Form) *Routine {
	if r, ok := t.Routines[form%typeinfo.Forms].Load().(*Routine); ok {
		return r
	}
	return compile(t, form)
}

var compiling sync.Mutex

func compile(t *typeinfo.Type, form Form) *Routine {
	compiling.Lock()
	defer compiling.Unlock()
	c := compiler{started: map[target]*Routine{}}
	r := c.routine(t, form)
	Link(c.unlinked)
	for at, finished := range c.started {
		at.t.Routines[at.form].Store(finished)
	}
	if t.Routines[form].Load() == nil {
		t.Routines[form].Store(r) // It is shared with another form.
	}
	return r
}

type target struct {
	t    *typeinfo.Type
	form Form
}

type compiler struct {
	started  map[target]*Routine
	unlinked []*Routine
}

func (f Form) isJSON() bool { return f&formatBits == JSON }

func (f Form) binaryFormat() binwire.Format {
	if f == MsgPack {
		return binwire.MsgPack
	}
	return binwire.CBOR
}

// routine returns a routine that may not be finished yet, if the type is recursive.
func (c *compiler) routine(t *typeinfo.Type, form Form) *Routine {
	if !t.HasPointerMethods {
		form &^= Unaddressable
	}
	if r, ok := t.Routines[form].Load().(*Routine); ok {
		return r
	}
	if r, ok := c.started[target{t, form}]; ok {
		return r
	}
	r := NewRoutine(t.Size)
	c.started[target{t, form}] = r
	c.unlinked = append(c.unlinked, r)
	if own := withoutUnusedMethods(t, form); own.Kind == typeinfo.Struct {
		r.Levels = 1
		c.addStruct(r, own, form)
	} else {
		r.Add(c.value(t, form))
	}
	return r
}

// withoutUnusedMethods returns the plain type if the form calls none of t's methods.
func withoutUnusedMethods(t *typeinfo.Type, form Form) *typeinfo.Type {
	if t.Kind == typeinfo.Custom && methodCode(t, form) == Call {
		return t.Plain
	}
	return t
}

func usableMethods(t *typeinfo.Type, form Form) typeinfo.Methods {
	if form&Unaddressable != 0 {
		return t.ValueMethods
	}
	return t.Methods
}

// goesByContents reports whether t is an interface with marshalers, which Go 1.27 calls only on a nil pointer.
// For any other value in it, that value's own methods count.
func goesByContents(t *typeinfo.Type) bool {
	return release.V2 && t.Plain.Kind == typeinfo.Interface && t.Methods.HasAny(typeinfo.JSONMarshalers)
}

// methodCode returns the code that calls the method that the form prefers, or Call if t has none of use.
func methodCode(t *typeinfo.Type, form Form) Code {
	methods, own := usableMethods(t, form), typeinfo.MarshalCBOR
	if form.isJSON() {
		own = typeinfo.MarshalJSON
	} else if form == MsgPack {
		own = typeinfo.MarshalMsgPack
	}
	switch {
	case t.Dialect.IsForeign() && (t.Builtin != 0 || t.Methods.HasMarshaler()):
		return Marshaler
	case goesByContents(t) && form.isJSON():
		return Interface
	case goesByContents(t) && !methods.Has(own):
		return ThroughJSON
	case form.isJSON() && methods.Has(typeinfo.MarshalJSONTo):
		return MarshalerTo
	case form.isJSON() && t.MarshalsAsTime:
		return EmbeddedTime
	case methods.Has(own):
		return Marshaler
	case !form.isJSON() && methods.HasJSON():
		return ThroughJSON
	case methods.HasAny(typeinfo.TextMarshalers):
		return TextMarshaler
	}
	return Call
}

// value returns the operation for a value of type t, with no key.
func (c *compiler) value(t *typeinfo.Type, form Form) Op {
	op := Op{Source: new(Source)}
	t = withoutUnusedMethods(t, form)
	if t.Kind == typeinfo.Pointer {
		op.Flags, op.HasNamedPointer = Indirect, !t.Unnamed
		form &^= Unaddressable
		t = withoutUnusedMethods(t.Elem, form)
	}
	op.Type, op.Size = t, uint8(t.Size)
	if code, ok := ScalarCode(t); ok {
		op.Code = code
		if form == SortedCBOR && (code == Float64 || code == Float32) {
			op.Flags |= InGo
		}
		if t.HasFullWidth {
			op.Prefix = binwire.FullWidthPrefix(code == Int, op.Size)
		}
		return op
	}
	switch t.Kind {
	case typeinfo.Struct, typeinfo.Pointer:
		op.Code, op.Routine = Call, c.routine(t, form)
		op.Levels = op.Routine.Levels
	case typeinfo.Slice, typeinfo.Array:
		c.list(&op, form)
	case typeinfo.Map:
		c.mapping(&op, form)
	case typeinfo.Custom:
		op.Code, op.Methods = methodCode(t, form), usableMethods(t, form)
		if op.Code == MarshalerTo {
			op.Routine = c.routine(t.Older, form)
		}
	case typeinfo.Number:
		op.Code = ThroughJSON
		if form.isJSON() {
			op.Code = Number
		}
	case typeinfo.Bytes:
		op.Code = Bytes
	case typeinfo.Time:
		op.Code = Time
	case typeinfo.Interface:
		op.Code = Interface
	default:
		op.Code = Unsupported
	}
	return op
}

func (c *compiler) list(op *Op, form Form) {
	t := op.Type
	op.Code, op.Length = Array, int64(t.Len)
	if t.Kind == typeinfo.Slice {
		op.Code = Slice
		form &^= Unaddressable
	}
	op.Routine, op.Stride = c.routine(t.Elem, form), t.Elem.Size
	op.Levels = 1 + op.Routine.Levels
	switch {
	case form.isJSON() && t.Elem.Kind == typeinfo.Float64:
		op.Code = Floats
	case len(op.Routine.Ops) == 1 && op.Routine.Ops[0].Code == Floats:
		op.Flags |= InGo // The kernel would hand back every element.
	case !form.isJSON() && t.Kind == typeinfo.Array && t.Elem.IsByte():
		op.Code = ByteArray
	}
}

// mapping leaves Routine nil for JSON, whose engine knows whether a map's values count as addressable.
func (c *compiler) mapping(op *Op, form Form) {
	t := op.Type
	op.Code = Map
	if form.isJSON() {
		// From Go 1.27 it is each key, and not the type, that may have no text.
		if t.KeyKind == typeinfo.Unsupported && !release.V2 {
			op.Code = Unsupported
		}
		return
	}
	op.Routine = c.routine(t.Elem, form)
	// A key is text where JSON's would be, except an integer. One that not every release's JSON takes is written as a value.
	switch t.KeyKind {
	case typeinfo.Int, typeinfo.Uint:
		op.KeyRoutine = c.routine(t.Key.Plain, form)
	case typeinfo.Unsupported:
		op.KeyRoutine = c.routine(t.Key, form)
	default:
	}
}

// members returns a struct's named fields, in the order in which they are written.
func (c *compiler) members(t *typeinfo.Type, form Form) (members []Member) {
	for i := range t.Named() {
		f := &t.Fields[i]
		keyText := key(f, form)
		if t.IsTuple {
			keyText = ""
		}
		m := Member{Field: f, AddTo: func(to *Routine) { to.Add(c.field(t, f, keyText, form)) }}
		if t.WritesAllFields {
			m.IfNil = keyText + string([]byte{form.binaryFormat().Null()})
		}
		members = append(members, m)
	}
	if form == SortedCBOR {
		slices.SortFunc(members, func(x, y Member) int { return strings.Compare(key(x.Field, form), key(y.Field, form)) })
	}
	return members
}

func (c *compiler) addStruct(r *Routine, t *typeinfo.Type, form Form) {
	members := c.members(t, form)
	if t.Rest != nil && !form.isJSON() {
		named := NewRoutine(t.Size)
		embedded := named.AddMembers(members)
		c.unlinked = append(append(c.unlinked, named), embedded...)
		r.Add(Op{Code: Rest, Source: &Source{Type: t, Routine: named}})
		return
	}

	optional := slices.ContainsFunc(members, func(m Member) bool { return isOptional(m.Field) })
	head := "{"
	if !form.isJSON() {
		kind := binwire.Map
		if t.IsTuple {
			kind = binwire.Array
		}
		head = string(form.binaryFormat().AppendHead(nil, kind, uint64(len(members))))
	}
	counts := optional && !form.isJSON() && !t.WritesAllFields
	switch {
	case counts:
		r.Add(Op{Code: Count, Source: &Source{Routine: r}})
	case len(members) == 0 || isOptional(members[0].Field) || form&Indented != 0:
		r.Add(Op{Code: Head, Source: &Source{KeyText: head}})
	default:
		r.pending = head
	}
	embedded := r.AddMembers(members)
	c.unlinked = append(c.unlinked, embedded...)
	if counts {
		r.Ops[0].collectTests(r.Ops[1:])
	}
	if t.Rest != nil {
		r.Add(Op{Code: Rest, Source: &Source{Type: t}})
	}
	if form.isJSON() {
		end := Op{Code: EndObject, Source: new(Source)}
		if slices.ContainsFunc(members, func(m Member) bool { return !isOptional(m.Field) }) {
			end.Size = 1
		}
		r.Add(end)
	}
}

// collectTests lets the kernel do a Count, if it can tell of each field whether it is left out.
func (op *Op) collectTests(fields []Op) {
	for i := range fields {
		switch f := &fields[i]; {
		case f.Omit == 0:
			op.Length++
		case f.Flags&InGo != 0 || f.Field == nil:
			op.Flags |= InGo
		default:
			op.Tests = append(op.Tests, Test{f.Test, f.Mask})
		}
	}
}

// field returns the operation for a field of the struct t.
func (c *compiler) field(t *typeinfo.Type, f *typeinfo.Field, keyText string, form Form) Op {
	if f.Indirect {
		form &^= Unaddressable
	}
	op := c.value(f.Type, form)
	isScalar := op.Code <= Float32 || op.Code == Number
	if f.Quoted && form.isJSON() && isScalar {
		op.Code, op.Routine = Quoted, c.routine(op.Type, form)
	}
	op.Field, op.Offset, op.KeyText = f, f.Offset, keyText
	if !t.IsTuple {
		op.Omit, op.IsOmitted = omission(f), f.IsOmitted
	}
	if form&Indented != 0 {
		op.Flags |= NewLine
	}
	return op
}

func key(f *typeinfo.Field, form Form) string {
	if f.IsIntKey {
		return string(form.binaryFormat().AppendInt(nil, f.IntKey))
	}
	if !form.isJSON() {
		return string(form.binaryFormat().AppendText(nil, f.Name))
	}
	text := `"` + string(jsonwire.AppendEscaped(nil, f.Name, form&RawHTML == 0)) + `":`
	if form&Indented != 0 {
		text += " "
	}
	return text
}

// omission returns the cheapest test that agrees with the field's IsOmitted.
func omission(f *typeinfo.Field) Omission {
	empty, zero := f.Omits()
	switch {
	case f.NeedsAsking():
		return IfAsked
	case !empty && !zero:
		return 0
	}
	switch f.Type.Plain.Kind {
	case typeinfo.Pointer, typeinfo.Interface:
		return IfNil
	case typeinfo.String, typeinfo.Number:
		return IfNoLength
	case typeinfo.Bool, typeinfo.Int, typeinfo.Uint:
		return IfZeroBits
	case typeinfo.Float32, typeinfo.Float64:
		return IfZeroFloat
	case typeinfo.Slice, typeinfo.Bytes:
		if empty {
			return IfNoLength
		}
		return IfNil
	case typeinfo.Map:
		if empty {
			return IfNoEntries
		}
		return IfNil
	default:
		if zero || f.Type.Size == 0 {
			return IfAsked
		}
		return 0 // omitempty never leaves out a struct, or an array with elements.
	}
}

func isOptional(f *typeinfo.Field) bool { return f.Indirect || omission(f) != 0 }
