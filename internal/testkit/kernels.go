package testkit

import (
	"testing"

	"github.com/marshalyard/yard/internal/wire/simd"
)

// EachKernel runs test as a subtest on every kernel that this build has here.
func EachKernel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	OnEachKernel(func(level simd.Level) { t.Run(level.String(), test) })
}

// OnEachKernel calls fn with each kernel in use in turn, the plain one first.
func OnEachKernel(fn func(simd.Level)) {
	defer simd.Use(simd.Active())()
	for _, level := range simd.Available() {
		simd.Use(level)
		fn(level)
	}
}
