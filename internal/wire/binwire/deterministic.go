package binwire

import (
	"bytes"
	"math"
	"slices"
)

// AppendDeterministic appends what AppendTape wrote as CBOR, with its maps sorted and
// its floats shortened as RFC 8949, section 4.2.1, demands.
func AppendDeterministic(dst, data []byte) []byte {
	dst, _ = appendDeterministic(dst, data, 0)
	return dst
}

func appendDeterministic(dst, data []byte, i int) ([]byte, int) {
	h, next, _ := CBOR.Head(data, i)
	switch {
	case h.Kind == Float:
		return AppendShortestFloat(dst, math.Float64frombits(h.N)), next
	case h.HasContent():
		next += int(h.N)
	}
	dst = append(dst, data[i:next]...)
	switch h.Kind {
	case Tag:
		return appendDeterministic(dst, data, next)
	case Array:
		for range h.N {
			dst, next = appendDeterministic(dst, data, next)
		}
	case Map:
		ends := append(make([]int, 0, h.N+1), len(dst))
		for range h.N {
			dst, next = appendDeterministic(dst, data, next)
			dst, next = appendDeterministic(dst, data, next)
			ends = append(ends, len(dst))
		}
		SortEntries(dst, ends)
	default:
	}
	return dst, next
}

// SortEntries sorts the map entries that lie between successive bounds by their
// bytes. No encoded key is the start of another, so that sorts them by key.
func SortEntries(data []byte, bounds []int) {
	if len(bounds) <= 2 {
		return
	}
	start := bounds[0]
	unsorted, entries := bytes.Clone(data[start:bounds[len(bounds)-1]]), make([][]byte, len(bounds)-1)
	for i := range entries {
		entries[i] = unsorted[bounds[i]-start : bounds[i+1]-start]
	}
	slices.SortFunc(entries, bytes.Compare)
	for _, entry := range entries {
		start += copy(data[start:], entry)
	}
}
