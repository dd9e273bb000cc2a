// Package cbor replaces github.com/fxamacker/cbor/v2, in its default configuration, by a change of import.
//
//	data, err := cbor.Marshal(&order)
//	err = cbor.Unmarshal(data, &order)
//
// It writes the bytes that the library writes, apart from the order of a map, and reads the values that it reads.
// So programs on either can share stored data. A field's cbor tag counts, or else its json tag, with the options
// keyasint, toarray, omitempty and omitzero. As in that library, a time.Time is written in whole seconds, and text
// and JSON marshalers are ignored. Package codec/cbor keeps both.
//
// An error is a *codec.Error. The functions are safe for concurrent use.
package cbor

import (
	"io"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine/binengine"
	"github.com/marshalyard/yard/internal/engine/stream"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

var shared = binengine.NewFxamacker(binengine.CBORTypes{
	Tag:         func(number uint64, content any) any { return Tag{number, content} },
	SimpleValue: func(value uint8) any { return SimpleValue(value) },
	ByteString:  func(text string) any { return ByteString(text) },
})

// Codec returns the package's functions as a codec named "yard/compat-cbor".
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

// UnmarshalFirst is Unmarshal for the first value in data. It returns the bytes after that, or nil with an error.
func UnmarshalFirst(data []byte, v any) (rest []byte, err error) {
	if len(data) == 0 {
		return nil, io.EOF
	}
	end, malformed := binwire.CBOR.Skip(data, 0, fault.MaxDepth, fault.MaxDepth)
	if malformed != nil {
		return nil, malformed
	}
	if err := Unmarshal(data[:end], v); err != nil {
		return nil, err
	}
	return data[end:], nil
}

// Wellformed returns an error unless data is exactly one value, whose strings are UTF-8.
func Wellformed(data []byte) error {
	if err := binwire.CBOR.Check(data); err != nil {
		return err
	}
	return nil
}

// An Encoder writes one value after another. Its Encode(v) makes one Write for each value.
type Encoder = stream.Encoder

// A Decoder reads one value after another. Its Decode(v) returns io.EOF at the end.
type Decoder = stream.Decoder

// NewEncoder returns an Encoder that writes to w.
func NewEncoder(w io.Writer) *Encoder { return stream.NewEncoder(w, shared) }

// NewDecoder returns a Decoder that reads from r, perhaps past the values asked for.
func NewDecoder(r io.Reader) *Decoder {
	return stream.NewItemDecoder(r, binwire.CBOR, shared, codec.Limits{})
}
