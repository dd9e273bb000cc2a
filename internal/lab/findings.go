package lab

import (
	"cmp"
	"slices"
)

// Findings counts differences by field and kind. The zero value is ready.
type Findings struct {
	list  []Difference
	index map[findingKey]int // index holds positions in list.
}

type findingKey struct{ field, what string }

const maxFindings = 50

// OtherFields is the field under which differences are counted by kind alone, once there are maxFindings.
const OtherFields = "(other fields)"

// Add counts a difference, and keeps it as the example if it is the first with its field and kind.
func (f *Findings) Add(d Difference) {
	i, seen := f.index[findingKey{d.Field, d.What}]
	if !seen && len(f.list) >= maxFindings {
		d.Field = OtherFields
		i, seen = f.index[findingKey{d.Field, d.What}]
	}
	if !seen {
		if f.index == nil {
			f.index = map[findingKey]int{}
		}
		i = len(f.list)
		d.Count = 0
		f.index[findingKey{d.Field, d.What}] = i
		f.list = append(f.list, d)
	}
	f.list[i].Count++
}

// List returns the lossy differences and then the others. Within each group, the most frequent come first.
func (f *Findings) List() []Difference {
	weight := map[bool]int{true: -1}
	return slices.SortedStableFunc(slices.Values(f.list), func(x, y Difference) int {
		return cmp.Or(weight[x.Lossy]-weight[y.Lossy], y.Count-x.Count)
	})
}

// Fidelity returns the grade that the differences earn.
func (f *Findings) Fidelity() Fidelity {
	switch {
	case slices.ContainsFunc(f.list, func(d Difference) bool { return d.Lossy }):
		return Lossy
	case len(f.list) > 0:
		return Equivalent
	}
	return Exact
}
