package msgjson

import (
	"fmt"
	"math"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// message fills any empty message.
func (d *decoder) message(m protoreflect.Message, i int) int {
	if p, place := planOf(m.Interface()); p != nil {
		return d.planned(p, place, i)
	}
	return d.reflected(m, i)
}

// reflected fills an empty message through protoreflect.
func (d *decoder) reflected(m protoreflect.Message, i int) int {
	if d.levels <= 0 {
		return d.tooDeep(i)
	}
	d.levels--
	i = d.reflectedForm(m, i)
	d.levels++
	return i
}

func (d *decoder) reflectedForm(m protoreflect.Message, i int) int {
	switch f := formOf(m.Descriptor()); f {
	case formObject:
		return d.reflectedMembers(m, i)
	case formEmpty:
		return d.empty(i)
	case formAny:
		url, wire, next := d.any(i)
		m.Set(numbered(m, anyTypeURL), protoreflect.ValueOfString(url))
		m.Set(numbered(m, anyValue), protoreflect.ValueOfBytes(wire))
		return next
	case formTimestamp, formDuration:
		seconds, nanos, next := d.time(f, i)
		m.Set(numbered(m, 1), protoreflect.ValueOfInt64(seconds))
		m.Set(numbered(m, 2), protoreflect.ValueOfInt32(nanos))
		return next
	case formFieldMask:
		paths, next := d.fieldMask(i)
		list := m.Mutable(numbered(m, 1)).List()
		for _, path := range paths {
			list.Append(protoreflect.ValueOfString(path))
		}
		return next
	case formValue:
		fd := numbered(m, protoreflect.FieldNumber(valueFields[d.Tape[i].Tag()]))
		if fd.Message() != nil {
			return d.reflectedForm(m.Mutable(fd).Message(), i)
		}
		return d.reflectedField(m, fd, i)
	case formMessageSet:
		return d.fail(i, unsupportedMessageSet(m.Descriptor()))
	default: // A wrapper, a Struct and a ListValue are each just their one field.
		return d.reflectedField(m, numbered(m, 1), i)
	}
}

// reflectedMembers fills a message from the object at start.
func (d *decoder) reflectedMembers(m protoreflect.Message, start int) int {
	if d.Tape[start].Tag() != tape.Object {
		return d.mismatch(start, m.Descriptor().FullName(), "an object")
	}
	if m.Descriptor().RequiredNumbers().Len() > 0 {
		d.mayLackRequired = true
	}
	var seen marks
	isAny := d.typed == start
	i := start + tape.ContainerLen
	for end := d.skip(start); i < end; {
		if isAny && d.borrow(i) == typeKey {
			i = d.skip(d.skip(i))
		} else {
			i = d.reflectedMember(m, &seen, i)
		}
	}
	return i
}

// reflectedMember reads the member whose key is at i.
func (d *decoder) reflectedMember(m protoreflect.Message, seen *marks, i int) int {
	md := m.Descriptor()
	var fd protoreflect.FieldDescriptor
	if name := d.borrow(i); isExtensionName(name) {
		fd = d.extension(md, i)
	} else {
		fd = fieldNamed(md, name)
	}
	if d.err != nil {
		return stopped
	}
	if fd == nil {
		return d.unknown(i, md.FullName())
	}

	mark, value := fd.Index(), d.skip(i)
	if fd.IsExtension() {
		mark = -int(fd.Number())
	}
	if !seen.add(mark) {
		return d.duplicate(i, "field")
	}
	if d.Tape[value].Tag() == tape.Null && !takesNull(fd) {
		return value + 1
	}
	if od := fd.ContainingOneof(); od != nil && !seen.add(oneofMark(od)) {
		return d.secondOfOneof(i, od)
	}
	return d.reflectedField(m, fd, value)
}

func isExtensionName(name string) bool {
	return strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]")
}

// fieldNamed returns the field that has a name in JSON or in the .proto file, or nil.
func fieldNamed(md protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if fd := md.Fields().ByJSONName(name); fd != nil {
		return fd
	}
	return md.Fields().ByTextName(name)
}

// extension returns the extension of md that the key at i names. It returns nil if there is none, or if it fails the decode.
func (d *decoder) extension(md protoreflect.MessageDescriptor, i int) protoreflect.FieldDescriptor {
	key := d.text(i) // The resolver may keep the name, so this is a copy.
	found, err := orGlobal(d.Resolver).FindExtensionByName(protoreflect.FullName(key[1 : len(key)-1]))
	if err != nil && err != protoregistry.NotFound { //nolint:errorlint // To protojson, an error that wraps it is a failure.
		d.fail(i, unresolved(key, err))
		return nil
	}
	if found == nil {
		return nil
	}
	fd := found.TypeDescriptor()
	if fd.ContainingMessage().FullName() != md.FullName() || !md.ExtensionRanges().Has(fd.Number()) {
		cause := fmt.Sprintf("message %s cannot be extended by %s", md.FullName(), fd.FullName())
		d.fail(i, NewError(fault.ErrUnknownField, cause, "that is an extension of "+string(fd.ContainingMessage().FullName())))
		return nil
	}
	if d.anys >= plainAnys {
		if d.extensions == nil {
			d.extensions = map[extensionKey]protoreflect.FieldDescriptor{}
		}
		d.extensions[extensionKey{md.FullName(), fd.Number()}] = fd
	}
	return fd
}

