package msgjson

import (
	"bytes"
	"slices"
)

// appendIndented appends the encoder's compact output with each member and element on a line of its own.
func appendIndented(dst, text []byte, indent string) []byte {
	dst = slices.Grow(dst, 2*len(text))
	margin := append(make([]byte, 0, 128), '\n')
	done := 0 // The text before this index is in dst.
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"':
			i = closingQuote(text, i+1)
		case ':':
			dst, done = append(append(dst, text[done:i+1]...), ' '), i+1
		case ',':
			dst, done = append(append(dst, text[done:i+1]...), margin...), i+1
		case '{', '[':
			if text[i+1] == c+2 { // In ASCII, each closing bracket is two after its opener.
				i++
				continue
			}
			margin = append(margin, indent...)
			dst, done = append(append(dst, text[done:i+1]...), margin...), i+1
		case '}', ']':
			margin = margin[:len(margin)-len(indent)]
			dst, done = append(append(dst, text[done:i]...), margin...), i
		}
	}
	return append(dst, text[done:]...)
}

// closingQuote returns the index of the quote that ends the string which text[i] is in.
func closingQuote(text []byte, i int) int {
	for ; ; i++ {
		i += bytes.IndexByte(text[i:], '"')
		backslashes := 0
		for text[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
	}
}
