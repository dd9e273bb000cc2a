package jsonwire

import (
	"errors"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/simd"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// ParseToDepth is Parse with a limit on nesting that is above fault.MaxDepth.
// If it refuses input that passes fault.MaxDepth, the error is about that, whatever else is wrong further on.
func (d *Document) ParseToDepth(r *arena.Region[tape.Entry], data []byte, levels int) error {
	err := d.Parse(r, data)
	if err == nil || !errors.Is(err, fault.ErrTooDeep) {
		return err
	}
	text, lead := trim(data)
	if !simd.Bracketed(text) {
		return err
	}
	s := simd.NewDeepScanner(levels)
	for status := tape.Full; status != tape.Done; {
		longer := r.Spare(2*s.Len + s.Room(text))
		copy(longer, s.Tape[:s.Len])
		s.Tape = longer
		status = s.Parse(text)
		if status == tape.Invalid {
			return err
		}
	}
	*d = Document{Text: text, Tape: r.Take(s.Len), Lead: lead, Escaped: s.Escaped, Spaced: s.Spaced}
	return nil
}
