package schema

import (
	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/dom"
)

// maxDepth is how many levels of arrays and objects get types. Compilers and
// generators cope badly with many more, and nobody would declare them.
const maxDepth = 64

// Samples gathers the shape of JSON messages. It keeps none of their values, so its
// memory grows with the shape and not with their number. The zero value is ready.
// It is not safe for concurrent use.
type Samples struct {
	root    place
	arena   *arena.Arena
	scratch []byte
}

// Add takes in one JSON value, which it borrows until it returns. After an error the
// samples are as they were.
func (s *Samples) Add(message []byte) error {
	if s.arena == nil {
		s.arena = arena.New()
	}
	defer s.arena.Reset()
	v, err := dom.ParseJSON(s.arena, message)
	if err != nil {
		return err
	}
	s.observe(&s.root, v, 0)
	return nil
}

// observe adds a value to what has been seen at its place.
func (s *Samples) observe(p *place, v dom.Value, depth int) {
	switch kind := v.Kind(); {
	case kind == dom.Null:
		p.seen |= sawNull
	case kind == dom.Bool:
		p.seen |= sawBool
	case kind == dom.Number:
		text, _ := v.Numeral()
		p.seen |= sawNumber | numberTraits(text)
	case kind == dom.String:
		p.seen |= sawString
		if !p.seen.any(sawText) {
			// The string is tested as it is written, because time.Time does not undo escapes.
			s.scratch, _ = v.AppendJSON(s.scratch[:0])
			if !isTime(s.scratch) {
				p.seen |= sawText
			}
		}
	case depth == maxDepth:
		p.seen |= sawTooDeep
	case kind == dom.Array:
		p.seen |= sawArray
		if v.Len() == 0 {
			p.seen |= sawEmpty
		}
		if p.elements == nil {
			p.elements = new(place)
		}
		for element := range v.Elements() {
			s.observe(p.elements, element, depth+1)
		}
	default:
		p.seen |= sawObject
		if v.Len() == 0 {
			p.seen |= sawEmpty
		}
		p.objects++
		for key, value := range v.Members() {
			s.observe(p.enter(key), value, depth+1)
		}
	}
}
