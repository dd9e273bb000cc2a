package rollout

import (
	"errors"
	"fmt"
	"strings"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/guard"
)

// Incumbent returns the codec that would serve a content type if there were no candidate, or nil if none has it.
// For the stable codec's format that is the stable codec. It is the codec as New was given it, with no guard.
func (s *Switch) Incumbent(contentType string) codec.Codec {
	if f := s.route.Load().format(contentType); f != nil {
		return f.incumbent.unguarded
	}
	return nil
}

// UnmarshalWith is for a decode that Unmarshal cannot do: one that keeps what v already holds, or needs an option
// of the library's. decode gets the content type's Incumbent, and must decode data into v with it.
//
// The switch holds data to its limits first, and counts the call. While a candidate is on trial, it then
// repeats the call as an Unmarshal into a new value, from which the trial learns and the caller gets nothing.
func (s *Switch) UnmarshalWith(key, contentType string, data []byte, v any, decode func(codec.Codec) error) error {
	r := s.route.Load()
	f := r.format(contentType)
	if f == nil {
		return s.unreadable(contentType)
	}
	err := s.checkLimits(f, data)
	if err == nil {
		err = decode(f.incumbent.unguarded)
	}
	switch {
	case err != nil:
		s.countFailure(nil, f.incumbent, decoding, err, false)
	case r.trial == nil || v == nil:
		f.incumbent.meters[decoding].lane(mem.Lane()).count(len(data))
	default:
		_ = s.Unmarshal(key, contentType, data, newLike(v)) // The switch counts a failure itself.
	}
	return err
}

// checkLimits refuses a message that is past a limit which the options set. It leaves any other fault to the codec.
func (s *Switch) checkLimits(f *format, data []byte) error {
	limits := s.options.Limits
	if len(data) > limits.Size() {
		return fault.TooLarge(f.incumbent.name, limits.Size())
	}
	if limits.MaxDepth == 0 {
		return nil
	}
	if err := guard.Scan(mediatype.Syntax(f.name), data, limits.MaxDepth); errors.Is(err, codec.ErrTooDeep) {
		return err
	}
	return nil
}

// unreadable returns the error for a content type that no codec has.
func (s *Switch) unreadable(contentType string) error {
	return fmt.Errorf("%w \"%s\": it reads %s", ErrContentType, display.Excerpt(contentType), strings.Join(s.Readable(), ", "))
}
