package simd

// A Pairing is a place in JSON text, as far as pairing quotes and counting brackets can tell.
type Pairing struct {
	End      int // End is the index of the next byte to read.
	Depth    int // Depth counts the open brackets.
	Room     int // Room is the greatest Depth allowed.
	InString bool
}

// PassBlocks advances p through whole blocks of text. It stops before a block that needs a closer
// look: one in which the outermost bracket closes, Depth may pass Room, a string has a line feed,
// or a backslash is outside a string.
//
// The caller must then go on byte by byte up to lookUntil before it calls again. Without assembly,
// PassBlocks passes nothing and returns len(text), so the caller's own loop is its twin.
func (p *Pairing) PassBlocks(text []byte) (lookUntil int) {
	if active == Plain {
		return len(text)
	}
	if p.Depth > 0 && p.End+blockBytes <= len(text) {
		// These are the words of the carry that say whether the next byte is in a string, and escaped.
		const inString, escaped = 0, 1
		var c carry
		if p.InString {
			c[inString] = ^uint64(0)
		}
		pairAVX2(text[:min(len(text), p.End+textLimit)], p, &c)
		p.InString = c[inString] != 0
		p.End += int(c[escaped])
	}
	if p.Depth == 0 && !p.InString {
		return min(p.End+1, len(text)) // The first byte decides whether the assembly can help.
	}
	return min(p.End+blockBytes, len(text))
}
