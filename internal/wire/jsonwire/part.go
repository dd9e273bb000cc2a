package jsonwire

import (
	"math"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/wire/simd"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// ParsePart checks the value at an offset of d's Text, inside a container, and returns its entry. A wide value is
// added to the Tape, and its entry has its index there as the offset. It returns 0 if the value is malformed.
// checked says that the Text is known to be valid, which saves some work.
//
// The Tape grows in the spare room of a's entries. After the last part, call KeepParts.
func (d *Document) ParsePart(a *arena.Arena, start int, checked bool) tape.Entry {
	switch c := d.Text[start]; {
	case c == '"':
		return d.stringPart(a, start, checked)
	case c|0x20 == '{':
		return d.containerPart(a, start)
	case isDigit(c) || c == '-':
		return numberPart(d.Text, start)
	}
	switch literal := word(d.Text, start); string(literal) {
	case "null":
		return tape.Make(tape.Null, start, len(literal)-1)
	case "true", "false":
		return tape.Make(tape.Bool, start, len(literal)-1)
	}
	return 0
}

// KeepParts takes the Tape that ParsePart has built from a.
func (d *Document) KeepParts(a *arena.Arena) {
	if len(d.Tape) > 0 {
		d.Tape = arena.Of[tape.Entry](a).Take(len(d.Tape))
	}
}

// withRoom returns a tape that starts with the given entries and has at least n more.
func withRoom(a *arena.Arena, entries []tape.Entry, n int) []tape.Entry {
	if cap(entries)-len(entries) >= n {
		return entries[:cap(entries)]
	}
	longer := arena.Of[tape.Entry](a).Spare(2*len(entries) + n)
	copy(longer, entries)
	return longer
}

func (d *Document) stringPart(a *arena.Arena, start int, checked bool) tape.Entry {
	text := d.Text
	last, ascii := simd.PlainRun(text, start+1)
	if peek(text, last) == '"' {
		if !checked && !ascii && !simd.ValidBytes(text[start:last]) {
			return 0
		}
		return tape.Make(tape.String, start+1, last-start-1)
	}
	// The string has an escape, or is malformed.
	if checked {
		last, _ = simd.StringEnd(text, last-1)
	} else if end, err := ConsumeString(text, start); err == nil {
		last = end - 1
	} else {
		return 0
	}
	at, size := len(d.Tape), last-start-1
	d.Tape = append(withRoom(a, d.Tape, tape.EscapedLen)[:at],
		tape.Make(tape.Escaped, start, tape.EscapedLen), tape.MakeDetail(last, d.Escaped), 0)
	d.Escaped += size
	return tape.Make(tape.Escaped, at, 0)
}

func (d *Document) containerPart(a *arena.Arena, start int) tape.Entry {
	last, _ := simd.PassCommas(d.Text, start+1, 0, math.MaxInt)
	if last == len(d.Text) {
		return 0
	}
	text, at := d.Text[:last+1], len(d.Tape)
	var s simd.Scanner
	s.Tape, s.Len, s.Pos, s.Escaped, s.Spaced = d.Tape, at, start, d.Escaped, d.Spaced
	for {
		s.Tape = withRoom(a, s.Tape[:s.Len], s.Room(text))
		switch s.Parse(text) {
		case tape.Done:
			d.Tape, d.Escaped, d.Spaced = s.Tape[:s.Len], s.Escaped, s.Spaced
			return tape.Make(d.Tape[at].Tag(), at, 0)
		case tape.Invalid:
			return 0
		case tape.Full:
		}
	}
}

// numberPart returns the entry that a scanner would write for the number at start, or 0.
func numberPart(text []byte, start int) tape.Entry {
	sign, fraction := 0, 0
	if text[start] == '-' {
		sign = 1
	}
	first := start + sign
	end := skipDigits(text, first)
	digits := end - first
	short := digits == 1 || digits > 1 && text[first] != '0'
	if peek(text, end) == '.' {
		fraction = skipDigits(text, end+1) - end - 1
		end += 1 + fraction
		short = short && fraction > 0
	}
	if short && digits+fraction <= tape.ShortDigits && end < len(text) && !isWordByte(text[end]) {
		return tape.MakeShortNumber(start, end-start, fraction, sign)
	}
	// A number at the very end may have been cut short.
	end, err := ConsumeNumber(text, start)
	if err != nil || end == len(text) {
		return 0
	}
	return tape.Make(tape.Number, start, end-start-1)
}

func skipDigits(text []byte, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}
