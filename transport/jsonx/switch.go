package jsonx

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/rollout"
)

// NewSwitch returns the library for a switch, or an error if that has no codec for JSON. Only its JSON codecs serve,
// and each call is drawn for the canary at random.
//
// Some calls need more than a codec.Codec offers: a decode into a value that is not zero, or under an option of the
// Decoder's, and an encode that leaves <, > or & unescaped. The stable codec serves those, and the trial still sees them.
func NewSwitch(s *rollout.Switch) (Library, error) {
	switch {
	case s == nil:
		return nil, errors.New("jsonx: the switch is nil")
	case s.Incumbent(mediatype.JSON) == nil:
		return nil, fmt.Errorf("jsonx: the switch reads only %s: give it a codec for %s", strings.Join(s.Readable(), ", "), mediatype.JSON)
	}
	return built{&switched{Switch: s}}, nil
}

// switched is the backend for a switch.
type switched struct {
	*rollout.Switch
	libraries sync.Map // It has a Library for each codec that has been the incumbent, by the codec's name.
}

var onlyJSON = []string{mediatype.JSON}

func (s *switched) Name() string     { return s.Incumbent(mediatype.JSON).Name() }
func (s *switched) standIn() Library { return s.libraryOf(s.Incumbent(mediatype.JSON)) }

func (s *switched) libraryOf(c codec.Codec) Library {
	library, known := s.libraries.Load(c.Name())
	if !known {
		library, _ = s.libraries.LoadOrStore(c.Name(), libraryOf(c))
	}
	return library.(Library)
}

func (s *switched) Append(dst []byte, v any) ([]byte, error) {
	out, _, err := s.AppendOneOf(dst, "", v, onlyJSON)
	switch {
	case errors.Is(err, rollout.ErrContentType):
		// The only codec for JSON is a candidate that is not fit to serve, and the caller can take no other format.
		return stdjson.Codec().Append(dst, v)
	case err != nil:
		return appendAgain(s.standIn(), err, dst, v)
	}
	return out, nil
}

func (s *switched) decode(data []byte, v any, options decoderOptions) error {
	// The switch's Unmarshal zeroes its target, which would lose a handler's defaults and the path parameters that Echo has bound.
	target := pointee(v)
	if !options.areOff() || !target.IsValid() || !target.IsZero() {
		return s.UnmarshalWith("", mediatype.JSON, data, v, func(incumbent codec.Codec) error {
			return options.decodeWith(s.libraryOf(incumbent), data, v)
		})
	}
	if err := s.Unmarshal("", mediatype.JSON, data, v); err != nil {
		return decodeAgain(s.standIn(), err, data, v, options)
	}
	return nil
}
