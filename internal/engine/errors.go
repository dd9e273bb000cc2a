package engine

import (
	std "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// BadTarget returns the error for a v that Target refuses.
func BadTarget(format string, v any) *fault.Error {
	return fault.New(format, fault.ErrType, fmt.Sprintf("cannot decode into %T", v), "pass a pointer that is not nil")
}

// BadType returns the error for a type that cannot be encoded or decoded.
func BadType(format string, t *typeinfo.Type) *fault.Error {
	hint := t.Problem
	if t.Kind == typeinfo.Map {
		hint = "keys must be strings, integers, or have text marshalers"
	} else if hint == "" {
		hint = `give it marshalers, or leave the field out with json:"-"`
	}
	return fault.New(format, fault.ErrType, "unsupported type "+t.Go.String(), hint)
}

// MethodFailed returns the error for a type's own method that has failed.
func MethodFailed(format string, t reflect.Type, method string, err error) *fault.Error {
	return fault.New(format, err, fmt.Sprintf("%s of %v failed", method, t), display.Quotation(shortened(err).Error()))
}

// shortened returns err without the middle of a long chain of MarshalerErrors, which nested marshalers make.
// Each link copies the text of all below it, so the whole text costs the square of the chain's length.
func shortened(err error) error {
	const keptAtEachEnd = 10 // So many links have more text than a quotation shows of one end.
	var chain []*std.MarshalerError
	for cause := err; ; {
		link, ok := cause.(*std.MarshalerError) //nolint:errorlint // Another wrapper has a text of its own.
		if !ok || link == nil {
			break
		}
		chain = append(chain, link)
		cause = link.Err
	}
	if len(chain) <= 2*keptAtEachEnd {
		return err
	}
	short := chain[len(chain)-keptAtEachEnd]
	for _, link := range slices.Backward(chain[:keptAtEachEnd]) {
		copied := *link
		copied.Err = short
		short = &copied
	}
	return short
}

// KeyFailed returns the error for a map's key that has no text.
func KeyFailed(format string, err *typeinfo.KeyError) *fault.Error {
	if err.Method != "" {
		return MethodFailed(format, err.Type.Go, err.Method, err.Err)
	}
	class := fault.ErrType
	if err.Value.CanFloat() {
		class = fault.ErrUnsupported
	}
	return fault.New(format, class, "unsupported key of type "+err.Type.Go.String(), "keys must be strings, finite numbers, or have text marshalers")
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
	return fault.New(format, fault.ErrUnknownField, `unknown field "`+display.Excerpt(name)+`"`, "")
}

// Missing returns the error for a struct that lacks a required field.
func Missing(format string, t *typeinfo.Type, seen uint64) *fault.Error {
	return fault.New(format, fault.ErrRequired, fmt.Sprintf("missing field %q", t.Missing(seen).Name), "it is required")
}

// Unreachable returns the error for a field that Reach cannot get to.
func Unreachable(format string, f *typeinfo.Field) *fault.Error {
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

// DoesNotFit returns the error for a number that the type cannot hold.
func DoesNotFit(format, number string, t *typeinfo.Type) *fault.Error {
	return fault.New(format, fault.ErrRange, display.Excerpt(number)+" does not fit "+t.Go.String(), "")
}

// BadKey returns the error for text that SetKey has refused.
func BadKey(format string, t *typeinfo.Type, text string, err error) *fault.Error {
	if t.Key.Methods.Has(typeinfo.UnmarshalText) {
		return MethodFailed(format, t.Key.Go, "UnmarshalText", err)
	}
	return DoesNotFit(format, `the key "`+text+`"`, t.Key)
}
