// Package binwire reads and appends the bytes of CBOR (RFC 8949) and MessagePack,
// with no reflection.
//
// The two differ mainly in how they spell the head of an item, so everything above
// the head is written once.
package binwire

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
)

// A Format is CBOR or MessagePack.
type Format uint8

// The formats.
const (
	CBOR Format = iota
	MsgPack
)

func (f Format) String() string { return [...]string{"cbor", "msgpack"}[f] }

// A Kind is a type of item. The first seven are CBOR's major types.
type Kind uint8

// These are the kinds. Each comment says what Head.N is for that kind.
const (
	Uint      Kind = iota // N is the value.
	NegInt                // N is -1 minus the value.
	Bytes                 // N is the length.
	Text                  // N is the length in bytes.
	Array                 // N is the number of elements.
	Map                   // N is the number of entries.
	Tag                   // N is CBOR's tag number.
	Float                 // N has the bits of a float64, whatever the size in the input.
	Bool                  // N is 0 or 1.
	Null                  // N means nothing.
	Simple                // N is any other of CBOR's simple values.
	Break                 // N means nothing. A break ends an item of indefinite length.
	Extension             // N is the length of MessagePack's extension data.
)

func (k Kind) String() string {
	return [...]string{
		"an integer", "an integer", "a byte string", "a string", "an array", "a map", "a tagged value", "a float", "a bool",
		"null", "a simple value", "a break", "an extension value",
	}[k]
}

// Undefined is CBOR's simple value of that name.
const Undefined = 23

// A Head is the start of an item.
type Head struct {
	Kind       Kind
	Indefinite bool // It says that the item has no count, and ends with a Break.
	Type       int8 // It is the type of an Extension.
	N          uint64
}

// IsNull reports whether the item is null or undefined.
func (h Head) IsNull() bool { return h.Kind == Null || h.Kind == Simple && h.N == Undefined }

// IsInteger reports whether the head holds the whole of an integer.
func (h Head) IsInteger() bool { return h.Kind == Uint || h.Kind == NegInt }

// IsContainer reports whether the item is an array or a map.
func (h Head) IsContainer() bool { return h.Kind == Array || h.Kind == Map }

// IsTag reports whether the item is CBOR's tag with that number.
func (h Head) IsTag(number uint64) bool { return h.Kind == Tag && h.N == number }

// IsBignum reports whether the item is one of CBOR's integers of any size.
func (h Head) IsBignum() bool { return h.IsTag(TagBignum) || h.IsTag(TagNegBignum) }

// HasContent reports whether N bytes follow the head.
func (h Head) HasContent() bool { return h.Kind == Bytes || h.Kind == Text || h.Kind == Extension }

// Head reads the head of the value at data[i], and returns the index after it.
func (f Format) Head(data []byte, i int) (h Head, next int, err *fault.Error) {
	if i+HeadRoom <= len(data) {
		in := mem.View(data)
		if form := &headForms[f&1][in.At(i)]; form.length != 0 {
			return Head{Kind: form.kind, N: form.number(in, i)}, i + int(form.length), nil
		}
	}
	h, next, err = f.head(data, i)
	if h.Kind == Break {
		return h, i, f.malformed(i, "a break where a value should be")
	}
	return h, next, err
}

// A headForm says how to read the head that starts with some byte, if that takes only a shift.
type headForm struct {
	kind      Kind
	length    uint8 // It counts the first byte, and is 0 for a head that needs more care.
	immediate uint8 // It is the number, if the first byte holds it.
	shift     uint8 // It is the count of bits after the number, in the word that follows the first byte.
}

// number returns the N of the head at i, where HeadRoom bytes must be readable.
func (form *headForm) number(in mem.Bytes, i int) uint64 {
	if form.length == 1 {
		return uint64(form.immediate)
	}
	return bits.ReverseBytes64(in.Uint64(i+1)) >> (form.shift & 63)
}

// headForms is worked out from the plain readers: a form is kept if it agrees with them on two samples.
var headForms = func() (forms [2][256]headForm) {
	for format := range Format(len(forms)) {
		for c := range 256 {
			high := []byte{byte(c), 0xF1, 0xE2, 0xD3, 0xC4, 0xB5, 0xA6, 0x97, 0x88}
			low := []byte{byte(c), 0, 0, 0, 0, 0, 0, 0, 0}
			h, length, _ := format.head(high, 0)
			form := headForm{kind: h.Kind, length: uint8(length), immediate: uint8(h.N), shift: uint8(72 - 8*length)}
			agrees := func(sample []byte) bool {
				h, _, err := format.head(sample, 0)
				return err == nil && h == Head{Kind: form.kind, N: form.number(mem.View(sample), 0)}
			}
			if h.Kind < Break && agrees(high) && agrees(low) {
				forms[format][c] = form
			}
		}
	}
	return forms
}()

// head is Head without the table. It also returns a Break, which Head refuses.
func (f Format) head(data []byte, i int) (Head, int, *fault.Error) {
	switch {
	case i >= len(data):
		return Head{}, i, f.Truncated(data)
	case f == CBOR:
		return cborHead(data, i)
	}
	return msgpackHead(data, i)
}

// bigEndian returns the size bytes at data[i] as a number.
func bigEndian(data []byte, i, size int) (n uint64, ok bool) {
	if i+8 <= len(data) {
		return binary.BigEndian.Uint64(data[i:]) >> (64 - 8*size), true
	}
	if i+size > len(data) {
		return 0, false
	}
	for _, c := range data[i : i+size] {
		n = n<<8 | uint64(c)
	}
	return n, true
}

// Truncated returns the error for data that ends inside an item. Only it has the offset len(data).
func (f Format) Truncated(data []byte) *fault.Error {
	if len(data) == 0 {
		return fault.At(0, fault.New(f.String(), fault.ErrSyntax, "empty input", "expected a value"))
	}
	return fault.At(len(data), fault.New(f.String(), fault.ErrSyntax, "unexpected end of input", "it is cut short, or a declared length is wrong"))
}

// Trailing returns the error for bytes after the one value of data, which ends at end.
func (f Format) Trailing(data []byte, end int) *fault.Error {
	return fault.At(end, fault.New(f.String(), fault.ErrSyntax, fmt.Sprintf("%d bytes after the value", len(data)-end),
		"a message is one value; read a sequence with a Decoder"))
}

func (f Format) malformed(i int, cause string) *fault.Error {
	return fault.At(i, fault.New(f.String(), fault.ErrSyntax, cause, "the data is damaged, or in another format"))
}
