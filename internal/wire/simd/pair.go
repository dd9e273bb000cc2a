package simd

// A Pairing is a place in JSON text, as far as pairing quotes and counting brackets can tell.
type Pairing struct {
	End      int // how far it has read
	Depth    int
	Room     int // the Depth that it may not pass
	InString bool
}

// PassBlocks moves on through whole blocks of text, and stops before one that needs a closer look: where
// the outermost bracket closes, Depth may pass Room, a string has a line feed, or a backslash is
// outside one. It returns where that look may end. Without assembly it passes nothing, and the caller's own loop is its twin.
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
