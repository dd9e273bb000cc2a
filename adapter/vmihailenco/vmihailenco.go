// Package vmihailenco is github.com/vmihailenco/msgpack as a codec.Codec.
package vmihailenco

import (
	"bytes"
	"io"
	"sync"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

const name = "vmihailenco/msgpack"

var shared = &adapterutil.Codec{
	ID: name, MediaType: mediatype.MsgPack,
	AppendFunc:    adapterutil.Buffered(func(b *bytes.Buffer) func(any) error { return newEncoder(b).Encode }),
	UnmarshalFunc: decode,
	Streams: adapterutil.Streams{
		Encode: func(w io.Writer, v any) error { return newEncoder(w).Encode(v) },
		Decode: func(r io.Reader, v any) error { return newDecoder(r).Decode(v) },
	},
	WrapsNumbers: true,
}

// Codec returns the codec named "vmihailenco/msgpack". It follows json tags, and refuses
// bytes after the value. Times come back in the local zone.
func Codec() codec.Codec { return shared }

func newEncoder(w io.Writer) *msgpack.Encoder {
	encoder := msgpack.NewEncoder(w)
	encoder.SetCustomStructTag("json")
	encoder.UseCompactInts(true)
	return encoder
}

func newDecoder(r io.Reader) *msgpack.Decoder {
	decoder := msgpack.NewDecoder(r)
	decoder.SetCustomStructTag("json")
	return decoder
}

type reader struct {
	bytes.Reader
	decoder *msgpack.Decoder
}

var readers = sync.Pool{New: func() any {
	r := new(reader)
	r.decoder = newDecoder(&r.Reader)
	return r
}}

func decode(data []byte, v any) error {
	r := readers.Get().(*reader)
	r.Reset(data)
	if err := r.decoder.Decode(v); err != nil {
		return err
	}
	left := r.Len()
	r.Reset(nil)
	readers.Put(r)
	return adapterutil.Leftover(name, data, left)
}
