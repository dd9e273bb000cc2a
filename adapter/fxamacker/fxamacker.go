// Package fxamacker is github.com/fxamacker/cbor as a codec.Codec.
package fxamacker

import (
	"bytes"
	"io"
	"math"
	"reflect"

	"github.com/fxamacker/cbor/v2"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

var (
	encoding = must(cbor.EncOptions{
		Time: cbor.TimeRFC3339Nano, TimeTag: cbor.EncTagRequired, OmitEmpty: cbor.OmitEmptyGoValue,
		// With a transcoder it decodes through UnmarshalJSON, even what MarshalBinary wrote.
		BinaryMarshaler:         cbor.BinaryMarshalerNone,
		TextMarshaler:           cbor.TextMarshalerTextString,
		JSONMarshalerTranscoder: transcoder{dom.ParseJSON, dom.Value.AppendCBOR},
	}.UserBufferEncMode())
	decoding = must(cbor.DecOptions{
		MaxNestedLevels: codec.MaxDepth, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
		DefaultMapType: reflect.TypeFor[map[string]any](), TextUnmarshaler: cbor.TextUnmarshalerTextString,
		JSONUnmarshalerTranscoder: transcoder{dom.ParseCBOR, dom.Value.AppendJSON},
	}.DecMode())
)

var shared = &adapterutil.Codec{
	ID: "fxamacker/cbor", MediaType: mediatype.CBOR,
	MarshalFunc: encoding.Marshal,
	AppendFunc: adapterutil.Buffered(func(b *bytes.Buffer) func(any) error {
		return func(v any) error { return encoding.MarshalToBuffer(v, b) }
	}),
	UnmarshalFunc: decoding.Unmarshal,
	Streams: adapterutil.Streams{
		Encode: func(w io.Writer, v any) error { return encoding.NewEncoder(w).Encode(v) },
		Decode: func(r io.Reader, v any) error { return decoding.NewDecoder(r).Decode(v) },
	},
}

// Codec returns the codec named "fxamacker/cbor". Unlike the library's defaults, it keeps
// a time's fraction and offset, honours text and JSON marshalers, and reads back
// whatever it writes.
func Codec() codec.Codec { return shared }

func must[Mode any](mode Mode, err error) Mode {
	if err != nil {
		panic(err) // The options are constant, so no input can cause this.
	}
	return mode
}

var arenas arena.Pool

// A transcoder carries a type that has only JSON methods. The library has none of its own.
type transcoder struct {
	parse func(*arena.Arena, []byte) (dom.Value, error)
	write func(dom.Value, []byte) ([]byte, error)
}

func (t transcoder) Transcode(w io.Writer, r io.Reader) error {
	data, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	a := arenas.Get()
	defer a.Release() //nolint:errcheck // It fails only for a second release.
	v, err := t.parse(a, data)
	if err != nil {
		return err
	}
	if data, err = t.write(v, nil); err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}
