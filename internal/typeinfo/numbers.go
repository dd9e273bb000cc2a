package typeinfo

import (
	"slices"

	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// NumberInOrder gives each field without a Protobuf number the next that is free. It
// is for a program that only measures or describes, since adding a field would change
// the others' numbers, and must be set before any plan is made.
var NumberInOrder bool

func (t *Type) numberInOrder() {
	taken := slices.Clone(t.Reserved)
	for i := range t.Steps {
		taken = append(taken, t.Steps[i].Number)
	}
	for i := range t.Steps {
		if f := &t.Steps[i]; f.Number == 0 {
			f.Number, t.Renumbered = NextNumber(taken), true
			taken = append(taken, f.Number)
		}
	}
}

// NextNumber returns the number for a new field. It is above all that are taken, since a
// gap may be that of a deleted field. Only if there is none does it return the lowest gap.
func NextNumber(taken []int) int {
	next := 1
	if len(taken) > 0 && slices.Max(taken) < pbwire.MaxNumber {
		next = slices.Max(taken) + 1
	}
	for slices.Contains(taken, next) || !pbwire.Usable(next) {
		next++
	}
	return next
}
