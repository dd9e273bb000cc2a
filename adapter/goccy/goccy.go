// Package goccy is github.com/goccy/go-json as a codec.Codec.
package goccy

import (
	json "github.com/goccy/go-json"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapt"
	"github.com/marshalyard/yard/internal/media"
)

var shared = &adapt.Codec{
	ID: "goccy/go-json", Format: media.JSON,
	Fresh: json.Marshal, Onto: adapt.Lines(json.NewEncoder), Decode: json.Unmarshal,
}

// Codec returns the codec named "goccy/go-json".
func Codec() codec.Codec { return shared }
