// Package segmentio is github.com/segmentio/encoding/json as a codec.Codec.
package segmentio

import (
	"io"

	"github.com/segmentio/encoding/json"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

// likeMarshal has the flags with which Append writes what Marshal does.
const likeMarshal = json.EscapeHTML | json.SortMapKeys

var shared = &adapterutil.Codec{
	ID: "segmentio/encoding", MediaType: mediatype.JSON,
	MarshalFunc:   json.Marshal,
	AppendFunc:    func(dst []byte, v any) ([]byte, error) { return json.Append(dst, v, likeMarshal) },
	UnmarshalFunc: json.Unmarshal,
	Streams: adapterutil.Streams{
		Encode: func(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) },
		Decode: func(r io.Reader, v any) error { return json.NewDecoder(r).Decode(v) },
	},
	WrapsNumbers: true,
}

// Codec returns the codec named "segmentio/encoding". It escapes HTML and sorts keys, as encoding/json does.
// It uses neither ZeroCopy, whose results share the input's memory, nor TrustRawMessage, which can write malformed JSON.
func Codec() codec.Codec { return shared }
