package engine

import (
	"maps"
	"reflect"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A Filler adds entries to a map: the decoder fills Key and Value, and then calls Add or Drop.
type Filler struct {
	Key, Value mem.Ref
	t          *typeinfo.Type
	target     mem.Ref
	room       int // It is the size that the map was made with, or 0 if it was there.
}

// StartFilling readies f for the map of type t at r. If that is nil, it makes one with room
// for n entries. The caller must call EndFilling, also after an error.
func (s *Slab) StartFilling(f *Filler, t *typeinfo.Type, r mem.Ref, n int) {
	if r.IsNil() {
		f.room = MapRoom(n)
		t.Map.Make(r, f.room)
	}
	f.t, f.target = t, r
	f.Key, f.Value = s.borrow(t.Key), s.borrow(t.Elem)
}

// EndFilling gives back what StartFilling borrowed.
func (s *Slab) EndFilling(f *Filler) {
	s.giveBack(f.t.Elem, f.Value)
	s.giveBack(f.t.Key, f.Key)
	if f.room > FewEntries && isMostlyEmpty(f.t.Map.Len(f.target), f.room) {
		refit(f.target.Value(&f.t.Type))
	}
}

// The count of a map's entries in the input says little, since a key may be repeated. So
// a map starts with bounded room, and one that is left mostly empty is made again.

// MapRoom returns the size to make a map with, for input that has n entries.
func MapRoom(n int) int { return min(n, 4096) }

func isMostlyEmpty(entries, room int) bool { return entries < room/2 }

func refit(m reflect.Value) {
	fitted := reflect.MakeMapWithSize(m.Type(), m.Len())
	for key, value := range m.Seq2() {
		fitted.SetMapIndex(key, value)
	}
	m.Set(fitted)
}

// Fitted returns a map that was made with some room, or a copy of it if that is mostly empty.
func Fitted[Key comparable](m map[Key]any, room int) map[Key]any {
	if room <= FewEntries || !isMostlyEmpty(len(m), room) {
		return m
	}
	fitted := make(map[Key]any, len(m))
	maps.Copy(fitted, m)
	return fitted
}

// borrow returns a zero value. A type's own unmarshaler gets a new one, since it might keep a pointer to it.
func (s *Slab) borrow(t *typeinfo.Type) mem.Ref {
	if t.HasUnmarshalers {
		return mem.New(&t.Type)
	}
	return s.scratch.Borrow(t, 1).Index(0, t.Size)
}

func (s *Slab) giveBack(t *typeinfo.Type, r mem.Ref) {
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
