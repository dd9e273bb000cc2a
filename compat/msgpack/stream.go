package msgpack

import (
	"io"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/engine/stream"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// settings are the options of an Encoder or a Decoder, which can change between values.
type settings struct {
	options Options
	codec   codec.Codec
	err     error // It says why the options have no codec.
}

func (s *settings) update() { s.codec, s.err = New(s.options) }

func (s *settings) Append(dst []byte, v any) ([]byte, error) { return s.codec.Append(dst, v) }

func (s *settings) Unmarshal(data []byte, v any) error { return s.codec.Unmarshal(data, v) }

// An Encoder writes one value after another. It is not safe for concurrent use.
type Encoder struct {
	settings settings
	values   *stream.Encoder
}

// NewEncoder returns an Encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder {
	e := new(Encoder)
	e.Reset(w)
	return e
}

// Reset makes e a new Encoder that writes to w, with the default settings.
func (e *Encoder) Reset(w io.Writer) {
	e.settings = settings{codec: shared}
	e.values = stream.NewEncoder(w, &e.settings)
}

// SetCustomStructTag sets Options.CustomStructTag. With any tag but "json", Encode returns an error.
func (e *Encoder) SetCustomStructTag(tag string) {
	e.settings.options.CustomStructTag = tag
	e.settings.update()
}

// UseCompactInts sets Options.UseCompactInts.
func (e *Encoder) UseCompactInts(on bool) {
	e.settings.options.UseCompactInts = on
	e.settings.update()
}

// Encode writes v in one Write. A value that cannot be encoded writes nothing.
func (e *Encoder) Encode(v any) error {
	if e.settings.err != nil {
		return e.settings.err
	}
	return e.values.Encode(v)
}

// A Decoder reads one value after another. It is not safe for concurrent use.
type Decoder struct {
	settings settings
	values   *stream.Decoder
}

// NewDecoder returns a Decoder that reads from r, perhaps past the values asked for.
func NewDecoder(r io.Reader) *Decoder {
	d := new(Decoder)
	d.Reset(r)
	return d
}

// Reset makes d a new Decoder that reads from r, with the default settings.
func (d *Decoder) Reset(r io.Reader) {
	d.settings = settings{codec: shared}
	d.values = stream.NewItemDecoder(r, binwire.MsgPack, &d.settings, codec.Limits{})
}

// SetCustomStructTag sets Options.CustomStructTag. With any tag but "json", Decode returns an error.
func (d *Decoder) SetCustomStructTag(tag string) {
	d.settings.options.CustomStructTag = tag
	d.settings.update()
}

// Decode reads the next value into what v points at, and returns io.EOF if there is none.
func (d *Decoder) Decode(v any) error {
	if d.settings.err != nil {
		return d.settings.err
	}
	return d.values.Decode(v)
}
