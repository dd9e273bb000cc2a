// Package echo5 changes the JSON library of Echo 5, and leaves its responses and errors as they were:
//
//	e := echo.New()
//	echo5.Adopt(e)
//
// Each function sets e.JSONSerializer, and must be called before e serves.
package echo5

import (
	"bytes"
	"sync"

	"github.com/labstack/echo/v5"

	"github.com/marshalyard/yard/capture"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/contrib/echo/internal/plug"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport/jsonx"
)

// Adopt makes e use compat/json, which is encoding/json on yard's engine.
func Adopt(e *echo.Echo) { e.JSONSerializer = serializer{jsonx.Yard()} }

// Use makes e use a codec. It fails, and changes nothing, if the codec's format is not JSON.
func Use(e *echo.Echo, c codec.Codec) error {
	library, err := jsonx.New(c)
	if err == nil {
		e.JSONSerializer = serializer{library}
	}
	return err
}

// UseSwitch makes e use a switch's JSON codecs. It fails, and changes nothing, if there is none.
func UseSwitch(e *echo.Echo, s *rollout.Switch) error {
	library, err := jsonx.NewSwitch(s)
	if err == nil {
		e.JSONSerializer = serializer{library}
	}
	return err
}

// Capture records the messages of the library that e uses now, and keeps that library.
// It fails, and changes nothing, unless e has Echo's default serializer or one from this package.
func Capture(e *echo.Echo, recorder *capture.Recorder) error {
	switch present := e.JSONSerializer.(type) {
	case echo.DefaultJSONSerializer, *echo.DefaultJSONSerializer:
		e.JSONSerializer = serializer{jsonx.Record(jsonx.Standard(), recorder)}
	case serializer:
		e.JSONSerializer = serializer{jsonx.Record(present.library, recorder)}
	default:
		return plug.CannotCapture(present)
	}
	return nil
}

// A serializer does what echo.DefaultJSONSerializer does, with another library.
type serializer struct{ library jsonx.Library }

func (s serializer) Serialize(c *echo.Context, v any, indent string) error {
	return plug.Write(s.library, c.Response(), v, indent)
}

// bodies has the buffers that requests are read into. One that grows past largestKept does not return to it.
var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}

const largestKept = 64 << 10

// Deserialize reads the whole body first, so unlike Echo 4 it refuses data after the value.
func (s serializer) Deserialize(c *echo.Context, v any) error {
	body := bodies.Get().(*bytes.Buffer)
	_, err := body.ReadFrom(c.Request().Body)
	if echo.StatusCode(err) != 0 {
		return err // It is a middleware's, such as the 413 of BodyLimit.
	}
	if err == nil {
		err = s.library.Unmarshal(body.Bytes(), v)
	}
	if body.Cap() <= largestKept {
		body.Reset()
		bodies.Put(body)
	}
	if err != nil {
		return echo.ErrBadRequest.Wrap(err)
	}
	return nil
}
