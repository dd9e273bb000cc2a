// Package jsoniter is github.com/json-iterator/go as a codec.Codec.
package jsoniter

import (
	"io"

	library "github.com/json-iterator/go"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

var (
	compatible = with("jsoniter/compatible", library.ConfigCompatibleWithStandardLibrary)
	fastest    = with("jsoniter/fastest", library.ConfigFastest)
)

// Compatible returns the codec named "jsoniter/compatible".
func Compatible() codec.Codec { return compatible }

// Fastest returns the codec named "jsoniter/fastest", which cuts floats to six decimals.
func Fastest() codec.Codec { return fastest }

func with(name string, api library.API) *adapterutil.Codec {
	onto := func(dst []byte, v any) ([]byte, error) {
		stream := api.BorrowStream(nil)
		own := stream.Buffer()
		stream.SetBuffer(dst)
		stream.WriteVal(v)
		dst, err := stream.Buffer(), stream.Error
		stream.SetBuffer(own)
		api.ReturnStream(stream)
		return dst, err
	}
	return &adapterutil.Codec{
		ID: name, MediaType: mediatype.JSON,
		MarshalFunc: api.Marshal, AppendFunc: onto, UnmarshalFunc: api.Unmarshal,
		Streams: adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return api.NewEncoder(w).Encode(v) },
			Decode: func(r io.Reader, v any) error { return api.NewDecoder(r).Decode(v) },
		},
		WrapsNumbers: true,
	}
}
