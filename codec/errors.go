package codec

import "github.com/marshalyard/yard/internal/base/fault"

// An Error is what every codec returns. Its fields are Format, Offset (or -1), Path
// (a JSON Pointer), Cause and Hint, and for JSON text Line and Column. It wraps one
// of the errors below, or that of a type's own method or of Options.Validate.
type Error = fault.Error

// Use errors.Is to test for these.
var (
	ErrSyntax       = fault.ErrSyntax       // the input is malformed, cut short, or has bytes left over
	ErrTooDeep      = fault.ErrTooDeep      // past the limit on nesting, as a cyclic value always is
	ErrTooLarge     = fault.ErrTooLarge     // past the limit on size
	ErrKind         = fault.ErrKind         // the input holds another kind of value than the target
	ErrRange        = fault.ErrRange        // a number or length does not fit the target
	ErrUnknownField = fault.ErrUnknownField // a field is unknown, under DisallowUnknownFields
	ErrRequired     = fault.ErrRequired     // a required field is missing
	ErrUnsupported  = fault.ErrUnsupported  // the format cannot carry the value
	ErrType         = fault.ErrType         // the Go type or its tags cannot be used
	ErrPanic        = fault.ErrPanic        // a codec behind Guard or a rollout panicked
)
