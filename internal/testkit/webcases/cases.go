// Package webcases has what the tests of package jsonx and of the frameworks share: values to send,
// bodies to receive, and the ways in which a service can adopt yard.
package webcases

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

// An Order is a message with fields of many kinds. Gin validates its binding tag, and Echo binds its param tag.
type Order struct {
	ID      string          `json:"id" param:"id"`
	Count   int8            `json:"count" binding:"gte=0"`
	Price   float64         `json:"price,omitempty"`
	Big     int64           `json:"big,string"`
	At      time.Time       `json:"at"`
	Items   []Item          `json:"items"`
	Extra   any             `json:"extra,omitempty"`
	Raw     json.RawMessage `json:"raw,omitempty"`
	Address *netip.Addr     `json:"address,omitempty"`
	State   State           `json:"state,omitempty"`
	Secret  string          `json:"-"`
}

// An Item has no interface in it, so UseNumber makes no difference to it.
type Item struct {
	ID    string `json:"id" param:"id"`
	Count uint   `json:"count"`
}

// A State refuses to be "bad", in either direction.
type State string

// ErrState is the error of a State.
var ErrState = errors.New("no such state")

// MarshalJSON implements json.Marshaler.
func (s State) MarshalJSON() ([]byte, error) {
	if s == "bad" {
		return nil, ErrState
	}
	return json.Marshal(string(s))
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *State) UnmarshalJSON(data []byte) error {
	if string(data) == `"bad"` {
		return ErrState
	}
	return json.Unmarshal(data, (*string)(s))
}

type node struct{ Next *node }

type malformed struct{}

func (malformed) MarshalJSON() ([]byte, error) { return []byte("{oops"), nil }

// Values returns what a handler might send, by name. Some cannot be encoded.
func Values() map[string]any {
	cycle := new(node)
	cycle.Next = cycle
	at := time.Date(2026, 3, 1, 12, 0, 0, 5, time.FixedZone("", 3600))
	return map[string]any{
		"order":             &Order{ID: "a", Price: 1e21, Big: 1 << 60, At: at, Items: []Item{{"b", 2}}, State: "new", Secret: "s"},
		"list":              []Item{{"a", 1}, {"b", 2}},
		"long list":         make([]Order, 100),
		"empty":             map[string]any{"list": []int{}, "map": struct{}{}, "nil": []int(nil)},
		"nil":               nil,
		"html":              map[string]any{"<a>": "x & y \u2028", "literal": `\u003c`},
		"escapes in raw":    Order{Raw: json.RawMessage(`{ "a" : "\u003c <` + "\u2029" + `" }`)},
		"unicode":           "héllo 世界 😀 \xff \x01",
		"bytes":             []byte{0, 1, 255},
		"NaN":               Order{Price: math.NaN()},
		"channel":           map[string]any{"c": make(chan int)},
		"key":               map[[2]int]int{{1, 2}: 3},
		"cycle":             cycle,
		"failing marshaler": []Order{{State: "bad"}},
		"malformed output":  malformed{},
		"bad time":          Order{At: at.AddDate(9000, 0, 0)},
		"bad number":        json.Number("1x"),
	}
}

// Limit is a limit on a body's size that some of the Bodies pass.
const Limit = 100

