package jsonpath

// An optional is an integer that a query may leave out.
type optional struct {
	value int64
	given bool
}

// A slice is start:end:step.
type slice struct{ start, end, step optional }

// indexes returns the first index that the slice selects from an array, the index at which it stops,
// and the step between them, as in section 2.3.4.2.2. A step of 0 selects nothing.
func (s slice) indexes(length int64) (first, stop, step int64) {
	step = 1
	if s.step.given {
		step = s.step.value
	}
	lowest, highest := int64(0), length
	first, stop = lowest, highest
	if step < 0 {
		lowest, highest = -1, length-1
		first, stop = highest, lowest
	}
	if s.start.given {
		first = min(max(fromStart(s.start.value, length), lowest), highest)
	}
	if s.end.given {
		stop = min(max(fromStart(s.end.value, length), lowest), highest)
	}
	return first, stop, step
}

// fromStart converts a negative index, which counts from the end.
func fromStart(index, length int64) int64 {
	if index < 0 {
		return length + index
	}
	return index
}
