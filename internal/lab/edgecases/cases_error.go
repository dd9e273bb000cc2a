package edgecases

import (
	"cmp"
	"errors"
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
					return question.ask(func(padding int) error {
						// Most libraries' validation says only yes or no, and their parser says more.
						data := f.padded(padding).spelled[jsonText]
						_, err := l.Rewrite(data, "Text")
						return cmp.Or(err, l.Validate(data))
					})
				}
			}
			cases = append(cases, c)
		}
	}
	return cases
}

// padded returns a message with the flaw. Each byte of padding moves the flaw one byte further in.
func (f flaw) padded(padding int) value {
	const least = 300 // Past 255, the padding does not change how many bytes a length takes.
	return object(member{"Text", text(strings.Repeat(".", least+padding))}, member{"Tree", one("Next", one("Count", f.value))})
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

// numbersIn returns the numbers in an error's text, and in the exported fields of all that it wraps.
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

// quotedKey matches a key in an error that only quotes its input.
var quotedKey = regexp.MustCompile(`\w+\\?":`)

// givesPath looks for the flaw's keys in the error's text. The wording is what this case measures.
func givesPath(decode func(padding int) error) Cell {
	err := decode(0)
	if err == nil {
		return Cell{Accepted, "gave no error"}
	}
	said := quotedKey.ReplaceAllString(err.Error(), "")
	switch {
	case !strings.Contains(said, "Count"):
		return Cell{No, excerpt(err)}
	case strings.Contains(said, "Tree") && strings.Contains(said, "Next"):
		return Cell{Yes, excerpt(err)}
	}
	return Cell{LastKey, excerpt(err)}
}
