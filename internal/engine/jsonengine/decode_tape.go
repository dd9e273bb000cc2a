package jsonengine

import (
	"slices"
	"sync"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// A tapeMemory is where a decoder's tape lies.
type tapeMemory struct {
	arena   arena.Arena
	entries *arena.Region[tape.Entry]
	// largest is the most bytes that a tape has taken, and so about what the arena holds.
	largest int
	usage   buffers.Usage
}

var largeTapes = sync.Pool{New: func() any { return new(tapeMemory) }}

func (d *decoder) takeTapeMemory() {
	d.tapes = &d.small
	if len(d.input) >= engine.Large {
		d.tapes = largeTapes.Get().(*tapeMemory)
	}
	if d.tapes.entries == nil {
		d.tapes.entries = arena.Of[tape.Entry](&d.tapes.arena)
	}
}

func (d *decoder) releaseTapeMemory() {
	m := d.tapes
	d.tapes = nil
	m.arena.Reset()
	if m == &d.small {
		return
	}
	// A parse that has failed leaves no tape to go by, but takes about as much as its input.
	needed := max(8*len(d.Tape), len(d.input))
	m.largest = max(m.largest, needed)
	if m.usage.Keep(needed, m.largest) {
		largeTapes.Put(m)
	}
}

// withoutTape calls an unmarshaler for the container at i, which is most of a large input.
//
// Such a method often decodes its text with yard again, and in a recursive type it does so at each level. If every
// level kept its tape, a message would take its size times its depth. So the decoder keeps only the entries
// outside the container, and lets the next level have the memory. Afterwards d.Tape is in another place.
func (d *decoder) withoutTape(i int, call func()) {
	length, end := len(d.Tape), d.skip(i)
	before, after := slices.Clone(d.Tape[:i+tape.ContainerLen]), slices.Clone(d.Tape[end:])
	d.releaseTapeMemory()
	d.Tape = nil

	call()

	d.takeTapeMemory()
	d.Tape = d.tapes.entries.Take(length)
	copy(d.Tape, before)
	copy(d.Tape[end:], after)
}
