package dom

import (
	"encoding/binary"
	"slices"
	"sync/atomic"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// Bytes borrows the unescaped text of a string, or the contents of a byte string, from
// the input or the arena. The caller must not change it, nor use it after the arena's Reset.
func (v Value) Bytes() ([]byte, error) { return v.bytes(Value.bytesSlow) }

// bytes is the fast path of Bytes, for a parsed string without escapes. It is small enough to
// inline only because it takes the slow path as a parameter, which the compiler prices far below a
// direct call, and because it spells out the entry's Tag, Offset and Size.
func (v Value) bytes(slow func(Value) ([]byte, error)) (b []byte, err error) {
	if v.e&15 == tape.Entry(tape.String) && v.d.generation == v.generation {
		return mem.Slice(v.d.Text, uint64(v.e>>4&(1<<30-1)), uint64(v.e>>34)), nil
	}
	b, err = slow(v)
	return
}

func (v Value) bytesSlow() ([]byte, error) {
	if kind := v.Kind(); kind != String && kind != Bytes {
		return nil, v.notA("a string")
	}
	return v.d.text(v.e), nil
}

// Text returns a copy of the unescaped text of a string.
func (v Value) Text() (string, error) {
	if v.Kind() == Bytes {
		return "", v.notA("a string")
	}
	b, err := v.Bytes()
	return string(b), err
}

// plainText returns the text of an entry whose tag is tape.String.
func (d *document) plainText(e tape.Entry) []byte {
	return mem.Slice(d.Text, uint64(e.Offset()), uint64(e.Size()))
}

// text returns the value of any kind of string, or the text by which another key is known.
func (d *document) text(e tape.Entry) []byte {
	switch e.Tag() {
	case tape.String:
		return d.plainText(e)
	case tape.Escaped:
		return d.unescape(e)
	case tape.OwnString:
		return d.edits.text[e.Offset()+1 : e.End()-1 : e.End()-1]
	case tape.OwnEscaped, tape.OwnBytes:
		return d.payload(e)
	default:
		return slices.Clip(d.token(e))
	}
}

// payload returns the bytes that are stored after an own scalar's token. See own.go.
func (d *document) payload(e tape.Entry) []byte {
	after := d.edits.text[e.End():]
	end := lengthBytes + binary.LittleEndian.Uint32(after)
	return after[lengthBytes:end:end]
}

// unescape returns the value of a parsed string that has escapes. On first use it fills the
// string's place in d.unescaped. The string's third entry on the tape then holds its length, which
// is never 0.
func (d *document) unescape(e tape.Entry) []byte {
	place := d.unescaped[d.detail(e).Count():]
	length := (*uint64)(&d.Tape[e.Offset()+2])
	n := atomic.LoadUint64(length)
	if n == 0 {
		start, end := d.extent(e)
		d.mu.Lock()
		n = atomic.LoadUint64(length)
		if n == 0 {
			n = uint64(jsonwire.Unescape(place, d.Text[start+1:end-1]))
			atomic.StoreUint64(length, n)
		}
		d.mu.Unlock()
	}
	return place[:n:n]
}
