package convert

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A messageWriter fills a message from a document. Its methods report whether they succeeded.
type messageWriter struct{ fault.Trail }

func (c *converter) encodeProtobuf(v dom.Value) ([]byte, error) {
	var w messageWriter
	m := dynamicpb.NewMessage(c.message)
	if !w.message(m, v) {
		return nil, w.Err()
	}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		return nil, fault.New(string(Protobuf), fault.ErrRequired, "not a whole "+string(c.message.FullName()), err.Error())
	}
	return data, nil
}

// fail records an error. Like unfit, inMember and inElement, it returns false for the caller to pass on.
func (w *messageWriter) fail(class error, cause, hint string) bool {
	w.Fail(fault.New(string(Protobuf), class, cause, hint))
	return false
}

// inMember adds a key to the path of the recorded error.
func (w *messageWriter) inMember(name []byte) bool {
	w.Key(string(name))
	return false
}

// inElement adds an index to the path of the recorded error.
func (w *messageWriter) inElement(i int) bool {
	w.Index(i)
	return false
}

// unfit records that v cannot become what the .proto has in its place.
func (w *messageWriter) unfit(v dom.Value, target string) bool {
	what := display.Excerpt(v.String())
	if v.Kind() >= dom.Array {
		what = "an " + v.Kind().String()
	}
	return w.fail(fault.ErrKind, what, "the .proto has "+target+" there")
}

func (w *messageWriter) message(m protoreflect.Message, v dom.Value) bool {
	d := m.Descriptor()
	switch only := onlyField(d); {
	case d.FullName() == timestampName || d.FullName() == durationName:
		return w.secondsAndNanos(m, v)
	case isDynamicJSON(d):
		text, err := v.AppendJSON(nil)
		return w.fitsDoubles(v) && (err == nil && protojson.Unmarshal(text, m.Interface()) == nil || w.unfit(v, string(d.FullName())))
	case only != nil && isJSONText(only):
		text, err := v.AppendJSON(nil)
		m.Set(only, protoreflect.ValueOfString(string(text)))
		return err == nil || w.unfit(v, "JSON text")
	case only != nil && v.Kind() == dom.Null && !canBeAbsent(only):
		return w.unfit(v, string(d.FullName()))
	case only != nil:
		return w.field(m, only, v)
	case v.Kind() != dom.Object:
		return w.unfit(v, string(d.FullName()))
	}
	seen := map[protoreflect.FieldDescriptor]bool{}
	for name, member := range v.Members() {
		f := cmp.Or(d.Fields().ByJSONName(string(name)), d.Fields().ByTextName(string(name)))
		switch {
		case f == nil:
			w.fail(fault.ErrUnknownField, "unknown field", fmt.Sprintf("%s does not have it, so converting would drop it", d.FullName()))
		case seen[f] || member.Kind() != dom.Null && oneofIsSet(m, f):
			w.fail(fault.ErrUnsupported, "a second value for one field or oneof", "Protobuf keeps only one")
		case w.field(m, f, member):
			seen[f] = true
			continue
		}
		return w.inMember(name)
	}
	return true
}

// oneofIsSet reports whether f belongs to a oneof that already has a value in m.
func oneofIsSet(m protoreflect.Message, f protoreflect.FieldDescriptor) bool {
	return f.ContainingOneof() != nil && m.WhichOneof(f.ContainingOneof()) != nil
}

// fitsDoubles checks the numbers that go into a google.protobuf.Value.
func (w *messageWriter) fitsDoubles(v dom.Value) bool {
	i := 0
	for element := range v.Elements() {
		if !w.fitsDoubles(element) {
			return w.inElement(i)
		}
		i++
	}
	for key, member := range v.Members() {
		if !w.fitsDoubles(member) {
			return w.inMember(key)
		}
	}
	text, notNumber := v.Numeral()
	_, fits := binwire.AsFloat(string(text), 64)
	return notNumber != nil || fits || w.unfit(v, "a double")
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
			return w.inMember(key)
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

func (w *messageWriter) secondsAndNanos(m protoreflect.Message, v dom.Value) bool {
	var seconds, nanos int64
	if m.Descriptor().FullName() == timestampName {
		t, err := v.Time()
		if err != nil || t.UTC().Year() < 1 || t.UTC().Year() > 9999 {
			return w.unfit(v, "a Timestamp, which takes RFC 3339 text")
		}
		seconds, nanos = t.Unix(), int64(t.Nanosecond())
	} else {
		total, err := v.Int64()
		if text, notText := v.Text(); notText == nil {
			var d time.Duration
			d, err = time.ParseDuration(text)
			total = int64(d)
		}
		if err != nil {
			return w.unfit(v, `a Duration, which takes nanoseconds or text such as "1.5s"`)
		}
		seconds, nanos = total/1e9, total%1e9
	}
	m.Set(m.Descriptor().Fields().ByNumber(1), protoreflect.ValueOfInt64(seconds))
	m.Set(m.Descriptor().Fields().ByNumber(2), protoreflect.ValueOfInt32(int32(nanos)))
	return true
}

func (w *messageWriter) field(m protoreflect.Message, f protoreflect.FieldDescriptor, v dom.Value) bool {
	switch {
	case v.Kind() == dom.Null && !holdsNull(f):
		return true // An absent field is the nearest that Protobuf has.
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
			return w.inMember(name)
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
		decoded, err := base64.StdEncoding.DecodeString(text)
		x, ok = protoreflect.ValueOfBytes(decoded), err == nil
	case kind == protoreflect.BoolKind:
		b, err := v.Bool()
		x, ok = protoreflect.ValueOfBool(b), err == nil
	case kind == protoreflect.StringKind:
		x, ok = protoreflect.ValueOfString(text), from == dom.String && !hasLoneSurrogate(v, content)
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

func parseScalar(kind protoreflect.Kind, text string) (protoreflect.Value, bool) {
	switch kind {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(text), true
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(text == "true"), text == "true" || text == "false"
	case protoreflect.FloatKind:
		f, ok := binwire.AsFloat(text, 32)
		return protoreflect.ValueOfFloat32(float32(f)), ok
	case protoreflect.DoubleKind:
		f, ok := binwire.AsFloat(text, 64)
		return protoreflect.ValueOfFloat64(f), ok
	default:
	}
	if whole, fraction, ok := strings.Cut(text, "."); ok && strings.Trim(fraction, "0") == "" {
		text = whole
	}
	switch kind {
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		n, err := strconv.ParseUint(text, 10, 32)
		return protoreflect.ValueOfUint32(uint32(n)), err == nil
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		n, err := strconv.ParseUint(text, 10, 64)
		return protoreflect.ValueOfUint64(n), err == nil
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind:
		n, err := strconv.ParseInt(text, 10, 64)
		return protoreflect.ValueOfInt64(n), err == nil
	case protoreflect.EnumKind:
		n, err := strconv.ParseInt(text, 10, 32)
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(n)), err == nil
	default:
		n, err := strconv.ParseInt(text, 10, 32)
		return protoreflect.ValueOfInt32(int32(n)), err == nil
	}
}
