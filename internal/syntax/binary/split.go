package binary

import (
	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
)

// A Splitter finds the end of a value whose bytes arrive in pieces. It reads only heads.
type Splitter struct {
	Format
	next    int
	pending uint64   // items that containers of definite length still owe
	outer   []uint64 // pending, outside each open container of indefinite length
}

// Split is given ever more of the same data. It returns the value's length, and
// starts over, or 0 if it needs more. limit is the most that the length may be.
func (s *Splitter) Split(data []byte, limit int) (int, *fault.Error) {
	for s.next == 0 || s.pending > 0 || len(s.outer) > 0 {
		if s.pending > 1 {
			s.passCommon(data, limit)
		}
		h, next, err := s.head(data, s.next)
		switch {
		case err != nil && int(err.Offset) == len(data):
			return 0, nil
		case err != nil:
			return 0, err
		case h.Kind == Break && (s.pending > 0 || len(s.outer) == 0):
			return 0, s.malformed(s.next, "a break where a value should be")
		case (h.HasContent() || h.Kind == Array || h.Kind == Map) && h.N > uint64(limit-min(next, limit)):
			return 0, fault.At(s.next, fault.TooLarge(s.String(), limit))
		case h.Indefinite && len(s.outer) == fault.MaxDepth:
			return 0, fault.At(s.next, fault.TooDeep(s.String(), fault.MaxDepth))
		}
		s.next, s.pending = next, max(s.pending, 1)-1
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

// passCommon is Split's loop for the heads that have a form. It leaves the last pending item, and any error, to that.
func (s *Splitter) passCommon(data []byte, limit int) {
	in, forms := mem.View(data), &headForms[s.Format&1]
	i, pending, last := s.next, s.pending, min(len(data), limit)-HeadRoom
	for ; pending > 1 && i <= last; pending-- {
		form := &forms[in.At(i)]
		next := i + int(form.length)
		if form.length == 0 || form.kind == Tag {
			break
		}
		if form.kind >= Bytes && form.kind <= Map {
			n := form.number(in, i)
			if n > uint64(limit-next) {
				break
			}
			if form.kind <= Text {
				next += int(n)
			} else {
				pending += Head{Kind: form.kind, N: n}.items()
			}
		}
		i = next
	}
	s.next, s.pending = i, pending
}
