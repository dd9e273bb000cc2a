package simd

import "github.com/marshalyard/yard/internal/base/mem"

// The functions here pass through JSON without checking it: they only pair quotes and count brackets.
// Any text is safe to give them, but on malformed text the levels may give different answers.
//
// A search starts at an offset that is outside any string, and depth containers below the one that it searches.
// It returns the offset at which it stopped, or len(text) if the text ended first.

// A search is the state of one, which an assembly kernel keeps between calls.
type search struct {
	carry      [2]uint64 //nolint:unused // Only the assembly uses it.
	pos, depth int
	commas     int    // It counts the commas that are still to pass.
	stops      uint64 // See NextKey.
}

const (
	// seekTail is the shortest text that the kernels take.
	seekTail = 96
	// paused is a kernel's answer when it has gone textLimit bytes without a stop.
	paused = -1

	// A KeyFilter looks at this many bytes of a string, all within keyWindow bytes of its opening quote.
	probes    = 3
	keyWindow = 16
)

// A KeyFilter rules out most of the strings that are none of some keys.
type KeyFilter struct {
	lengths uint64 // It has a bit for each key's length, modulo 64.

	// The keys are dealt into eight groups. For the byte at each distance from the opening quote,
	// misfits maps the low four bits to the groups in which no key has those there.
	distances [probes]int
	misfits   [probes][16]uint8
}

// NewKeyFilter returns the filter for some keys.
func NewKeyFilter(keys []string) KeyFilter {
	var f KeyFilter
	shortest := keyWindow - 1
	for _, key := range keys {
		f.lengths |= 1 << (len(key) % 64)
		shortest = min(shortest, len(key))
	}
	// Keys often share a prefix, so two probes go as far in as every key reaches with its closing quote.
	f.distances = [probes]int{1, max(shortest, 1), shortest + 1}
	for probe, distance := range f.distances {
		for nibble := range f.misfits[probe] {
			f.misfits[probe][nibble] = 0xFF
		}
		for i, key := range keys {
			c := (key + `"`)[distance-1]
			f.misfits[probe][c&15] &^= 1 << (i % 8)
		}
	}
	return f
}

// MayStartWith reports whether one of the keys may have c after its opening quote, if it is written without escapes.
func (f *KeyFilter) MayStartWith(c byte) bool { return f.misfits[0][c&15] != 0xFF }

// NextKey searches an object. It stops at the closing bracket, or at the opening quote of a string
// that may spell one of the keys. That string may be a value, or another key.
//
// It may know the next few stops too. Each is at stop plus the number of a bit that is set in more.
func NextKey(text []byte, pos, depth int, keys *KeyFilter) (stop int, more uint64) {
	s := search{pos: pos, depth: depth}
	if active == Plain || len(text) < seekTail {
		return s.plain(text, keys), 0
	}
	for {
		if stop = nextKeyAVX2(text, &s, keys); stop != paused {
			return stop, s.stops &^ 1
		}
	}
}

// PassCommas searches a container. It stops at the nth of its own commas, or at the closing bracket,
// and returns how many commas it has met. n must be positive.
func PassCommas(text []byte, pos, depth, n int) (stop, met int) {
	s := search{pos: pos, depth: depth, commas: n}
	if active == Plain || len(text) < seekTail {
		stop = s.plain(text, nil)
		return stop, n - s.commas
	}
	for {
		if stop = passCommasAVX2(text, &s); stop != paused {
			return stop, n - s.commas
		}
	}
}

// stopsSearch marks the bytes that a search must look at.
var stopsSearch = [256]bool{'"': true, ',': true, '[': true, ']': true, '{': true, '}': true}

// plain is the twin of the kernels: that of NextKey if there are keys, and otherwise that of PassCommas.
func (s *search) plain(text []byte, keys *KeyFilter) int {
	depth := s.depth
	for i := s.pos; i < len(text); i++ {
		if depth > 0 {
			i, depth = leaveNested(text, i, depth), 0
			continue
		}
		c := text[i]
		switch {
		case !stopsSearch[c]:
		case c == '"':
			end, escaped := StringEnd(text, i)
			if keys != nil && (escaped || keys.lengths>>(uint(end-i-1)%64)&1 != 0) {
				return i
			}
			i = end
		case c == ',':
			if keys == nil {
				s.commas--
				if s.commas == 0 {
					return i
				}
			}
		case c|0x20 == '{':
			depth++
		default:
			return i
		}
	}
	return len(text)
}

// leaveNested returns the offset of the bracket that closes the last of depth containers, or at least len(text).
// It makes no calls, so it runs in registers.
func leaveNested(text []byte, i, depth int) int {
	in, end := mem.View(text), len(text)
	for ; i < end; i++ {
		switch c := in.At(i); {
		case c == '"':
			for i++; i < end; i++ {
				if i+8 < end {
					w := in.Uint64(i)
					marks := Equal(w, '"') | Equal(w, '\\')
					if marks == 0 {
						i += 7
						continue
					}
					i += First(marks)
				}
				if in.At(i) == '"' {
					break
				}
				if in.At(i) == '\\' {
					i++
				}
			}
		case c > ' ' && c < '[':
		case c|0x20 == '{':
			depth++
		case c|0x20 == '}':
			depth--
			if depth == 0 {
				return i
			}
		case c == '\n' && i+9 <= end:
			i += First(in.Uint64(i+1) ^ ' '*eachByte) // This passes the indentation.
		}
	}
	return i
}

// StringEnd returns the offset of the quote that closes the string at start, or len(text) if
// none does, and whether the string has escapes.
func StringEnd(text []byte, start int) (end int, escaped bool) {
	in := mem.View(text)
	for i := start + 1; i < len(text); i++ {
		for i+8 < len(text) {
			w := in.Uint64(i)
			if marks := Equal(w, '"') | Equal(w, '\\'); marks != 0 {
				i += First(marks)
				break
			}
			i += 8
		}
		switch in.At(i) {
		case '"':
			return i, escaped
		case '\\':
			escaped = true
			i++
		}
	}
	return len(text), escaped
}

// PlainRun returns the offset of the first quote, backslash or control character from pos on, or
// len(text), and whether all before that is ASCII. pos must be at most len(text).
func PlainRun(text []byte, pos int) (end int, ascii bool) {
	const window = 32
	if active != Plain && len(text) >= window {
		end, ascii = plainRunAVX2(text[:min(len(text), pos+textLimit)], pos)
		if end < pos+textLimit {
			return end, ascii
		}
	}
	var all uint64
	for in := mem.View(text); pos+8 <= len(text); pos += 8 {
		w := in.Uint64(pos)
		if marks := NeedsCheck(w); marks != 0 {
			if w&topBits == 0 {
				pos += First(marks)
				break
			}
			if marks&^w != 0 { // The marks of bytes that are not ASCII do not count.
				break
			}
		}
		all |= w
	}
	for ; pos < len(text) && text[pos] >= ' ' && text[pos] != '"' && text[pos] != '\\'; pos++ {
		all |= uint64(text[pos])
	}
	return pos, all&topBits == 0
}
