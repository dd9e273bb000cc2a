// Package goccy is github.com/goccy/go-json as a codec.Codec.
package goccy

import (
	json "github.com/goccy/go-json"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

var shared = &adapterutil.Codec{
	ID: "goccy/go-json", MediaType: mediatype.JSON,
	MarshalFunc: json.Marshal, AppendFunc: adapterutil.Lines(json.NewEncoder), UnmarshalFunc: json.Unmarshal,
}

// Codec returns the codec named "goccy/go-json".
func Codec() codec.Codec { return shared }
