package cbor

import (
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A Marshaler has the method MarshalCBOR() ([]byte, error), which returns one encoded value.
type Marshaler = typeinfo.CBORMarshaler

// An Unmarshaler has the method UnmarshalCBOR([]byte) error, which is given a copy of one encoded value.
type Unmarshaler = typeinfo.CBORUnmarshaler

// A RawMessage is one encoded value. It is also what an interface gets for
// a tag or simple value that has no Go type, so that encoding it again loses nothing.
type RawMessage []byte

func newRawMessage(data []byte) any { return RawMessage(data) }

// MarshalCBOR returns m, or null if m is empty.
func (m RawMessage) MarshalCBOR() ([]byte, error) {
	if len(m) == 0 {
		return []byte{binwire.CBOR.Null()}, nil
	}
	return m, nil
}

// UnmarshalCBOR sets *m to a copy of data.
func (m *RawMessage) UnmarshalCBOR(data []byte) error {
	*m = append(RawMessage(nil), data...)
	return nil
}
