package msgjson

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

// reflected writes a message through protoreflect.
func (e *encoder) reflected(m protoreflect.Message, n int) int {
	e.depth++
	if e.depth >= unwatchedLevels && !e.watchReflected(m) {
		return -1
	}
	n = e.reflectedForm(m, n)
	e.depth--
	return n
}

// watchReflected is watch for a message that is reached through protoreflect.
func (e *encoder) watchReflected(m protoreflect.Message) bool {
	if dynamic, ok := m.(*dynamicpb.Message); ok {
		return e.watch(reflect.ValueOf(dynamic).Pointer())
	}
	// No address is known to stand for any other message, so it only takes down an old landmark.
	if e.depth&(e.depth-1) == 0 {
		*e.landmark() = 0
	}
	return e.withinLimit()
}

func (e *encoder) reflectedForm(m protoreflect.Message, n int) int {
	get := func(number protoreflect.FieldNumber) protoreflect.Value { return m.Get(numbered(m, number)) }
	switch f := formOf(m.Descriptor()); f {
	case formObject, formEmpty:
		return e.close(e.reflectedMembers(m, e.open(n, '{')), '}')
	case formAny:
		return e.any(get(anyTypeURL).String(), get(anyValue).Bytes(), n)
	case formTimestamp, formDuration:
		return e.time(f, get(1).Int(), get(2).Int(), n)
	case formFieldMask:
		list := get(1).List()
		paths := make([]string, list.Len())
		for i := range paths {
			paths[i] = list.Get(i).String()
		}
		return e.fieldMask(paths, n)
	case formValue:
		fd := m.WhichOneof(m.Descriptor().Oneofs().Get(0))
		if fd == nil {
			return e.emptyValue()
		}
		if fd.Kind() == protoreflect.DoubleKind {
			return e.numberValue(m.Get(fd).Float(), n)
		}
		return e.reflectedValue(fd, m.Get(fd), n)
	case formMessageSet:
		return e.Fail(unsupportedMessageSet(m.Descriptor()))
	default: // A wrapper, a Struct and a ListValue are each just their one field.
		return e.reflectedField(numbered(m, 1), get(1), n)
	}
}

// A fieldValue is a field that is to be written. Its value is not valid if the field is not set.
type fieldValue struct {
	fd    protoreflect.FieldDescriptor
	value protoreflect.Value
}

// reflectedMembers writes a message's fields, without the braces.
func (e *encoder) reflectedMembers(m protoreflect.Message, n int) int {
	md := m.Descriptor()
	if md.RequiredNumbers().Len() > 0 {
		e.mayLackRequired = true
	}
	var fields []fieldValue
	for fd, value := range m.Range {
		fields = append(fields, fieldValue{fd, value})
	}
	for i := 0; e.emitsUnset && i < md.Fields().Len(); i++ {
		if fd := md.Fields().Get(i); !m.Has(fd) && e.writesUnset(unsetText(fd)) {
			fields = append(fields, fieldValue{fd: fd})
		}
	}
	return e.fieldValues(fields, n)
}

// extensions writes a message's extensions.
func (e *encoder) extensions(m protoreflect.Message, n int) int {
	var fields []fieldValue
	for fd, value := range m.Range {
		if fd.IsExtension() {
			fields = append(fields, fieldValue{fd, value})
		}
	}
	return e.fieldValues(fields, n)
}

// fieldValues writes fields in the order of their declaration, and then extensions in the order of their names.
func (e *encoder) fieldValues(fields []fieldValue, n int) int {
	slices.SortFunc(fields, func(a, b fieldValue) int {
		switch aIsExtension, bIsExtension := a.fd.IsExtension(), b.fd.IsExtension(); {
		case aIsExtension && bIsExtension:
			return cmp.Compare(a.fd.FullName(), b.fd.FullName())
		case aIsExtension:
			return 1
		case bIsExtension:
			return -1
		}
		return a.fd.Index() - b.fd.Index()
	})
	for _, f := range fields {
		name := e.nameOf(f.fd)
		n = e.key(name, n)
		switch {
		case n < 0:
		case f.value.IsValid():
			n = e.reflectedField(f.fd, f.value, n)
		case unsetText(f.fd) == unsetEnum:
			n = e.reflectedValue(f.fd, f.fd.Default(), n)
		default:
			n = e.verbatim(unsetText(f.fd), n)
		}
		if n < 0 {
			return e.Key(name)
		}
	}
	return n
}

func (e *encoder) nameOf(fd protoreflect.FieldDescriptor) string {
	if e.UseProtoNames {
		return fd.TextName()
	}
	return fd.JSONName()
}

func (e *encoder) reflectedField(fd protoreflect.FieldDescriptor, value protoreflect.Value, n int) int {
	if fd.IsMap() {
		return e.reflectedMap(fd, value.Map(), n)
	}
	if !fd.IsList() {
		return e.reflectedValue(fd, value, n)
	}
	list := value.List()
	n = e.open(n, '[')
	for i := range list.Len() {
		n = e.reflectedValue(fd, list.Get(i), n)
		if n < 0 {
			return e.Index(i)
		}
	}
	return e.close(n, ']')
}

func (e *encoder) reflectedMap(fd protoreflect.FieldDescriptor, m protoreflect.Map, n int) int {
	type entry struct {
		key   protoreflect.MapKey
		value protoreflect.Value
	}
	entries := make([]entry, 0, m.Len())
	for key, value := range m.Range {
		entries = append(entries, entry{key, value})
	}
	keyKind := kindOf(fd.MapKey())
	slices.SortFunc(entries, func(a, b entry) int {
		switch keyKind {
		case kindInt32, kindInt64:
			return cmp.Compare(a.key.Int(), b.key.Int())
		case kindUint32, kindUint64:
			return cmp.Compare(a.key.Uint(), b.key.Uint())
		default: // The text of false comes before that of true.
			return cmp.Compare(a.key.String(), b.key.String())
		}
	})
	n = e.open(n, '{')
	for _, entry := range entries {
		n = e.key(entry.key.String(), n)
		if n >= 0 {
			n = e.reflectedValue(fd.MapValue(), entry.value, n)
		}
		if n < 0 {
			return e.Key(entry.key.String())
		}
	}
	return e.close(n, '}')
}

// reflectedValue writes one value of a field.
func (e *encoder) reflectedValue(fd protoreflect.FieldDescriptor, value protoreflect.Value, n int) int {
	switch k := kindOf(fd); k {
	case kindMessage:
		if p, place := planOf(value.Message().Interface()); p != nil {
			return e.planned(p, place, n)
		}
		return e.reflected(value.Message(), n)
	case kindString:
		return e.text(value.String(), n)
	case kindBytes:
		return e.bytes(value.Bytes(), n)
	case kindEnum:
		if fd.Enum().FullName() == nullValueName {
			return e.verbatim("null,", n)
		}
		if named := fd.Enum().Values().ByNumber(value.Enum()); named != nil && !e.UseEnumNumbers {
			return e.text(string(named.Name()), n)
		}
		return e.word(k, uint64(value.Enum()), n)
	case kindBool:
		if value.Bool() {
			return e.word(k, 1, n)
		}
		return e.word(k, 0, n)
	case kindInt32, kindInt64:
		return e.word(k, uint64(value.Int()), n)
	case kindUint32, kindUint64:
		return e.word(k, value.Uint(), n)
	case kindFloat:
		return e.word(k, uint64(math.Float32bits(float32(value.Float()))), n)
	default:
		return e.word(k, math.Float64bits(value.Float()), n)
	}
}
