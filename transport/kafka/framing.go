package kafka

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/marshalyard/yard/transport"
)

// ErrRegistryFraming is a cause for a record that does not decode, and that starts as a schema
// registry's serializer starts it: with a zero byte and a 4-byte schema id.
var ErrRegistryFraming = errors.New("the value has a schema registry's framing")

const registryPrefixSize = 5

// A framingError keeps the codec's error for errors.Is, but not its words, which can only guess at the prefix.
type framingError struct {
	schemaID uint32
	cause    error
}

func (e *framingError) Error() string {
	return fmt.Sprintf("%v (0x00, then the schema id %d): produce plain values, or give a codec that takes the framing off",
		ErrRegistryFraming, e.schemaID)
}

func (e *framingError) Unwrap() []error { return []error{ErrRegistryFraming, e.cause} }

// nameFraming returns the error from decoding a value, with the framing as its cause if the value has that.
func nameFraming(value []byte, err error) error {
	unusable, ok := errors.AsType[*transport.MessageError](err)
	if !ok || len(value) < registryPrefixSize || value[0] != 0 || errors.Is(err, transport.ErrTooLarge) {
		return err
	}
	// Big-endian UTF-16 starts with a zero too. As an id, it would be over 16 million.
	looksLikeUTF16 := value[1] != 0 && value[2] == 0
	if looksLikeUTF16 {
		return err
	}
	cause := &framingError{schemaID: binary.BigEndian.Uint32(value[1:]), cause: unusable.Err}
	return &transport.MessageError{ContentType: unusable.ContentType, Err: cause}
}
