package testkit

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"reflect"
	"time"
)

// A Decimal has only JSON methods and no exported field, like the usual decimal types.
type Decimal struct{ digits string }

// NewDecimal returns the decimal with the given digits.
func NewDecimal(digits string) Decimal { return Decimal{digits} }

// MarshalJSON implements json.Marshaler.
func (d Decimal) MarshalJSON() ([]byte, error) { return json.Marshal(json.Number(d.digits)) }

// UnmarshalJSON implements json.Unmarshaler.
func (d *Decimal) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, (*json.Number)(&d.digits))
}

// Randomize gives it a random value.
func (d *Decimal) Randomize(s *Source) {
	d.digits = s.pick("19.90", "3", "-0.001", "12345678901234567890.123456789")
}

// An ID has only text methods, like the usual UUID types.
type ID [4]byte

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) != 2*len(id) {
		return errors.New("an ID has 8 digits")
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// Everything is the Universe of all that the four formats share.
var Everything = Universe{
	Options: []string{"omitempty", "omitempty", "omitzero", "string"},
	Leaves: []reflect.Type{
		reflect.TypeFor[Decimal](), reflect.TypeFor[ID](), reflect.TypeFor[map[ID]int](), reflect.TypeFor[json.Number](),
		reflect.TypeFor[json.RawMessage](), reflect.TypeFor[any](), reflect.TypeFor[time.Duration](), reflect.TypeFor[[3]byte](),
		reflect.TypeFor[map[string]any](),
	},
}
