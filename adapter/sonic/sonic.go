//go:build amd64 || arm64

// Package sonic is github.com/bytedance/sonic as a codec.Codec.
package sonic

import (
	"io"
	"sync"

	library "github.com/bytedance/sonic"
	"github.com/bytedance/sonic/encoder"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/adapterutil"
	"github.com/marshalyard/yard/internal/base/mediatype"
)

var (
	standard = with("sonic/std", library.ConfigStd, encoder.CompatibleWithStd|encoder.ValidateString)
	plain    = with("sonic/default", library.ConfigDefault, 0)
)

// Std returns the codec named "sonic/std", which follows encoding/json.
func Std() codec.Codec { return standard }

// Default returns the codec named "sonic/default". It neither sorts keys nor escapes
// HTML, and lets invalid UTF-8 and control characters through.
func Default() codec.Codec { return plain }

// Native reports whether sonic runs its own code. On a Go release that it does not
// know, it calls encoding/json instead.
func Native() bool { return library.APIKind == library.UseSonicJSON }

// tails holds the slice headers that EncodeInto is given. Its argument escapes to the heap,
// so a local variable would cost an allocation.
var tails = sync.Pool{New: func() any { return new([]byte) }}

func with(name string, api library.API, options encoder.Options) *adapterutil.Codec {
	onto := func(dst []byte, v any) ([]byte, error) {
		// EncodeInto applies HTML escaping to the whole buffer, so it must not see what is already there.
		tail := tails.Get().(*[]byte)
		*tail = dst[len(dst):]
		err := encoder.EncodeInto(tail, v, options)
		dst = append(dst, *tail...)
		*tail = nil
		tails.Put(tail)
		return dst, err
	}
	return &adapterutil.Codec{
		ID: name, MediaType: mediatype.JSON,
		MarshalFunc: api.Marshal, AppendFunc: onto, UnmarshalFunc: api.Unmarshal,
		Streams: adapterutil.Streams{
			Encode: func(w io.Writer, v any) error { return api.NewEncoder(w).Encode(v) },
			Decode: func(r io.Reader, v any) error { return api.NewDecoder(r).Decode(v) },
		},
	}
}
