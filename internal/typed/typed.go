// Package typed holds what the engines for Go values share. The engines are in the
// packages below it, and each has the same files: encode.go and decode.go for the
// common kinds, and the rest by subject.
package typed

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
)

// Target returns the plan for the pointer v and what it points at, or nil if v is no use as a target.
func Target(v any) (*plan.Type, mem.Ref) {
	if v != nil {
		if t := plan.Of(v); t.Kind == plan.Pointer {
			if r, ok := mem.Target(v); ok {
				return t, r
			}
		}
	}
	return nil, mem.Ref{}
}

// BadTarget returns the error for a v that Target refuses.
func BadTarget(format string, v any) *fault.Error {
	return fault.New(format, fault.ErrType, fmt.Sprintf("cannot decode into %T", v), "pass a pointer that is not nil")
}

// BadType returns the error for a type that cannot be encoded or decoded.
func BadType(format string, t *plan.Type) *fault.Error {
	hint := t.Problem
	if t.Kind == plan.Map {
		hint = "keys must be strings, integers, or have text marshalers"
	} else if hint == "" {
		hint = `give it marshalers, or leave the field out with json:"-"`
	}
	return fault.New(format, fault.ErrType, "unsupported type "+t.Go.String(), hint)
}

// MethodFailed returns the error for a type's own method that has failed.
func MethodFailed(format string, t reflect.Type, method string, err error) *fault.Error {
	return fault.New(format, err, fmt.Sprintf("%s of %v failed", method, t), fault.Printable(err.Error()))
}

// TooDeepToEncode returns the error for a value that nests past the limit.
func TooDeepToEncode(format string, limit int) *fault.Error {
	err := fault.TooDeep(format, limit)
	err.Hint = "does the value contain a cycle?"
	return err
}

// NotFinite returns the error for a float that the options or the format refuse.
func NotFinite(format string, f float64) *fault.Error {
	return fault.New(format, fault.ErrUnsupported, fmt.Sprint(f), "only finite numbers can be encoded; see Options.NaN")
}

// Unknown returns the error for a field that DisallowUnknownFields refuses.
func Unknown(format, name string) *fault.Error {
	return fault.New(format, fault.ErrUnknown, `unknown field "`+fault.Excerpt(name)+`"`, "")
}

// Missing returns the error for a struct that lacks a required field.
func Missing(format string, t *plan.Type, seen uint64) *fault.Error {
	return fault.New(format, fault.ErrRequired, fmt.Sprintf("missing field %q", t.Missing(seen).Name), "it is required")
}

// Unreachable returns the error for a field that Reach cannot get to.
func Unreachable(format string, f *plan.Field) *fault.Error {
	return fault.New(format, fault.ErrType, "cannot set embedded pointer to unexported struct for field "+f.Name,
		"export the struct, or set the pointer before decoding")
}

// Nested returns an error from another format's engine as one of this format at the place in hand.
func Nested(format string, err error) *fault.Error {
	inner, _ := errors.AsType[*fault.Error](err)
	nested := fault.New(format, inner.Err, inner.Cause, inner.Hint)
	nested.Path = inner.Path
	return nested
}

// Validate runs the options' check on a decoded value.
func Validate(format string, options *codec.Options, v any) error {
	if options.Validate == nil {
		return nil
	}
	if err := options.Validate(v); err != nil {
		return fault.New(format, err, "validation failed", fault.Printable(err.Error()))
	}
	return nil
}

// Count returns a time in the units of t's format, rounded down.
func Count(format string, t *plan.Type, when time.Time) (int64, *fault.Error) {
	if t.TimeFormat == plan.Unix {
		return when.Unix(), nil
	}
	if time.UnixMilli(when.UnixMilli()).Unix() != when.Unix() {
		return 0, fault.New(format, fault.ErrUnsupported, "the time "+when.String(), "its milliseconds do not fit an int64")
	}
	return when.UnixMilli(), nil
}

// Fits reports whether x, an int64 or a uint64 as kind says, fits that kind in size bytes.
func Fits(x uint64, kind plan.Kind, size uint8) bool {
	if kind == plan.Int {
		x = (x ^ uint64(int64(x)>>63)) << 1
	}
	return x>>((8*size-1)&63) <= 1
}

// Holds is Fits for an x that may be of either kind. negative has its top bit set if x is below zero.
func Holds(kind plan.Kind, size uint8, x, negative uint64) bool {
	if kind == plan.Int {
		negative ^= x
		x = (x ^ uint64(int64(x)>>63)) << 1
	}
	return negative>>63|x>>((8*size-1)&63)>>1 == 0
}

// DoesNotFit returns the error for a number that the type cannot hold.
func DoesNotFit(format, number string, t *plan.Type) *fault.Error {
	return fault.New(format, fault.ErrRange, fault.Excerpt(number)+" does not fit "+t.Go.String(), "")
}

// BadKey returns the error for text that SetKey has refused.
func BadKey(format string, t *plan.Type, text string, err error) *fault.Error {
	if t.Key.Methods.Has(plan.UnmarshalText) {
		return MethodFailed(format, t.Key.Go, "UnmarshalText", err)
	}
	return DoesNotFit(format, `the key "`+text+`"`, t.Key)
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Marshal returns what appendTo gives for v, in memory of just that size.
func Marshal(appendTo func([]byte, any) ([]byte, error), v any) ([]byte, error) {
	const largestPooled = 1 << 20
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	out, err := appendTo((*buffer)[:0], v)
	switch {
	case err != nil:
		return nil, err
	case cap(out) > largestPooled:
		return out, nil
	}
	*buffer = out
	return bytes.Clone(out), nil
}
