package fault

import (
	"bytes"
	"unicode/utf8"
)

// A Position is a place in a text. The zero value is its start.
type Position struct {
	Offset int64
	Lines  int // Lines counts the line feeds so far.
	Chars  int // Chars counts the characters since the last line feed.
}

// Advance returns the position after text, which may end inside a character.
func (p Position) Advance(text []byte) Position {
	p.Offset += int64(len(text))
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 {
		p.Lines += bytes.Count(text, []byte{'\n'})
		p.Chars = 0
		text = text[last+1:]
	}
	for _, c := range text {
		if utf8.RuneStart(c) {
			p.Chars++
		}
	}
	return p
}

// Mark gives an error this position, and returns it.
func (p Position) Mark(e *Error) *Error {
	e.Offset, e.Line, e.Column = p.Offset, p.Lines+1, p.Chars+1
	return e
}
