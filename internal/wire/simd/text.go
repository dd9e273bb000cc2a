package simd

import (
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/mem"
)

// Overrun is how far past the end of its copy a function here may write.
const Overrun = blockBytes

// textLimit bounds one call of assembly, which the runtime cannot preempt.
const textLimit = 4 << 20

// withAVX512 reports whether that kernel should take s. It refuses an empty string, which may have
// a nil pointer, from which a masked load is very slow.
func withAVX512(s string) bool { return active == AVX512 && uint(len(s)-1) < textLimit }

// withAVX2 reports whether the AVX2 kernel should check s.
func withAVX2(s string) bool { return active == AVX2 && len(s) >= blockBytes && len(s) <= textLimit }

// ValidUTF8 reports whether s is valid UTF-8.
func ValidUTF8(s string) bool {
	switch {
	case withAVX512(s):
		return checkTextAVX512(nil, s) >= 0
	case withAVX2(s):
		return checkTextAVX2(nil, s) >= 0
	}
	return utf8.ValidString(s)
}

// ValidBytes is ValidUTF8 for bytes, which no build copies.
func ValidBytes(b []byte) bool {
	if mem.StringCopies {
		return utf8.Valid(b)
	}
	return ValidUTF8(mem.String(b))
}

// CopyText copies s to dst[n:] and reports whether it is valid UTF-8. dst[n:] must have at least
// len(s)+Overrun bytes, and any of those may be written.
func CopyText(dst []byte, n int, s string) bool {
	switch {
	case withAVX512(s):
		return copyTextAVX512(mem.View(dst).Address(n), s) >= 0
	case active == AVX2 && len(s) <= textLimit:
		return copyTextAVX2(mem.View(dst).Address(n), s)
	}
	copy(dst[n:], s)
	return utf8.ValidString(s)
}
