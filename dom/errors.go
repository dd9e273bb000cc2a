package dom

import (
	"errors"
	"sort"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// The limits on a document.
const (
	MaxDepth = fault.MaxDepth // MaxDepth counts levels of arrays and objects.
	MaxSize  = fault.MaxSize  // MaxSize counts bytes of input. Edits may add as much again.
)

// An Error says where something went wrong, what, and what to do about it. Its
// fields are Format, File, Offset, Line, Column, Path, Cause, Hint and Err, the
// last of which is one of the errors below.
type Error = fault.Error

// Use errors.Is to test for these.
var (
	ErrSyntax      = fault.ErrSyntax      // The input is malformed.
	ErrTooDeep     = fault.ErrTooDeep     // The nesting is deeper than MaxDepth.
	ErrTooLarge    = fault.ErrTooLarge    // The size is past MaxSize.
	ErrNotFound    = fault.ErrNotFound    // Nothing is at the path.
	ErrPath        = fault.ErrPath        // The path is malformed.
	ErrKind        = fault.ErrKind        // The value is of another kind.
	ErrRange       = fault.ErrRange       // The number does not fit the Go type.
	ErrUnsupported = fault.ErrUnsupported // The format cannot hold the Go value.
	ErrReleased    = arena.ErrReleased    // The document's arena was reset or released.
)

// These classes come only from Patch.
var (
	ErrPatch      = errors.New("malformed patch")
	ErrTestFailed = errors.New("a patch's test failed")
)

const format = "dom"

func newError(class error, cause, hint string) *Error {
	return fault.New(format, class, cause, hint)
}

// quote returns an excerpt of s in quotes. It copies s, so that a caller's path or key does not
// escape to the heap.
func quote(s string) string { return `"` + display.Excerpt(strings.Clone(s)) + `"` }

func (k Kind) withArticle() string {
	switch k {
	case Null:
		return "null"
	case Extension, Array, Object:
		return "an " + k.String()
	default:
		return "a " + k.String()
	}
}

// within puts steps in front of the path of an error that this package has just made.
func within(steps string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok && !errors.Is(e, ErrPath) {
		e.Path = steps + e.Path
	}
	return err
}

// notA returns the error for reading v as something that it is not.
func (v Value) notA(wanted string) error {
	if err := v.Err(); err != nil {
		return err
	}
	return v.locate(newError(ErrKind, v.Kind().withArticle(), "expected "+wanted))
}

// doesNotFit returns the error for a number that the Go type cannot hold. goType includes its
// article.
func (v Value) doesNotFit(goType string) error {
	cause, hint := " does not fit "+goType, "Numeral returns all its digits"
	if !v.IsInteger() && strings.HasSuffix(goType, "int64") {
		cause, hint = " is not written as an integer", "use Float64"
	}
	return v.locate(newError(ErrRange, display.Excerpt(string(v.d.token(v.e)))+cause, hint))
}

// locate adds to err the offset and the path that v had in the input, if it came from there.
func (v Value) locate(err *Error) error {
	if !inInput(v.e) {
		return err
	}
	d := v.d
	offset, _ := d.extent(v.e)
	if d.picked {
		err.Offset, err.Path = int64(d.Lead+offset), jsonwire.PathAt(d.Text, offset)
		return err
	}
	var (
		path   strings.Builder
		buffer [64]tape.Entry
	)
	// Descend from the root, each time into the last child that starts at or before the offset.
	for e, _ := child(d.Tape, 0); d.start(e) != offset; {
		var children []tape.Entry
		if n := d.viewIfLarge(e.Offset(), len(buffer)); n != nil {
			children = n.entries
		} else {
			children = d.appendChildren(buffer[:0], e.Offset())
		}
		i := sort.Search(len(children), func(i int) bool { return d.start(children[i]) > offset }) - 1
		if e.Tag() == tape.Object {
			path.WriteString(display.PointerStep(string(d.text(children[i-1]))))
		} else {
			path.WriteString("/" + strconv.Itoa(i))
		}
		e = children[i]
	}
	err.Offset, err.Path = int64(d.Lead+offset), path.String()
	return err
}

// start returns the offset in the input at which a parsed value begins.
func (d *document) start(e tape.Entry) int {
	start, _ := d.extent(e)
	return start
}

// viewIfLarge is view for a container that takes more than that many entries of the tape. It
// returns nil for a smaller one.
func (d *document) viewIfLarge(at, entries int) *node {
	if d.Tape[at].Size() <= entries {
		return nil
	}
	return d.view(at)
}
