package engine

import (
	"errors"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Budget counts the memory that one decode allocates, against Limits.MaxMemory. Its zero value has no limit.
//
// A decoder asks before it makes anything that can be much larger than its input: a slice, a map, or a pointer's target.
// Strings and numbers are counted by the slab itself, a chunk at a time, which keeps that out of the hot loops.
// A budget that has refused once refuses everything after, and Verdict then fails the decode.
type Budget struct {
	limit, spent uint64
}

// NewBudget returns a budget of limit bytes, which must be positive.
func NewBudget(limit int64) Budget { return Budget{limit: uint64(limit)} }

// Spend counts size bytes, and reports whether they may be allocated.
func (b *Budget) Spend(size uint64) bool {
	b.spent += size
	return !b.IsOverspent()
}

// IsOverspent reports whether anything has been refused.
func (b *Budget) IsOverspent() bool { return b.spent > b.limit && b.limit != 0 }

// Refusal returns the error for a decode that is overspent, with no position yet.
func (b *Budget) Refusal(format string) *fault.Error {
	cause := "decoding needs more than " + display.Size(int64(b.limit)) + " of memory"
	return fault.New(format, fault.ErrTooLarge, cause, "that is the limit; raise Limits.MaxMemory, or send smaller messages")
}

// Verdict returns the error of a decode that has ended with err. A string that was refused has been
// left empty, so an overspent decode must fail, and any other error may only be a consequence.
func (b *Budget) Verdict(format string, err error) error {
	if b.IsOverspent() && !errors.Is(err, fault.ErrTooLarge) {
		return b.Refusal(format)
	}
	return err
}

// SpendOnPointee is Spend for what Slab.Pointee makes for the pointer at r.
func (b *Budget) SpendOnPointee(target *typeinfo.Type, r mem.Ref) bool {
	return !r.IsNil() || b.Spend(uint64(target.Size))
}

// SpendOnEmbedded is Spend for what Field.Reach makes in the struct at r.
func (b *Budget) SpendOnEmbedded(f *typeinfo.Field, r mem.Ref) bool {
	for i := range f.Via {
		r = r.Field(f.Via[i].Offset)
		if r.IsNil() {
			var size uint64
			for _, missing := range f.Via[i:] {
				size += uint64(missing.Target.Size)
			}
			return b.Spend(size)
		}
		r = r.Deref()
	}
	return true
}

// SpendOnSlice is Spend for giving the length n to the slice of type t at r.
func (b *Budget) SpendOnSlice(t *typeinfo.Type, r mem.Ref, n int) bool {
	if !r.IsNil() {
		capacity := r.Cap()
		if n <= capacity {
			return true
		}
		n = max(n, 2*capacity)
	}
	return b.Spend(uint64(n) * uint64(t.Elem.Size))
}

// These are the sizes of what an interface needs on a 64-bit processor.
const (
	anySize         = 16
	textHeaderSize  = 16
	sliceHeaderSize = 24
)

// SpendOnAnyList is Spend for a []any of length n in an interface.
func (b *Budget) SpendOnAnyList(n int) bool { return b.Spend(sliceHeaderSize + anySize*uint64(n)) }

// SpendOnAnyElement is Spend for appending to a []any whose length is not known. It allows for the copies that growing leaves.
func (b *Budget) SpendOnAnyElement() bool { return b.Spend(4 * anySize) }

// SpendOnAnyMap is SpendOnMap for a map[string]any.
func (b *Budget) SpendOnAnyMap(n int, isNew bool) bool {
	return b.Spend(mapSize(textHeaderSize, anySize, n, isNew))
}

// SpendOnMap is Spend for adding n entries to a map of type t, which may have to be made first.
func (b *Budget) SpendOnMap(t *typeinfo.Type, n int, isNew bool) bool {
	size := mapSize(uint64(t.Key.Size), uint64(t.Elem.Size), n, isNew)
	if t.Elem.HasUnmarshalers {
		size += uint64(t.Elem.Size) // The Filler's value is a new one.
	}
	return b.Spend(size)
}

// mapSize estimates what a Go map allocates for n entries. It starts with room for eight, is about half
// full on average, and keeps a large value behind a pointer.
func mapSize(key, value uint64, n int, isNew bool) uint64 {
	const header, fewestSlots, largestInPlace, pointer = 48, 8, 128, 8
	var size uint64
	entries := uint64(n)
	if value > largestInPlace {
		size, value = entries*value, pointer
	}
	slots := 2 * entries
	if isNew {
		size += header
	}
	if isNew && n > 0 {
		slots = max(slots, fewestSlots)
	}
	return size + slots*(key+value+1)
}

// SpendOnRest is Spend for one more member in the Rest of the struct of type t at r.
func (b *Budget) SpendOnRest(t *typeinfo.Type, r mem.Ref) bool {
	if !b.SpendOnEmbedded(t.Rest, r) {
		return false
	}
	rest := t.Rest.Type
	if rest.Kind == typeinfo.Pointer {
		rest = rest.Elem
	}
	if rest.Plain.Kind != typeinfo.Map {
		return true
	}
	_, contents, exists := t.Rest.Contents(r)
	isNew := !exists || contents.IsNil()
	// UpdateEntry also makes a copy of the value.
	return b.SpendOnMap(rest.Plain, 1, isNew) && b.Spend(uint64(rest.Plain.Elem.Size))
}
