package msgjson

import (
	"fmt"
	"math"
	"strings"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// The put functions need room for eight bytes, and return where the next value starts.

func putComma(out mem.Bytes, n int) int {
	out.Put(n, ',')
	return n + 1
}

func putBool(out mem.Bytes, n int, b bool) int {
	const (
		wordTrue  = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24 | ','<<32
		wordFalse = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32 | ','<<40
	)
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

func (e *encoder) open(n int, bracket byte) int {
	e.Reserve(n)
	mem.View(e.Buffer).Put(n, bracket)
	return n + 1
}

// close ends a container, in the place of its last comma if it has one. It passes on an n of -1.
func (e *encoder) close(n int, bracket byte) int {
	if n < 0 {
		return n
	}
	e.Reserve(n)
	out := mem.View(e.Buffer)
	if out.At(n-1) == ',' {
		n--
	}
	out.PutUint32(n, uint32(bracket)|','<<8)
	return n + 2
}

// literal writes l, and leaves room after it for any value of a fixed size.
func (e *encoder) literal(l *literal, n int) int {
	end := n + len(l.text)
	e.Reserve(end)
	if len(l.text) > len(l.padded) {
		copy(e.Buffer[n:], l.text)
	} else {
		mem.View(e.Buffer).Put32(n, &l.padded)
	}
	return end
}

// verbatim writes text that is JSON already.
func (e *encoder) verbatim(text string, n int) int { return e.Keep(append(e.Buffer[:n], text...)) }

// key writes a name and its colon.
func (e *encoder) key(name string, n int) int {
	n = e.text(name, n)
	if n >= 0 {
		e.Buffer[n-1] = ':'
	}
	return n
}

// text writes a string. It copies the bytes first, and checks for escapes afterwards.
func (e *encoder) text(s string, n int) int {
	size := len(s)
	e.Reserve(n + size)
	in, out := mem.ViewString(s), mem.View(e.Buffer)
	out.Put(n, '"')
	n++
	// Two loads that may overlap cover a short string, which saves a call.
	switch {
	case size > 16:
	case size >= 8:
		low, high := in.Uint64(0), in.Uint64(size-8)
		out.PutUint64(n, low)
		out.PutUint64(n+size-8, high)
		if simd.Escapable(low)|simd.Escapable(high) == 0 {
			return putClosingQuote(out, n+size)
		}
	case size >= 4:
		low, high := in.Uint32(0), in.Uint32(size-4)
		out.PutUint32(n, low)
		out.PutUint32(n+size-4, high)
		if simd.Escapable(uint64(low)|uint64(high)<<32) == 0 {
			return putClosingQuote(out, n+size)
		}
	}
	for {
		end := simd.Escape(e.Buffer, n, s, true)
		switch {
		case end == simd.NoRoom:
			e.Reserve(len(e.Buffer) + size)
		case end == simd.InvalidUTF8:
			return e.refuse("string contains invalid UTF-8", "JSON holds only text; keep binary data in a bytes field")
		case end > n+size && hasLineSeparator(s):
			return e.Keep(append(jsonwire.AppendQuoted(e.Buffer[:n-1], mem.FromString(s)), ','))
		default:
			return putClosingQuote(mem.View(e.Buffer), end)
		}
	}
}

// hasLineSeparator reports whether s has one of the two characters that simd.Escape escapes and protojson does not.
func hasLineSeparator(s string) bool {
	return strings.Contains(s, "\u2028") || strings.Contains(s, "\u2029")
}

func (e *encoder) bytes(b []byte, n int) int {
	e.Reserve(n + len(b) + len(b)/3)
	out := mem.View(e.Buffer)
	out.Put(n, '"')
	return putClosingQuote(out, putBase64(out, n+1, b))
}

// word writes a bool or a number, given as it lies in memory. It writes an enum as its number.
func (e *encoder) word(k kind, bits uint64, n int) int {
	e.Reserve(n)
	out := mem.View(e.Buffer)
	switch k {
	case kindBool:
		return putBool(out, n, bits != 0)
	case kindUint32:
		return putComma(out, decimal.PutUint(out, n, bits))
	case kindInt64:
		out.Put(n, '"')
		return putClosingQuote(out, decimal.PutInt(out, n+1, int64(bits)))
	case kindUint64:
		out.Put(n, '"')
		return putClosingQuote(out, decimal.PutUint(out, n+1, bits))
	case kindFloat:
		x := math.Float32frombits(uint32(bits))
		if end := decimal.PutFloat32(out, n, x); end >= 0 {
			return putComma(out, end)
		}
		return e.float(float64(x), 32, n)
	case kindDouble:
		if end := decimal.PutFloat(out, n, math.Float64frombits(bits)); end >= 0 {
			return putComma(out, end)
		}
		return e.float(math.Float64frombits(bits), 64, n)
	default:
		return putComma(out, decimal.PutInt(out, n, int64(int32(bits))))
	}
}

// float writes any float of the given size in bits.
func (e *encoder) float(x float64, size, n int) int {
	switch {
	case math.IsNaN(x):
		return e.verbatim(`"NaN",`, n)
	case math.IsInf(x, 1):
		return e.verbatim(`"Infinity",`, n)
	case math.IsInf(x, -1):
		return e.verbatim(`"-Infinity",`, n)
	}
	return e.Keep(append(jsonwire.AppendFloat(e.Buffer[:n], x, size), ','))
}

// numberValue writes the number in a Value. One that is not finite would be read back as a string.
func (e *encoder) numberValue(x float64, n int) int {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return e.refuse(fmt.Sprintf("google.protobuf.Value holds the number %v", x), "JSON has no such number")
	}
	return e.word(kindDouble, math.Float64bits(x), n)
}

func (e *encoder) enum(values *enum, number int32, n int) int {
	if values.isNull {
		return e.verbatim("null,", n)
	}
	if name := values.name(number); name != nil && !e.UseEnumNumbers {
		return e.literal(name, n)
	}
	return e.word(kindEnum, uint64(number), n)
}
