package engine

import (
	"sync"

	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Scratch lends memory for values that are on their way into or out of a map, so that
// a map costs no allocation but its own. What is borrowed last must be returned first.
type Scratch struct {
	values []valueStack // They are indexed by the Index of their type.
	size   int          // It is the count of bytes in all of those.

	// These are the sizes of the largest map of the present call, and of any call.
	entries, mostEntries int
	usage                buffers.Usage

	Texts  Stack[string]
	Anys   Stack[any]
	Words  Stack[uint64]
	Keys   Stack[byte] // It has the encoded keys of the maps that are being sorted.
	Bytes  []byte
	Margin []byte // It is the text that starts the lines of indented JSON.
}

var scratches = sync.Pool{New: func() any { return new(Scratch) }}

// release returns the scratch to the pool, unless it has stayed much larger than recent calls have needed.
func (s *Scratch) release() {
	const largestEntry = 16
	capacity := s.size + cap(s.Bytes) + cap(s.Keys.all) + cap(s.Margin) + largestEntry*(cap(s.Texts.all)+cap(s.Anys.all)+cap(s.Words.all))
	// What a call needs goes with its largest map.
	s.mostEntries = max(s.mostEntries, s.entries)
	needed := 0
	if s.entries > s.mostEntries/2 {
		needed = capacity
	}
	s.entries, s.Bytes = 0, s.Bytes[:0]
	if s.usage.Keep(needed, capacity) {
		scratches.Put(s)
	}
}

// Expect records that the present call has a map of n entries.
func (s *Scratch) Expect(n int) { s.entries = max(s.entries, n) }

// A valueStack is a Stack for a type that is known only at run time.
type valueStack struct {
	array          mem.Ref
	used, capacity int
}

// Borrow returns an array of n zero values of type t. n must be positive.
func (s *Scratch) Borrow(t *typeinfo.Type, n int) mem.Ref {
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
func (s *Scratch) Return(t *typeinfo.Type, array mem.Ref, n int) {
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
