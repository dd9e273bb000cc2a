package convert

import (
	"bytes"
	"unicode"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A messageWriter fills a message from a document. Its methods report whether they succeeded.
//
// It reads Protobuf's JSON mapping as well as yard's own. protojson cannot do the work, since it knows
// nothing of the bytes and times of the binary formats, rounds numbers, and gives no path in an error.
type messageWriter struct {
	*schema
	trail
	anyDepth int
}

func (c *converter) encodeProtobuf(v dom.Value) ([]byte, error) {
	w := messageWriter{schema: c.schema}
	m := dynamicpb.NewMessage(c.schema.root)
	if !w.message(m, v) {
		return nil, w.Err()
	}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		return nil, newFault(fault.ErrRequired, "not a whole "+string(c.schema.root.FullName()), reason(err))
	}
	return data, nil
}

// unfit records that v cannot become what the .proto has in its place.
func (w *messageWriter) unfit(v dom.Value, target string) bool {
	return w.refuse(v, "the .proto has "+target+" there")
}

// refuse records that v cannot be converted, and why.
func (w *messageWriter) refuse(v dom.Value, hint string) bool {
	what := display.Excerpt(v.String())
	if v.Kind() >= dom.Array {
		what = "an " + v.Kind().String()
	}
	return w.fail(fault.ErrKind, what, hint)
}

// repeatedField records that a field or a oneof was given twice.
func (w *messageWriter) repeatedField() {
	w.fail(fault.ErrUnsupported, "a second value for one field or oneof", "Protobuf keeps only one")
}

func (w *messageWriter) message(m protoreflect.Message, v dom.Value) bool {
	d := m.Descriptor()
	switch only := w.onlyField(d); {
	case d.FullName() == timestampName:
		return w.timestamp(m, v)
	case d.FullName() == durationName:
		return w.duration(m, v)
	case d.FullName() == anyName && v.Kind() == dom.Object:
		return w.anyMessage(m, v)
	case d.FullName() == fieldMaskName && v.Kind() == dom.String:
		return w.throughProtoJSON(m, v, `a FieldMask takes paths in camel case, such as "user.displayName,photo"`)
	case isDynamicJSON(d):
		return w.fitsStruct(v) && w.fitsUTF8(v) && w.throughProtoJSON(m, v, "the .proto has "+string(d.FullName())+" there")
	case only != nil && isJSONText(only):
		text, err := v.AppendJSON(nil)
		m.Set(only, protoreflect.ValueOfString(string(text)))
		return err == nil || w.unfit(v, "JSON text")
	case only != nil && v.Kind() == dom.Null && !canBeAbsent(only):
		return w.unfit(v, string(d.FullName()))
	case only != nil && (isWrapper(d) || !isSpeltOut(only, v)):
		return w.field(m, only, v)
	case v.Kind() != dom.Object:
		return w.unfit(v, string(d.FullName()))
	}
	return w.members(m, v, false)
}

// isSpeltOut reports whether v is an object that cannot be the value of a message's only field.
// It is then the message itself, as Protobuf's JSON mapping writes it.
func isSpeltOut(only protoreflect.FieldDescriptor, v dom.Value) bool {
	takesObject := only.Message() != nil && !only.IsList()
	return v.Kind() == dom.Object && !takesObject
}

// members fills a message's fields from an object. If an Any holds the message, the object also names its type.
func (w *messageWriter) members(m protoreflect.Message, v dom.Value, inAny bool) bool {
	seen := map[protoreflect.FieldNumber]bool{}
	for name, member := range v.Members() {
		key := string(name)
		if inAny && key == typeKey {
			continue
		}
		f, failure := w.fieldOf(m.Descriptor(), key)
		switch {
		case failure != nil:
			w.Fail(failure)
		case seen[f.Number()] || !meansAbsent(f, member) && oneofIsSet(m, f):
			w.repeatedField()
		case w.field(m, f, member):
			seen[f.Number()] = true
			continue
		}
		return w.inMember(key)
	}
	return true
}

// meansAbsent reports whether v is a null that leaves f unset, which is the nearest that most fields have.
func meansAbsent(f protoreflect.FieldDescriptor, v dom.Value) bool {
	return v.Kind() == dom.Null && !holdsNull(f)
}

// oneofIsSet reports whether f belongs to a oneof that already has a value in m.
func oneofIsSet(m protoreflect.Message, f protoreflect.FieldDescriptor) bool {
	return f.ContainingOneof() != nil && m.WhichOneof(f.ContainingOneof()) != nil
}

