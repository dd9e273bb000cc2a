package simd

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// A DeepScanner is a Scanner with a limit on nesting of its own. The kernels have theirs built in, so it is always plain Go.
type DeepScanner struct{ Scanner }

// NewDeepScanner returns a scanner that allows the given number of levels.
func NewDeepScanner(levels int) *DeepScanner {
	s := new(DeepScanner)
	s.Depth = fault.MaxDepth - levels // The scan stops when this count reaches fault.MaxDepth.
	return s
}

// Parse has the contract of Scanner.Parse.
func (s *DeepScanner) Parse(data []byte) tape.Status { return scanPlain[building](data, &s.Builder) }
