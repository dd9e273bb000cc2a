// Package gin changes the JSON library of Gin, and leaves its responses and errors as they were:
//
//	import yardgin "github.com/marshalyard/yard/contrib/gin"
//
//	yardgin.Adopt()
//
// Gin keeps that library in one global variable, with no lock. So each function here affects every
// engine in the program, and must be called before any of them serves.
package gin

import (
	"fmt"
	"io"
	"reflect"

	ginjson "github.com/gin-gonic/gin/codec/json"

	"github.com/marshalyard/yard/capture"
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/rollout"
	"github.com/marshalyard/yard/transport/jsonx"
)

// Adopt makes Gin use compat/json, which is encoding/json on yard's engine.
func Adopt() { ginjson.API = core{jsonx.Yard()} }

// Use makes Gin use a codec. It fails, and changes nothing, if the codec's format is not JSON.
func Use(c codec.Codec) error { return install(jsonx.New(c)) }

// UseSwitch makes Gin use a switch's JSON codecs. It fails, and changes nothing, if there is none.
func UseSwitch(s *rollout.Switch) error { return install(jsonx.NewSwitch(s)) }

func install(library jsonx.Library, err error) error {
	if err == nil {
		ginjson.API = core{library}
	}
	return err
}

// Capture records the messages of the library that Gin uses now, and keeps that library.
// It may be Gin's default, one that a build tag has chosen, or one that the program has set.
func Capture(recorder *capture.Recorder) {
	var library jsonx.Library = present{ginjson.API}
	if own, ok := ginjson.API.(core); ok {
		library = own.Library
	}
	ginjson.API = core{jsonx.Record(library, recorder)}
}

// core is a jsonx.Library as a ginjson.Core. The two differ only in the names of their types.
type core struct{ jsonx.Library }

func (c core) NewEncoder(w io.Writer) ginjson.Encoder { return c.Library.NewEncoder(w) }
func (c core) NewDecoder(r io.Reader) ginjson.Decoder { return c.Library.NewDecoder(r) }

// present is a ginjson.Core as a jsonx.Library.
type present struct{ ginjson.Core }

func (p present) NewEncoder(w io.Writer) jsonx.Encoder { return p.Core.NewEncoder(w) }
func (p present) NewDecoder(r io.Reader) jsonx.Decoder { return p.Core.NewDecoder(r) }

// contenders has the name in yard bench of each library that Gin can be built with, in Gin's configuration of it.
var contenders = map[string]string{
	"encoding/json":               "encoding/json",
	"github.com/bytedance/sonic":  "sonic/std",
	"github.com/goccy/go-json":    "goccy/go-json",
	"github.com/json-iterator/go": "jsoniter/compatible",
}

// Name returns the contender's name for one of Gin's own libraries, and the Go type's for any other.
func (p present) Name() string {
	isGins := reflect.TypeOf(p.Core).PkgPath() == reflect.TypeFor[ginjson.Core]().PkgPath()
	if name, known := contenders[ginjson.Package]; known && isGins {
		return name
	}
	return fmt.Sprintf("%T", p.Core)
}
