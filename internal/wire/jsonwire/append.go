package jsonwire

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// escapes maps a byte that a string must escape to its letter, or to 'u' if it has none.
var escapes = func() (table [256]byte) {
	for c := range ' ' {
		table[c] = 'u'
	}
	for _, letter := range []byte(`"\bfnrt`) {
		table[unescaped[letter]] = letter
	}
	return table
}()

// QuotedLen returns how many bytes AppendQuoted adds for s, and whether s is valid UTF-8.
func QuotedLen(s []byte) (n int, valid bool) {
	i := 0
	for in := mem.View(s); i+8 <= len(s) && simd.NeedsCheck(in.Uint64(i)) == 0; {
		i += 8
	}
	n = len(s) + len(`""`)
	var all byte // Its top bit is set if any byte is not ASCII.
	for _, c := range s[i:] {
		all |= c
		switch escapes[c] {
		case 0:
		case 'u':
			n += len(`\u0000`) - 1
		default:
			n++
		}
	}
	return n, all < utf8.RuneSelf || utf8.Valid(s[i:])
}

// AppendQuoted appends s as a string, escaping only what RFC 8259 demands.
func AppendQuoted(dst, s []byte) []byte {
	dst = append(dst, '"')
	done := 0
	for i, c := range s {
		letter := escapes[c]
		if letter == 0 {
			continue
		}
		dst = append(dst, s[done:i]...)
		if letter == 'u' {
			dst = AppendUnicodeEscape(dst, rune(c))
		} else {
			dst = append(dst, '\\', letter)
		}
		done = i + 1
	}
	return append(append(dst, s[done:]...), '"')
}

// AppendFloat appends the shortest number that reads back as the finite f, which
// has the given size in bits. The layout is ECMAScript's, which encoding/json also uses.
func AppendFloat(dst []byte, f float64, size int) []byte {
	if size == 64 {
		var room [decimal.Room]byte
		if n := decimal.PutFloat(mem.View(room[:]), 0, f); n >= 0 {
			return append(dst, room[:n]...)
		}
	}
	low, high := 1e-6, 1e21
	if size == 32 {
		low, high = float64(float32(low)), float64(float32(high))
	}
	if magnitude := math.Abs(f); magnitude == 0 || low <= magnitude && magnitude < high {
		return strconv.AppendFloat(dst, f, 'f', -1, size)
	}
	dst = strconv.AppendFloat(dst, f, 'e', -1, size)
	// strconv pads the exponent to two digits, as in 1e-07, and ECMAScript does not.
	if end := len(dst); dst[end-2] == '0' && dst[end-3] == '-' {
		return append(dst[:end-2], dst[end-1])
	}
	return dst
}

// IsPlainScalar reports whether text is a number, a literal or a string that any encoder would
// write just so. That is what most marshalers return, and it then needs no other check.
func IsPlainScalar(text []byte) bool {
	if len(text) < 2 || text[0] != '"' {
		s := mem.String(text)
		if s == "null" || s == "true" || s == "false" {
			return true
		}
		return s != "" && (isDigit(s[0]) || s[0] == '-') && IsNumber(s)
	}
	inner := text[1 : len(text)-1]
	var marks uint64
	if len(inner) < 8 {
		word := uint64(decimal.Zeros) // Digits pad it, since they need no escape.
		for _, c := range inner {
			word = word<<8 | uint64(c)
		}
		marks = simd.Escapable(word)
	}
	for in, i := mem.View(inner), 0; len(inner) >= 8 && i < len(inner) && marks == 0; i += 8 {
		marks = simd.Escapable(in.Uint64(min(i, len(inner)-8)))
	}
	return marks == 0 && text[len(text)-1] == '"'
}
