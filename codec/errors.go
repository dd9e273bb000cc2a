package codec

import "github.com/marshalyard/yard/internal/base/fault"

// An Error is what every codec returns. Its fields are Format, Offset (or -1), Path
// (a JSON Pointer), Cause and Hint, and for JSON text Line and Column. It wraps one
// of the errors below, or that of a type's own method or of Options.Validate.
type Error = fault.Error

// Use errors.Is to test for these.
var (
	ErrSyntax       = fault.ErrSyntax       // The input is malformed, cut short, or has bytes left over.
	ErrTooDeep      = fault.ErrTooDeep      // The nesting is past its limit, as that of a cyclic value always is.
	ErrTooLarge     = fault.ErrTooLarge     // The size is past its limit.
	ErrKind         = fault.ErrKind         // The input holds another kind of value than the target.
	ErrRange        = fault.ErrRange        // A number or length does not fit the target.
	ErrUnknownField = fault.ErrUnknownField // A field is unknown, and DisallowUnknownFields is set.
	ErrRequired     = fault.ErrRequired     // A required field is missing.
	ErrUnsupported  = fault.ErrUnsupported  // The format cannot carry the value.
	ErrType         = fault.ErrType         // The Go type or its tags cannot be used.
	ErrPanic        = fault.ErrPanic        // A codec behind Guard or a rollout panicked.
)
