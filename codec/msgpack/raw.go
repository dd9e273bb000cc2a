package msgpack

import (
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A Marshaler has the method MarshalMsgpack() ([]byte, error), which returns one encoded value.
type Marshaler = typeinfo.MsgPackMarshaler

// An Unmarshaler has the method UnmarshalMsgpack([]byte) error, which is given a copy of one encoded value.
type Unmarshaler = typeinfo.MsgPackUnmarshaler

// A RawMessage is one encoded value. It is also what an interface gets for
// an extension value that has no Go type, so that encoding it again loses nothing.
type RawMessage []byte

func newRawMessage(data []byte) any { return RawMessage(data) }

// MarshalMsgpack returns m, or null if m is empty.
func (m RawMessage) MarshalMsgpack() ([]byte, error) {
	if len(m) == 0 {
		return []byte{binwire.MsgPack.Null()}, nil
	}
	return m, nil
}

// UnmarshalMsgpack sets *m to a copy of data.
func (m *RawMessage) UnmarshalMsgpack(data []byte) error {
	*m = append(RawMessage(nil), data...)
	return nil
}
