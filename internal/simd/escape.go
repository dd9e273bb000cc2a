package simd

import (
	"fmt"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/mem"
)

// What Escape returns in place of an index.
const (
	InvalidUTF8 = -1
	NoRoom      = -2
)

// Escape writes s to dst[n:] as encoding/json does between the quotes of a string, and returns
// where it ends. With rawHTML it leaves <, > and & as they are. dst must have room for s
// and Overrun. If the escapes would leave less than Overrun, it returns NoRoom.
func Escape(dst []byte, n int, s string, rawHTML bool) int {
	if active != Plain && len(s) <= textLimit {
		return escapeAVX2(dst, n, s, rawHTML)
	}
	in, out := mem.ViewString(s), mem.View(dst)
	if len(s) < 8 {
		return escapePlain(dst, n, s, rawHTML)
	}
	// Most strings need nothing. The last word may overlap the one before it.
	last := len(s) - 8
	for i := 0; i < last; i += 8 {
		w := in.Uint64(i)
		if Escapable(w) != 0 {
			return escapePlain(dst, n+i, s[i:], rawHTML)
		}
		out.PutUint64(n+i, w)
	}
	w := in.Uint64(last)
	if Escapable(w) != 0 {
		return escapePlain(dst, n+last, s[last:], rawHTML)
	}
	out.PutUint64(n+last, w)
	return n + len(s)
}

// escapePlain is the twin of the assembly.
func escapePlain(dst []byte, n int, s string, rawHTML bool) int {
	if !utf8.ValidString(s) {
		return InvalidUTF8
	}
	table := &escapes[0]
	if rawHTML {
		table = &escapes[1]
	}
	in, out := mem.ViewString(s), mem.View(dst)
	for i := 0; i < len(s); {
		if i+8 <= len(s) {
			w := in.Uint64(i)
			out.PutUint64(n, w)
			// Of the bytes that are not ASCII, only the first of U+2028 and U+2029 matters.
			plain := First(Escapable(w&^topBits)&^w | Equal(w, 0xE2))
			i, n = i+plain, n+plain
			if plain == 8 {
				continue
			}
		}
		escape := table[s[i]]
		if s[i] == 0xE2 && s[i+1] == 0x80 && s[i+2]|1 == 0xA9 {
			escape = lineSeparators[s[i+2]&1]
			i += 2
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

// Escapable marks what Unusual does, and the three characters that are special in HTML.
func Escapable(w uint64) uint64 {
	// Setting bit 1 turns '<' into '>'.
	return Unusual(w) | ((((w|0x02*eachByte)^'>'*eachByte)-eachByte)|((w^'&'*eachByte)-eachByte))&topBits
}
