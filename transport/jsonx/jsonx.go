// Package jsonx gives a JSON codec, or a switch, the calls and the errors of encoding/json.
// That is what a web framework or a database driver expects of its JSON library:
//
//	json, err := jsonx.New(goccy.Codec())
//	err = json.NewDecoder(r.Body).Decode(&order)
//
// What a codec writes, what it accepts and the values that it reads are its own. Where both it and encoding/json fail, the
// error is the one that encoding/json returns. docs/frameworks.md has the details, and a recipe for each framework.
package jsonx

import (
	"errors"
	"fmt"
	"io"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/codec/json"
	compat "github.com/marshalyard/yard/compat/json"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/trust"
)

// A Library has the functions of encoding/json that frameworks call. It is safe for concurrent use.
type Library interface {
	// Name is the name of the codec behind it, such as "encoding/json".
	Name() string
	Marshal(v any) ([]byte, error)
	MarshalIndent(v any, prefix, indent string) ([]byte, error)
	Unmarshal(data []byte, v any) error
	NewEncoder(w io.Writer) Encoder
	NewDecoder(r io.Reader) Decoder
}

// An Encoder has these methods of encoding/json's. It is not safe for concurrent use.
type Encoder interface {
	Encode(v any) error
	SetEscapeHTML(on bool)
}

// A Decoder has these methods of encoding/json's. It is not safe for concurrent use.
type Decoder interface {
	Decode(v any) error
	UseNumber()
	DisallowUnknownFields()
}

// Yard returns compat/json, which is encoding/json on yard's engine.
func Yard() Library { return dropIn{} }

// Standard returns encoding/json itself.
func Standard() Library { return standard{} }

// New returns the library for a codec, or an error if the codec's format is not JSON.
// A third-party codec gets a codec.Guard.
func New(c codec.Codec) (Library, error) {
	switch {
	case c == nil:
		return nil, errors.New("jsonx: the codec is nil")
	case mediatype.Format(c.ContentType()) != mediatype.JSON:
		return nil, fmt.Errorf("jsonx: %s writes %s: use a codec for %s", c.Name(), c.ContentType(), mediatype.JSON)
	}
	return libraryOf(c), nil
}

// libraryOf uses a codec's own Encoder and Decoder if it knows them, and otherwise builds them on Append and Unmarshal.
func libraryOf(c codec.Codec) Library {
	switch c := c.(type) {
	case trust.Observer:
		return &recorded{Library: libraryOf(c.Observed()), observer: c}
	case *json.Codec:
		return strict{c}
	}
	switch c {
	case compat.Codec():
		return Yard()
	case stdjson.Codec():
		return Standard()
	}
	return built{newForeign(c)}
}
