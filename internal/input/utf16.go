package input

import (
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

var errUTF16 = errors.New("invalid UTF-16")

// strictUTF16 converts to UTF-8. The decoder in golang.org/x/text would replace
// what is invalid with U+FFFD and report nothing.
type strictUTF16 struct {
	transform.NopResetter
	bigEndian bool
}

func (t strictUTF16) unit(b []byte) rune {
	if t.bigEndian {
		return rune(b[0])<<8 | rune(b[1])
	}
	return rune(b[1])<<8 | rune(b[0])
}

func (t strictUTF16) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		rest, size := src[read:], 2
		if len(rest) >= 2 && utf16.IsSurrogate(t.unit(rest)) {
			size = 4
		}
		switch {
		case len(rest) < size && atEOF:
			return written, read, fmt.Errorf("%w: the text ends inside a character", errUTF16)
		case len(rest) < size:
			return written, read, transform.ErrShortSrc
		case len(dst)-written < utf8.UTFMax:
			return written, read, transform.ErrShortDst
		}
		r := t.unit(rest)
		if size == 4 {
			r = utf16.DecodeRune(r, t.unit(rest[2:]))
			if r == utf8.RuneError {
				return written, read, fmt.Errorf("%w: half of a surrogate pair", errUTF16)
			}
		}
		written += utf8.EncodeRune(dst[written:], r)
		read += size
	}
	return written, read, nil
}
