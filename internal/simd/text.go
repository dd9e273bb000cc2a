package simd

import (
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/mem"
)

// Overrun is how far past the end of its copy a function here may write.
const Overrun = blockBytes

// textLimit bounds one call of assembly, which the runtime cannot preempt.
const textLimit = 4 << 20

// An empty string may have a nil pointer, from which a masked load is very slow.
func withAVX512(s string) bool { return active == AVX512 && uint(len(s)-1) < textLimit }
func withAVX2(s string) bool   { return active == AVX2 && len(s) >= blockBytes && len(s) <= textLimit }

// ValidUTF8 reports whether s is.
func ValidUTF8(s string) bool {
	switch {
	case withAVX512(s):
		return checkTextAVX512(nil, s) >= 0
	case withAVX2(s):
		return checkTextAVX2(nil, s) >= 0
	}
	return utf8.ValidString(s)
}

// CopyText copies s to dst[n:] and reports whether it is valid UTF-8.
func CopyText(dst []byte, n int, s string) bool {
	switch {
	case withAVX512(s):
		return copyTextAVX512(mem.View(dst).Address(n), s) >= 0
	case withAVX2(s):
		return copyTextAVX2(mem.View(dst).Address(n), s) >= 0
	}
	copy(dst[n:], s)
	return utf8.ValidString(s)
}

// CopyUnescaped copies to dst[n:] a start of s that is valid UTF-8 and that no JSON
// encoder would escape, and returns its length. The caller deals with the next
// character, which may need nothing. After an answer of -1, there is bad UTF-8
// nearby, and asking again for each character would be slow.
func CopyUnescaped(dst []byte, n int, s string) int {
	out := mem.View(dst)
	switch {
	case withAVX512(s):
		return copyUnescapedAVX512(out.Address(n), s)
	case withAVX2(s):
		return copyUnescapedAVX2(out.Address(n), s)
	}
	in, i := mem.ViewString(s), 0
	for ; i+8 <= len(s); i += 8 {
		w := in.Uint64(i)
		out.PutUint64(n+i, w)
		if marks := Escapable(w); marks != 0 {
			return i + First(marks)
		}
	}
	for ; i < len(s) && Escapable(uint64(s[i]))&0x80 == 0; i++ {
		out.Put(n+i, s[i])
	}
	return i
}

// Escapable marks what Unusual does, and the three characters that are special in HTML.
func Escapable(w uint64) uint64 {
	// Setting bit 1 turns '<' into '>'.
	return Unusual(w) | ((((w|0x02*eachByte)^'>'*eachByte)-eachByte)|((w^'&'*eachByte)-eachByte))&topBits
}
