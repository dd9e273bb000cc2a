package binwire

import (
	"bytes"
	"math"
	"slices"
)

// AppendDeterministic appends what AppendTape wrote as CBOR, with its maps sorted and
// its floats shortened as RFC 8949, section 4.2.1, demands.
//
// It first finds where each container ends. It can then sort a map by its keys alone, and write each value once.
func AppendDeterministic(dst, data []byte) []byte {
	s := sorter{data: data, ends: map[int]int{}}
	s.end(0)
	return s.append(dst, 0)
}

type sorter struct {
	data []byte
	ends map[int]int // It has the end of each container, by its start.
}

// end returns where the value at i ends.
func (s *sorter) end(i int) int {
	h, next, _ := CBOR.Head(s.data, i)
	switch {
	case h.HasContent():
		return next + int(h.N)
	case h.Kind == Tag:
		return s.end(next)
	case !h.IsContainer():
		return next
	}
	if end, ok := s.ends[i]; ok {
		return end
	}
	for range h.items() {
		next = s.end(next)
	}
	s.ends[i] = next
	return next
}

// append appends the value at i.
func (s *sorter) append(dst []byte, i int) []byte {
	h, next, _ := CBOR.Head(s.data, i)
	switch h.Kind {
	case Float:
		return AppendShortestFloat(dst, math.Float64frombits(h.N))
	case Tag:
		return s.append(append(dst, s.data[i:next]...), next)
	case Map:
		return s.appendEntries(append(dst, s.data[i:next]...), next, h.N)
	case Array:
		dst = append(dst, s.data[i:next]...)
		for range h.N {
			dst = s.append(dst, next)
			next = s.end(next)
		}
		return dst
	default:
		return append(dst, s.data[i:s.end(i)]...)
	}
}

// appendEntries appends the count entries that start at i, in the order of their keys, which are all strings.
func (s *sorter) appendEntries(dst []byte, i int, count uint64) []byte {
	type entry struct {
		key   []byte
		value int
	}
	entries := make([]entry, count)
	for k := range entries {
		value := s.end(i)
		entries[k] = entry{s.data[i:value], value}
		i = s.end(value)
	}
	// JSON may repeat a key, and then the order says which value counts.
	slices.SortStableFunc(entries, func(x, y entry) int { return bytes.Compare(x.key, y.key) })
	for _, e := range entries {
		dst = s.append(append(dst, e.key...), e.value)
	}
	return dst
}
