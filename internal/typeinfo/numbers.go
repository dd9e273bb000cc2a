package typeinfo

import (
	"slices"

	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// Numbers returns the Protobuf number of each field of a struct, or 0 for one that has none.
func (t *Type) Numbers() []int {
	numbers := make([]int, len(t.Fields))
	for i := range t.Fields {
		numbers[i] = t.Fields[i].Number
	}
	return numbers
}

// NumbersInOrder is Numbers, but gives each field that has no number the next one that is free.
func (t *Type) NumbersInOrder() []int {
	numbers := t.Numbers()
	taken := slices.Concat(t.Reserved, numbers)
	for i := range numbers {
		if numbers[i] == 0 {
			numbers[i] = NextNumber(taken)
			taken = append(taken, numbers[i])
		}
	}
	return numbers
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
