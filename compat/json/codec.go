package json

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// Codec returns the package's Marshal and Unmarshal as the codec named "yard/compat-json", for a switch or a recorder.
func Codec() codec.Codec { return dropIn{} }

type dropIn struct{}

func (dropIn) Name() string                             { return "yard/compat-json" }
func (dropIn) ContentType() string                      { return mediatype.JSON }
func (dropIn) Marshal(v any) ([]byte, error)            { return Marshal(v) }
func (dropIn) Append(dst []byte, v any) ([]byte, error) { return appendValue(dst, v) }
func (dropIn) Unmarshal(data []byte, v any) error       { return Unmarshal(data, v) }
