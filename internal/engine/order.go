package engine

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/mem"
)

// SortedOrder returns the indexes of the texts, in the order of their bytes. The
// caller gives the result back to Words.
func (s *Scratch) SortedOrder(texts []string) []uint64 {
	order := s.Words.Borrow(len(texts))
	SortInto(order, texts)
	return order
}

// SortInto is SortedOrder into a slice that is as long as texts.
//
// Comparing strings costs a call and a mispredicted branch each time. So it sorts numbers,
// each with the start of a text above its index, and compares only the texts that start alike.
func SortInto(order []uint64, texts []string) {
	indexMask := uint64(1)<<(bits.Len(uint(len(texts)))&63) - 1
	skipped := 0
	if len(texts) > FewEntries {
		skipped = sharedPrefixLen(texts)
	}
	for i, text := range texts {
		order[i] = leadingWord(text, skipped)&^indexMask | uint64(i)
	}
	switch {
	case len(order) < 2:
	case len(order) <= FewEntries:
		var unsorted [FewEntries]uint64
		sortByRank(order, append(unsorted[:0], order...))
	case len(order) <= fewToRank:
		var unsorted [fewToRank]uint64
		sortByRank(order, append(unsorted[:0], order...))
	default:
		slices.Sort(order)
	}

	for start := 0; start < len(order); {
		first, end := order[start], start+1
		order[start] = first & indexMask
		for ; end < len(order) && order[end]^first <= indexMask; end++ {
			order[end] &= indexMask
		}
		if end-start > 1 {
			slices.SortFunc(order[start:end], func(x, y uint64) int { return strings.Compare(texts[x], texts[y]) })
		}
		start = end
	}
}

// FewEntries is the size up to which a map's entries are copied to the stack. Most maps are that small.
const FewEntries = 8

// fewToRank is the count up to which sortByRank is faster than slices.Sort.
const fewToRank = 40

// sortByRank puts each of some distinct numbers at the index that is the count of smaller ones.
// That takes quadratic time, but no branch that depends on the numbers.
func sortByRank(sorted, unsorted []uint64) {
	// It ranks two at a time. If their count is odd, one is ranked twice.
	for i := 0; i < len(unsorted); i += 2 {
		x, y := unsorted[i], unsorted[min(i+1, len(unsorted)-1)]
		var xRank, yRank uint64
		for _, other := range unsorted {
			_, smaller := bits.Sub64(other, x, 0)
			xRank, _ = bits.Add64(xRank, 0, smaller)
			_, smaller = bits.Sub64(other, y, 0)
			yRank, _ = bits.Add64(yRank, 0, smaller)
		}
		sorted[xRank], sorted[yRank] = x, y
	}
}

// sharedPrefixLen returns how many bytes all the texts start with.
func sharedPrefixLen(texts []string) int {
	prefix := texts[0]
	for _, text := range texts[1:] {
		same := 0
		for same < len(prefix) && same < len(text) && prefix[same] == text[same] {
			same++
		}
		if same == 0 {
			return 0
		}
		prefix = prefix[:same]
	}
	return len(prefix)
}

// leadingWord returns the first eight bytes of text[from:], padded with zeros, as a big-endian number.
func leadingWord(text string, from int) uint64 {
	in, size := mem.ViewString(text[from:]), len(text)-from
	var w uint64
	switch {
	case size >= 8:
		w = in.Uint64(0)
	case size >= 4:
		w = uint64(in.Uint32(0)) | uint64(in.Uint32(size-4))<<(8*(size-4)&63)
	case size > 0:
		w = uint64(in.At(0)) | uint64(in.At(size/2))<<(8*(size/2)&63) | uint64(in.At(size-1))<<(8*(size-1)&63)
	}
	return bits.ReverseBytes64(w)
}
