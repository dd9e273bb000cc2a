// Package echo4 changes the JSON library of Echo 4, and leaves its responses and errors as they were:
//
//	e := echo.New()
//	echo4.Adopt(e)
//
// Each function sets e.JSONSerializer, and must be called before e serves.
package echo4

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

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

func (s serializer) Serialize(c echo.Context, v any, indent string) error {
	return plug.Write(s.library, c.Response(), v, indent)
}

// Deserialize reads the body's first value. Clients see the wording of its errors, so that is Echo's.
func (s serializer) Deserialize(c echo.Context, v any) error {
	err := s.library.NewDecoder(c.Request().Body).Decode(v)
	var message string
	switch err := err.(type) { //nolint:errorlint // Echo rewords only the errors that are bare.
	case *json.UnmarshalTypeError:
		message = fmt.Sprintf("Unmarshal type error: expected=%v, got=%v, field=%v, offset=%v", err.Type, err.Value, err.Field, err.Offset)
	case *json.SyntaxError:
		message = fmt.Sprintf("Syntax error: offset=%v, error=%v", err.Offset, err)
	default:
		return err
	}
	return echo.NewHTTPError(http.StatusBadRequest, message).SetInternal(err)
}
