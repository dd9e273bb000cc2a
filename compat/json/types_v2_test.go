//go:build go1.27 && (goexperiment.jsonv2 || go1.28)

package json_test

import (
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"reflect"
)

// A streamed has only json/v2's methods, which pass its fields back to that package.
type streamed struct{ N, M int8 }

type streamedFields struct{ V, W int8 }

func (s streamed) MarshalJSONTo(e *jsontext.Encoder) error {
	called("MarshalJSONTo", nil)
	switch s.N {
	case 7:
		return errPicky
	case 6:
		return nil // It has written no value.
	}
	return jsonv2.MarshalEncode(e, streamedFields{s.N, s.M})
}

func (s *streamed) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	called("UnmarshalJSONFrom", nil)
	var fields streamedFields
	err := jsonv2.UnmarshalDecode(d, &fields)
	s.N, s.M = fields.V, fields.W
	return err
}

// A choosy declines half of the time, and otherwise shows whether it has the string option.
type choosy int16

func (c *choosy) MarshalJSONTo(e *jsontext.Encoder) error {
	if *c%2 == 0 {
		return errors.ErrUnsupported
	}
	return jsonv2.MarshalEncode(e, int16(*c))
}

func (c *choosy) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	called("UnmarshalJSONFrom", nil)
	if d.PeekKind() != '[' {
		return errors.ErrUnsupported
	}
	*c = 1
	return d.SkipValue()
}

// A declining leaves all its work to the older methods that it embeds.
type declining struct{ Picky }

func (declining) MarshalJSONTo(*jsontext.Encoder) error      { return errors.ErrUnsupported }
func (*declining) UnmarshalJSONFrom(*jsontext.Decoder) error { return errors.ErrUnsupported }

var v2Leaves = []reflect.Type{
	reflect.TypeFor[streamed](), reflect.TypeFor[*streamed](), reflect.TypeFor[choosy](), reflect.TypeFor[*choosy](),
	reflect.TypeFor[map[choosy]choosy](), reflect.TypeFor[declining](),
}
