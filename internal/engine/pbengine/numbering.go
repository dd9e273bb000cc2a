package pbengine

import (
	"reflect"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Numbering says what becomes of a field that has no Protobuf number.
type Numbering uint8

const (
	// AsTagged refuses such a field. It is the only numbering that users' data is written with.
	AsTagged Numbering = iota
	// InOrder gives it the next free number. It is for a program that only measures or
	// describes a type, since adding a field would change the numbers of the others.
	InOrder
)

// numbers returns the number of each field of a struct, or 0 for one that has none.
func (n Numbering) numbers(t *typeinfo.Type) []int {
	if n == InOrder {
		return t.NumbersInOrder()
	}
	return t.Numbers()
}

// ReusesNumber reports whether Describe refuses t for a number that is reserved or another field's.
func ReusesNumber(t reflect.Type, numbering Numbering) bool {
	c := newLayout(numbering)
	c.message(rootOf(t), typeinfo.Integers{})
	return c.reusesNumber
}

// An InOrderCodec is the default Protobuf codec with the InOrder numbering.
// The measuring program uses it to time a type before its owner has numbered the fields.
type InOrderCodec struct{ *Engine }

// NewInOrderCodec returns that codec.
func NewInOrderCodec() *InOrderCodec {
	e := New(codec.Options{})
	e.numbering = InOrder
	return &InOrderCodec{e}
}

// Name returns the name of the codec that it stands for.
func (*InOrderCodec) Name() string { return "yard/protobuf" }

// ContentType returns Protobuf's media type.
func (*InOrderCodec) ContentType() string { return mediatype.Protobuf }

// Marshal returns the encoding of v in new memory.
func (c *InOrderCodec) Marshal(v any) ([]byte, error) { return engine.Marshal(c.Append, v) }
