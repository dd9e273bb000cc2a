// Package msgpack replaces github.com/vmihailenco/msgpack/v5 by a change of import.
//
//	data, err := msgpack.Marshal(&order)
//	err = msgpack.Unmarshal(data, &order)
//
// It writes the bytes that the library writes, apart from the order of a map, and reads the values that it reads.
// So programs on either can share stored data. A field's msgpack tag counts, with the options omitempty, alias,
// inline, noinline and as_array. As in that library, json tags are ignored unless Options say otherwise.
//
// Unlike the library, it refuses an integer that does not fit and bytes after the value, and no input can kill the process.
// A type with EncodeMsgpack or DecodeMsgpack is refused, since those methods need the library's own coder.
//
// An error is a *codec.Error. The functions are safe for concurrent use.
package msgpack

import (
	"fmt"
	"io"

	"github.com/marshalyard/yard/codec"
	own "github.com/marshalyard/yard/codec/msgpack"
	"github.com/marshalyard/yard/internal/engine/binengine"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Marshaler has the method MarshalMsgpack() ([]byte, error), which returns one encoded value.
type Marshaler = typeinfo.MsgPackMarshaler

// An Unmarshaler has the method UnmarshalMsgpack([]byte) error, which is given a copy of one encoded value.
type Unmarshaler = typeinfo.MsgPackUnmarshaler

// A RawMessage is one encoded value.
type RawMessage = own.RawMessage

// Options are the library's two common settings. The zero value is its default.
type Options struct {
	// CustomStructTag is "json" to read the json tag of a field that has no msgpack tag, or is empty.
	CustomStructTag string
	// UseCompactInts writes every integer in the fewest bytes. Without it only int and uint are, and an int64 always takes nine.
	UseCompactInts bool
}

var (
	shared = binengine.NewVmihailenco(0)
	// codecs has a codec for each of the valid options.
	codecs = map[Options]*binengine.Codec{
		{}:                        shared,
		{CustomStructTag: "json"}: binengine.NewVmihailenco(typeinfo.WithJSONTags),
		{UseCompactInts: true}:    binengine.NewVmihailenco(typeinfo.WithCompactInts),
		{CustomStructTag: "json", UseCompactInts: true}: binengine.NewVmihailenco(typeinfo.WithJSONTags | typeinfo.WithCompactInts),
	}
)

// New returns a codec with the options, or an error if they name a tag other than json.
func New(options Options) (codec.Codec, error) {
	if options.CustomStructTag == "msgpack" {
		options.CustomStructTag = "" // That tag is always read.
	}
	c, ok := codecs[options]
	if !ok {
		return nil, fmt.Errorf(`msgpack: the struct tag %q is not supported: use "json", or give the fields msgpack tags`, options.CustomStructTag)
	}
	return c, nil
}

// Codec returns the package's functions as a codec named "yard/compat-msgpack".
func Codec() codec.Codec { return shared }

// Marshal returns the encoding of v.
func Marshal(v any) ([]byte, error) { return shared.Marshal(v) }

// Append adds the encoding of v to dst, whose spare capacity it may use as scratch.
// On an error it returns dst as it was.
func Append(dst []byte, v any) ([]byte, error) { return shared.Append(dst, v) }

// Unmarshal decodes data, which must be exactly one value, into what v points at.
// Nothing in the result shares memory with data. If data is empty it returns io.EOF, as the library does.
func Unmarshal(data []byte, v any) error {
	if len(data) == 0 {
		return io.EOF
	}
	return shared.Unmarshal(data, v)
}
