// Package fault holds the error type and the limits that all formats share.
package fault

import (
	"errors"
	"fmt"
	"strings"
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
	ErrSyntax      = errors.New("malformed input")
	ErrTooDeep     = errors.New("nested too deeply")
	ErrTooLarge    = errors.New("too large")
	ErrNotFound    = errors.New("no such value")
	ErrPath        = errors.New("malformed path")
	ErrKind        = errors.New("wrong kind of value")
	ErrRange       = errors.New("number does not fit")
	ErrUnsupported = errors.New("value cannot be represented")
)

// NoOffset is the Offset of an error that has no place in any input.
const NoOffset = -1

// An Error says where something went wrong, what, and what to do about it.
type Error struct {
	Format string // such as "json"
	File   string // the input's name, if it has one
	Offset int64  // bytes of input before the fault, or -1
	Line   int    // from 1; 0 if unknown
	Column int    // from 1, in characters
	Path   string // JSON Pointer to the value in which the fault lies; "" is the top
	Cause  string
	Hint   string // the remedy, or more detail
	Err    error  // the class of the error
}

func (e *Error) Error() string {
	var b strings.Builder
	switch {
	case e.File != "" && e.Line > 0:
		fmt.Fprintf(&b, "%s:%d:%d: ", Printable(e.File), e.Line, e.Column)
	case e.File != "":
		fmt.Fprintf(&b, "%s: ", Printable(e.File))
	case e.Line > 0:
		fmt.Fprintf(&b, "%s: line %d, column %d: ", e.Format, e.Line, e.Column)
	case e.Offset >= 0:
		fmt.Fprintf(&b, "%s: offset %d: ", e.Format, e.Offset)
	default:
		fmt.Fprintf(&b, "%s: ", e.Format)
	}
	b.WriteString(e.Cause)
	if e.Path != "" {
		b.WriteString(" in " + Excerpt(e.Path))
	}
	if e.Hint != "" {
		b.WriteString(": " + e.Hint)
	}
	return b.String()
}

func (e *Error) Unwrap() error { return e.Err }

// TooDeep returns the error for nesting past MaxDepth, with no position yet.
func TooDeep(format string) *Error {
	return &Error{
		Format: format, Offset: NoOffset, Err: ErrTooDeep,
		Cause: fmt.Sprintf("nesting deeper than %d levels", MaxDepth),
		Hint:  "that is the limit; flatten the data",
	}
}

// TooLarge returns the error for a document of more than limit bytes, with no position yet.
func TooLarge(format string, limit int) *Error {
	return &Error{
		Format: format, Offset: NoOffset, Err: ErrTooLarge,
		Cause: "document larger than " + Size(int64(limit)),
		Hint:  "that is the limit; split it into smaller messages",
	}
}
