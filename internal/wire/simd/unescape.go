package simd

// unescapeLimit bounds one call of assembly, which the runtime cannot preempt.
const unescapeLimit = 4 << 20

// UnescapePrefix unescapes the start of a checked string, given without its quotes, and returns how
// many bytes it has read and written. With AVX-512 it goes up to the first \u escape, and otherwise
// it does nothing. The caller's own loop, which does the rest, is its twin. dst must be as long as
// text, and all of it may be written.
func UnescapePrefix(dst, text []byte) (read, written int) {
	if active != AVX512 || len(text) == 0 || len(text) > unescapeLimit {
		return 0, 0
	}
	return unescapeAVX512(&dst[:len(text)][0], text)
}
