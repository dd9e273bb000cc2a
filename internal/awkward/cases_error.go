package awkward

import (
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A flaw is a bad value for the field Count, two structs down.
type flaw struct {
	name, sent string
	value
}

func errorCases() (cases []Case) {
	const reservedWireType = 7
	malformed := value{what: "byte that can start no value", wireType: reservedWireType, spelled: map[format][]byte{
		jsonText: []byte("?"), cbor: {0x1C}, msgpack: {0xC1}, protobuf: {0},
	}}
	for _, f := range []flaw{
		{"type", "a string for the integer at /Tree/Next/Count", text("x")},
		{"syntax", "a byte that starts no value, at /Tree/Next/Count", malformed},
	} {
		for _, question := range []struct {
			name string
			ask  func(decode func(padding int) error) Cell
		}{{"offset", givesOffset}, {"path", givesPath}} {
			c := Case{Name: f.name + "-" + question.name, Sent: f.sent, typed: func(s subject) Cell {
				if _, ok := f.padded(0).message(s.format); !ok {
					return s.lacks(f.what)
				}
				return question.ask(func(padding int) error {
					data, _ := f.padded(padding).message(s.format)
					return s.Unmarshal(data, s.own(Message{}))
				})
			}}
			if f.name == "syntax" {
				c.document = func(l Library) Cell {
					return question.ask(func(padding int) error { return l.Validate(f.padded(padding).spelled[jsonText]) })
				}
			}
			cases = append(cases, c)
		}
	}
	return cases
}

// padded moves the flaw by so many bytes. It also keeps the keys at a distance, so that
// an error which quotes the input does not seem to give a path.
func (f flaw) padded(padding int) value {
	const distance = 300 // and past 255, so that no length changes its size
	pad := func(n int) value { return text(strings.Repeat(".", distance+n)) }
	bad := f.value
	bad.spelled = maps.Clone(bad.spelled)
	bad.spelled[jsonText] = append([]byte(strings.Repeat(" ", distance)), bad.spelled[jsonText]...)
	inner := object(member{"Pad", pad(0)}, member{"Count", bad})
	return object(member{"Text", pad(padding)}, member{"Tree", one("Next", inner)})
}

// givesOffset moves the flaw, and looks for a number in the error that moves with it.
func givesOffset(decode func(padding int) error) Cell {
	const shift = 137
	near, far := decode(0), decode(shift)
	if near == nil || far == nil {
		return Cell{Accepted, "gave no error"}
	}
	moved := numbersIn(far)
	if slices.ContainsFunc(numbersIn(near), func(n int64) bool { return slices.Contains(moved, n+shift) }) {
		return Cell{Yes, excerpt(near)}
	}
	return Cell{No, excerpt(near)}
}

var digits = regexp.MustCompile(`\d+`)

// numbersIn returns those in an error's text, and in the exported fields of all that it wraps.
func numbersIn(err error) (numbers []int64) {
	for _, match := range digits.FindAllString(err.Error(), -1) {
		n, _ := strconv.ParseInt(match, 10, 64)
		numbers = append(numbers, n)
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if v := reflect.Indirect(reflect.ValueOf(err)); v.Kind() == reflect.Struct {
			for declared, f := range v.Fields() {
				if declared.IsExported() && f.CanInt() {
					numbers = append(numbers, f.Int())
				}
			}
		}
	}
	return numbers
}

var (
	wholePath = regexp.MustCompile(`(?is)\btree\b.*\bnext\b.*\bcount\b`)
	lastKey   = regexp.MustCompile(`\bCount\b`)
)

func givesPath(decode func(padding int) error) Cell {
	switch err := decode(0); {
	case err == nil:
		return Cell{Accepted, "gave no error"}
	case wholePath.MatchString(err.Error()):
		return Cell{Yes, excerpt(err)}
	case lastKey.MatchString(err.Error()):
		return Cell{LastKey, excerpt(err)}
	default:
		return Cell{No, excerpt(err)}
	}
}
