package typed

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/mem"
)

// SortedOrder returns the indexes of the texts, in the order of their bytes. The
// caller gives the result back to Words.
//
// Comparing strings costs a call and a mispredicted branch each time. So it sorts numbers,
// each with the start of a text above its index, and compares only the texts that start alike.
func (s *Scratch) SortedOrder(texts []string) []uint64 {
	order := s.Words.Borrow(len(texts))
	if len(texts) < 2 {
		return order
	}
	indexMask := uint64(1)<<bits.Len(uint(len(texts))) - 1
	skipped := sharedPrefixLen(texts)
	if len(texts) <= fewToRank {
		var unsorted [fewToRank]uint64
		for i, text := range texts {
			unsorted[i] = leadingWord(text[skipped:])&^indexMask | uint64(i)
		}
		sortByRank(order, unsorted[:len(texts)])
	} else {
		for i, text := range texts {
			order[i] = leadingWord(text[skipped:])&^indexMask | uint64(i)
		}
		slices.Sort(order)
	}

	for start := 0; start < len(order); {
		first, end := order[start], start
		for ; end < len(order) && order[end]^first <= indexMask; end++ {
			order[end] &= indexMask
		}
		if end-start > 1 {
			slices.SortFunc(order[start:end], func(x, y uint64) int { return strings.Compare(texts[x], texts[y]) })
		}
		start = end
	}
	return order
}

// fewToRank is the count up to which sortByRank is faster than slices.Sort.
const fewToRank = 24

// sortByRank puts each of some distinct numbers at the index that is the count of smaller ones.
// That takes quadratic time, but no branch that depends on the numbers.
func sortByRank(sorted, unsorted []uint64) {
	for _, x := range unsorted {
		var rank uint64
		for _, y := range unsorted {
			_, smaller := bits.Sub64(y, x, 0)
			rank += smaller
		}
		sorted[rank] = x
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

// leadingWord returns the first eight bytes of text, padded with zeros, as a big-endian number.
func leadingWord(text string) uint64 {
	in, size := mem.ViewString(text), len(text)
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
