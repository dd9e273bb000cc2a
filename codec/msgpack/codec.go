// Package msgpack encodes Go values as MessagePack, with its timestamp extension.
//
//	data, err := msgpack.Marshal(&order)
//	err = msgpack.Unmarshal(data, &order)
//
// A struct means what it does to encoding/json; see package codec.
package msgpack

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/binengine"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// A Codec is MessagePack with a set of options. It implements codec.Codec, and is safe for concurrent use.
type Codec struct {
	engine *binengine.Engine
	limits codec.Limits
}

// New returns a codec with the options, or an error if they make no sense.
func New(options codec.Options) (*Codec, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	return &Codec{binengine.New(binwire.MsgPack, options, newRawMessage), options.Limits}, nil
}

var plain, _ = New(codec.Options{})

// Default returns the codec behind the package's functions.
func Default() *Codec { return plain }

// Marshal returns the encoding of v.
func Marshal(v any) ([]byte, error) { return plain.Marshal(v) }

// Append adds the encoding of v to dst, whose spare capacity it may use as scratch.
// On an error it returns dst as it was.
func Append(dst []byte, v any) ([]byte, error) { return plain.engine.Append(dst, v) }

// Unmarshal decodes data, which must be exactly one value, into what v points at.
// Nothing in the result shares memory with data.
func Unmarshal(data []byte, v any) error { return plain.engine.Unmarshal(data, v) }

// Name returns "yard/msgpack".
func (*Codec) Name() string { return "yard/msgpack" }

// ContentType returns "application/msgpack".
func (*Codec) ContentType() string { return mediatype.MsgPack }

// Marshal is the package's function with c's options.
func (c *Codec) Marshal(v any) ([]byte, error) { return engine.Marshal(c.engine.Append, v) }

// Append is the package's function with c's options.
func (c *Codec) Append(dst []byte, v any) ([]byte, error) { return c.engine.Append(dst, v) }

// Unmarshal is the package's function with c's options.
func (c *Codec) Unmarshal(data []byte, v any) error { return c.engine.Unmarshal(data, v) }
