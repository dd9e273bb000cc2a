package simd

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// batchTokens is the most tokens that an assembly kernel takes in one call. It
// checks no bounds on the tape, so the room for that many must be there beforehand.
// Short calls also let the runtime preempt a long parse.
const batchTokens = 1024

// A Scanner checks one JSON array or object, UTF-8 included. The zero value is ready.
//
// Its methods take the same data on every call. The data must be Bracketed and no
// longer than fault.MaxSize.
type Scanner struct {
	tape.Builder
	carry carry
}

// Bracketed reports whether data begins with an opening bracket and ends with a closing one. The
// final one stops every run of digits or spaces, which saves the scanners a check on each byte.
func Bracketed(data []byte) bool {
	// Setting bit 5 turns a square bracket into a curly one.
	return len(data) >= 2 && data[0]|0x20 == '{' && data[len(data)-1]|0x20 == '}'
}

// Room returns how many free entries Parse needs in order to go on.
func (s *Scanner) Room(data []byte) int {
	return tape.ContainerLen*min(len(data)-s.Pos, batchTokens) + plainRoom
}

// Parse writes the tape of data. If it returns tape.Full, call it again with a Tape that starts
// with the same entries and has at least Room more.
func (s *Scanner) Parse(data []byte) tape.Status {
	if active == Plain || len(data) < blockBytes {
		return scanPlain[building](data, &s.Builder)
	}
	for s.Pos < len(data) {
		if len(s.Tape)-s.Len < s.Room(data) {
			return tape.Full
		}
		if status := parseBatch(data, &s.Builder, &s.carry); status != tape.Full {
			return status
		}
	}
	return tape.Invalid
}

// The lengths of Tape for Validate: one for ordinary nesting, and one for any.
const (
	ShallowStack = 40
	DeepStack    = tape.ContainerLen*fault.MaxDepth + plainRoom
)

// Validate reports whether data is valid and its nesting fits the Tape, which serves only as a
// stack of open containers. Unlike Parse it cannot resume, so each call needs a new Scanner.
func (s *Scanner) Validate(data []byte) bool {
	if active == Plain || len(data) < blockBytes {
		return scanPlain[checking](data, &s.Builder) == tape.Done
	}
	for s.Pos < len(data) {
		if status := validateBatch(data, &s.Builder, &s.carry); status != tape.Full {
			return status == tape.Done
		}
	}
	return false
}
