package json_test

import (
	"encoding"
	std "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/marshalyard/yard/internal/testkit"
)

// calls lists the methods of these types that have run, in order.
var calls []string

func called(method string, argument []byte) { calls = append(calls, method+" "+string(argument)) }

var errPicky = errors.New("it has a 7")

// A Picky keeps its JSON, and fails on some with each kind of error that encoding/json treats specially.
type Picky struct{ Text string }

func (p Picky) MarshalJSON() ([]byte, error) {
	called("MarshalJSON", nil)
	if len(p.Text) == 7 {
		return nil, errPicky
	}
	return std.Marshal(len(p.Text))
}

func (p *Picky) UnmarshalJSON(data []byte) error {
	called("UnmarshalJSON", data)
	p.Text = string(data)
	switch {
	case strings.HasSuffix(p.Text, "7"):
		return errPicky
	case strings.HasSuffix(p.Text, "8"):
		return fmt.Errorf("wrapped: %w", errors.ErrUnsupported)
	case strings.HasPrefix(p.Text, "{"):
		return std.Unmarshal(data, new(struct{ V bool }))
	}
	return nil
}

// A level is a number with text methods, and a word a string with them.
type (
	level int8
	word  string
	lines []string
)

func (l level) MarshalText() ([]byte, error) {
	if l == 7 {
		return nil, errPicky
	}
	return fmt.Append(nil, "L", int8(l)), nil
}

func (l *level) UnmarshalText(text []byte) error {
	called("UnmarshalText", text)
	n, err := strconv.Atoi(strings.TrimPrefix(string(text), "L"))
	*l = level(n)
	return err
}

func (w *word) MarshalText() ([]byte, error) { return []byte("<" + *w), nil }

func (w *word) UnmarshalText(text []byte) error {
	*w = word(strings.ToUpper(string(text)))
	return nil
}

func (l *lines) UnmarshalText(text []byte) error {
	*l = strings.Split(string(text), "\n")
	return nil
}

// A count is a number with JSON methods, so that the string option applies to it.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	called("UnmarshalJSON", data)
	*c = count(len(data))
	return nil
}

// An appended has a text only from Go 1.27.
type appended uint8

func (a appended) AppendText(dst []byte) ([]byte, error) {
	if a == 7 {
		return nil, errPicky
	}
	return fmt.Append(dst, "a<", uint8(a)), nil
}

type (
	hidden      struct{ Deep int }
	unreachable struct {
		*hidden
		After string
	}
	Inner struct {
		Name  string `json:"name"`
		Level level
	}
	outer struct {
		Inner
		NAME  int
		Extra *Inner `json:",embed"`
		Exact bool   `json:"exact,case:strict"`
	}
	withRestMap struct {
		ID   int
		Rest map[string]int16 `json:",embed"`
	}
	withRestRaw struct {
		Rest *std.RawMessage `json:",embed"`
		ID   int             `json:",omitempty"`
	}
	namedPointer *Picky
	// A small is shorter than the struct that it embeds.
	small struct{ *Inner }
)

func (w *withRestRaw) Randomize(s *testkit.Source) {
	w.ID = s.IntN(2)
	w.Rest = []*std.RawMessage{nil, {}, new(std.RawMessage(" { } ")), new(std.RawMessage(`{"a": [1, {"<": 2}], "b":{}} `))}[s.IntN(4)]
}

func (u *unreachable) Randomize(s *testkit.Source) { u.After = s.Text() }

// A holder has interfaces, some of which hold a pointer that a decoder must write through.
type holder struct {
	Any       any
	Marshaler std.Marshaler
	Text      encoding.TextMarshaler
	Keys      map[any]int `json:",omitempty"`
}

func (h *holder) Randomize(s *testkit.Source) {
	h.Any = []any{nil, 1, new(5), new(new("x")), new(level(2)), &Inner{}, Picky{"abc"}, []any{1.5}}[s.IntN(8)]
	h.Marshaler = []std.Marshaler{nil, nil, Picky{"1234567"}, &Picky{"x"}}[s.IntN(4)]
	h.Text = []encoding.TextMarshaler{nil, level(1), new(level(3)), new(word("w"))}[s.IntN(4)]
	if s.IntN(4) == 0 {
		h.Keys = map[any]int{[]any{"a", 1, 2.5, level(4), true}[s.IntN(5)]: 1}
	}
}

// oddlyTagged has a tag that the releases read differently, and that go vet refuses in source.
var oddlyTagged = reflect.StructOf([]reflect.StructField{{Name: "Odd", Type: reflect.TypeFor[int](), Tag: `json:"€ \u2028\t,omitempty x"`}})

var universe = testkit.Universe{
	Options:    []string{"omitempty", "omitzero", "string", "string"},
	MoreLeaves: true,
	Leaves: slices.Concat(testkit.Unusual.Leaves, v2Leaves, []reflect.Type{
		reflect.TypeFor[Picky](), reflect.TypeFor[*Picky](), reflect.TypeFor[namedPointer](), reflect.TypeFor[struct{ Picky }](),
		reflect.TypeFor[level](), reflect.TypeFor[*level](), reflect.TypeFor[**level](), reflect.TypeFor[word](), reflect.TypeFor[lines](),
		reflect.TypeFor[count](), reflect.TypeFor[*count](), reflect.TypeFor[appended](), reflect.TypeFor[[]appended](),
		reflect.TypeFor[*std.Number](), reflect.TypeFor[*bool](), reflect.TypeFor[*string](), reflect.TypeFor[*float32](),
		reflect.TypeFor[unreachable](), reflect.TypeFor[outer](), reflect.TypeFor[withRestMap](), reflect.TypeFor[withRestRaw](),
		reflect.TypeFor[holder](), reflect.TypeFor[small](), reflect.TypeFor[map[level]Picky](), reflect.TypeFor[map[word]int](), reflect.TypeFor[map[appended]int](),
		reflect.TypeFor[map[float32]int](), reflect.TypeFor[map[bool]int](), reflect.TypeFor[map[time.Time]int](),
		reflect.TypeFor[map[std.Number]int](), reflect.TypeFor[map[string]Picky](), reflect.TypeFor[[]Picky](), oddlyTagged,
	}),
}
