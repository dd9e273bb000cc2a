package engine

import (
	"bytes"
	"sync"
)

// A type's own unmarshaler gets a copy of its bytes, so that one which keeps them does not alias the caller's input.
// The unmarshaler of a recursive type decodes that copy with yard again, and a copy at each level
// would multiply a message by its depth. So yard remembers the large copies that methods have in
// hand, and after a few levels passes on a part of the last one.

// Large is the length from which a value's bytes are worth that care.
const Large = 1 << 10

// mostCopies is how many times the same bytes are copied. It covers a type's alias, a wrapper and their contents.
const mostCopies = 3

// lent has the first byte of each large copy that a running method has, with how often it has been copied.
var lent sync.Map

// IsMostOf reports whether part is large, and more than half of the input. Smaller parts halve
// at each level of nesting, so copying them adds up to little.
func IsMostOf(part, input []byte) bool { return len(part) >= Large && len(part) > len(input)/2 }

// IsCopiedEnough reports whether input is a copy that a running method has, and that Lend would not copy again.
func IsCopiedEnough(input []byte) bool {
	if len(input) < Large {
		return false
	}
	copies, ok := lent.Load(&input[0])
	return ok && copies.(int) >= mostCopies
}

// Lend calls an unmarshaler with a copy of a part of the input.
func (s *Slab) Lend(unmarshal func([]byte) error, part, input []byte) error {
	if !IsMostOf(part, input) {
		return unmarshal(s.ForMethod(part))
	}
	copies := 0
	if known, ok := lent.Load(&input[0]); ok {
		copies = known.(int)
	}
	if copies < mostCopies {
		part = bytes.Clone(part)
		copies++
	}
	if _, known := lent.LoadOrStore(&part[0], copies); !known {
		defer lent.Delete(&part[0])
	}
	return unmarshal(part[:len(part):len(part)])
}
