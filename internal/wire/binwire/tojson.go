package binwire

import (
	"encoding/base64"
	"fmt"
	"math"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
)

// AppendJSON appends as JSON the value at data[i], which Skip has checked. As for a
// Go value, bytes become base64, times RFC 3339 and integer keys strings. An error
// has its offset in data, and its path from that value.
func (f Format) AppendJSON(dst, data []byte, i int) ([]byte, error) {
	t := transcoder{Format: f, data: data, out: dst}
	t.value(i)
	return t.out, t.Err()
}

// A transcoder's functions take the index of a value and return the index after it, or -1 after an error.
type transcoder struct {
	Format
	fault.Trail
	data, out []byte
}

func (t *transcoder) value(i int) int {
	h, next, err := t.Head(t.data, i)
	switch x := math.Float64frombits(h.N); {
	case err != nil:
	case h.Kind == Float && x-x != 0:
		err = fault.At(i, NotInJSON(fmt.Sprint(x)))
	case h.IsNumber():
		t.out, next, err = t.AppendNumeral(t.out, t.data, h, next)
	case h.IsTime():
		next, err = t.time(h, next)
	case h.Kind == Tag && h.N == TagSelfNaming:
		return t.value(next)
	case h.Kind == Null:
		t.out = append(t.out, "null"...)
	case h.Kind == Bool:
		t.out = fmt.Append(t.out, h.N == 1)
	case h.Kind == Text || h.Kind == Bytes:
		next, err = t.content(h, next)
	case h.Kind == Array || h.Kind == Map:
		return t.container(h, next)
	default:
		err = fault.At(i, NotInJSON(h.Describe()))
	}
	if err != nil {
		return t.Fail(err)
	}
	return next
}

// NotInJSON returns the error for converting a value that JSON lacks.
func NotInJSON(what string) *fault.Error {
	return fault.New(jsonwire.Format, fault.ErrUnsupported, what, "JSON cannot hold it")
}

// Describe names an item for an error.
func (h Head) Describe() string {
	switch {
	case h.IsTime():
		return "a time"
	case h.Kind == Tag:
		return fmt.Sprintf("CBOR's tag %d", h.N)
	case h.Kind == Simple && h.N == Undefined:
		return "CBOR's undefined"
	case h.Kind == Simple:
		return fmt.Sprintf("CBOR's simple value %d", h.N)
	case h.Kind == Extension:
		return fmt.Sprintf("MessagePack's extension type %d", h.Type)
	}
	return h.Kind.String()
}

func (t *transcoder) time(h Head, i int) (int, *fault.Error) {
	when, next, err := t.Time(t.data, h, i)
	if err == nil {
		t.out, err = AppendRFC3339(append(t.out, '"'), when, jsonwire.Format)
		t.out = append(t.out, '"')
	}
	return next, err
}

func (t *transcoder) content(h Head, i int) (int, *fault.Error) {
	content, next, err := t.Content(t.data, h, i)
	if h.Kind == Bytes {
		t.out = append(base64.StdEncoding.AppendEncode(append(t.out, '"'), content), '"')
	} else if _, valid := jsonwire.QuotedLen(content); valid {
		t.out = jsonwire.AppendQuoted(t.out, content)
	} else {
		err = fault.At(i, fault.InvalidUTF8(jsonwire.Format, fault.ErrUnsupported))
	}
	return next, err
}

func (t *transcoder) container(h Head, i int) int {
	opener := "[{"[h.Kind-Array]
	t.out = append(t.out, opener)
	for done := 0; ; done++ {
		var more bool
		if i, more = h.More(t.data, i, done); !more {
			t.out = append(t.out, opener+2) // In ASCII, each closing bracket is two after its opening one.
			return i
		}
		if done > 0 {
			t.out = append(t.out, ',')
		}
		if h.Kind == Array {
			if i = t.value(i); i < 0 {
				return t.Index(done)
			}
			continue
		}
		start := len(t.out)
		if i = t.key(i); i < 0 {
			return i
		}
		end := len(t.out)
		t.out = append(t.out, ':')
		if i = t.value(i); i < 0 {
			return t.Key(string(jsonwire.AppendUnescaped(nil, t.out[start+1:end-1])))
		}
	}
}

func (t *transcoder) key(i int) int {
	switch h, _, _ := t.Head(t.data, i); h.Kind {
	case Text:
		return t.value(i)
	case Uint, NegInt:
		t.out = append(t.out, '"')
		i = t.value(i)
		t.out = append(t.out, '"')
		return i
	default:
		return t.Fail(fault.At(i, NotInJSON("a key that is "+h.Describe())))
	}
}
