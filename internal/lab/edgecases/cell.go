package edgecases

import (
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
)

// An Outcome is a word for what happened.
type Outcome string

// The outcomes that any case can have.
const (
	Kept          Outcome = "kept"
	Refused       Outcome = "error"
	Accepted      Outcome = "accepted"
	NotApplicable Outcome = "n/a"
)

// The outcomes that change data.
const (
	Changed    Outcome = "changed"
	Unreadable Outcome = "unreadable" // The codec wrote the value, and refused its own bytes.
	Nil        Outcome = "nil"
	Empty      Outcome = "empty"
	Zero       Outcome = "zero"
	Rounded    Outcome = "rounded"
	Wrapped    Outcome = "wrapped"
	UTC        Outcome = "utc"
	Replaced   Outcome = "replaced" // The text was replaced by U+FFFD.
	Leaked     Outcome = "leaked"
)

// The outcomes that describe a choice.
const (
	Cleared  Outcome = "cleared"
	Left     Outcome = "left"
	Omitted  Outcome = "omitted"
	Written  Outcome = "written"
	Shimmed  Outcome = "shimmed" // The value was kept by code that yard generated around the library.
	RFC3339  Outcome = "rfc3339"
	Unix     Outcome = "unix"
	Other    Outcome = "other"
	Escaped  Outcome = "escaped"
	Literal  Outcome = "literal"
	Sorted   Outcome = "sorted"
	Unsorted Outcome = "unsorted"
	First    Outcome = "first"
	Last     Outcome = "last"
	Ignored  Outcome = "ignored"
	Matched  Outcome = "matched"
	Yes      Outcome = "yes"
	No       Outcome = "no"
	LastKey  Outcome = "last-key" // Only the last key of the path is given.
)

// The outcomes of a call that did not return.
const (
	Panicked      Outcome = "panic"
	StackOverflow Outcome = "stack"
	OutOfMemory   Outcome = "memory"
	Crashed       Outcome = "crashed"
	Hung          Outcome = "hung"
)

// ChangesData reports whether data was changed, lost or exposed, with no error from the call that did it.
func (o Outcome) ChangesData() bool {
	return slices.Contains([]Outcome{Changed, Unreadable, Nil, Empty, Zero, Rounded, Wrapped, UTC, Replaced, Leaked}, o)
}

// Fatal reports whether the call did not return.
func (o Outcome) Fatal() bool {
	return slices.Contains([]Outcome{Panicked, StackOverflow, OutOfMemory, Crashed, Hung}, o)
}

// A Cell is what one codec did in one case.
type Cell struct {
	Outcome Outcome `json:"outcome,omitempty"`
	// Detail is what came back, the error, or why the case does not apply.
	Detail string `json:"detail,omitempty"`
}

func cell(o Outcome, format string, args ...any) Cell { return Cell{o, fmt.Sprintf(format, args...)} }

func notApplicable(why string) Cell { return Cell{NotApplicable, why} }

func refused(err error) Cell { return Cell{Refused, excerpt(err)} }

// json/v2 and protobuf-go vary the wording of their errors on purpose. stableWording undoes that,
// so that every run gives the same text.
var stableWording = strings.NewReplacer("json: unable to ", "json: cannot ", "proto:\u00a0", "proto: ")

// excerpt returns an error's text. It shortens only what is far too long to read, such as a path of 10,000 steps.
func excerpt(err error) string {
	const longest = 400
	text := stableWording.Replace(err.Error())
	if len(text) <= longest {
		return display.Printable(text)
	}
	return display.Excerpt(text)
}

// changes maps each printed value that a case expects from some codec to the outcome that it means.
type changes map[string]Outcome

// judge compares two printed values. A value that is neither known nor the wanted one is Changed.
func (known changes) judge(want, got string) Cell {
	if outcome, ok := known[got]; ok {
		return cell(outcome, "got %s", got)
	}
	if got == want {
		return cell(Kept, "got %s", got)
	}
	return cell(Changed, "got %s", got)
}
