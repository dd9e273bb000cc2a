package typed

import (
	"sync"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
)

// A Scratch lends memory for values that are on their way into or out of a map, so that
// a map costs no allocation but its own. What is borrowed last must be returned first.
type Scratch struct {
	values []valueStack // By the Index of their type.
	size   int          // The bytes in all of those.

	Texts  Stack[string]
	Anys   Stack[any]
	Words  Stack[uint64]
	Bytes  []byte
	Margin []byte // The text that starts the lines of indented JSON.
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

func (s *Scratch) release() {
	if !s.isLarge() {
		s.Bytes = s.Bytes[:0]
		scratches.Put(s)
	}
}

// A scratch that has grown past these is not kept for the next call.
const (
	mostScratchBytes   = 4 << 20
	mostScratchEntries = 1 << 16
)

// isLarge reports whether the scratch has grown for so large a map that it should not be kept.
func (s *Scratch) isLarge() bool {
	bytes := s.size + cap(s.Bytes) + cap(s.Margin)
	entries := cap(s.Texts.all) + cap(s.Anys.all) + cap(s.Words.all)
	return bytes > mostScratchBytes || entries > mostScratchEntries
}

// A valueStack is a Stack for a type that is known only at run time.
type valueStack struct {
	array          mem.Ref
	used, capacity int
}

// Borrow returns an array of n zero values of type t. n must be positive.
func (s *Scratch) Borrow(t *plan.Type, n int) mem.Ref {
	if t.Index >= len(s.values) {
		s.values = append(s.values, make([]valueStack, t.Index+1-len(s.values))...)
	}
	stack := &s.values[t.Index]
	if stack.used+n > stack.capacity {
		// Earlier borrowers keep their part of the old array.
		stack.capacity = max(stack.used+n, 2*stack.capacity)
		stack.array = mem.NewArray(&t.Type, stack.capacity)
		s.size += stack.capacity * int(t.Size)
	}
	stack.used += n
	return stack.array.From(stack.used-n, t.Size)
}

// Return takes back what Borrow gave, and clears it.
func (s *Scratch) Return(t *plan.Type, array mem.Ref, n int) {
	array.ClearArray(&t.Type, n)
	s.values[t.Index].used -= n
}

// A Stack lends slices. What is borrowed last must be returned first.
type Stack[T any] struct{ all []T }

// Borrow returns n zero values.
func (s *Stack[T]) Borrow(n int) []T {
	used := len(s.all)
	if used+n > cap(s.all) {
		// Earlier borrowers keep their part of the old array.
		s.all = make([]T, used, max(used+n, 2*cap(s.all)))
	}
	s.all = s.all[:used+n]
	return s.all[used : used+n : used+n]
}

// Return takes back what Borrow gave, and clears it.
func (s *Stack[T]) Return(borrowed []T) {
	clear(borrowed)
	s.all = s.all[:len(s.all)-len(borrowed)]
}
