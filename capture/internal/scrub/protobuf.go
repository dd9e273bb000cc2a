package scrub

import (
	"fmt"
	"reflect"
	"time"

	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// A content is what a length-delimited field holds. Protobuf's bytes do not say.
type content uint8

const (
	unknownContent content = iota
	textContent
	keyContent
	bytesContent
	packedContent
	messageContent
	jsonContent
)

// A protoField describes a field of a message.
type protoField struct {
	content content
	name    string
	schema  schema       // It is set for messageContent.
	goType  reflect.Type // It is set for jsonContent.
}

// A schema describes a message's field by its number.
type schema func(number int) protoField

func noSchema(int) protoField { return protoField{} }

// protobuf walks the fields from i to end, or to the end of a group, and returns the index after them.
func (f *finder) protobuf(i, end int, fields schema, depth int) (int, error) {
	if depth > maxDepth {
		return 0, errTooDeep
	}
	data := f.data[:end]
	for i < end {
		number, wire, next, fault := pbwire.ReadTag(data, i)
		if fault != nil {
			return 0, fault
		}
		var err error
		switch wire {
		case pbwire.EndGroup:
			return next, nil
		case pbwire.StartGroup:
			inner := fields(number).schema
			if inner == nil {
				inner = noSchema
			}
			i, err = f.protobuf(next, end, inner, depth+1)
		case pbwire.Delimited:
			var start int
			if start, i = pbwire.ReadLength(data, next); start < 0 {
				return 0, errMalformed
			}
			err = f.protoContent(start, i, fields(number), depth+1)
		default:
			if i, fault = pbwire.Skip(data, next, number, wire, 1, 1); fault != nil {
				return 0, fault
			}
		}
		if err != nil {
			return 0, err
		}
	}
	return i, nil
}

func (f *finder) protoContent(start, end int, field protoField, depth int) error {
	switch {
	case field.content == packedContent:
		return nil
	case field.content == messageContent:
		stopped, err := f.protobuf(start, end, field.schema, depth)
		if err == nil && stopped != end {
			return errMalformed
		}
		return err
	case field.content == jsonContent && jsonwire.IsValid(f.data[start:end]):
		whole := f.data
		f.data = whole[:end]
		_, err := f.json(start, place{goType: field.goType, field: field.name, depth: depth})
		f.data = whole
		return err
	}
	id := identity{text: string(f.data[start:end])}
	at := span{start: start, end: end, field: field.name}
	if field.content == keyContent {
		f.addKey(id, at, nil)
		return nil
	}
	// What is not known may be a message, but reading a string as one would keep its letters as numbers.
	isText := field.content == textContent || field.content != bytesContent && isPrintable(id.text)
	id.isBytes = !isText
	f.add(id, at)
	return nil
}

func rootSchema(t reflect.Type) schema {
	if fields := generatedSchema(t); fields != nil {
		return fields
	}
	if isOlderMessage(t) {
		return taggedSchema(t)
	}
	plan := withoutForeignMethods(typeinfo.For(t))
	if plan.Kind == typeinfo.Struct {
		return structSchema(plan)
	}
	return wrapped(plan, "")
}

// call calls a method of protobuf-go, which this package may not import, and returns its first result.
func call(method reflect.Value, arguments ...int) reflect.Value {
	var in []reflect.Value
	for i, argument := range arguments {
		in = append(in, reflect.ValueOf(argument).Convert(method.Type().In(i)))
	}
	return method.Call(in)[0]
}

// generatedSchema returns nil unless t is a generated message.
func generatedSchema(t reflect.Type) schema {
	if t.Kind() != reflect.Struct {
		return nil
	}
	if state, ok := t.FieldByName("state"); !ok || len(state.Index) > 1 || state.Type.Name() != "MessageState" {
		return nil
	}
	message := call(reflect.New(t).MethodByName("ProtoReflect"))
	return descriptorSchema(call(message.MethodByName("Descriptor")))
}

// descriptorSchema reads a protoreflect.MessageDescriptor.
func descriptorSchema(message reflect.Value) schema {
	known := map[int]protoField{}
	return func(number int) protoField {
		if _, ok := known[number]; !ok {
			known[number] = describedField(message, number)
		}
		return known[number]
	}
}

func describedField(message reflect.Value, number int) protoField {
	descriptor := call(call(message.MethodByName("Fields")).MethodByName("ByNumber"), number)
	if descriptor.IsNil() {
		return protoField{}
	}
	field := protoField{name: call(descriptor.MethodByName("FullName")).String()}
	switch kind := fmt.Sprint(call(descriptor.MethodByName("Kind"))); {
	case kind == "string" && number == 1 && call(message.MethodByName("IsMapEntry")).Bool():
		field.content = keyContent
	case kind == "string":
		field.content = textContent
	case kind == "bytes":
		field.content = bytesContent
	case kind == "message" || kind == "group":
		field.content = messageContent
		field.schema = descriptorSchema(call(descriptor.MethodByName("Message")))
	case call(descriptor.MethodByName("IsList")).Bool():
		field.content = packedContent
	}
	return field
}

// withoutForeignMethods drops the methods of other formats, which Protobuf ignores.
func withoutForeignMethods(t *typeinfo.Type) *typeinfo.Type {
	if t.Kind == typeinfo.Custom && !t.Methods.HasAny(typeinfo.JSONMethods) {
		return t.Plain
	}
	return t
}

func isList(t *typeinfo.Type) bool {
	return t.Kind == typeinfo.Slice || t.Kind == typeinfo.Array && !t.Elem.IsByte()
}

func messageField(name string, fields schema) protoField {
	return protoField{content: messageContent, name: name, schema: fields}
}

// plainField describes a field of a Go type, as codec/protobuf writes it. It and the two functions
// that follow mirror field, element and value in package pbengine.
func plainField(t *typeinfo.Type, name string, isRequired bool) protoField {
	t = withoutForeignMethods(t)
	switch {
	case t.Kind == typeinfo.Pointer:
		return plainValue(t.Elem, name)
	case isRequired:
	case isList(t) && isPacked(withoutForeignMethods(t.Elem)):
		return protoField{content: packedContent, name: name}
	case isList(t):
		return plainElement(t.Elem, name)
	case t.Kind == typeinfo.Map:
		return messageField(name, entrySchema(t, name))
	}
	return plainValue(t, name)
}

// plainElement describes a value in a list or a map, where only a pointer to a message needs no message around it.
func plainElement(t *typeinfo.Type, name string) protoField {
	if t.Kind == typeinfo.Pointer && (withoutForeignMethods(t.Elem).Kind == typeinfo.Struct || generatedSchema(t.Elem.Go) != nil) {
		t = t.Elem
	}
	return plainValue(t, name)
}

func plainValue(t *typeinfo.Type, name string) protoField {
	if fields := generatedSchema(t.Go); fields != nil {
		return messageField(name, fields)
	}
	t = withoutForeignMethods(t)
	switch {
	case t.Kind == typeinfo.Struct:
		return messageField(name, structSchema(t))
	case t.Kind == typeinfo.Time && t.TimeFormat == typeinfo.NativeTime, t.Go == reflect.TypeFor[time.Duration]():
		return messageField(name, noSchema)
	case t.Kind == typeinfo.String, t.Kind == typeinfo.Custom && t.Methods.TextOnly():
		return protoField{content: textContent, name: name}
	case isList(t), t.Kind == typeinfo.Map, t.Kind == typeinfo.Pointer:
		return messageField(name, wrapped(t, name))
	case t.Kind == typeinfo.Bytes, t.Kind == typeinfo.Array:
		return protoField{content: bytesContent, name: name}
	case t.Kind == typeinfo.Interface, t.Kind == typeinfo.Number, t.Kind == typeinfo.Custom:
		// Such a value travels as JSON, in a message of one field.
		return messageField(name, func(int) protoField { return protoField{content: jsonContent, name: name, goType: t.Go} })
	}
	return protoField{name: name}
}

func isPacked(element *typeinfo.Type) bool {
	isNumber := element.Kind >= typeinfo.Bool && element.Kind <= typeinfo.Float64
	return isNumber || element.Kind == typeinfo.Time && element.TimeFormat.Counts()
}

func structSchema(t *typeinfo.Type) schema {
	if t.Nested != nil {
		t = t.Nested
	}
	return func(number int) protoField {
		for i := range t.Fields {
			if field := &t.Fields[i]; field.Number == number {
				return plainField(field.Type, field.Name, field.Required != 0)
			}
		}
		return protoField{}
	}
}

// wrapped is the schema of a message whose only field has the type.
func wrapped(t *typeinfo.Type, name string) schema {
	return func(number int) protoField {
		if number != 1 {
			return protoField{}
		}
		return plainField(t, name, false)
	}
}

func entrySchema(t *typeinfo.Type, name string) schema {
	return func(number int) protoField {
		switch number {
		case 1:
			return protoField{content: keyContent, name: name}
		case 2:
			return plainElement(t.Elem, name)
		}
		return protoField{}
	}
}