// Bodies returns what a client might send, by name.
func Bodies() map[string]string {
	long := strings.Repeat(`{"id":"abcdefgh","count":1},`, 400)
	return map[string]string{
		"order":               `{"id":"a","count":3,"big":"7","at":"2026-03-01T12:00:00+01:00","items":[{"id":"b"}],"raw":[1, 2],"address":"::1","state":"new"}`,
		"part":                `{"count":3}`,
		"numbers in any":      `{"extra":[1.0,12345678901234567890]}`,
		"long":                `{"items":[` + long + `{}]}`,
		"long and wrong":      `{"items":[` + long + `{"count":-1}]}`,
		"long and malformed":  `{"items":[` + long + `]}`,
		"other case":          `{"ID":"a","id":"b","COUNT":1}`,
		"bad UTF-8":           "{\"id\":\"\xff\\ud800\"}",
		"unknown field":       `{"id":"a","other":1,"count":2}`,
		"unknown and wrong":   `{"other":1,"count":"2"}`,
		"negative":            `{"count":-1}`,
		"empty":               ``,
		"space":               " \r\n",
		"null":                `null`,
		"scalar":              `12`,
		"list":                `[{"id":"a"}]`,
		"trailing value":      `{"id":"a"} {"id":"b"}`,
		"trailing garbage":    `{"id":"a"}]x`,
		"trailing past limit": `{"id":"a"}` + strings.Repeat("x", 2*Limit),
		"byte-order mark":     "\ufeff{}",
		"truncated":           `{"id":"a","count":`,
		"syntax":              "  \n" + `{"id":"a",}`,
		"syntax before limit": `{"id":oops,"x":"` + strings.Repeat("x", 2*Limit) + `"}`,
		"control character":   "{\"id\":\"a\x01\"}",
		"wrong type":          "  \n" + `{"id":1,"count":2}`,
		"wrong type inside":   `{"items":[{"id":"a"},{"count":"x"}],"count":2}`,
		"overflow":            `{"count":300,"id":"a"}`,
		"bad quoted number":   `{"big":"x"}`,
		"bad time":            `{"id":"a","at":"yesterday","count":1}`,
		"bad text":            `{"address":"here"}`,
		"failing unmarshaler": `{"id":"a","state":"bad"}`,
		"unmarshaler's type":  `{"id":"a","state":1}`,
	}
}

// AllBodies adds those that are too slow to repeat for each framework, and that only the library's own limits affect.
func AllBodies() map[string]string {
	bodies := Bodies()
	bodies["wrong after space"] = strings.Repeat(" ", 140<<10) + `{"id":1}`
	bodies["too deep"] = `{"extra":` + strings.Repeat("[", 10001) + strings.Repeat("]", 10001) + `}`
	return bodies
}

// Targets returns what a handler might decode into, by name. Each function gives a new one.
func Targets() map[string]func() any {
	return map[string]func() any{
		"order":      func() any { return new(Order) },
		"defaults":   func() any { return &Order{ID: "default", Price: 2, Items: []Item{{"kept", 1}}, Secret: "s"} },
		"item":       func() any { return new(Item) },
		"map":        func() any { return new(map[string]any) },
		"no pointer": func() any { return Item{} },
	}
}

// An Outcome is all that a client and a handler can see of one call.
type Outcome struct {
	Status int
	Header http.Header
	Body   string
	Error  string // It is the result of Describe.
	Target any    // It is what was decoded into.
}

// Describe gives the type, the text and the position of an error, and of each that it wraps.
func Describe(err error) string {
	var text strings.Builder
	for ; err != nil; err = errors.Unwrap(err) {
		fmt.Fprintf(&text, "%T: %v", err, err)
		switch err := err.(type) { //nolint:errorlint // Handlers assert these types.
		case *json.SyntaxError:
			fmt.Fprint(&text, " at ", err.Offset)
		case *json.UnmarshalTypeError:
			fmt.Fprint(&text, " at ", err.Offset, " in ", err.Struct, " ", err.Field)
		}
		text.WriteString("; ")
	}
	return text.String()
}

// Compare fails the test for each case whose outcome is not the one that is wanted.
func Compare(t *testing.T, got, want map[string]Outcome) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("got %d outcomes, want %d", len(got), len(want))
	}
	for name, wanted := range want {
		if !reflect.DeepEqual(got[name], wanted) {
			t.Errorf("%s:\n got %.700s\nwant %.700s", name, got[name], wanted)
		}
	}
}

func (o Outcome) String() string {
	return fmt.Sprintf("%d %v, error %q, body %.200q, target %+v", o.Status, o.Header, o.Error, o.Body, o.Target)
}
