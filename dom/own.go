package dom

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// An "own" scalar is one that the document stores itself, because it is not in the JSON input.
// Its token is kept as JSON in edits.text, so writing it is a copy. Three kinds are followed by
// a length and a payload: a string with escapes by its value, a byte string by its bytes, and
// an extension by its format and its encoding.
//
// A scalar that JSON cannot hold has a token that hasJSON refuses: NaN, +Inf, -Inf, or
// a description in angle brackets.

// lengthBytes is the size of the length before a payload.
const lengthBytes = 4

// longestNumber is room for any integer or float that Go formats.
const longestNumber = 32

var ownNull = tape.Make(tape.Null, 0, len("null")-1)

func ownBool(b bool) tape.Entry {
	if b {
		return tape.Make(tape.Bool, 0, len("true")-1)
	}
	return tape.Make(tape.Bool, 0, len("false")-1)
}

// textRoom returns edits.text with the capacity for n more bytes.
func (d *document) textRoom(n int) ([]byte, error) {
	e := d.edit()
	if n > cap(e.text)-len(e.text) {
		if n < 0 || n > MaxSize-len(e.text) {
			return nil, fault.TooLarge(format, MaxSize)
		}
		e.text = regrow(d.arena, e.text, max(128, len(e.text)+n, 2*min(len(e.text), MaxSize/2)))
	}
	return e.text, nil
}

// own keeps the token that the caller has appended to the result of textRoom, and returns its
// entry. The token must fit the room that was asked for, so that text still shares its memory with
// edits.text.
func (d *document) own(tag tape.Tag, text []byte) tape.Entry {
	start := len(d.edits.text)
	d.edits.text = d.edits.text[:len(text)]
	return tape.Make(tag, start, len(text)-start-1)
}

func (d *document) ownString(s []byte) (tape.Entry, error) {
	n, valid := jsonwire.QuotedLen(s)
	if !valid {
		return absent, newError(ErrUnsupported, "invalid UTF-8", "convert the text, or encode binary data as base64")
	}
	if n == len(s)+len(`""`) {
		text, err := d.textRoom(n)
		if err != nil {
			return absent, err
		}
		return d.own(tape.OwnString, append(append(append(text, '"'), s...), '"')), nil
	}
	text, err := d.textRoom(n + lengthBytes + len(s))
	if err != nil {
		return absent, err
	}
	return d.withPayload(tape.OwnEscaped, jsonwire.AppendQuoted(text, s), s), nil
}

// withPayload is own for a token that has a payload. The room must also cover lengthBytes and the
// value.
func (d *document) withPayload(tag tape.Tag, text, value []byte) tape.Entry {
	e := d.own(tag, text)
	d.edits.text = append(binary.LittleEndian.AppendUint32(d.edits.text, uint32(len(value))), value...)
	return e
}

// ownToken copies a scalar from another document, spelled as it is there.
func (d *document) ownToken(from *document, e tape.Entry) (tape.Entry, error) {
	var (
		tag   = tape.OwnNumber
		value []byte
	)
	switch e.Tag() {
	case tape.Null, tape.Bool:
		return tape.Make(e.Tag(), 0, e.Size()), nil
	case tape.String, tape.OwnString:
		tag = tape.OwnString
	case tape.Escaped, tape.OwnEscaped:
		tag, value = tape.OwnEscaped, from.text(e)
	case tape.OwnBytes, tape.OwnExtension:
		tag, value = e.Tag(), from.payload(e)
	}
	return d.ownScalar(tag, from.token(e), value)
}

// ownScalar stores a token, and a payload if the tag has one.
func (d *document) ownScalar(tag tape.Tag, token, payload []byte) (tape.Entry, error) {
	text, err := d.textRoom(len(token) + lengthBytes + len(payload))
	if err != nil {
		return absent, err
	}
	if tag == tape.OwnNumber && !hasJSON(token) || tag == tape.OwnExtension {
		d.edits.hasNonJSON = true
	}
	text = append(text, token...)
	if tag >= tape.OwnEscaped {
		return d.withPayload(tag, text, payload), nil
	}
	return d.own(tag, text), nil
}

// hasJSON reports whether a scalar's token is JSON, and not NaN, an infinity or a description.
func hasJSON(token []byte) bool {
	return token[0] != '<' && token[0] != 'N' && !bytes.HasSuffix(token, []byte("Inf"))
}

func (d *document) ownBytes(b []byte) (tape.Entry, error) {
	text, err := d.textRoom(base64.StdEncoding.EncodedLen(len(b)) + len(`""`) + lengthBytes + len(b))
	if err != nil {
		return absent, err
	}
	text = append(text, '"')
	text = base64.StdEncoding.AppendEncode(text, b)
	text = append(text, '"')
	return d.withPayload(tape.OwnBytes, text, b), nil
}

func (d *document) ownInt(n int64) (tape.Entry, error) {
	text, err := d.textRoom(longestNumber)
	if err != nil {
		return absent, err
	}
	return d.own(tape.OwnNumber, strconv.AppendInt(text, n, 10)), nil
}

func (d *document) ownUint(n uint64) (tape.Entry, error) {
	text, err := d.textRoom(longestNumber)
	if err != nil {
		return absent, err
	}
	return d.own(tape.OwnNumber, strconv.AppendUint(text, n, 10)), nil
}

func (d *document) ownFloat(f float64, size int) (tape.Entry, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return absent, newError(ErrUnsupported, strconv.FormatFloat(f, 'g', -1, size), "JSON has no such number; set null or a string")
	}
	text, err := d.textRoom(longestNumber)
	if err != nil {
		return absent, err
	}
	return d.own(tape.OwnNumber, jsonwire.AppendFloat(text, f, size)), nil
}
