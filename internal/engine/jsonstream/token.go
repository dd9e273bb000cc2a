package jsonstream

import (
	std "encoding/json"
	"errors"
	"io"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
)

// A place is where in the grammar a Decoder stands. Those up to beforeMember take a value.
type place uint8

const (
	atTop place = iota
	arrayOpened
	beforeElement
	beforeMember // It follows a colon.
	afterElement
	objectOpened
	beforeKey
	afterKey
	afterMember
)

func (p place) takesValue() bool { return p <= beforeMember }

// afterValue returns the place after a value or a key.
func (p place) afterValue() place {
	switch p {
	case arrayOpened, beforeElement:
		return afterElement
	case objectOpened, beforeKey:
		return afterKey
	case beforeMember:
		return afterMember
	default:
		return p
	}
}

// after returns the place after c, and whether that is the comma or the colon that belongs here.
func (p place) after(c byte) (place, bool) {
	switch {
	case c == ',' && p == afterElement:
		return beforeElement, true
	case c == ',' && p == afterMember:
		return beforeKey, true
	case c == ':' && p == afterKey:
		return beforeMember, true
	}
	return p, false
}

func (next lookahead) isKey() bool {
	return next.first == '"' && (next.place == objectOpened || next.place == beforeKey)
}

// startsKeyOrValue reports whether the token may begin a key or a value at its place.
func (next lookahead) startsKeyOrValue() bool {
	return (next.place.takesValue() || next.isKey()) && !next.isPunctuation()
}

// closes reports whether the token is a closing bracket that is allowed at its place.
func (next lookahead) closes() bool {
	p := next.place
	return next.first == ']' && (p == arrayOpened || p == afterElement) ||
		next.first == '}' && (p == objectOpened || p == afterMember)
}

func (next lookahead) isPunctuation() bool {
	return next.first == ',' || next.first == ':' || next.first == ']' || next.first == '}'
}

// Token returns the next bracket, key or scalar.
func (d *Decoder) Token() (std.Token, error) {
	if release.V2 && d.err != nil {
		return nil, d.err
	}
	next, found := d.peek(true)
	opens := next.first == '[' || next.first == '{'
	isTooDeep := release.V2 && opens && len(d.outer) == fault.MaxDepth
	switch {
	case found && next.closes():
		last := len(d.outer) - 1
		d.consume(next.at+1, d.outer[last])
		d.outer = d.outer[:last]
		return std.Delim(next.first), nil
	case !found || !next.startsKeyOrValue() || isTooDeep:
		err := d.unexpected(next, found, askToken)
		if release.V2 && d.place != atTop && err == io.EOF { //nolint:errorlint // One that wraps io.EOF is a failure.
			d.hasEnded = true
		}
		return nil, err
	case opens:
		inside := arrayOpened
		if next.first == '{' {
			inside = objectOpened
		}
		d.outer = append(d.outer, next.place.afterValue())
		d.consume(next.at+1, inside)
		return std.Delim(next.first), nil
	case d.err != nil:
		return nil, d.err
	}
	return d.scalar(next)
}

func (d *Decoder) scalar(next lookahead) (std.Token, error) {
	// The options' Validate is for whole values.
	options := jsonengine.Options{Dialect: d.options.Dialect, UseNumber: d.options.UseNumber}
	options.Limits, options.OwnMemory = d.options.Limits, d.options.OwnMemory
	var token any
	err := d.value(&token, &options, next, askToken, !release.V2)
	if err == nil {
		return token, nil
	}
	if outOfRange, ok := errors.AsType[*std.UnmarshalTypeError](err); ok && release.V2 {
		outOfRange.Offset = d.buffer.Offset
	}
	return nil, err
}
