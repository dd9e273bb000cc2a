// Package defaults has the libraries whose adapters set options, with none of those options. That is
// how most programs run them. A measuring program that imports this package can use one as its baseline.
package defaults

import (
	"bytes"
	"io"

	"github.com/fxamacker/cbor/v2"
	"github.com/go-json-experiment/json"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/worker"
)

// Codecs has the libraries, each under the name of its adapter.
var Codecs = []*adapterutil.Codec{
	{
		ID: "json/v2", MediaType: mediatype.JSON,
		MarshalFunc: func(v any) ([]byte, error) { return json.Marshal(v) },
		AppendFunc: adapterutil.Buffered(func(b *bytes.Buffer) func(any) error {
			return func(v any) error { return json.MarshalWrite(b, v) }
		}),
		UnmarshalFunc: func(data []byte, v any) error { return json.Unmarshal(data, v) },
		Streams: adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return json.MarshalWrite(w, v) },
			Decode: func(r io.Reader, v any) error { return json.UnmarshalRead(r, v) },
		},
	},
	{
		ID: "fxamacker/cbor", MediaType: mediatype.CBOR,
		MarshalFunc: cbor.Marshal,
		AppendFunc: adapterutil.Buffered(func(b *bytes.Buffer) func(any) error {
			return func(v any) error { return cbor.MarshalToBuffer(v, b) }
		}),
		UnmarshalFunc: cbor.Unmarshal,
		Streams: adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return cbor.NewEncoder(w).Encode(v) },
			Decode: func(r io.Reader, v any) error { return cbor.NewDecoder(r).Decode(v) },
		},
	},
	{
		ID: "vmihailenco/msgpack", MediaType: mediatype.MsgPack,
		MarshalFunc:   msgpack.Marshal,
		AppendFunc:    adapterutil.Buffered(func(b *bytes.Buffer) func(any) error { return msgpack.NewEncoder(b).Encode }),
		UnmarshalFunc: msgpack.Unmarshal,
		Streams: adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return msgpack.NewEncoder(w).Encode(v) },
			Decode: func(r io.Reader, v any) error { return msgpack.NewDecoder(r).Decode(v) },
		},
	},
}

func init() {
	for _, c := range Codecs {
		worker.Defaults[c.Name()] = c
	}
}
