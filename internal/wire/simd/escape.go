package simd

import (
	"fmt"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/mem"
)

// Escape returns one of these in place of an index if it fails.
const (
	InvalidUTF8 = -1
	NoRoom      = -2
)

// Escape writes s to dst[n:] as encoding/json does between the quotes of a string, and returns the
// index at which that ends. With rawHTML it leaves <, > and & as they are.
//
// dst[n:] must have at least len(s)+Overrun bytes, and Escape may write to those past the index
// that it returns. It returns NoRoom if the escapes would leave fewer than Overrun, and the caller
// may then try again with a longer dst. It returns InvalidUTF8 if s is not UTF-8.
func Escape(dst []byte, n int, s string, rawHTML bool) int {
	if active != Plain && len(s) <= textLimit {
		return escapeAVX2(dst, n, s, rawHTML)
	}
	if len(s) < 8 {
		return escapePlain(dst, n, s, rawHTML)
	}
	// Most strings need no escapes, so this copies first and checks afterwards. The last word may
	// overlap the one before it.
	in, out, last := mem.ViewString(s), mem.View(dst[n:]), len(s)-8
	low, high := lowTest, highTest
	w := in.Uint64(last)
	out.PutUint64(last, w)
	marks := w | low.marks(w) | high.marks(w)
	for i := 0; i < last; i += 8 {
		w = in.Uint64(i)
		out.PutUint64(i, w)
		marks |= w | low.marks(w) | high.marks(w)
	}
	if marks&topBits != 0 {
		return escapePlain(dst, n, s, rawHTML)
	}
	return n + len(s)
}

// escapePlain is the twin of the assembly, and has the contract of Escape.
func escapePlain(dst []byte, n int, s string, rawHTML bool) int {
	table := &escapes[0]
	if rawHTML {
		table = &escapes[1]
	}
	in, out := mem.ViewString(s), mem.View(dst)
	for i := 0; i < len(s); {
		if i+8 <= len(s) {
			w := in.Uint64(i)
			out.PutUint64(n, w)
			marks := Escapable(w)
			if marks == 0 {
				i, n = i+8, n+8
				continue
			}
			i, n = i+First(marks), n+First(marks)
		}
		escape := table[in.At(i)]
		if in.At(i) >= utf8.RuneSelf {
			// Chinese and Japanese have long runs of three-byte characters that start with 0xE3 to 0xEC.
			start := i
			for i+4 <= len(s) && in.At(i)-0xE3 <= 0xEC-0xE3 && in.Uint32(i)&0xC0C000 == 0x808000 {
				out.PutUint32(n, in.Uint32(i))
				i, n = i+3, n+3
			}
			if i > start {
				continue
			}
			r, size := utf8.DecodeRuneInString(s[i:])
			if size == 1 {
				return InvalidUTF8
			}
			if r|1 != '\u2029' { // It is neither U+2028 nor U+2029.
				n += copy(dst[n:], s[i:i+size])
				i += size
				continue
			}
			escape = lineSeparators[r&1]
			i += size - 1
		}
		out.PutUint64(n, escape)
		i, n = i+1, n+int(escape>>56)
		if n+len(s)-i+Overrun > len(dst) {
			return NoRoom
		}
	}
	return n
}

var (
	// escapes has what each byte is written as: first with HTML's characters escaped, then without.
	escapes        = [2][256]uint64{escapeTable("<>&"), escapeTable("")}
	lineSeparators = [2]uint64{packed(`\u2028`), packed(`\u2029`)}
)

// packed returns up to seven bytes of text as a word, with their number in the top byte.
func packed(text string) uint64 {
	w := uint64(len(text)) << 56
	for i := range len(text) {
		w |= uint64(text[i]) << (8 * i)
	}
	return w
}

// escapeTable returns what each byte is written as. Those in extra are escaped although JSON allows them.
func escapeTable(extra string) (table [256]uint64) {
	for c := range table {
		table[c] = packed(string([]byte{byte(c)}))
	}
	for c := range byte(' ') {
		extra += string(c)
	}
	for _, c := range []byte(extra) {
		table[c] = packed(fmt.Sprintf(`\u%04x`, c))
	}
	for i, c := range []byte("\"\\\b\f\n\r\t") {
		table[c] = packed(`\` + `"\bfnrt`[i:i+1])
	}
	return table
}

// Escapable marks the bytes that JSON or HTML escapes, those that are not ASCII, and also ^, | and ~.
func Escapable(w uint64) uint64 {
	return (w | lowTest.marks(w) | highTest.marks(w)) & topBits
}

// A byteTest marks the bytes that are below a bound, once some of their bits are set and some flipped.
// It leaves the other bits of each byte arbitrary.
type byteTest struct{ set, flip, bound uint64 }

func (t byteTest) marks(w uint64) uint64 { return (w | t.set) ^ t.flip - t.bound }

// These are variables so that they stay in registers during a loop. The compiler would load a constant again for each use.
var (
	// lowTest makes the quote and & the first byte after the controls.
	lowTest = byteTest{0x04 * eachByte, 0x02 * eachByte, 0x25 * eachByte}
	// highTest turns <, > and the backslash into ~, and that into zero.
	highTest = byteTest{0x62 * eachByte, '~' * eachByte, eachByte}
)
