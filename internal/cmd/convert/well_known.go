package convert

import (
	"regexp"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// typeKey is the member of an Any that holds its type's URL.
const typeKey = "@type"

// anyMessage fills an Any from the object that Protobuf's JSON mapping has for it.
func (w *messageWriter) anyMessage(m protoreflect.Message, v dom.Value) bool {
	var urls []dom.Value
	for key, member := range v.Members() {
		if string(key) == typeKey {
			urls = append(urls, member)
		}
	}
	switch {
	case len(urls) == 0 && w.protoJSON && v.Len() > 0:
		return w.fail(fault.ErrRequired, `an Any without "@type"`, "nothing says what it holds")
	case len(urls) == 0:
		return w.members(m, v, false) // It is empty, or has its own fields type_url and value.
	case len(urls) > 1:
		w.repeatedField()
		return w.inMember(typeKey)
	}
	fields := m.Descriptor().Fields()
	url, ok := w.value(fields.ByName("type_url"), urls[0], protoreflect.Value{})
	if !ok {
		return w.inMember(typeKey)
	}
	heldType, failure := w.heldType(url.String(), w.anyDepth)
	if failure != nil {
		return w.failWith(failure)
	}
	held := heldType.New()
	w.anyDepth++
	if hasSpecialJSON(held.Descriptor()) {
		ok = w.heldValue(held, v)
	} else {
		ok = w.members(held, v, true)
	}
	w.anyDepth--
	if !ok {
		return false
	}
	// The mapping does not ask for the required fields of what an Any holds.
	data, err := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(held.Interface())
	if err != nil {
		return w.fail(fault.ErrUnsupported, "a "+string(held.Descriptor().FullName()), reason(err))
	}
	m.Set(fields.ByName("type_url"), url)
	m.Set(fields.ByName("value"), protoreflect.ValueOfBytes(data))
	return true
}

// heldValue fills a well-known type from the member "value" of the Any that holds it.
func (w *messageWriter) heldValue(held protoreflect.Message, v dom.Value) bool {
	name := string(held.Descriptor().FullName())
	found := false
	for key, member := range v.Members() {
		switch {
		case string(key) == typeKey:
			continue
		case string(key) != "value":
			w.fail(fault.ErrUnknownField, "unknown field", "an Any that holds a "+name+` has only "@type" and "value"`)
		case found:
			w.repeatedField()
		case w.message(held, member):
			found = true
			continue
		}
		return w.inMember(string(key))
	}
	return found || name == emptyName || w.fail(fault.ErrRequired, `an Any without "value"`, "a "+name+" goes under that key")
}

// throughProtoJSON fills a message whose only form is the one in Protobuf's JSON mapping.
// If v is not of that form, the error has the hint.
func (w *messageWriter) throughProtoJSON(m protoreflect.Message, v dom.Value, hint string) bool {
	text, err := v.AppendJSON(nil)
	if err == nil {
		err = protojson.Unmarshal(text, m.Interface())
	}
	return err == nil || w.refuse(v, hint)
}

// fitsStruct checks the numbers and keys that go into a Struct, a Value or a ListValue.
func (w *messageWriter) fitsStruct(v dom.Value) bool {
	i := 0
	for element := range v.Elements() {
		if !w.fitsStruct(element) {
			return w.inElement(i)
		}
		i++
	}
	seen := map[string]bool{}
	for key, member := range v.Members() {
		if seen[string(key)] {
			w.fail(fault.ErrUnsupported, "a repeated key", "a Struct keeps only one")
			return w.inMember(string(key))
		}
		seen[string(key)] = true
		if !w.fitsStruct(member) {
			return w.inMember(string(key))
		}
	}
	if v.Kind() != dom.Number {
		return true
	}
	text, _ := v.Numeral()
	_, fits := binwire.AsFloat(string(text), 64)
	return fits || w.unfit(v, "a double")
}

// belowNanosecond matches the fraction of a time that is finer than a Timestamp.
var belowNanosecond = regexp.MustCompile(`[.,]\d{9}0*[1-9]`)

func (w *messageWriter) timestamp(m protoreflect.Message, v dom.Value) bool {
	t, err := v.Time()
	if err != nil || t.UTC().Year() < 1 || t.UTC().Year() > 9999 {
		return w.refuse(v, `a Timestamp takes RFC 3339 text, such as "2024-02-29T01:02:03Z", in the years 1 to 9999`)
	}
	if text, _ := v.Bytes(); v.Kind() == dom.String && belowNanosecond.Match(text) {
		return w.refuse(v, "a Timestamp holds only whole nanoseconds")
	}
	setSecondsAndNanos(m, t.Unix(), int32(t.Nanosecond()))
	return true
}

func (w *messageWriter) duration(m protoreflect.Message, v dom.Value) bool {
	seconds, nanos, ok := parseDuration(v)
	if !ok {
		return w.refuse(v, `a Duration takes a number of nanoseconds or text such as "1.5s", and holds whole nanoseconds up to 10,000 years`)
	}
	setSecondsAndNanos(m, seconds, nanos)
	return true
}

func setSecondsAndNanos(m protoreflect.Message, seconds int64, nanos int32) {
	fields := m.Descriptor().Fields()
	m.Set(fields.ByName("seconds"), protoreflect.ValueOfInt64(seconds))
	m.Set(fields.ByName("nanos"), protoreflect.ValueOfInt32(nanos))
}
