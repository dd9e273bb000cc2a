package binengine

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// CBORTypes makes the values of compat/cbor that an interface can be given.
type CBORTypes struct {
	Tag         func(number uint64, content any) any
	SimpleValue func(uint8) any
	ByteString  func(string) any
}

// A Codec is an engine that follows another library, as a codec.Codec.
type Codec struct {
	*Engine
	name, contentType string
}

// NewFxamacker returns the codec that follows fxamacker/cbor.
func NewFxamacker(types CBORTypes) *Codec {
	x := New(binwire.CBOR, codec.Options{}, nil)
	x.dialect, x.cborTypes = typeinfo.Fxamacker, types
	return &Codec{x, "yard/compat-cbor", mediatype.CBOR}
}

// NewVmihailenco returns the codec that follows vmihailenco/msgpack, with the settings that typeinfo has for that dialect.
func NewVmihailenco(settings typeinfo.Dialect) *Codec {
	x := New(binwire.MsgPack, codec.Options{}, nil)
	x.dialect = typeinfo.Vmihailenco | settings
	return &Codec{x, "yard/compat-msgpack", mediatype.MsgPack}
}

// Name returns the codec's name.
func (c *Codec) Name() string { return c.name }

// ContentType returns the format's media type.
func (c *Codec) ContentType() string { return c.contentType }

// Marshal returns the encoding of v in new memory.
func (c *Codec) Marshal(v any) ([]byte, error) { return engine.Marshal(c.Append, v) }
