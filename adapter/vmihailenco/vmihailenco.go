// Package vmihailenco is github.com/vmihailenco/msgpack as a codec.Codec.
package vmihailenco

import (
	"bytes"
	"sync"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

const name = "vmihailenco/msgpack"

var shared = &adapterutil.Codec{
	ID: name, MediaType: mediatype.MsgPack,
	AppendFunc: adapterutil.Buffered(func(b *bytes.Buffer) func(any) error {
		encoder := msgpack.NewEncoder(b)
		encoder.SetCustomStructTag("json")
		encoder.UseCompactInts(true)
		return encoder.Encode
	}),
	UnmarshalFunc: decode,
	WrapsNumbers:  true,
}

// Codec returns the codec named "vmihailenco/msgpack". It follows json tags, and refuses
// bytes after the value. Times come back in the local zone.
func Codec() codec.Codec { return shared }

type reader struct {
	bytes.Reader
	decoder *msgpack.Decoder
}

var readers = sync.Pool{New: func() any {
	r := new(reader)
	r.decoder = msgpack.NewDecoder(&r.Reader)
	r.decoder.SetCustomStructTag("json")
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
