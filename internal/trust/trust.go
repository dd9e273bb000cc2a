// Package trust knows how far a codec can be trusted with bad input. yard's own check their input themselves.
package trust

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/cbor"
	"github.com/marshalyard/yard/codec/json"
	"github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/codec/protobuf"
	compatjson "github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/base/protomsg"
	"github.com/marshalyard/yard/internal/engine/binengine"
	"github.com/marshalyard/yard/internal/engine/pbengine"
)

// An Observer is a wrapper that changes nothing of what its codec does, and so is trusted just as far. Package capture's is one.
// It is handed out as an interface that lacks these methods, so a wrapper around it does not implement them.
type Observer interface {
	// Observed returns the codec inside.
	Observed() codec.Codec
	// Observing returns the same wrapper around another codec.
	Observing(c codec.Codec) codec.Codec
	// Observe tells the wrapper of a successful call that did not pass through it.
	Observe(v any, data []byte, decoded bool)
}

// IsStrict reports whether c is one of the codecs under codec/, which enforce the rules in yard tags.
// It goes by the type, since a wrapper around such a codec has its methods and its name.
func IsStrict(c codec.Codec) bool {
	switch c := c.(type) {
	case Observer:
		return IsStrict(c.Observed())
	case *json.Codec, *cbor.Codec, *msgpack.Codec, *protobuf.Codec, *pbengine.InOrderCodec:
		return true
	}
	return false
}

// Guarded is codec.Guard, unless c is one of yard's own and the limits are the defaults.
func Guarded(c codec.Codec, limits codec.Limits) codec.Codec {
	if observer, ok := c.(Observer); ok {
		// The guard goes inside, so that the values with which it tries the codec out are not observed.
		return observer.Observing(Guarded(observer.Observed(), limits))
	}
	_, isDropIn := c.(*binengine.Codec)
	forMessages, isForMessages := c.(protomsg.OwnCodec)
	switch {
	case limits != codec.Limits{}:
		return codec.Guard(c, limits)
	case isDropIn || c == compatjson.Codec() || IsStrict(c):
		return c
	case isForMessages:
		return &partlyGuarded{Codec: c, own: forMessages, guarded: codec.Guard(c, limits)}
	}
	return codec.Guard(c, limits)
}

// A partlyGuarded codec is one of yard's own for messages. It has a guard only for encoding what it leaves to protobuf-go.
type partlyGuarded struct {
	codec.Codec
	own     protomsg.OwnCodec
	guarded codec.Codec
}

func (c *partlyGuarded) Marshal(v any) ([]byte, error) { return c.encoderOf(v).Marshal(v) }

func (c *partlyGuarded) Append(dst []byte, v any) ([]byte, error) {
	return c.encoderOf(v).Append(dst, v)
}

func (c *partlyGuarded) encoderOf(v any) codec.Codec {
	if c.own.HandsToProtobufGo(v) {
		return c.guarded
	}
	return c.Codec
}

// WrapsNumbers reports whether c is known to decode a number that does not fit its field as another number.
func WrapsNumbers(c codec.Codec) bool {
	if observer, ok := c.(Observer); ok {
		return WrapsNumbers(observer.Observed())
	}
	adapter, ok := c.(*adapterutil.Codec)
	return ok && adapter.WrapsNumbers
}

// MessageReferee is Referee for Protobuf messages: it returns protobuf-go, with each of its errors as a refusal. It returns nil
// for a format that is not one of Protobuf's. Its values must be those for which protomsg.Is is true.
func MessageReferee(format string) codec.Codec {
	if !mediatype.IsForMessages(format) {
		return nil
	}
	const name = "protobuf-go"
	refusal := func(err error) error {
		if err == nil {
			return nil
		}
		return fault.New(name, fault.ErrUnsupported, err.Error(), "")
	}
	return &adapterutil.Codec{
		ID: name, MediaType: format,
		AppendFunc: func(dst []byte, v any) ([]byte, error) {
			data, err := protomsg.Registered.Marshal(format, v)
			return append(dst, data...), refusal(err)
		},
		UnmarshalFunc: func(data []byte, v any) error { return refusal(protomsg.Registered.Unmarshal(format, data, v)) },
	}
}

// Referee returns yard's own codec for a result of mediatype.Format, or nil if there is none.
func Referee(format string) codec.Codec {
	switch format {
	case mediatype.JSON:
		return json.Default()
	case mediatype.CBOR:
		return cbor.Default()
	case mediatype.MsgPack:
		return msgpack.Default()
	case mediatype.Protobuf:
		return protobuf.Default()
	}
	return nil
}