// reflectedField sets a field of m.
func (d *decoder) reflectedField(m protoreflect.Message, fd protoreflect.FieldDescriptor, i int) int {
	switch tag := d.Tape[i].Tag(); {
	case fd.IsList() && tag != tape.Array:
		return d.mismatch(i, fd.FullName(), "an array")
	case fd.IsList():
		return d.reflectedList(m.Mutable(fd).List(), fd, i)
	case fd.IsMap() && tag != tape.Object:
		return d.mismatch(i, fd.FullName(), "an object")
	case fd.IsMap():
		return d.reflectedMap(m.Mutable(fd).Map(), fd, i)
	}
	value, next := d.reflectedValue(fd, func() protoreflect.Value { return m.NewField(fd) }, i)
	if value.IsValid() {
		m.Set(fd, value)
	}
	return next
}

func (d *decoder) reflectedList(list protoreflect.List, fd protoreflect.FieldDescriptor, start int) int {
	i := start + tape.ContainerLen
	for end := d.skip(start); i < end; {
		var value protoreflect.Value
		value, i = d.reflectedValue(fd, list.NewElement, i)
		if value.IsValid() {
			list.Append(value)
		}
	}
	return i
}

func (d *decoder) reflectedMap(entries protoreflect.Map, fd protoreflect.FieldDescriptor, start int) int {
	keyKind := kindOf(fd.MapKey())
	i := start + tape.ContainerLen
	for end := d.skip(start); i < end; {
		var key, value protoreflect.Value
		if keyKind == kindString {
			key = protoreflect.ValueOfString(d.text(i))
		} else if bits, ok := wordKey(keyKind, d.borrow(i)); ok {
			key = valueOfWord(keyKind, bits)
		} else {
			return d.invalidKey(i, fd.MapKey())
		}
		if entries.Has(key.MapKey()) {
			return d.duplicate(i, "map key")
		}
		value, i = d.reflectedValue(fd.MapValue(), entries.NewValue, d.skip(i))
		if value.IsValid() {
			entries.Set(key.MapKey(), value)
		}
	}
	return i
}

// reflectedValue reads one value of a field. The value is not valid if it is dropped, or after an error.
func (d *decoder) reflectedValue(fd protoreflect.FieldDescriptor, newMessage func() protoreflect.Value, i int) (protoreflect.Value, int) {
	var value protoreflect.Value
	switch k, e := kindOf(fd), d.Tape[i]; {
	case k == kindMessage:
		value = newMessage()
		return value, d.message(value.Message(), i)
	case k == kindString:
		if isString(e) {
			value = protoreflect.ValueOfString(d.text(i))
		}
	case k == kindBytes:
		if b, ok := d.bytes(i); ok {
			value = protoreflect.ValueOfBytes(b)
		}
	case k == kindEnum && isString(e):
		if named := fd.Enum().Values().ByName(protoreflect.Name(d.borrow(i))); named != nil {
			value = protoreflect.ValueOfEnum(named.Number())
		}
	case k == kindEnum && e.Tag() == tape.Null:
		if takesNull(fd) {
			value = protoreflect.ValueOfEnum(0)
		}
	default:
		if bits, ok := d.word(k, nil, i); ok {
			value = valueOfWord(k, bits)
		}
	}
	if !value.IsValid() {
		return value, d.dropOrRefuse(i, fd)
	}
	return value, d.skip(i)
}

func valueOfWord(k kind, bits uint64) protoreflect.Value {
	switch k {
	case kindBool:
		return protoreflect.ValueOfBool(bits != 0)
	case kindInt32:
		return protoreflect.ValueOfInt32(int32(bits))
	case kindUint32:
		return protoreflect.ValueOfUint32(uint32(bits))
	case kindInt64:
		return protoreflect.ValueOfInt64(int64(bits))
	case kindUint64:
		return protoreflect.ValueOfUint64(bits)
	case kindFloat:
		return protoreflect.ValueOfFloat32(math.Float32frombits(uint32(bits)))
	case kindDouble:
		return protoreflect.ValueOfFloat64(math.Float64frombits(bits))
	default:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(bits))
	}
}
