// Package jsonstream is encoding/json's Decoder and Encoder on yard's engine. It is behind both
// codec/json and compat/json, which differ only in their options' dialect, and so in their errors.
//
// A Decoder keeps the unread bytes in a stream.Buffer, and tracks its place in the grammar so that
// calls of Token and Decode can be mixed. Decode buffers one whole value and hands it to package
// jsonengine. Token takes brackets itself, and decodes a key or a scalar as a value. When the input
// is wrong, the Decoder replays it to encoding/json to get that package's exact error (errors.go).
//
// Go's releases differ in when they move past input. Go 1.26 consumes white space, commas and
// colons as it meets them. Go 1.27 consumes them only together with the token that follows, and
// checks them in More too. The constant release.V2 selects the latter.
package jsonstream

import (
	"bytes"
	std "encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine/jsonengine"
	"github.com/marshalyard/yard/internal/engine/stream"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// A Decoder reads values or tokens. Its exported methods are those of encoding/json's.
type Decoder struct {
	// Unmarshal, if set, decodes each value in the engine's place. It must refuse text that is
	// not JSON, and keep no part of it. The options' dialect must be typeinfo.Standard.
	Unmarshal func(text []byte, v any) error

	buffer  stream.Buffer
	options *jsonengine.Options // They are shared until one is changed.
	err     error               // It ends the stream.

	place place
	outer []place // They say where to go on after each container that Token has entered.

	// decoded counts the bytes of values, from which Go 1.26 takes a syntax error's offset.
	decoded int64
	// These say what has happened since the last token, which Go 1.27's InputOffset shows.
	hasPeeked, hasEnded bool
}

// NewDecoder returns a Decoder that reads from r. It does not change the options.
func NewDecoder(r io.Reader, options *jsonengine.Options) Decoder {
	return Decoder{buffer: stream.Buffer{From: r, Standard: options.Dialect == typeinfo.Standard}, options: options}
}

// OwnOptions returns the decoder's options, in a copy that the caller may change.
func (d *Decoder) OwnOptions() *jsonengine.Options {
	if d.options == nil { // encoding/json lets a zero Decoder take its settings.
		d.options = new(jsonengine.Options)
	}
	d.options = new(*d.options)
	return d.options
}

func (d *Decoder) isStandard() bool { return d.options.Dialect == typeinfo.Standard }

// Buffered returns what has been read but not decoded.
func (d *Decoder) Buffered() io.Reader {
	// A reader that is kept for long must still not show another stream's bytes.
	d.buffer.KeepFromPool()
	return bytes.NewReader(d.buffer.Unread())
}

// InputOffset returns the offset just past the last value or token, or after More that of the next.
func (d *Decoder) InputOffset() int64 {
	unread := d.buffer.Unread()
	next := jsonwire.SkipSpace(unread, 0)
	hasLookedAhead := d.hasPeeked || d.hasEnded
	switch {
	case !hasLookedAhead || next == len(unread):
		return d.buffer.Offset
	case d.hasEnded && (unread[next] == ',' || unread[next] == ':'):
		next++
	}
	return d.buffer.Offset + int64(next)
}

// find returns the index in the buffer of the first byte from i on that is not white space. It returns false if the stream has none.
func (d *Decoder) find(i int) (int, bool) {
	// A stream that sends white space to stay alive must not fill the memory.
	const mostSpace = 64 << 10
	for mayDrop := i == 0; ; {
		unread := d.buffer.Unread()
		i = jsonwire.SkipSpace(unread, i)
		switch {
		case i < len(unread):
			return i, true
		case i > mostSpace && mayDrop:
			d.buffer.Consume(i)
			i = 0
		case i > d.options.Limits.Size():
			d.buffer.Err = fault.TooLarge(jsonwire.Format, d.options.Limits.Size())
		}
		if !d.buffer.More() {
			return i, false
		}
	}
}

// readError returns why find has failed. As in encoding/json, a later call asks the reader again.
func (d *Decoder) readError() error {
	err := d.buffer.Err
	d.buffer.Err = nil
	return err
}

// forgetReadError is called when the bytes that came with a reader's error were enough.
// encoding/json then drops the error, and a later call asks the reader again.
func (d *Decoder) forgetReadError() {
	if d.isStandard() {
		d.buffer.Err = nil
	}
}

// consume moves past n bytes, to another place in the grammar.
func (d *Decoder) consume(n int, to place) {
	d.buffer.Consume(n)
	d.place, d.hasPeeked, d.hasEnded = to, false, false
}

// A lookahead is the next token's first byte, its index in the buffer, and the place after any comma or colon before it.
type lookahead struct {
	first byte
	at    int
	place place
}

// peek looks past white space, and with separators also past the comma or colon that belongs here. It returns false if the stream has no more.
func (d *Decoder) peek(separators bool) (lookahead, bool) {
	for next := (lookahead{place: d.place}); ; next.at++ {
		if !release.V2 {
			d.consume(next.at, next.place)
			next.at = 0
		}
		var found bool
		next.at, found = d.find(next.at)
		if !found {
			return next, false
		}
		d.forgetReadError()
		next.first = d.buffer.Unread()[next.at]
		after, separates := next.place.after(next.first)
		if separates && separators {
			next.place = after
			continue
		}
		if !release.V2 {
			d.consume(next.at, next.place)
			next.at = 0
		}
		return next, true
	}
}

// More reports whether the current array or object, or the stream, has another value.
func (d *Decoder) More() bool {
	next, found := d.peek(release.V2)
	closes := next.first == ']' || next.first == '}'
	if !release.V2 {
		if !found {
			d.buffer.Err = nil
		}
		return found && !closes
	}

	d.hasPeeked = true
	var isAllowed bool
	switch p := next.place; {
	case !found: // Nothing is there to be allowed.
	case closes:
		isAllowed = p != beforeElement && p != beforeKey && p != afterKey
	default:
		needsSeparator := p == afterElement || p == afterKey || p == afterMember
		isAllowed = strings.IndexByte(`"{[tfn-0123456789`, next.first) >= 0 && !needsSeparator
	}
	if isAllowed {
		return !closes
	}
	if d.err == nil {
		d.err = d.unexpected(next, found, askMore)
	}
	return d.err != io.EOF //nolint:errorlint // An error that wraps io.EOF is a failure.
}

// Decode reads the next value into what v points at.
func (d *Decoder) Decode(v any) error {
	if d.err != nil {
		return d.err
	}
	if !release.V2 {
		return d.decodeV1(v)
	}
	next, found := d.peek(true)
	if !found || !next.startsKeyOrValue() {
		d.err = d.unexpected(next, found, askDecode)
		return d.err
	}
	return d.value(v, d.options, next, askDecode, true)
}

// decodeV1 is Decode as Go 1.26 does it.
func (d *Decoder) decodeV1(v any) error {
	if d.place == afterElement || d.place == afterKey {
		next, found := d.peek(false)
		after, separates := d.place.after(next.first)
		if !found || !separates {
			return d.unexpected(next, found, askDecode)
		}
		d.consume(1, after)
	}
	if !d.place.takesValue() {
		return d.unexpected(lookahead{place: d.place}, true, askDecode)
	}
	before := d.buffer.Offset
	at, found := d.find(0)
	if !found {
		d.err = d.readError()
		return d.err
	}
	options := d.options
	if dropped := d.buffer.Offset - before; dropped > 0 {
		d.decoded += dropped
		options = new(*options)
		options.SpaceBefore = dropped
	}
	return d.value(v, options, lookahead{at: at, place: d.place}, askDecode, true)
}

// value decodes the next value and moves past it, unless it is malformed or cannot be read.
// With isFinal, such an error ends the stream.
func (d *Decoder) value(v any, options *jsonengine.Options, next lookahead, q question, isFinal bool) error {
	start := 0 // Go 1.26 counts the white space before a value in the offset of an UnmarshalTypeError.
	if release.V2 {
		start = next.at
	}
	levels := fault.MaxDepth
	if release.V2 && d.isStandard() {
		levels -= len(d.outer) // Go 1.27 counts the containers that Token has entered.
	}
	end, err := stream.Value(&d.buffer, next.at, options.Limits.Size(), levels, scalarEnd)
	if err == nil {
		text := d.buffer.Unread()[start:end]
		err = d.unmarshal(options, text, v)
		if err == nil || jsonwire.IsValid(text) {
			return d.pass(next, start, end, err)
		}
	}
	if !errors.Is(err, fault.ErrTooLarge) {
		err = d.malformed(next, q)
	}
	if isFinal {
		d.err = err
	}
	return err
}

func (d *Decoder) unmarshal(options *jsonengine.Options, text []byte, v any) error {
	if d.Unmarshal == nil {
		return options.Unmarshal(text, v)
	}
	err := d.Unmarshal(text, v)
	if mismatch, ok := err.(*std.UnmarshalTypeError); ok { //nolint:errorlint // One that is wrapped is about other input.
		mismatch.Offset += options.SpaceBefore
	}
	return err
}

// pass moves past a well-formed value, and returns the error from decoding it.
func (d *Decoder) pass(next lookahead, start, end int, err error) error {
	if err != nil && !d.isStandard() {
		d.locate(err, start)
	}
	// Go 1.26 needs the byte after a scalar. If the reader has failed there, it reports that, so the error must not be lost.
	unread := d.buffer.Unread()
	isContainer := unread[next.at] == '[' || unread[next.at] == '{'
	if isContainer || end < len(unread) || d.buffer.Ended() {
		d.forgetReadError()
	}
	d.decoded += int64(end)
	d.consume(end, next.place.afterValue())
	d.buffer.Shrink()
	return err
}
