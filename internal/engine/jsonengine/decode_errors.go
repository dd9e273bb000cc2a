package jsonengine

import (
	"bytes"
	std "encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// This file says what is wrong with a value, and decode_place.go says where.

// A failure is the error that a decode will return, in both dialects. Only encoding/json can word some
// of its errors, so the decoder asks it to decode that one value into a stand-in, which runs no method of the user's.
type failure struct {
	at       int // It is a tape index.
	err      *fault.Error
	standard error // It is nil if encoding/json has no such error.

	fromMethod bool
	// namesOuterType is set if encoding/json names the pointer or the interface that has led to the value.
	namesOuterType bool
	// These are the innermost struct around the value, and the fields on the way to it, last first.
	structName string
	fields     []string
}

// A severity says whether encoding/json decodes what follows an error.
type severity bool

const (
	goesOn severity = false
	stops  severity = true
)

// countFailure counts an error after which decoding goes on. It reports whether that is the first,
// which the caller must then record.
func (d *decoder) countFailure() bool {
	d.failures++
	return d.failure == nil
}

func (d *decoder) record(i int, err *fault.Error, standard error) {
	d.failure = &failure{at: i, err: withStandard(err, standard), standard: standard}
}

// note records an error that encoding/json does not have, unless there is an earlier one.
func (d *decoder) note(i int, err *fault.Error) {
	if d.countFailure() {
		d.record(i, err, nil)
	}
}

// stop records an error that encoding/json returns at once, in place of any that it has noted.
func (d *decoder) stop(i int, err *fault.Error, standard error) int {
	d.failures++
	d.record(i, err, standard)
	return stopped
}

// refuse returns the error for malformed input or a bad target, given yard's own.
func (d *decoder) refuse(err *fault.Error, v any) error {
	if d.options.Dialect != typeinfo.Standard || errors.Is(err, fault.ErrTooLarge) {
		return err
	}
	// encoding/json refuses both before it decodes anything, and knows which comes first.
	if t, _ := engine.TargetIn(typeinfo.Standard, v); t != nil {
		v = new(std.RawMessage)
	}
	if standard := std.Unmarshal(d.input, v); standard != nil {
		return standard
	}
	return err
}

var valueNames = [16]string{
	tape.Null: "null", tape.Bool: "bool", tape.ShortNumber: "number", tape.Number: "number",
	tape.String: "string", tape.Escaped: "string", tape.Array: "array", tape.Object: "object",
}

// mismatch notes that the value at i is of the wrong kind for t.
func (d *decoder) mismatch(t reflect.Type, i int) {
	d.noteType(t, i, valueNames[d.Tape[i].Tag()], fault.ErrKind, d.readUpTo(i))
}

// doesNotFit notes that the number at i, whose text is given, is not one that t can hold.
func (d *decoder) doesNotFit(t reflect.Type, i int, text string) {
	d.noteType(t, i, "number "+text, fault.ErrRange, d.readUpTo(i))
}

func (d *decoder) noteType(t reflect.Type, i int, value string, class error, offset int64) {
	if d.countFailure() {
		d.record(i, cannotUnmarshal(value, t, class), &std.UnmarshalTypeError{Value: value, Type: t, Offset: offset})
	}
}

func cannotUnmarshal(value string, t reflect.Type, class error) *fault.Error {
	return fault.New(jsonwire.Format, class, fmt.Sprintf("cannot unmarshal %s into Go value of type %v", display.Excerpt(value), t), "")
}

// A textTarget stands in for a type with UnmarshalText.
type textTarget struct{}

func (*textTarget) UnmarshalText([]byte) error { return nil }

// notText is for a value that is no string, where the type has only UnmarshalText.
func (d *decoder) notText(t *typeinfo.Type, i int) {
	if d.countFailure() {
		standard := withType(d.ask(reflect.TypeFor[textTarget](), "", i), t.Go)
		d.record(i, cannotUnmarshal(valueNames[d.Tape[i].Tag()], t.Go, fault.ErrKind), standard)
		d.failure.namesOuterType = !release.V2
	}
}

// notANumber is for a value that a json.Number cannot take. It returns the index at which decoding
// goes on.
func (d *decoder) notANumber(i int) int {
	number := reflect.TypeFor[std.Number]()
	stopsDecoding := isString(d.Tape[i]) && !release.V2
	if !stopsDecoding && !d.countFailure() {
		return d.skip(i)
	}
	err := cannotUnmarshal(valueNames[d.Tape[i].Tag()], number, fault.ErrKind)
	if isString(d.Tape[i]) {
		err = fault.New(jsonwire.Format, fault.ErrKind, "invalid number literal "+display.Excerpt(string(d.raw(i))), "expected a number")
	}
	if stopsDecoding {
		return d.stop(i, err, d.ask(number, "", i))
	}
	d.record(i, err, d.ask(number, "", i))
	return d.skip(i)
}

// badQuoted is for a field of type t with the string option, whose value would reach none of its methods.
func (d *decoder) badQuoted(t reflect.Type, i int, s severity) int {
	if s == stops {
		return d.stop(i, d.quotedError(t, i), d.ask(t, ",string", i))
	}
	if d.countFailure() {
		d.record(i, d.quotedError(t, i), d.ask(t, ",string", i))
	}
	return d.skip(i)
}

// badQuotedAs is badQuoted with a stand-in for the type, whose UnmarshalJSONFrom may have declined.
func (d *decoder) badQuotedAs(t *typeinfo.Type, standIn reflect.Type, i int) {
	if d.countFailure() {
		d.record(i, d.quotedError(t.Go, i), withType(d.ask(standIn, ",string", i), t.Go))
	}
}

func (d *decoder) quotedError(t reflect.Type, i int) *fault.Error {
	cause := fmt.Sprintf("invalid use of ,string struct tag, trying to unmarshal %s into %v", display.Excerpt(string(d.raw(i))), t)
	return fault.New(jsonwire.Format, fault.ErrKind, cause, "expected the value's JSON inside a string")
}

func (d *decoder) badBase64(t *typeinfo.Type, i int, err error) {
	if !d.countFailure() {
		return
	}
	standard := err
	if release.V2 {
		mismatch := &std.UnmarshalTypeError{Value: "string", Type: t.Go, Offset: d.readUpTo(i)}
		release.SetCause(mismatch, err)
		standard = mismatch
	}
	d.record(i, fault.New(jsonwire.Format, err, "malformed base64", err.Error()), standard)
}

// badType is for a type that a tag makes unusable.
func (d *decoder) badType(t *typeinfo.Type, i int) {
	if t.FormatField == nil {
		d.note(i, engine.BadType(jsonwire.Format, t))
		return
	}
	if d.Tape[i].Tag() == tape.Null {
		return
	}
	if d.countFailure() {
		standard := std.Unmarshal(d.outline(i), withFormatField(t))
		d.record(i, engine.BadType(jsonwire.Format, t), withType(shifted(standard, d.start(i)), t.Go))
	}
}

func (d *decoder) unknownField(key int) {
	if !d.countFailure() {
		return
	}
	strict := std.NewDecoder(bytes.NewReader(slices.Concat([]byte("{"), d.raw(key), []byte(":0}"))))
	strict.DisallowUnknownFields()
	d.record(d.skip(key), engine.Unknown(jsonwire.Format, d.borrow(key)), strict.Decode(new(struct{})))
}

// An unsettable has a field that encoding/json cannot reach.
type (
	unsettable struct{ *hidden }
	hidden     struct{ V int }
)

func (d *decoder) unreachable(t *typeinfo.Type, f *typeinfo.Field, i int) {
	if !d.countFailure() {
		return
	}
	standard := withType(d.askInto(new(unsettable), i), t.Go)
	if !release.V2 {
		// The message ends with the type, so it is the stand-in's with another ending.
		standard = errors.New(strings.TrimSuffix(standard.Error(), reflect.TypeFor[hidden]().String()) + f.Unsettable().String())
	}
	d.record(i, engine.Unreachable(jsonwire.Format, f), standard)
}

// A failingTarget stands in for a type whose unmarshaler has returned err.
type failingTarget struct{ err error }

func (t *failingTarget) UnmarshalJSON([]byte) error { return t.err }

// methodFailed returns the index at which decoding goes on.
func (d *decoder) methodFailed(t *typeinfo.Type, method string, err error, i int) int {
	next := stopped
	if !release.StopsDecoding(err) {
		next = d.skip(i)
	}
	isFirst := d.countFailure()
	if !isFirst && next != stopped {
		return next
	}
	d.failure = &failure{at: i, standard: d.standardOf(method, err), fromMethod: true}
	// In the other dialect nobody reads yard's own error, and the cause's text can be as long as the value is deep.
	if d.options.Dialect != typeinfo.Standard {
		d.failure.err = engine.MethodFailed(jsonwire.Format, t.Go, method, err)
	}
	return next
}

// standardOf returns what encoding/json makes of an unmarshaler's error. Go 1.27 rewords a few.
func (d *decoder) standardOf(method string, err error) error {
	if !release.V2 {
		return err
	}
	if errors.Is(err, errors.ErrUnsupported) {
		reworded := std.Unmarshal([]byte("0"), &failingTarget{err})
		return errors.New(strings.Replace(reworded.Error(), "UnmarshalJSON", method, 1))
	}
	standard := std.Unmarshal([]byte("0"), &failingTarget{err})
	if mismatch, ok := standard.(*std.UnmarshalTypeError); ok && mismatch.Struct == "failingTarget" { //nolint:errorlint // See typeError.
		mismatch.Struct = ""
	}
	if cutShort, ok := standard.(*std.SyntaxError); ok && err == io.EOF { //nolint:errorlint // Only the bare error is reworded.
		cutShort.Offset = int64(len(d.input))
	}
	return standard
}

// outline returns the value at i, or for a container one of its kind that is empty.
func (d *decoder) outline(i int) []byte {
	raw := d.raw(i)
	if d.Tape[i].Tag() >= tape.Array {
		return []byte{raw[0], raw[len(raw)-1]}
	}
	return raw
}

// ask returns encoding/json's error for the value at i, in a field that has the type and the tag's options.
func (d *decoder) ask(t reflect.Type, options string, i int) error {
	f := reflect.StructField{Name: "V", Type: t, Tag: reflect.StructTag(`json:"` + options + `"`)}
	return d.askInto(reflect.New(reflect.StructOf([]reflect.StructField{f})).Interface(), i)
}

const memberStart = `{"V":`

// askInto returns encoding/json's error for the value at i, as the member V of an object that it decodes into target.
func (d *decoder) askInto(target any, i int) error {
	err := std.Unmarshal(slices.Concat([]byte(memberStart), d.outline(i), []byte("}")), target)
	return shifted(err, d.start(i)-int64(len(memberStart)))
}

// typeError does not unwrap err, since encoding/json completes only an error that it is given bare.
func typeError(err error) (*std.UnmarshalTypeError, bool) {
	mismatch, ok := err.(*std.UnmarshalTypeError) //nolint:errorlint // See above.
	return mismatch, ok && mismatch != nil
}

// shifted moves a stand-in's error to the place of the real value, whose path is added later.
func shifted(err error, by int64) error {
	if mismatch, ok := typeError(err); ok && mismatch.Offset > 0 {
		mismatch.Offset, mismatch.Struct, mismatch.Field = mismatch.Offset+by, "", ""
	}
	return err
}

func withType(err error, t reflect.Type) error {
	if mismatch, ok := typeError(err); ok {
		mismatch.Type = t
	}
	return err
}
