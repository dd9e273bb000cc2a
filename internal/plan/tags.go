package plan

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type jsonTag struct {
	name                              string
	skip, omitEmpty, omitZero, quoted bool
}

func parseJSONTag(tags reflect.StructTag) jsonTag {
	text := tags.Get("json")
	parts := strings.Split(text, ",")
	has := func(option string) bool { return slices.Contains(parts[1:], option) }
	tag := jsonTag{name: parts[0], skip: text == "-", omitEmpty: has("omitempty"), omitZero: has("omitzero"), quoted: has("string")}
	// A name may hold letters, digits, and ASCII punctuation other than quotes and the backslash.
	if strings.ContainsFunc(tag.name, func(r rune) bool {
		if r < ' ' || r > '~' {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}
		return strings.ContainsRune("\"'`\\", r)
	}) {
		tag.name = ""
	}
	return tag
}

type yardTag struct {
	number   int
	required bool
	times    TimeFormat
}

var timeOptions = map[string]TimeFormat{"unix": Unix, "unixmilli": UnixMilli, "rfc3339": RFC3339}

func parseYardTag(f reflect.StructField) (tag yardTag, err error) {
	text, ok := f.Tag.Lookup("yard")
	if !ok {
		return yardTag{number: generatedNumber(f)}, nil
	}
	for i, part := range strings.Split(text, ",") {
		part = strings.TrimSpace(part)
		number, notNumber := strconv.Atoi(part)
		switch times, isTime := timeOptions[part]; {
		case part == "":
		case i == 0 && notNumber == nil && number > 0:
			tag.number = number
		case part == "required":
			tag.required = true
		case !isTime:
			return tag, fmt.Errorf("its yard tag has %q; write a number from 1 up, then any of required, unix, unixmilli and rfc3339", part)
		case tag.times != NativeTime:
			return tag, errors.New("its yard tag has two time formats")
		case !holdsTimes(f.Type):
			return tag, fmt.Errorf("the yard option %s is for a time.Time", part)
		default:
			tag.times = times
		}
	}
	return tag, nil
}

func holdsTimes(t reflect.Type) bool {
	for range 100 { // a type can be its own element
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			t = t.Elem()
		default:
			return t == timeType
		}
	}
	return false
}

// generatedNumber returns the number of a field that protoc-gen-go wrote, if yard
// encodes it the same way. RPC libraries pass such messages, their error status for one,
// to the codec that the user chose.
func generatedNumber(f reflect.StructField) int {
	parts := strings.Split(f.Tag.Get("protobuf"), ",")
	if len(parts) < 2 {
		return 0
	}
	travelsAlike := func(tag string, t reflect.Type) bool {
		if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		encoding, _, _ := strings.Cut(f.Tag.Get(tag), ",")
		return encoding == "varint" || encoding == "bytes" || t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64
	}
	if t := f.Type; !travelsAlike("protobuf", t) ||
		t.Kind() == reflect.Map && (!travelsAlike("protobuf_key", t.Key()) || !travelsAlike("protobuf_val", t.Elem())) {
		return 0
	}
	number, _ := strconv.Atoi(parts[1])
	return number
}

func parseReserved(tags reflect.StructTag) (numbers []int, err error) {
	text, ok := tags.Lookup("yard")
	if !ok {
		return nil, nil
	}
	list, ok := strings.CutPrefix(text, "reserved=")
	for part := range strings.SplitSeq(list, ",") {
		number, err := strconv.Atoi(strings.TrimSpace(part))
		if !ok || err != nil || number < 1 {
			return nil, fmt.Errorf(`its yard tag is %q; write it like "reserved=4,7"`, text)
		}
		numbers = append(numbers, number)
	}
	return numbers, nil
}
