// Package json has the API, the bytes and the values of encoding/json, with limits, options and yard tags.
//
//	data, err := json.Marshal(&order)
//	err = json.Unmarshal(data, &order)
//
// Its errors are *codec.Error values that wrap encoding/json's, so find those with
// errors.As and not with a type assertion. docs/codecs.md lists the other differences.
// For an exact replacement of encoding/json, import compat/json.
package json

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
)

// A Codec is JSON with a set of options. It implements codec.Codec, and is safe for concurrent use.
type Codec struct {
	engine  *jsonengine.Options
	rawHTML *jsonengine.Options // These are the same options, for an Encoder that does not escape HTML.
	limits  codec.Limits
}

// New returns a codec with the options, or an error if they make no sense.
func New(options codec.Options) (*Codec, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	return &Codec{
		engine:  &jsonengine.Options{Options: options},
		rawHTML: &jsonengine.Options{Options: options, RawHTML: true},
		limits:  options.Limits,
	}, nil
}

var plain, _ = New(codec.Options{})

// Default returns the codec behind the package's functions.
func Default() *Codec { return plain }

// Marshal returns the encoding of v.
func Marshal(v any) ([]byte, error) { return plain.Marshal(v) }

// Append adds the encoding of v to dst, whose spare capacity it may use as scratch.
// On an error it returns dst as it was.
func Append(dst []byte, v any) ([]byte, error) { return plain.engine.Append(dst, v) }

// Unmarshal decodes data, which must be exactly one value, into what v points at.
// Nothing in the result shares memory with data.
func Unmarshal(data []byte, v any) error { return plain.engine.Unmarshal(data, v) }

// Name returns "yard/json".
func (*Codec) Name() string { return "yard/json" }

// ContentType returns "application/json".
func (*Codec) ContentType() string { return mediatype.JSON }

// Marshal is the package's function with c's options.
func (c *Codec) Marshal(v any) ([]byte, error) { return engine.Marshal(c.engine.Append, v) }

// Append is the package's function with c's options.
func (c *Codec) Append(dst []byte, v any) ([]byte, error) { return c.engine.Append(dst, v) }

// Unmarshal is the package's function with c's options.
func (c *Codec) Unmarshal(data []byte, v any) error { return c.engine.Unmarshal(data, v) }
