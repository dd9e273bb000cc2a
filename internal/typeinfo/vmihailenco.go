package typeinfo

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// This file has the rules of vmihailenco/msgpack, version 5.

// chooseVmihailencoMethods sets the one marshaler and the one unmarshaler that the library calls.
// If it would call a method that yard cannot, the result says so.
func (t *Type) chooseVmihailencoMethods() (problem string) {
	receiver := reflect.PointerTo(t.Go)
	if t.Go.Kind() == reflect.Interface {
		receiver = t.Go
	}
	switch {
	case isFrom(t.Go, []string{"github.com/vmihailenco/msgpack/v5"}, "RawMessage"):
		t.Builtin = RawItem
		return ""
	case t.Go == reflect.TypeFor[error]():
		t.Builtin = ErrorText
		return ""
	}
	// The names are spelled out because the linker keeps every method of a program that looks one up by a variable.
	const needsCoder = " needs vmihailenco/msgpack's own coder; replace it with MarshalMsgpack and UnmarshalMsgpack"
	if _, ok := receiver.MethodByName("EncodeMsgpack"); ok {
		return "its method EncodeMsgpack" + needsCoder
	}
	if _, ok := receiver.MethodByName("DecodeMsgpack"); ok {
		return "its method DecodeMsgpack" + needsCoder
	}
	// Any method of the value comes before any method of the pointer.
	byValue, all := allMethodsOf(t.Go), allMethodsOf(receiver)
	choose := func(preferred ...Methods) Methods {
		return cmp.Or(byValue.first(preferred...), all.first(preferred...))
	}
	t.Methods = choose(MarshalMsgPack, MarshalBinary, MarshalText)
	if t.Go.Kind() != reflect.Interface {
		t.Methods |= choose(UnmarshalMsgPack, UnmarshalBinary, UnmarshalText)
	}
	t.ValueMethods = t.Methods & byValue
	return ""
}

// hasFullWidth reports whether the library writes an integer of type t in all of its bytes.
func (d Dialect) hasFullWidth(t reflect.Type) bool {
	isSized := t.Kind() != reflect.Int && t.Kind() != reflect.Uint && t.Kind() != reflect.Uintptr
	return isSized && d.IsVmihailenco() && d&WithCompactInts == 0
}

// A msgpackStruct is the library's view of a struct.
type msgpackStruct struct {
	written []foreignField
	// read has the field that each key fills. It also has aliases, and the names of inlined structs.
	// Two written fields may have one name, and then it has the later.
	read     map[string]foreignField
	isTuple  bool
	interned []reflect.StructField
}

func (s *msgpackStruct) add(f foreignField) {
	s.written = append(s.written, f)
	s.read[f.name] = f
}

func (s *msgpackStruct) has(f foreignField) bool {
	_, ok := s.read[f.name]
	return ok
}

// surveyMsgpack finds the fields of t. outer has the structs that t is embedded in.
func (d Dialect) surveyMsgpack(t reflect.Type, outer []reflect.Type) *msgpackStruct {
	s := &msgpackStruct{read: map[string]foreignField{}}
	omitsAllEmpty := false
	for f := range t.Fields() {
		text := f.Tag.Get("msgpack")
		if text == "" && d&WithJSONTags != 0 {
			text = f.Tag.Get("json")
		}
		tag := parseMsgpackTag(text)
		if tag.name == "-" {
			continue
		}
		if f.Name == "_msgpack" {
			s.isTuple = tag.has("as_array") || tag.has("asArray")
			omitsAllEmpty = tag.has("omitempty") // It counts only for the fields after it.
		}
		if !f.IsExported() && !f.Anonymous {
			continue
		}
		if tag.has("intern") {
			s.interned = append(s.interned, f)
		}
		field := foreignField{StructField: f, name: cmp.Or(tag.name, f.Name), omitEmpty: omitsAllEmpty || tag.has("omitempty")}
		if f.Anonymous && !tag.has("noinline") {
			isInlined := d.inline(s, f, tag.has("inline"), append(slices.Clip(outer), t))
			if isInlined {
				s.read[field.name] = field
				continue
			}
		}
		s.add(field)
		if alias, ok := tag.options["alias"]; ok {
			s.read[alias] = field
		}
	}
	return s
}

