package typed

import (
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
)

// A Filler adds entries to a map: the decoder fills Key and Value, and then calls Add or Drop.
type Filler struct {
	Key, Value mem.Ref
	t          *plan.Type
	target     mem.Ref
}

// StartFilling readies f for the map of type t at r. If that is nil, it makes one with room
// for n entries. The caller must call EndFilling, also after an error.
func (s *Slab) StartFilling(f *Filler, t *plan.Type, r mem.Ref, n int) {
	if r.IsNil() {
		t.Map.Make(r, n)
	}
	f.t, f.target = t, r
	f.Key, f.Value = s.borrow(t.Key), s.borrow(t.Elem)
}

// EndFilling gives back what StartFilling borrowed.
func (s *Slab) EndFilling(f *Filler) {
	s.giveBack(f.t.Elem, f.Value)
	s.giveBack(f.t.Key, f.Key)
}

// borrow returns a zero value. A type's own unmarshaler gets a new one, since it might keep a pointer to it.
func (s *Slab) borrow(t *plan.Type) mem.Ref {
	if t.HasUnmarshalers {
		return mem.New(&t.Type)
	}
	return s.scratch.Borrow(t, 1).Index(0, t.Size)
}

func (s *Slab) giveBack(t *plan.Type, r mem.Ref) {
	if !t.HasUnmarshalers {
		s.scratch.Return(t, r.AsArray(), 1)
	}
}

// Add stores the entry, and clears it.
func (f *Filler) Add() {
	f.t.Map.Move(f.target, f.Key, f.Value)
}

// Drop clears the entry.
func (f *Filler) Drop() {
	f.Key.Clear(&f.t.Key.Type)
	f.Value.Clear(&f.t.Elem.Type)
}
