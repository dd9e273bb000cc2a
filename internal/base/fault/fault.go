// Package fault holds the error type and the limits that all formats share.
package fault

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

// The limits on one document.
const (
	// MaxDepth is the deepest nesting of arrays and objects, as in encoding/json.
	MaxDepth = 10_000
	// MaxSize is the largest input in bytes. A tape entry has 30 bits for an offset.
	MaxSize = 1 << 30
)

// The classes of error, for errors.Is.
var (
	ErrSyntax       = errors.New("malformed input")
	ErrTooDeep      = errors.New("nested too deeply")
	ErrTooLarge     = errors.New("too large")
	ErrNotFound     = errors.New("no such value")
	ErrPath         = errors.New("malformed path")
	ErrKind         = errors.New("wrong kind of value")
	ErrRange        = errors.New("number does not fit")
	ErrUnsupported  = errors.New("value cannot be represented")
	ErrType         = errors.New("Go type cannot be used") //nolint:staticcheck // Go is a name.
	ErrUnknownField = errors.New("unknown field")
	ErrRequired     = errors.New("required field is missing")
	ErrPanic        = errors.New("codec panicked")
)

// NoOffset is the Offset of an error that has no place in any input.
const NoOffset = -1

// An Error says where something went wrong, what, and what to do about it.
type Error struct {
	Format string // Format is the format's name, such as "json".
	File   string // File is the input's name, if it has one.
	Offset int64  // Offset is the number of bytes of input before the fault, or -1.
	Line   int    // Line counts from 1, and is 0 if unknown.
	Column int    // Column counts characters, from 1.
	Record int    // Record counts a stream's records from 1, and is 0 outside a stream.
	Path   string // Path is a JSON Pointer to the value in which the fault lies; "" is the top.
	Cause  string
	Hint   string // Hint gives the remedy, or more detail.
	Err    error  // Err is the class of the error.

	standard error // See Standard.
}

func (e *Error) Error() string {
	var b strings.Builder
	switch source := display.Printable(cmp.Or(e.File, e.Format)); {
	case e.File != "" && e.Line > 0:
		fmt.Fprintf(&b, "%s:%d:%d: ", source, e.Line, e.Column)
	case e.Line > 0:
		fmt.Fprintf(&b, "%s: line %d, column %d: ", source, e.Line, e.Column)
	case e.Record > 0:
		fmt.Fprintf(&b, "%s: record %d, offset %d: ", source, e.Record, e.Offset)
	case e.Offset >= 0:
		fmt.Fprintf(&b, "%s: offset %d: ", source, e.Offset)
	default:
		fmt.Fprintf(&b, "%s: ", source)
	}
	b.WriteString(e.Cause)
	if e.Path != "" {
		b.WriteString(" in " + display.Excerpt(e.Path))
	}
	if e.Hint != "" {
		b.WriteString(": " + e.Hint)
	}
	return b.String()
}

func (e *Error) Unwrap() error { return e.Err }

// New returns an error with no position yet.
func New(format string, class error, cause, hint string) *Error {
	return &Error{Format: format, Offset: NoOffset, Cause: cause, Hint: hint, Err: class}
}

// SetStandard notes the error that encoding/json returns where a JSON decoder returns e.
func SetStandard(e *Error, standard error) { e.standard = standard }

// Standard returns what SetStandard has noted. It is nil if encoding/json has no such error.
func Standard(e *Error) error { return e.standard }

// At sets an error's offset and returns the error. It is no method, since Error is public.
func At(offset int, e *Error) *Error {
	e.Offset = int64(offset)
	return e
}

// A Trail collects the path to an error while the calls that led there return.
type Trail struct {
	err   *Error
	steps []string // The innermost step comes first.
}

// Fail records the first error. Like Key and Index it returns -1, which the
// engines return in place of a position.
func (t *Trail) Fail(err *Error) int {
	if t.err == nil {
		t.err = err
	}
	return -1
}

// Key adds the step that leads to the error's place.
func (t *Trail) Key(key string) int {
	t.steps = append(t.steps, display.PointerStep(key))
	return -1
}

// Index is Key for an element.
func (t *Trail) Index(i int) int { return t.Key(strconv.Itoa(i)) }

// Err returns the error with its whole path, or nil.
func (t *Trail) Err() error {
	if t.err == nil {
		return nil
	}
	slices.Reverse(t.steps)
	t.err.Path, t.steps = strings.Join(t.steps, "")+t.err.Path, nil
	return t.err
}

// InvalidUTF8 returns the error for a string that is not text, with no position yet.
func InvalidUTF8(format string, class error) *Error {
	return New(format, class, "invalid UTF-8", "strings must be text; keep binary data in a []byte")
}

// TooDeep returns the error for nesting past a limit, with no position yet.
func TooDeep(format string, limit int) *Error {
	return &Error{
		Format: format, Offset: NoOffset, Err: ErrTooDeep,
		Cause: fmt.Sprintf("nesting deeper than %d levels", limit),
		Hint:  "that is the limit; flatten the data",
	}
}

// TooLarge returns the error for a document of more than limit bytes, with no position yet.
func TooLarge(format string, limit int) *Error {
	return &Error{
		Format: format, Offset: NoOffset, Err: ErrTooLarge,
		Cause: "document larger than " + display.Size(int64(limit)),
		Hint:  "that is the limit; split it into smaller messages",
	}
}

// Panicked returns the error for what recover gave.
func Panicked(codec string, cause any) *Error {
	return New(codec, ErrPanic, "panic", display.Excerpt(fmt.Sprint(cause)))
}
