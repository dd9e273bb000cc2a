package engine

import (
	"fmt"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// Entries is a copy of a map's keys and values, in two arrays that are borrowed from a Scratch.
// Go gives no way to the place of a value inside a map.
type Entries struct {
	Len          int
	t            *typeinfo.Type
	keys, values mem.Ref
	borrowed     int

	texts     []string // It is nil until KeyTexts has had to make them.
	usedBytes int      // It is the length of the scratch's Bytes before that.
}

// CopyEntries fills e from the map of type t at r, which must not be nil. The caller gives them back with ReturnEntries.
func (s *Scratch) CopyEntries(e *Entries, t *typeinfo.Type, r mem.Ref) {
	e.t, e.borrowed = t, t.Map.Len(r)
	if e.borrowed > 0 {
		s.Expect(e.borrowed)
		e.keys, e.values = s.Borrow(t.Key, e.borrowed), s.Borrow(t.Elem, e.borrowed)
		e.Len = t.Map.CopyOut(r, e.keys, e.values, e.borrowed)
	}
}

// ReturnEntries takes back what CopyEntries and KeyTexts borrowed.
func (s *Scratch) ReturnEntries(e *Entries) {
	if e.texts != nil {
		s.Texts.Return(e.texts)
		s.Bytes = s.Bytes[:e.usedBytes]
	}
	if e.borrowed > 0 {
		s.Return(e.t.Elem, e.values, e.borrowed)
		s.Return(e.t.Key, e.keys, e.borrowed)
	}
}

// Key returns the place of an entry's key.
func (e *Entries) Key(i int) mem.Ref { return e.keys.Index(i, e.t.Key.Size) }

// Value returns the place of an entry's value.
func (e *Entries) Value(i int) mem.Ref { return e.values.Index(i, e.t.Elem.Size) }

// Describe returns an entry's key for an error's path.
func (e *Entries) Describe(i int) string { return fmt.Sprint(e.Key(i).Value(&e.t.Key.Type)) }

// KeyTexts returns each key as JSON has it.
func (s *Scratch) KeyTexts(e *Entries) ([]string, *typeinfo.KeyError) {
	if e.t.KeyKind == typeinfo.String || e.Len == 0 {
		return e.keys.Strings(e.Len), nil
	}
	e.texts, e.usedBytes = s.Texts.Borrow(e.Len), len(s.Bytes)
	for i := range e.texts {
		start := len(s.Bytes)
		extended, err := e.t.AppendKey(s.Bytes, e.Key(i))
		if err != nil {
			return nil, err
		}
		s.Bytes, e.texts[i] = extended, mem.String(extended[start:])
	}
	return e.texts, nil
}
