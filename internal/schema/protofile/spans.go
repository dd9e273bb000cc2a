package protofile

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A span is the numbers from first to last, of fields or of an enum's values.
type span struct{ first, last int64 }

func fieldSpans(ranges protoreflect.FieldRanges) []span {
	var spans []span
	for _, r := range all(ranges) {
		spans = append(spans, span{int64(r[0]), int64(r[1]) - 1})
	}
	return spans
}

func enumSpans(ranges protoreflect.EnumRanges) []span {
	var spans []span
	for _, r := range all(ranges) {
		spans = append(spans, span{int64(r[0]), int64(r[1])})
	}
	return spans
}

func numbersOf(m protoreflect.MessageDescriptor) []span {
	var spans []span
	for _, f := range all(m.Fields()) {
		spans = append(spans, span{int64(f.Number()), int64(f.Number())})
	}
	return spans
}

// firstOutside returns the lowest number of s that is in none of the others, which it sorts.
func (s span) firstOutside(others []span) (number int64, found bool) {
	slices.SortFunc(others, func(x, y span) int { return cmp.Compare(x.first, y.first) })
	number = s.first
	for _, other := range others {
		if other.first <= number && number <= other.last {
			number = other.last + 1
		}
	}
	return number, number <= s.last
}

// widestRetired tells numbers that were once in use from a range that was set aside, which no yard tag could list.
const widestRetired = 100

// reservation finds the first number of an old reservation that has become free. taken has what is reserved or used now.
func (c *Comparison) reservation(old protoreflect.Descriptor, s span, taken []span) {
	if n, found := s.firstOutside(taken); found {
		what := fmt.Sprintf("the number %d is no longer reserved, so a later change could take it", n)
		c.add(Finding{Old: old, What: what, Breaks: s.last-s.first < widestRetired})
	}
}
