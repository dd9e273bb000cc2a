package binwire

import (
	"math"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
)

// A Splitter finds the end of a value whose bytes arrive in pieces. It reads only heads.
type Splitter struct {
	Format
	next    int      // It is the index of the first head that has not been read.
	pending uint64   // It is how many items the open containers of definite length still owe.
	outer   []uint64 // It has what was pending outside each open container of indefinite length.
}

// Split is given ever more of the same data. It returns the value's length, and
// starts over, or 0 if it needs more. limit is the most that the length may be.
func (s *Splitter) Split(data []byte, limit int) (int, *fault.Error) {
	for s.next == 0 || s.pending > 0 || len(s.outer) > 0 {
		if s.pending > 1 {
			s.passCommon(data, limit)
		}
		if s.next >= len(data) {
			return 0, nil
		}
		h, next, err := s.head(data, s.next)
		switch {
		case err != nil && int(err.Offset) == len(data):
			return 0, nil
		case err != nil:
			return 0, err
		case h.Kind == Break && (s.pending > 0 || len(s.outer) == 0):
			return 0, s.malformed(s.next, "a break where a value should be")
		case (h.HasContent() || h.IsContainer()) && h.N > uint64(limit-min(next, limit)):
			return 0, fault.At(s.next, fault.TooLarge(s.String(), limit))
		case h.Indefinite && len(s.outer) == fault.MaxDepth:
			return 0, fault.At(s.next, fault.TooDeep(s.String(), fault.MaxDepth))
		}
		s.next = next
		s.pending = max(s.pending, 1) - 1
		switch {
		case h.Kind == Break:
			s.pending, s.outer = s.outer[len(s.outer)-1], s.outer[:len(s.outer)-1]
		case h.Indefinite:
			s.pending, s.outer = 0, append(s.outer, s.pending)
		case h.HasContent():
			s.next += int(h.N)
		case h.Kind == Array:
			s.pending += h.N
		case h.Kind == Map:
			s.pending += 2 * h.N
		case h.Kind == Tag:
			s.pending++
		}
	}
	if s.next > len(data) {
		return 0, nil
	}
	n := s.next
	s.next = 0
	return n, nil
}

// A step says how to pass an item whose first byte tells all: its bytes, and the items that it holds.
type step struct{ bytes, items uint8 }

// steps has no bytes for any other first byte.
var steps = func() (table [2][256]step) {
	for format := range table {
		for c, form := range headForms[format] {
			h := Head{Kind: form.kind, N: uint64(form.immediate)}
			switch {
			case h.Kind <= NegInt || h.Kind >= Float:
				table[format][c] = step{bytes: form.length}
			case form.length != 1 || h.Kind == Tag:
			case h.HasContent():
				table[format][c] = step{bytes: 1 + form.immediate}
			default:
				table[format][c] = step{bytes: 1, items: uint8(h.items())}
			}
		}
	}
	return table
}()

// passCommon is Split's loop for the common items.
// It leaves the last pending item, and any error, to Split.
func (s *Splitter) passCommon(data []byte, limit int) {
	in, table := mem.View(data), &steps[s.Format&1]
	longText, double := s.LongText(), s.Float64()
	// Up to last, a whole head is there, and no length that one declares can pass the limit.
	i, pending, last := s.next, s.pending, min(len(data)-HeadRoom, limit-2-math.MaxUint8)
	for ; pending > 1 && i <= last; pending-- {
		c := in.At(i)
		switch step := table[c]; {
		case c == double:
			i += 9 // Floats come in runs, where a predicted branch is faster than waiting for the table.
		case step.bytes != 0:
			i += int(step.bytes)
			pending += uint64(step.items)
		case c == longText:
			i += 2 + int(in.At(i+1))
		default:
			s.next, s.pending = i, pending
			return
		}
	}
	s.next, s.pending = i, pending
}
