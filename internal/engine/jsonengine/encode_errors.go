package jsonengine

import (
	std "encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// Each failure has two errors: yard's own, and the one that encoding/json would return. Only that package can word some
// of the latter, so the encoder asks it to fail on a small stand-in. It never hands over a value whose methods have run.

// fail records both errors, and returns -1.
func (e *encoder) fail(err *fault.Error, standard error) int {
	e.standard = standard
	return e.Fail(withStandard(err, standard))
}

// errorOfDialect returns the error that the caller expects, given yard's own for the value v.
func (e *encoder) errorOfDialect(err error, v any) error {
	if e.options.Dialect != typeinfo.Standard {
		return err
	}
	// Go 1.27 looks for a cycle only below many containers, so one with no container would overflow its stack.
	wouldCrash := release.V2 && e.isEndless
	if !e.calledMethods && !wouldCrash {
		asked := std.NewEncoder(io.Discard)
		asked.SetEscapeHTML(!e.options.RawHTML)
		if standard := asked.Encode(v); standard != nil {
			return standard
		}
	}
	switch own, _ := errors.AsType[*fault.Error](err); {
	case e.standard == nil:
		return err
	case e.badKeyAt > 0:
		return &std.UnsupportedValueError{Str: release.NotAName(own.Path, e.badKeyAt)}
	}
	return e.standard
}

func askMarshal(v any) error {
	_, err := std.Marshal(v)
	return err
}

func (e *encoder) unsupported(t *typeinfo.Type) int {
	e.isEndless = t.Go.Kind() == reflect.Pointer // Only a pointer type that points at itself is unsupported.
	if t.FormatField == nil {
		return e.fail(engine.BadType(jsonwire.Format, t), &std.UnsupportedTypeError{Type: t.Go})
	}
	return e.fail(engine.BadType(jsonwire.Format, t), askMarshal(withFormatField(t)))
}

// withFormatField returns a pointer to a struct that encoding/json refuses in the words that it has for t.
func withFormatField(t *typeinfo.Type) any {
	f := reflect.StructField{Name: t.FormatField.Name, Type: reflect.TypeFor[int](), Tag: t.FormatField.Tag}
	if !t.FormatField.IsExported() {
		f.Name = "Embedded"
	}
	return reflect.New(reflect.StructOf([]reflect.StructField{f})).Interface()
}

// tooDeep is for a value that would start at n with the brackets, one of which passes the limit.
func (e *encoder) tooDeep(n int, brackets string) int {
	err := engine.TooDeepToEncode(jsonwire.Format, e.options.Limits.Depth())
	if e.options.Dialect != typeinfo.Standard {
		return e.fail(err, &std.UnsupportedValueError{Str: "encountered a cycle, or nesting past the limit"})
	}
	// encoding/json refuses the output as it would refuse such input.
	return e.fail(err, std.Unmarshal(append(e.compactOutput(n), brackets...), new(std.RawMessage)))
}

func (e *encoder) cycle(via reflect.Type) int {
	standard := &std.UnsupportedValueError{Str: "encountered a cycle via " + via.String()}
	if !release.V2 { // Go 1.27 gives no value.
		standard.Value = e.OnCycle
	}
	e.isEndless = leadsOnlyToPointers(e.OnCycle)
	return e.fail(engine.Cycle(jsonwire.Format, via), standard)
}

// leadsOnlyToPointers reports whether following pointers and interfaces from v never reaches another kind of value.
func leadsOnlyToPointers(v reflect.Value) bool {
	seen := map[uintptr]bool{}
	for ; v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface; v = v.Elem() {
		if v.Kind() == reflect.Interface {
			continue
		}
		if seen[v.Pointer()] {
			return true
		}
		seen[v.Pointer()] = true
	}
	return false
}

// These stand in for a marshaler, so that encoding/json sets the private name of the method in a MarshalerError.
type (
	jsonStandIn struct {
		output []byte
		err    error
	}
	textStandIn     struct{ err error }
	appenderStandIn struct{ err error }
)

func (s jsonStandIn) MarshalJSON() ([]byte, error)          { return s.output, s.err }
func (s textStandIn) MarshalText() ([]byte, error)          { return nil, s.err }
func (s appenderStandIn) AppendText([]byte) ([]byte, error) { return nil, s.err }

func (e *encoder) methodFailed(t *typeinfo.Type, method string, err error) int {
	standIns := map[string]any{"MarshalJSON": jsonStandIn{err: err}, "MarshalText": textStandIn{err}, "AppendText": appenderStandIn{err}}
	return e.marshalerFailed(t, method, err, askMarshal(standIns[method]))
}

func (e *encoder) badTime(t *typeinfo.Type, when time.Time, err error) int {
	return e.marshalerFailed(t, "MarshalJSON", err, askMarshal(when))
}

// hostedMethodFailed takes the error that json/v2 has made of a MarshalJSONTo's.
func (e *encoder) hostedMethodFailed(t *typeinfo.Type, standard error) int {
	cause := standard
	if wrapped := errors.Unwrap(standard); wrapped != nil {
		cause = wrapped
	}
	return e.marshalerFailed(t, "MarshalJSONTo", cause, standard)
}

// malformedOutput is for a MarshalJSON that has returned no error, and something that is not JSON, for the place n.
func (e *encoder) malformedOutput(t *typeinfo.Type, output []byte, err error, n int) int {
	standard := askMarshal(jsonStandIn{output: output})
	if syntax, ok := errors.AsType[*std.SyntaxError](standard); ok && release.V2 {
		syntax.Offset += e.compactLength(n)
	}
	return e.marshalerFailed(t, "MarshalJSON", err, standard)
}

// compactLength returns the offset that Go 1.27 gives the place n, which is counted before any indenting.
func (e *encoder) compactLength(n int) int64 {
	return int64(len(e.compactOutput(n)))
}

// marshalerFailed gives the user's type to the MarshalerError that encoding/json has returned for a stand-in.
func (e *encoder) marshalerFailed(t *typeinfo.Type, method string, cause, asked error) int {
	standard, ok := asked.(*std.MarshalerError) //nolint:errorlint // One further down is a nested call's.
	if !ok {
		standard = &std.MarshalerError{Err: cause}
	}
	standard.Type = t.Go
	if release.V2 {
		standard.Type = reflect.PointerTo(t.Go)
	}
	e.standard = standard
	if e.options.Dialect == typeinfo.Standard {
		// Nobody reads yard's own error, and the cause's text can be as long as the value is deep.
		return e.Fail(new(fault.Error))
	}
	err := engine.MethodFailed(jsonwire.Format, t.Go, method, cause)
	standard.Err, err.Err = cause, standard
	return e.Fail(err)
}

// blamePointer is called when a value of type t, which was reached by a pointer, has failed.
// If its own marshaler did, encoding/json names the pointer's type.
func (e *encoder) blamePointer(t *typeinfo.Type) {
	standard, ok := e.standard.(*std.MarshalerError) //nolint:errorlint // It is this call's own.
	if !ok || standard.Type != t.Go {
		return
	}
	if t.Plain.Kind != typeinfo.Interface && t.Kind != typeinfo.Pointer {
		standard.Type = reflect.PointerTo(t.Go)
	}
}

// keyFailed is for a key of a map of type t, whose entries would start at n.
func (e *encoder) keyFailed(t *typeinfo.Type, err *typeinfo.KeyError, n int) int {
	switch {
	case err.Value.CanFloat():
		return e.fail(engine.KeyFailed(jsonwire.Format, err), askMarshal(err.Value.Float()))
	case err.Type.Kind == typeinfo.Unsupported:
		return e.fail(engine.KeyFailed(jsonwire.Format, err), &std.UnsupportedTypeError{Type: err.Type.Go})
	case err.Method == "":
		e.badKeyAt = e.compactLength(n) + 1
		return e.fail(engine.KeyFailed(jsonwire.Format, err), &std.UnsupportedValueError{Str: release.NotAName("", e.badKeyAt)})
	case release.V2 || e.options.Dialect != typeinfo.Standard:
		return e.methodFailed(err.Type, err.Method, err.Err)
	}
	return e.fail(engine.KeyFailed(jsonwire.Format, err), fmt.Errorf("json: encoding error for type %q: %q", t.Go.String(), err.Err.Error()))
}
