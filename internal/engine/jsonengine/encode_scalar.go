package jsonengine

import (
	"encoding/base64"
	std "encoding/json"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/rfc3339"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// The put functions need eight bytes of room, and return where the next value starts.

const (
	wordNull  = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24 | ','<<32
	wordTrue  = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24 | ','<<32
	wordFalse = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32 | ','<<40
)

func putComma(out mem.Bytes, n int) int {
	out.Put(n, ',')
	return n + 1
}

func putNull(out mem.Bytes, n int) int {
	out.PutUint64(n, wordNull)
	return n + len("null,")
}

func putBool(out mem.Bytes, n int, b bool) int {
	word, size := uint64(wordFalse), len("false,")
	if b {
		word, size = wordTrue, len("true,")
	}
	out.PutUint64(n, word)
	return n + size
}

// putClosingQuote also writes the comma.
func putClosingQuote(out mem.Bytes, n int) int {
	out.PutUint32(n, '"'|','<<8)
	return n + 2
}

func (e *encoder) null(n int) int { return putNull(e.Room(n, 0), n) }

// text encodes a string. It writes the bytes first and checks for escapes afterwards, and so may
// write past the end that it returns.
func (e *encoder) text(s string, n int) int {
	e.Reserve(n + len(s))
	out := mem.View(e.Buffer)
	out.Put(n, '"')
	n++
	if size := len(s); size >= 4 && size <= 16 {
		// Two loads that may overlap cover the string, which saves a call.
		in := mem.ViewString(s)
		var marks uint64
		if size >= 8 {
			low, high := in.Uint64(0), in.Uint64(size-8)
			out.PutUint64(n, low)
			out.PutUint64(n+size-8, high)
			marks = simd.Escapable(low) | simd.Escapable(high)
		} else {
			low, high := in.Uint32(0), in.Uint32(size-4)
			out.PutUint32(n, low)
			out.PutUint32(n+size-4, high)
			marks = simd.Escapable(uint64(low) | uint64(high)<<32)
		}
		if marks == 0 {
			return putClosingQuote(out, n+size)
		}
	}
	for {
		end := simd.Escape(e.Buffer, n, s, e.options.RawHTML)
		switch {
		case end >= 0:
			return putClosingQuote(mem.View(e.Buffer), end)
		case end == simd.NoRoom:
			e.Reserve(len(e.Buffer) + len(s))
		case e.options.Strict:
			return e.Fail(fault.InvalidUTF8(jsonwire.Format, fault.ErrUnsupported))
		default:
			return e.Keep(append(jsonwire.AppendEscaped(e.Buffer[:n], s, !e.options.RawHTML), `",`...))
		}
	}
}

func (e *encoder) bytes(r mem.Ref, n int) int {
	if r.IsNil() {
		return e.null(n)
	}
	out := base64.StdEncoding.AppendEncode(append(e.Buffer[:n], '"'), r.Bytes())
	return e.Keep(append(out, `",`...))
}

func (e *encoder) float64(f float64, n int) int {
	e.Reserve(n)
	out := mem.View(e.Buffer)
	if end := decimal.PutFloat(out, n, f); end >= 0 {
		return putComma(out, end)
	}
	return e.float(f, 64, n)
}

// float writes any float, of the given size in bits.
func (e *encoder) float(f float64, size, n int) int {
	switch {
	case f-f == 0: // It is finite.
		return e.Keep(append(jsonwire.AppendFloat(e.Buffer[:n], f, size), ','))
	case e.options.NaN == codec.NaNNull:
		return e.null(n)
	}
	standard := &std.UnsupportedValueError{Value: reflect.ValueOf(f), Str: strconv.FormatFloat(f, 'g', -1, size)}
	return e.fail(engine.NotFinite(jsonwire.Format, f), standard)
}

func (e *encoder) number(text string, n int) int {
	if text == "" {
		text = "0"
	}
	if !jsonwire.IsNumber(text) {
		cause := `invalid number literal "` + display.Excerpt(text) + `"`
		return e.fail(fault.New(jsonwire.Format, fault.ErrUnsupported, cause, "a Number must hold a JSON number"), askMarshal(std.Number(text)))
	}
	return e.Keep(append(append(e.Buffer[:n], text...), ','))
}

// quoted encodes a field that has the string option.
func (e *encoder) quoted(op *program.Op, r mem.Ref, n int) int {
	e.Reserve(n)
	e.Buffer[n] = '"'
	end := e.execute(op.Routine.Ops, r, n+1)
	switch {
	case end < 0:
		return end
	case e.Buffer[n+1] == 'n': // NaNNull has made a null, which takes no quotes.
		return e.null(n)
	case op.Type.Plain.Kind != typeinfo.String:
		return putClosingQuote(e.Room(end, 0), end-1)
	}
	var room [64]byte
	inner := append(room[:0], e.Buffer[n+1:end-1]...)
	return e.Keep(append(jsonwire.AppendQuoted(e.Buffer[:n], inner), ','))
}

func (e *encoder) time(t *typeinfo.Type, r mem.Ref, n int) int {
	when := r.Time()
	if t.TimeFormat.Counts() {
		count, err := engine.Count(jsonwire.Format, t, *when)
		if err != nil {
			return e.Fail(err)
		}
		out := e.Room(n, 0)
		return putComma(out, decimal.PutInt(out, n, count))
	}
	if end := e.fastTime(r, n); end >= 0 {
		return end
	}
	out, err := when.AppendText(append(e.Buffer[:n], '"'))
	if err != nil {
		return e.badTime(t, *when, err)
	}
	return e.Keep(append(out, `",`...))
}

// embeddedTime encodes a struct whose MarshalJSON is that of the time.Time which it embeds.
func (e *encoder) embeddedTime(t *typeinfo.Type, r mem.Ref, n int) int {
	if end := e.fastTime(r.Field(t.TimeOffset), n); end >= 0 {
		return end
	}
	return e.marshalJSON(t, r, n)
}

// fastTime encodes a time that package rfc3339 can write. For any other it returns -1, which here
// is not an error: the caller must use package time.
func (e *encoder) fastTime(r mem.Ref, n int) int {
	e.Reserve(n)
	out := mem.View(e.Buffer)
	out.Put(n, '"')
	end := rfc3339.Put(out, n+1, *r.Time())
	if end < 0 {
		return end
	}
	return putClosingQuote(out, end)
}
