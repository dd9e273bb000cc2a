// Package engine holds what the engines for Go values share.
//
// An engine turns Go values into one format's bytes and back. The three are in the packages below this one:
// jsonengine, binengine for CBOR and MessagePack, and pbengine for Protobuf. Each has encode.go and decode.go
// for the common kinds, and further files by subject. They all start from a type's plan in package typeinfo.
//
// For encoding, this package has Output, which is the growing buffer with the error's trail and the limit on
// depth, and Scratch, which lends the memory for copying and sorting a map's entries. For decoding it has Slab,
// from which strings and small values are cut, Budget, which counts the memory, and Filler, which adds entries to
// a map. errors.go has the errors that read the same in every format.
package engine

import (
	"time"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// Target returns the plan for the pointer v and what it points at, or nil if v is no use as a target.
func Target(v any) (*typeinfo.Type, mem.Ref) { return TargetIn(typeinfo.Yard, v) }

// TargetIn is Target for any dialect.
func TargetIn(dialect typeinfo.Dialect, v any) (*typeinfo.Type, mem.Ref) {
	if v != nil {
		if t := dialect.Of(v); t.Kind == typeinfo.Pointer {
			if r, ok := mem.Target(v); ok {
				return t, r
			}
		}
	}
	return nil, mem.Ref{}
}

// Validate runs the options' check on a decoded value.
func Validate(format string, options *codec.Options, v any) error {
	if options.Validate == nil {
		return nil
	}
	if err := options.Validate(v); err != nil {
		return fault.New(format, err, "validation failed", display.Printable(err.Error()))
	}
	return nil
}

// Count returns a time in the units of t's format, rounded down.
func Count(format string, t *typeinfo.Type, when time.Time) (int64, *fault.Error) {
	if t.TimeFormat == typeinfo.Unix {
		return when.Unix(), nil
	}
	if time.UnixMilli(when.UnixMilli()).Unix() != when.Unix() {
		return 0, fault.New(format, fault.ErrUnsupported, "the time "+when.String(), "its milliseconds do not fit an int64")
	}
	return when.UnixMilli(), nil
}

// Fits reports whether x, an int64 or a uint64 as kind says, fits that kind in size bytes.
func Fits(x uint64, kind typeinfo.Kind, size uint8) bool {
	if kind == typeinfo.Int {
		// This leaves the magnitude, shifted by one bit for the sign.
		x = (x ^ uint64(int64(x)>>63)) << 1
	}
	return x>>((8*size-1)&63) <= 1
}

// FitsWithSign is Fits for a format that gives the sign separately: negative has its top bit set if x is below zero.
func FitsWithSign(kind typeinfo.Kind, size uint8, x, negative uint64) bool {
	if kind == typeinfo.Int {
		negative ^= x
		x = (x ^ uint64(int64(x)>>63)) << 1
	}
	return negative>>63|x>>((8*size-1)&63)>>1 == 0
}
