// Package display prepares text for people to read: in an error, a report or a terminal.
package display

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// PointerStep returns the part of a JSON Pointer (RFC 6901) that selects key.
func PointerStep(key string) string { return "/" + pointerEscaper.Replace(key) }

// Printable returns s with every character escaped that a terminal would act on or hide.
func Printable(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		if strconv.IsGraphic(r) && r != utf8.RuneError {
			b.WriteString(s[:n])
		} else {
			quoted := strconv.QuoteToASCII(s[:n])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[n:]
	}
	return b.String()
}

// Excerpt is Printable for text from an input: it also cuts the middle out of a long one.
func Excerpt(s string) string { return abridged(s, 60) }

// Quotation is Excerpt for the text of another error, of which it keeps more. An error that passes
// up through the unmarshalers of a recursive type would otherwise grow at each level.
func Quotation(s string) string { return abridged(s, 400) }

// abridged returns s in printable form, with at most keep bytes from each of its ends.
func abridged(s string, keep int) string {
	if len(s) <= 2*keep {
		return Printable(s)
	}
	head, tail := s[:keep], s[len(s)-keep:]
	return Printable(strings.ToValidUTF8(head, "") + "…" + strings.ToValidUTF8(tail, ""))
}

// Size returns a number of bytes in the largest binary unit that it reaches, such as "1.5 MiB".
func Size(n int64) string {
	value, units := float64(n), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for value >= 1024 && len(units) > 1 {
		value, units = value/1024, units[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + " " + units[0]
}
