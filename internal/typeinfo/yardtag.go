package typeinfo

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A YardTag is what a field's yard tag says.
type YardTag struct {
	Number   int // It is 0 if the tag has none.
	required bool
	times    TimeFormat
	integers Integers
}

// ParseYardTag reads the value of a yard tag.
func ParseYardTag(text string) (tag YardTag, err error) {
	formats := []TimeFormat{Unix, UnixMilli, RFC3339}
	for i, part := range strings.Split(text, ",") {
		part = strings.TrimSpace(part)
		number, notNumber := strconv.Atoi(part)
		format := slices.IndexFunc(formats, func(f TimeFormat) bool { return f.String() == part })
		slot, encoding := tag.integers.slot(part)
		switch {
		case part == "":
		case i == 0 && notNumber == nil && number > 0:
			tag.Number = number
		case part == "required":
			tag.required = true
		case part == unknownOption:
			return tag, errUnknownTag
		case slot != nil && *slot != Varint:
			return tag, errors.New("its yard tag has two encodings for the same integers")
		case slot != nil:
			*slot = encoding
		case format < 0:
			const options = "required, unix, unixmilli, rfc3339, zigzag, fixed, zigzagkey and fixedkey"
			return tag, fmt.Errorf("its yard tag has %q; write a number from 1 up, then any of %s", part, options)
		case tag.times != NativeTime:
			return tag, errors.New("its yard tag has two time formats")
		default:
			tag.times = formats[format]
		}
	}
	return tag, nil
}

func yardTagOf(f reflect.StructField) (YardTag, error) {
	text, ok := f.Tag.Lookup("yard")
	if !ok {
		return YardTag{Number: generatedNumber(f)}, nil
	}
	tag, err := ParseYardTag(text)
	if err == nil && tag.times != NativeTime && !holdsTimes(f.Type) {
		return YardTag{}, fmt.Errorf("the yard option %s is for a time.Time", tag.times)
	}
	if err == nil && tag.integers != (Integers{}) {
		err = tag.integers.check(f.Type)
	}
	return tag, err
}

const unknownOption = "unknown"

var errUnknownTag = errors.New(`a field that keeps unknown fields must be an exported []byte, with just the tags json:"-" yard:"unknown"`)

// hasUnknownOption reports whether a field was meant to keep unknown Protobuf fields.
func hasUnknownOption(f reflect.StructField) bool {
	_, err := ParseYardTag(f.Tag.Get("yard"))
	return errors.Is(err, errUnknownTag)
}

// canKeepUnknown reports whether such a field is declared as it must be. The json tag is what keeps encoding/json
// from writing it, so that the struct means the same to that package and to every format.
func canKeepUnknown(c candidate) bool {
	isBytes := c.Type.Kind() == reflect.Slice && c.Type.Elem() == reflect.TypeFor[byte]()
	return isBytes && c.IsExported() && c.tag.Skip && c.Tag.Get("yard") == unknownOption
}

func holdsTimes(t reflect.Type) bool {
	for range 100 { // The count is bounded, since a type can be its own element.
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
	t := f.Type
	if !travelsAlike("protobuf", t) {
		return 0
	}
	if t.Kind() == reflect.Map {
		if !travelsAlike("protobuf_key", t.Key()) || !travelsAlike("protobuf_val", t.Elem()) {
			return 0
		}
	}
	number, _ := strconv.Atoi(parts[1])
	return number
}

var reservation = regexp.MustCompile(`yard\W*reserved=`)

// Reserves reports whether a field is blank, or has a tag that was meant to retire numbers.
func Reserves(name string, tags reflect.StructTag) bool {
	return name == "_" || reservation.MatchString(string(tags))
}

// ParseReserved reads the numbers that such a field retires. To pass over a slip would free them.
func ParseReserved(name string, tags reflect.StructTag) (numbers []int, err error) {
	text, ok := tags.Lookup("yard")
	switch {
	case name != "_":
		return nil, errors.New("only a field named _ can reserve numbers")
	case !ok && reservation.MatchString(string(tags)):
		return nil, errors.New(`its tag is malformed; write it like yard:"reserved=4,7"`)
	case !ok:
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
