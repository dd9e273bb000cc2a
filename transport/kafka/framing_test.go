package kafka

import (
	"errors"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	"github.com/marshalyard/yard/transport"
	"github.com/marshalyard/yard/transport/internal/envelope"
)

func decodeWith[T any](t *testing.T, with codec.Codec, r *kgo.Record) error {
	options, err := envelope.Resolve(transport.Options{Codecs: transport.Use(with)})
	check(t, err)
	c := consumer[T]{options: options}
	return c.decode(r, new(T))
}

func TestASchemaRegistrysFramingIsNamedInEveryFormat(t *testing.T) {
	type order struct {
		ID int `yard:"1"`
	}
	for _, c := range []codec.Codec{json.Default(), cbor.Default(), msgpack.Default(), protobuf.Default()} {
		value, err := c.Append([]byte{0, 0, 1, 0x86, 0xA1}, &order{ID: 7})
		check(t, err)
		for _, err := range []error{
			decodeWith[order](t, c, &kgo.Record{Value: value}),
			decodeWith[int](t, c, &kgo.Record{Value: value}), // In CBOR and MessagePack, the first byte is a whole number.
			decodeWith[order](t, c, &kgo.Record{Value: value, Headers: []kgo.RecordHeader{{Key: ContentTypeHeader, Value: []byte("avro/binary")}}}),
		} {
			_, isBadRecord := errors.AsType[*transport.MessageError](err)
			if !isBadRecord || !errors.Is(err, ErrRegistryFraming) || !strings.Contains(err.Error(), "schema id 100001") || strings.Contains(err.Error(), "UTF-16") {
				t.Errorf("%s: %v", c.Name(), err)
			}
		}
	}
}

func TestOtherBadValuesAreNotBlamedOnARegistry(t *testing.T) {
	for _, value := range []string{"\x00[\x001\x00]", "\x00\x00\x00\x01", "[1,2,"} {
		if err := decodeWith[[]int](t, json.Default(), &kgo.Record{Value: []byte(value)}); err == nil || errors.Is(err, ErrRegistryFraming) {
			t.Errorf("%q: %v", value, err)
		}
	}
}

func TestAVersionHeaderOfOneIsRead(t *testing.T) {
	headers := []kgo.RecordHeader{{Key: "yard-version", Value: []byte("1")}, {Key: "content-type", Value: []byte("application/json")}}
	check(t, decodeWith[int](t, json.Default(), &kgo.Record{Value: []byte("7"), Headers: headers}))
}
