package transport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/trust"
)

// Codecs chooses the codec for each message. The methods are those of *rollout.Switch.
// A transport zeroes the target of Unmarshal itself.
type Codecs interface {
	Append(dst []byte, key string, v any) (data []byte, contentType string, err error)
	AppendOneOf(dst []byte, key string, v any, tiers ...[]string) (data []byte, contentType string, err error)
	Unmarshal(key, contentType string, data []byte, v any) error
	Readable() []string
}

// Use returns Codecs that write with one codec, and read its format and the others'.
// It puts codec.Guard around each third-party codec.
func Use(write codec.Codec, alsoRead ...codec.Codec) Codecs {
	f := new(fixed)
	for _, c := range append([]codec.Codec{write}, alsoRead...) {
		f.codecs = append(f.codecs, trust.Guarded(c, codec.Limits{}))
		f.types = append(f.types, c.ContentType())
	}
	return f
}

// fixed is the result of Use. The first codec writes, and types has each codec's content type.
type fixed struct {
	codecs []codec.Codec
	types  []string
}

func (f *fixed) Readable() []string { return slices.Clone(f.types) }

// find returns the index of a content type's codec, or -1.
func (f *fixed) find(contentType string) int {
	if i := slices.Index(f.types, contentType); i >= 0 {
		return i
	}
	return slices.IndexFunc(f.types, func(known string) bool { return mediatype.Format(known) == mediatype.Format(contentType) })
}

func (f *fixed) unknown(contentType string) error {
	return fmt.Errorf("%w \"%s\": it has %s", ErrContentType, display.Excerpt(contentType), strings.Join(f.types, ", "))
}

func (f *fixed) Append(dst []byte, _ string, v any) ([]byte, string, error) {
	data, err := f.codecs[0].Append(dst, v)
	return data, f.types[0], err
}

func (f *fixed) AppendOneOf(dst []byte, _ string, v any, tiers ...[]string) ([]byte, string, error) {
	for _, tier := range tiers {
		for _, contentType := range tier {
			if i := f.find(contentType); i >= 0 {
				data, err := f.codecs[i].Append(dst, v)
				return data, f.types[i], err
			}
		}
	}
	return dst, "", f.unknown(strings.Join(slices.Concat(tiers...), ", "))
}

func (f *fixed) Unmarshal(_, contentType string, data []byte, v any) error {
	if i := f.find(contentType); i >= 0 {
		return f.codecs[i].Unmarshal(data, v)
	}
	return f.unknown(contentType)
}
