package lab

import (
	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/lab"
)

// CheckOptions say what counts as a loss.
type CheckOptions struct {
	// AllowOffsets grades a time that keeps its instant but not its offset as equivalent.
	AllowOffsets bool
	// Reference is the codec in use today; nil means encoding/json. What it loses too is
	// not held against another codec, and the bytes of one with its format are compared with its own.
	// A codec is lossy if it writes a field that a tag makes the reference withhold.
	Reference codec.Codec
	// Equal, if set, is asked about each pair in which nothing else found a difference.
	// It is for types whose data encoding/json cannot see. Its arguments are pointers.
	Equal func(want, got any) bool
	// Probes are pointers to more values to probe with, for what the lab cannot fill, such as an interface.
	Probes []any
}

func (o CheckOptions) internal() lab.CheckOptions {
	return lab.CheckOptions{AllowOffsets: o.AllowOffsets, Reference: o.Reference, Equal: o.Equal, Probes: o.Probes}
}

// Check sends every value through the codec and compares what comes back. It then
// probes the type with values that these may lack. Codecs are given pointers: to the
// values, or the values themselves if T is a pointer.
func Check[T any](c codec.Codec, values []T, options CheckOptions) Result {
	return lab.Check(c, values, options.internal())
}

// A Checker is Check for more values than fit in memory. It is for one goroutine at a time.
type Checker[T any] struct{ checker lab.Checker[T] }

// NewChecker returns a checker that has seen no values.
func NewChecker[T any](c codec.Codec, options CheckOptions) *Checker[T] {
	return &Checker[T]{lab.NewChecker[T](c, options.internal())}
}

// Add checks one value, unless the codec has failed already.
func (c *Checker[T]) Add(v *T) { c.checker.Add(v) }

// Result probes the type and returns the grade.
func (c *Checker[T]) Result() Result { return c.checker.Result() }
