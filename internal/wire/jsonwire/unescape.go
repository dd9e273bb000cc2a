package jsonwire

import (
	"bytes"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// unescaped maps the letter of a two-byte escape to what it stands for.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// hexValue is -1 for a byte that is not a hex digit.
var hexValue = func() (table [256]int8) {
	for c := range table {
		table[c] = int8(max(bytes.IndexByte([]byte("0123456789abcdef"), byte(c)), bytes.IndexByte([]byte("0123456789ABCDEF"), byte(c))))
	}
	return table
}()

// HasEscapes reports whether the text of a string needs unescaping.
func HasEscapes(text []byte) bool { return bytes.IndexByte(text, '\\') >= 0 }

// AppendUnescaped appends the value of a checked string, given without its quotes.
func AppendUnescaped(dst, text []byte) []byte {
	dst = slices.Grow(dst, len(text))
	return dst[:len(dst)+Unescape(dst[len(dst):len(dst)+len(text)], text)]
}

// Unescape writes the value of a checked string, given without its quotes, and
// returns its length. dst must be as long as text, and all of it may be written.
// A surrogate that is not half of a pair becomes U+FFFD, as in encoding/json.
func Unescape(dst, text []byte) int {
	dst = dst[:len(text)]
	in, out := mem.View(text), mem.View(dst)
	// No escape is shorter than its value, so n never passes i.
	i, n := simd.UnescapePrefix(dst, text)
	for i < len(text) {
		switch c := in.At(i); {
		case c != '\\' && i+8 <= len(text):
			w := in.Uint64(i)
			out.PutUint64(n, w)
			if marks := simd.Equal(w, '\\'); marks != 0 {
				i, n = i+simd.First(marks), n+simd.First(marks)
				continue
			}
			i, n = i+8, n+8
			if i+longRun <= len(text) && noEscapes(in, i) {
				run := bytes.IndexByte(text[i:], '\\')
				if run < 0 {
					run = len(text) - i
				}
				copy(dst[n:], text[i:i+run])
				i, n = i+run, n+run
			}
		case c != '\\' || i+1 == len(text):
			dst[n] = c
			i, n = i+1, n+1
		case in.At(i+1) != 'u' || i+6 > len(text):
			dst[n] = unescaped[in.At(i+1)]
			i, n = i+2, n+1
		default:
			r := hex4(in.Uint32(i + 2))
			i += 6
			// A surrogate may form a pair with a \u escape that follows at once.
			if utf16.IsSurrogate(r) && i+6 <= len(text) && in.At(i) == '\\' && in.At(i+1) == 'u' {
				if pair := utf16.DecodeRune(r, hex4(in.Uint32(i+2))); pair != utf8.RuneError {
					r = pair
					i += 6
				}
			}
			n += utf8.EncodeRune(dst[n:], r)
		}
	}
	return n
}

// After longRun more bytes without an escape, the library's vector code is likely to repay its calls.
const longRun = 24

// noEscapes reports whether in[i:i+longRun], which must be in bounds, has no backslash.
func noEscapes(in mem.Bytes, i int) bool {
	for end := i + longRun; i < end; i += 8 {
		if simd.Equal(in.Uint64(i), '\\') != 0 {
			return false
		}
	}
	return true
}

// HasLoneSurrogate reports whether a checked string has a \u escape for half of a pair.
func HasLoneSurrogate(text []byte) bool {
	// unit returns the value of the \u escape at i, or 0 if there is none.
	unit := func(i int) rune {
		if i+6 > len(text) || text[i] != '\\' || text[i+1] != 'u' {
			return 0
		}
		return hex4(mem.View(text).Uint32(i + 2))
	}
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		if r := unit(i); utf16.IsSurrogate(r) {
			i += 6
			if utf16.DecodeRune(r, unit(i)) == utf8.RuneError {
				return true
			}
		}
		i++
	}
	return false
}

// hex4 returns the value of four hex digits, the first in the low byte.
func hex4(w uint32) rune {
	// A letter has bit 6 set, and its low nibble is 9 less than its value.
	w = w&0x0F0F0F0F + 9*(w>>6&0x01010101)
	w = w<<4 | w>>8
	return rune(w&0xFF<<8 | w>>16&0xFF)
}