// fitsUTF8 checks every key and string in v for half of a surrogate pair, which UTF-8 cannot hold.
func (w *messageWriter) fitsUTF8(v dom.Value) bool {
	var text []byte // This holds a string's text, or an object's keys.
	if v.Kind() == dom.String {
		text, _ = v.Bytes()
	}
	i := 0
	for element := range v.Elements() {
		if !w.fitsUTF8(element) {
			return w.inElement(i)
		}
		i++
	}
	for key, member := range v.Members() {
		if !w.fitsUTF8(member) {
			return w.inMember(string(key))
		}
		text = append(text, key...)
	}
	if hasLoneSurrogate(v, text) {
		return w.fail(fault.ErrUnsupported, "half of a surrogate pair", `UTF-8 cannot hold it; mend the \u escape`)
	}
	return true
}

// hasLoneSurrogate reports whether v, which reads as text, has a \u escape for half of a pair.
// Such an escape reads as U+FFFD, so only then is v's spelling needed to tell it from a real one.
func hasLoneSurrogate(v dom.Value, text []byte) bool {
	return bytes.ContainsRune(text, unicode.ReplacementChar) && jsonwire.HasLoneSurrogate([]byte(v.String()))
}

func (w *messageWriter) field(m protoreflect.Message, f protoreflect.FieldDescriptor, v dom.Value) bool {
	switch {
	case meansAbsent(f, v):
		return true
	case f.IsList() && v.Kind() != dom.Array:
		return w.unfit(v, "a list")
	case f.IsMap() && v.Kind() != dom.Object:
		return w.unfit(v, "a map")
	case f.IsList():
		list := m.Mutable(f).List()
		for element := range v.Elements() {
			x, ok := w.value(f, element, list.NewElement())
			if !ok {
				return w.inElement(list.Len())
			}
			list.Append(x)
		}
	case f.IsMap():
		if !w.fitsUTF8(v) {
			return false
		}
		entries := m.Mutable(f).Map()
		for name, member := range v.Members() {
			key, ok := parseScalar(f.MapKey().Kind(), string(name))
			if !ok || entries.Has(key.MapKey()) {
				w.fail(fault.ErrKind, "a key that is repeated or is no "+f.MapKey().Kind().String(), "")
			} else if x, ok := w.value(f.MapValue(), member, entries.NewValue()); ok {
				entries.Set(key.MapKey(), x)
				continue
			}
			return w.inMember(string(name))
		}
	default:
		x, ok := w.value(f, v, m.NewField(f))
		if ok {
			m.Set(f, x)
		}
		return ok
	}
	return true
}

// value converts one value. fresh is a new one, which a message is written into.
func (w *messageWriter) value(f protoreflect.FieldDescriptor, v dom.Value, fresh protoreflect.Value) (x protoreflect.Value, ok bool) {
	kind := f.Kind()
	content, _ := v.Bytes()
	text := string(content)
	if numeral, err := v.Numeral(); err == nil {
		text = string(numeral)
	}
	switch from := v.Kind(); {
	case f.Message() != nil:
		return fresh, w.message(fresh.Message(), v)
	case kind == protoreflect.BytesKind && from == dom.Bytes:
		return protoreflect.ValueOfBytes([]byte(text)), true
	case kind == protoreflect.BytesKind && from == dom.String:
		decoded, err := parseBase64(text)
		x, ok = protoreflect.ValueOfBytes(decoded), err == nil
	case kind == protoreflect.BoolKind:
		b, err := v.Bool()
		x, ok = protoreflect.ValueOfBool(b), err == nil
	case kind == protoreflect.StringKind:
		x, ok = protoreflect.ValueOfString(text), from == dom.String && !hasLoneSurrogate(v, content)
	case from == dom.Null && isNullValue(f):
		return protoreflect.ValueOfEnum(0), true
	case kind == protoreflect.EnumKind && from == dom.String:
		if known := f.Enum().Values().ByName(protoreflect.Name(text)); known != nil {
			return protoreflect.ValueOfEnum(known.Number()), true
		}
	case kind != protoreflect.BytesKind && (from == dom.Number || from == dom.String):
		// Protobuf's own JSON writes 64-bit integers as strings.
		x, ok = parseScalar(kind, text)
	}
	return x, ok || w.unfit(v, "the type "+kind.String())
}
