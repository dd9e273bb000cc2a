// Package stdjson is encoding/json as a codec.Codec.
package stdjson

import (
	"encoding/json"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapt"
	"github.com/marshalyard/yard/internal/media"
)

var shared = &adapt.Codec{
	ID: "encoding/json", Format: media.JSON,
	Fresh: json.Marshal, Onto: adapt.Lines(json.NewEncoder), Decode: json.Unmarshal,
}

// Codec returns the codec named "encoding/json".
func Codec() codec.Codec { return shared }
