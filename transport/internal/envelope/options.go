package envelope

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/transport"
)

// Resolve returns the options with their defaults, or an error if they make no sense.
func Resolve(o transport.Options) (transport.Options, error) {
	switch {
	case o.Codecs == nil:
		return o, errors.New("transport: Options.Codecs is nil: give a rollout switch, or transport.Use(codec)")
	case !slices.Contains(compressions, o.Compression):
		return o, fmt.Errorf("transport: Compression is %q: use None, Gzip or Zstd", o.Compression)
	case o.CompressAbove < 0 || o.MaxSize < 0 || o.MaxSize > codec.MaxSize:
		return o, errors.New("transport: CompressAbove and MaxSize cannot be negative, and MaxSize is at most 1 GiB")
	}
	o.CompressAbove = cmp.Or(o.CompressAbove, transport.DefaultCompressAbove)
	o.MaxSize = cmp.Or(o.MaxSize, transport.DefaultMaxSize)
	o.BareType = cmp.Or(o.BareType, o.Codecs.Readable()[0])
	if o.Report == nil {
		o.Report = func(err error) { slog.Warn("yard: transport", "error", err) }
	}
	return o, nil
}
