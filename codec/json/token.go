package json

import (
	"errors"

	"github.com/marshalyard/yard/codec"
	syntax "github.com/marshalyard/yard/internal/syntax/json"
	engine "github.com/marshalyard/yard/internal/typed/json"
)

// A place is where in the grammar a Decoder stands. Those up to beforeMember take a value.
type place uint8

const (
	atTop place = iota
	arrayOpened
	beforeElement
	beforeMember // after a colon
	afterElement
	objectOpened
	beforeKey
	afterKey
	afterMember
)

func (p place) takesValue() bool { return p <= beforeMember }

func (p place) afterValue() place {
	return [...]place{atTop: atTop, arrayOpened: afterElement, beforeElement: afterElement, beforeMember: afterMember}[p]
}

// leadIns has for each place some JSON that ends there.
var leadIns = [...]string{
	arrayOpened: "[", beforeElement: "[0,", beforeMember: `{"":`, afterElement: "[0 ",
	objectOpened: "{", beforeKey: `{"":0,`, afterKey: `{""`, afterMember: `{"":0 `,
}

// Token returns the next bracket as a Delim, or the next key or scalar as Decode
// would put it in an interface. It checks commas and colons, and leaves them out.
// At the end of the stream it returns io.EOF.
func (d *Decoder) Token() (Token, error) {
	c, err := d.peek()
	for ; err == nil && d.separate(c); c, err = d.peek() {
	}
	// The options' Validate is for whole values.
	options := engine.Options{UseNumber: d.options.UseNumber}
	options.Limits, options.OwnMemory = d.options.Limits, d.options.OwnMemory
	var token any
	switch p := d.place; {
	case err != nil:
	case d.err != nil:
		err = d.err
	case c == ']' && (p == arrayOpened || p == afterElement), c == '}' && (p == objectOpened || p == afterMember):
		d.place, d.outer = d.outer[len(d.outer)-1], d.outer[:len(d.outer)-1]
		d.buffer.Consume(1)
		token = Delim(c)
	case c == '"' && (p == objectOpened || p == beforeKey):
		err = d.value(&token, &options, afterKey)
	case !p.takesValue() || c == ',' || c == ':' || c == ']' || c == '}':
		err = d.misplaced()
	case c == '[' || c == '{':
		if d.outer, d.place = append(d.outer, p.afterValue()), arrayOpened; c == '{' {
			d.place = objectOpened
		}
		d.buffer.Consume(1)
		token = Delim(c)
	default:
		err = d.value(&token, &options, p.afterValue())
	}
	return token, err
}

// separate consumes c if it is the comma or colon that belongs here.
func (d *Decoder) separate(c byte) bool {
	switch {
	case c == ',' && d.place == afterElement:
		d.place = beforeElement
	case c == ',' && d.place == afterMember:
		d.place = beforeKey
	case c == ':' && d.place == afterKey:
		d.place = beforeMember
	default:
		return false
	}
	d.buffer.Consume(1)
	return true
}

// misplaced words the error for the next byte by putting it after JSON that ends at the same place.
func (d *Decoder) misplaced() error {
	next := d.buffer.Unread()
	next = next[syntax.SkipSpace(next, 0):]
	// The question mark makes it wrong even if that byte is right for Token.
	probe := leadIns[d.place] + string(next[:min(len(next), 1)]) + "?"
	err, _ := errors.AsType[*codec.Error](engine.Check([]byte(probe)))
	if err.Offset > int64(len(leadIns[d.place])) || len(next) == 0 {
		err.Cause, err.Hint = "not at beginning of value", "Token must take the key or bracket that comes first"
	}
	err.Offset, err.Line, err.Column, err.Path = d.buffer.Offset, 0, 0, ""
	standard, _ := errors.AsType[*SyntaxError](err)
	standard.Offset = d.buffer.Offset
	return err
}
