package dom

import (
	"fmt"
	"strconv"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// ParseCBOR returns a document that holds a copy of data, which must be exactly one
// value (RFC 8949). Bignums and decimal fractions are numbers; other tags and simple
// values are of the kind Extension. A nil arena stands for a new one.
func ParseCBOR(a *arena.Arena, data []byte) (Value, error) { return parseBinary(a, data, binwire.CBOR) }

// ParseMsgPack is ParseCBOR for MessagePack. A string that is not UTF-8 is an error.
func ParseMsgPack(a *arena.Arena, data []byte) (Value, error) {
	return parseBinary(a, data, binwire.MsgPack)
}

// A binaryParser builds the same nodes as edits do, with every scalar as its JSON. One form then
// serves every accessor and writer, whichever format a value came from.
//
// Its methods take the index of an item and return the index after it. On failure they return -1,
// and the Trail has the error. Their room is how many more levels may nest.
type binaryParser struct {
	binwire.Format
	fault.Trail
	d    *document
	data []byte
	// credit is how many more children the input has bytes for. It keeps false lengths from
	// reserving more memory than the input could fill.
	credit uint64
}

func parseBinary(a *arena.Arena, data []byte, f binwire.Format) (Value, error) {
	d, err := newDocument(a)
	if err != nil {
		return Value{}, err
	}
	if len(data) > MaxSize {
		return Value{}, fault.TooLarge(f.String(), MaxSize)
	}
	edits := d.edit()
	edits.binary, edits.format = true, f
	p := binaryParser{Format: f, d: d, data: data, credit: uint64(len(data))}
	root, end := p.value(0, MaxDepth)
	switch {
	case end < 0:
		return Value{}, p.Err()
	case end < len(data):
		return Value{}, f.Trailing(data, end)
	default:
		return d.top(root), nil
	}
}

// value parses any item.
func (p *binaryParser) value(i, room int) (e tape.Entry, next int) {
	h, next, malformed := p.Head(p.data, i)
	var (
		err     error
		content []byte
	)
	switch {
	case malformed != nil:
	case h.Kind == binwire.Null:
		e = ownNull
	case h.Kind == binwire.Bool:
		e = ownBool(h.N == 1)
	case h.IsNumber():
		var digits [longestNumber]byte
		if content, next, malformed = p.AppendNumeral(digits[:0], p.data, h, next); malformed == nil {
			e, err = p.d.ownScalar(tape.OwnNumber, content, nil)
		}
	case h.Kind == binwire.Text || h.Kind == binwire.Bytes:
		var text []byte
		text, next, malformed = p.Content(p.data, h, next)
		if h.Kind == binwire.Text {
			e, err = p.d.ownString(text)
		} else {
			e, err = p.d.ownBytes(text)
		}
	case room == 0 && h.Kind >= binwire.Array && h.Kind <= binwire.Tag:
		malformed = fault.At(i, fault.TooDeep(p.String(), MaxDepth))
	case h.Kind == binwire.Array || h.Kind == binwire.Map:
		return p.container(h, next, room-1)
	case h.Kind == binwire.Tag && h.N == binwire.TagSelfNaming:
		return p.value(next, room-1)
	default:
		return p.extension(h, i, room, false)
	}
	return e, p.finish(i, next, malformed, err)
}

// finish returns next for the item at i, or records its error and returns -1. malformed is an error
// in the input, and err one from storing the item.
func (p *binaryParser) finish(i, next int, malformed *Error, err error) int {
	if failure, ok := err.(*Error); ok && malformed == nil { //nolint:errorlint // This package made it.
		failure.Format = p.String()
		malformed = fault.At(i, failure)
	}
	if malformed != nil {
		return p.Fail(malformed)
	}
	return next
}

// extension keeps an item as it is encoded. Its token is JSON only if it is a time and not a key.
func (p *binaryParser) extension(h binwire.Head, i, room int, key bool) (e tape.Entry, next int) {
	next, malformed := p.Skip(p.data, i, room, MaxDepth)
	if malformed != nil {
		return absent, p.Fail(malformed)
	}
	item, token := p.data[i:next], []byte("<"+h.Describe()+">")
	if key {
		token = fmt.Appendf(nil, "<a key that is %s: %.32x>", h.Describe(), item)
	} else if h.IsTime() {
		_, afterHead, _ := p.Head(item, 0)
		if text, _, err := p.AppendTimeJSON(nil, item, h, afterHead); err == nil {
			token = text
		}
	}
	e, err := p.d.ownScalar(tape.OwnExtension, token, append([]byte{byte(p.Format)}, item...))
	return e, p.finish(i, next, nil, err)
}

func (p *binaryParser) container(h binwire.Head, i, room int) (tape.Entry, int) {
	if h.N > p.credit {
		return absent, p.Fail(p.Truncated(p.data))
	}
	p.credit -= h.N
	// OwnObject follows OwnArray as Map follows Array.
	container, n := p.d.ownContainer(tape.OwnArray+tape.Tag(h.Kind-binwire.Array), int(h.N))
	for done := 0; ; done++ {
		var more bool
		if i, more = h.More(p.data, i, done); !more {
			return container, i
		}
		var key, e tape.Entry
		p.d.makeRoom(n)
		if n.object {
			if key, i = p.key(i, room); i < 0 {
				return absent, i
			}
			n.entries = append(n.entries, key)
		}
		e, i = p.value(i, room)
		if i < 0 {
			if n.object {
				return absent, p.Key(string(p.d.text(key)))
			}
			return absent, p.Key(strconv.Itoa(done))
		}
		n.entries = append(n.entries, e)
	}
}

// key parses a map's key. One that is neither a string nor an integer is kept as an extension.
func (p *binaryParser) key(i, room int) (tape.Entry, int) {
	if h, _, err := p.Head(p.data, i); err == nil && h.Kind != binwire.Text && h.Kind > binwire.NegInt {
		return p.extension(h, i, room, true)
	}
	return p.value(i, room)
}