// inline adds the fields of an embedded struct to s, and reports whether it did. Unless it is forced,
// it leaves alone a struct that has methods, or a field whose name is taken already.
func (d Dialect) inline(s *msgpackStruct, embedded reflect.StructField, forced bool, outer []reflect.Type) bool {
	t := withoutPointer(embedded.Type)
	if t.Kind() != reflect.Struct || slices.Contains(outer, t) {
		return false
	}
	inner := d.surveyMsgpack(t, outer)
	if !forced && (hasVmihailencoMethods(t) || slices.ContainsFunc(inner.written, s.has)) {
		return false
	}
	for _, f := range inner.written {
		f.Index = slices.Concat(embedded.Index, f.Index)
		if !forced || !s.has(f) {
			s.add(f)
		}
	}
	s.interned = append(s.interned, inner.interned...)
	return true
}

func hasVmihailencoMethods(t reflect.Type) bool {
	probe := Type{Type: mem.TypeOf(t)}
	problem := probe.chooseVmihailencoMethods()
	return problem != "" || probe.Methods != 0
}

func (b *builder) fillVmihailencoStruct(p *Type) {
	s := b.dialect.surveyMsgpack(p.Go, nil)
	p.Kind, p.IsTuple = Struct, s.isTuple
	hasOmitEmpty := slices.ContainsFunc(s.written, func(f foreignField) bool { return f.omitEmpty })
	p.WritesAllFields = p.IsTuple || !hasOmitEmpty

	for i, c := range s.written {
		b.addForeignField(p, c)
		p.Fields[i].isShadowed = !slices.Equal(s.read[c.name].Index, c.Index)
		p.Fields[i].taggedOmitEmpty = c.omitEmpty // It counts in a tuple too, for whether the tuple is empty.
	}
	for key, c := range s.read {
		isOwnName := func(f foreignField) bool { return f.name == key && slices.Equal(f.Index, c.Index) }
		canBeSet := c.IsExported() || c.Type.Kind() == reflect.Struct
		if canBeSet && !slices.ContainsFunc(s.written, isOwnName) {
			p.addAlias(binwire.MsgPack, key, b.newForeignField(p, c))
		}
	}
	for _, f := range s.interned {
		p.refuse(f, errors.New("the intern option needs vmihailenco/msgpack's own coder; remove it"))
	}
}

// emptinessToVmihailenco says when omitempty leaves out a value. The library asks an IsZero
// method if there is one, and looks inside an interface and a struct.
func (t *Type) emptinessToVmihailenco() emptiness {
	isAlwaysWritten := func(f Field) bool { return !f.taggedOmitEmpty && !f.Indirect }
	hasOmitEmpty := func(f Field) bool { return f.taggedOmitEmpty }
	fields := t.Plain.Fields
	switch {
	case t.Plain.Kind == Interface || t.Go.Implements(reflect.TypeFor[zeroer]()):
		return emptyIfAsked
	case t.Plain.Kind != Struct:
		return emptyAsJSON
	case len(fields) == 0:
		return emptyIfAsked
	case slices.ContainsFunc(fields, isAlwaysWritten) || !slices.ContainsFunc(fields, hasOmitEmpty):
		return neverEmpty
	}
	return emptyIfAsked
}

// isEmptyToVmihailenco is the test for emptyIfAsked.
func (t *Type) isEmptyToVmihailenco(r mem.Ref) bool {
	switch t.Plain.Kind {
	case Interface:
		return r.IsNil() || t.Dialect.holdsEmpty(t.Dynamic(r))
	case Pointer:
		// Only a pointer with the method is asked about, and what it points at has the method by its address.
		return r.IsNil() || r.Deref().Pointer(&t.Elem.Type).(zeroer).IsZero()
	case Map, Slice, Bytes:
		if r.IsNil() {
			return true
		}
	default:
	}
	if t.hasValueIsZero {
		return r.Pointer(&t.Type).(zeroer).IsZero()
	}
	return t.Plain.hasOnlyEmptyFields(r)
}

// holdsEmpty reports whether the value in an interface is empty to the library.
func (d Dialect) holdsEmpty(v any) bool {
	t := d.Of(v)
	how := t.emptinessToVmihailenco()
	if how == neverEmpty {
		return false
	}
	place := mem.New(&t.Type)
	place.SetContent(&t.Type, v)
	if how == emptyAsJSON {
		return t.Plain.isEmpty(place)
	}
	return t.isEmptyToVmihailenco(place)
}
