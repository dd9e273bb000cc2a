package cbor

import (
	"fmt"

	own "github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A Marshaler has the method MarshalCBOR() ([]byte, error), which returns one encoded value.
type Marshaler = typeinfo.CBORMarshaler

// An Unmarshaler has the method UnmarshalCBOR([]byte) error, which is given a copy of one encoded value.
type Unmarshaler = typeinfo.CBORUnmarshaler

// A Tag is a tag's number and its decoded content. An interface gets one for any tag but a time or a bignum.
// The zero Tag is written as null.
type Tag struct {
	Number  uint64
	Content any
}

// A RawMessage is one encoded value.
type RawMessage = own.RawMessage

// A RawTag is a tag's number and its encoded content. The zero RawTag is written as null.
type RawTag struct {
	Number  uint64
	Content RawMessage
}

// MarshalCBOR returns the tag, with null for content that is empty.
func (t RawTag) MarshalCBOR() ([]byte, error) {
	content, err := t.Content.MarshalCBOR()
	if t.Number == 0 && len(t.Content) == 0 {
		return content, err
	}
	return append(binwire.CBOR.AppendHead(nil, binwire.Tag, t.Number), content...), err
}

// UnmarshalCBOR sets *t from a tagged value. Null leaves it as it is.
func (t *RawTag) UnmarshalCBOR(data []byte) error {
	h, next, err := headOf(data)
	switch {
	case err != nil || h.IsNull():
		return err
	case h.Kind != binwire.Tag:
		return mismatch(h, "RawTag")
	}
	t.Number = h.N
	return t.Content.UnmarshalCBOR(data[next:])
}

// A ByteString is a byte string that can be a map's key. A map in an interface gets one for such a key.
type ByteString string

// Bytes returns a copy of the bytes.
func (s ByteString) Bytes() []byte { return []byte(s) }

// MarshalCBOR returns s as a byte string.
func (s ByteString) MarshalCBOR() ([]byte, error) {
	return binwire.CBOR.AppendBytes(nil, s.Bytes()), nil
}

// UnmarshalCBOR sets *s from a byte string. Null makes it empty.
func (s *ByteString) UnmarshalCBOR(data []byte) error {
	h, _, err := headOf(data)
	switch {
	case err != nil:
		return err
	case h.Kind != binwire.Bytes && !h.IsNull():
		return mismatch(h, "ByteString")
	}
	var content []byte
	err = Unmarshal(data, &content)
	*s = ByteString(content)
	return err
}

// A SimpleValue is one of CBOR's simple values. Those from 20 to 23 are false, true, null and undefined.
// An interface gets one for any of the others.
type SimpleValue uint8

// MarshalCBOR returns the simple value, or an error for the reserved ones from 24 to 31.
func (v SimpleValue) MarshalCBOR() ([]byte, error) {
	if v >= 24 && v < 32 {
		return nil, fault.New("cbor", fault.ErrUnsupported, fmt.Sprintf("the simple value %d", v), "24 to 31 are reserved")
	}
	return binwire.CBOR.AppendHead(nil, binwire.Float, uint64(v)), nil // The floats share their major type.
}

// UnmarshalCBOR sets *v from a simple value.
func (v *SimpleValue) UnmarshalCBOR(data []byte) error {
	h, _, err := headOf(data)
	switch {
	case err != nil:
		return err
	case h.Kind == binwire.Simple:
		*v = SimpleValue(h.N)
	case h.Kind == binwire.Bool || h.Kind == binwire.Null:
		*v = SimpleValue(data[0] & 31)
	default:
		return mismatch(h, "SimpleValue")
	}
	return nil
}

// headOf checks that data is one value, and returns its head and where that ends.
func headOf(data []byte) (binwire.Head, int, error) {
	h, next, _ := binwire.CBOR.Head(data, 0)
	return h, next, Wellformed(data)
}

func mismatch(h binwire.Head, target string) error {
	return fault.New("cbor", fault.ErrKind, "cannot decode "+h.Describe()+" into cbor."+target, "")
}
