package jsonwire

import (
	"bytes"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// encoding/json takes invalid UTF-8 inside strings, and reads each bad byte as U+FFFD.

// Masked returns data with a '?' for each byte that is not UTF-8, and whether there was one. It
// makes a copy only if there was. The result is strict JSON exactly when encoding/json accepts
// data, and has the same tape.
func Masked(data []byte) ([]byte, bool) {
	if simd.ValidBytes(data) {
		return data, false
	}
	data = bytes.Clone(data)
	for i := 0; i < len(data); {
		r, n := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && n == 1 {
			data[i] = '?'
		}
		i += n
	}
	return data, true
}

// ValidateLeniently is Validate, but lets bad UTF-8 pass.
func ValidateLeniently(data []byte) error {
	err := Validate(data)
	if err != nil {
		if masked, changed := Masked(data); changed {
			return Validate(masked)
		}
	}
	return err
}

// IsValid reports whether encoding/json calls data valid.
func IsValid(data []byte) bool { return ValidateLeniently(data) == nil }

// AppendRepaired appends text with U+FFFD for each byte that is not UTF-8.
func AppendRepaired(dst, text []byte) []byte {
	for _, r := range mem.String(text) {
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

const hexDigits = "0123456789abcdef"

// AppendUnicodeEscape appends \u and the four hex digits of r.
func AppendUnicodeEscape(dst []byte, r rune) []byte {
	return append(dst, '\\', 'u', hexDigits[r>>12&15], hexDigits[r>>8&15], hexDigits[r>>4&15], hexDigits[r&15])
}

// AppendEscaped appends s as encoding/json writes it between the quotes of a string.
// Unlike simd.Escape it is slow, and takes invalid UTF-8.
func AppendEscaped(dst []byte, s string, html bool) []byte {
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		switch letter := escapes[s[0]]; {
		case letter != 0 && letter != 'u':
			dst = append(dst, '\\', letter)
		case release.V2 && r == utf8.RuneError:
			dst = utf8.AppendRune(dst, r)
		case letter == 'u', r == utf8.RuneError && n == 1, isLineBreakInScripts(r), html && isHTML(r):
			dst = AppendUnicodeEscape(dst, r)
		default:
			dst = append(dst, s[:n]...)
		}
		s = s[n:]
	}
	return dst
}

func isHTML(r rune) bool               { return r == '<' || r == '>' || r == '&' }
func isLineBreakInScripts(r rune) bool { return r == '\u2028' || r == '\u2029' }

// AppendHTMLSafe appends JSON text with what is unsafe in a script element escaped.
func AppendHTMLSafe(dst, text []byte) []byte { return AppendScriptSafe(dst, text, true) }

// AppendScriptSafe appends JSON text with U+2028 and U+2029 escaped, and with html also <, > and &.
func AppendScriptSafe(dst, text []byte, html bool) []byte {
	done := 0
	for i, r := range mem.String(text) {
		if html && isHTML(r) || isLineBreakInScripts(r) {
			dst = append(dst, text[done:i]...)
			dst = AppendUnicodeEscape(dst, r)
			done = i + utf8.RuneLen(r)
		}
	}
	return append(dst, text[done:]...)
}
