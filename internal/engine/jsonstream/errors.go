package jsonstream

import (
	std "encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine/stream"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// Only encoding/json can make a SyntaxError. So when the input is wrong, a Decoder brings one of that package's
// to the same place in the grammar, gives it the unread bytes, and makes the same call.

// A question is a call on encoding/json's Decoder that is expected to fail.
type question func(*std.Decoder) error

func askDecode(d *std.Decoder) error { return d.Decode(new(std.RawMessage)) }

func askToken(d *std.Decoder) error {
	_, err := d.Token()
	return err
}

// askMore is for Go 1.27, where More keeps its error for the next call.
func askMore(d *std.Decoder) error {
	d.More()
	return askToken(d)
}

// leadIns has for each place some JSON that ends there, and the number of its tokens.
var leadIns = [...]struct {
	text   string
	tokens int
}{
	arrayOpened:   {`[`, 1},
	afterElement:  {`["" `, 2},
	beforeElement: {`["",`, 2},
	objectOpened:  {`{`, 1},
	afterKey:      {`{"" `, 2},
	beforeMember:  {`{"":`, 2},
	afterMember:   {`{"":"" `, 3},
	beforeKey:     {`{"":"",`, 3},
}

// A replay reads a buffer's bytes without consuming them.
type replay struct {
	buffer *stream.Buffer
	next   int
}

func (r *replay) Read(p []byte) (int, error) {
	if r.next == len(r.buffer.Unread()) && !r.buffer.More() {
		return 0, r.buffer.Err
	}
	n := copy(p, r.buffer.Unread()[r.next:])
	r.next += n
	return n, nil
}

// ask returns encoding/json's error for the unread bytes at a place. The offset in a SyntaxError counts from their start.
func (d *Decoder) ask(q question, at place, depth int) error {
	outer := max(depth-1, 0)
	leadIn := strings.Repeat("[", outer) + leadIns[at].text
	standard := std.NewDecoder(io.MultiReader(strings.NewReader(leadIn), &replay{buffer: &d.buffer}))
	for range outer + leadIns[at].tokens {
		_, _ = standard.Token() // The lead-in is well-formed.
	}
	err := q(standard)
	d.buffer.Err = nil
	if malformed, ok := err.(*std.SyntaxError); ok { //nolint:errorlint // One that a reader's error wraps is about other input.
		malformed.Offset -= int64(len(leadIn))
	}
	return err
}

// unexpected returns the error for a token that may not come next, or for none if it was not found.
func (d *Decoder) unexpected(next lookahead, found bool, q question) error {
	if !found && (!release.V2 || d.place == atTop) {
		return d.readError()
	}
	err := d.ask(q, d.place, len(d.outer))
	standard, ok := err.(*std.SyntaxError) //nolint:errorlint // See ask.
	if !ok {
		return d.cutShort(err)
	}
	if !release.V2 {
		standard.Offset = 0
	}
	standard.Offset += d.buffer.Offset
	if d.isStandard() {
		return standard
	}
	return d.misplaced(next, found, standard)
}

// misplaced words yard's own error by putting the next byte after JSON that ends at the same place.
func (d *Decoder) misplaced(next lookahead, found bool, standard *std.SyntaxError) error {
	rest := d.buffer.Unread()[next.at:]
	rest = rest[jsonwire.SkipSpace(rest, 0):]
	leadIn := leadIns[next.place].text
	// The question mark makes it wrong even if that byte is right for Token.
	probe := leadIn + string(rest[:min(len(rest), 1)]) + "?"
	err, _ := errors.AsType[*fault.Error](jsonwire.Validate([]byte(probe)))
	switch {
	case !found:
		err = stream.CutShort(jsonwire.Format, 0)
		err.Err = fault.ErrSyntax // Here encoding/json does not return io.ErrUnexpectedEOF.
	case release.V2 && len(d.outer) == fault.MaxDepth:
		err = fault.TooDeep(jsonwire.Format, fault.MaxDepth)
	case err.Offset > int64(len(leadIn)) || len(rest) == 0:
		err.Cause, err.Hint = "not at beginning of value", "Token must take the key or bracket that comes first"
	}
	err.Offset, err.Line, err.Column, err.Path = d.buffer.Offset+int64(next.at), 0, 0, ""
	err.Err = errors.Join(standard, err.Err)
	fault.SetStandard(err, standard)
	return err
}

// malformed returns the error for a value that is not JSON, or that the stream's end or the reader's error has cut short.
func (d *Decoder) malformed(next lookahead, q question) error {
	var err error
	base := d.buffer.Offset
	if release.V2 {
		err = d.ask(q, d.place, len(d.outer))
	} else {
		err = d.ask(askDecode, atTop, 0)
	}
	if !release.V2 && d.isStandard() {
		base = d.decoded
	}
	standard, ok := err.(*std.SyntaxError) //nolint:errorlint // See ask.
	if !ok {
		return d.cutShort(err)
	}
	standard.Offset += base
	if d.isStandard() {
		return standard
	}
	own, ok := errors.AsType[*fault.Error](jsonwire.ValidateLeniently(d.buffer.Unread()[next.at:]))
	if !ok {
		own = fault.At(0, fault.New(jsonwire.Format, fault.ErrSyntax, standard.Error(), ""))
	}
	d.locate(own, next.at)
	own.Err = errors.Join(standard, own.Err)
	fault.SetStandard(own, standard)
	return own
}

// cutShort gives io.ErrUnexpectedEOF the form that the dialect has for it, and leaves any other error as it is.
func (d *Decoder) cutShort(err error) error {
	if err != io.ErrUnexpectedEOF || d.isStandard() { //nolint:errorlint // See ask.
		return err
	}
	own := stream.CutShort(jsonwire.Format, len(d.buffer.Unread()))
	d.locate(own, 0)
	fault.SetStandard(own, err)
	return own
}

// locate makes the offset in one of yard's errors count from the start of the stream, and not from an index in the buffer.
func (d *Decoder) locate(err error, from int) {
	own, _ := errors.AsType[*fault.Error](err)
	if own.Offset >= 0 {
		own.Offset += d.buffer.Offset + int64(from)
	}
	own.Line, own.Column = 0, 0
}
