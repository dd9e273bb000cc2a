package scrub

import (
	"math/rand/v2"
	"net/netip"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// A style is a way to replace a string. Each keeps the length in bytes, and those before noise keep that of each character.
type style uint8

const (
	plain      style = iota // Each letter and digit becomes another of its class.
	hex                     // As plain, with ASCII letters from a to f.
	lowHex                  // As hex, with the digits of lowUnits.
	date                    // The text starts with a valid date, and perhaps a time of day.
	units                   // Only digits change, as "1.5s" needs.
	lowUnits                // As units, with numbers that fit a month, an octet or any integer type of their length.
	prefixed                // As plain, after a prefix such as "cus_".
	noise                   // Every byte is random.
	asciiNoise              // Every byte is a random letter, which is valid wherever text is.
	zeros                   // Every byte is zero.
	binaryTime              // The bytes are those of a time.Time's MarshalBinary.
)

const (
	maxUnitLetters = 3
	// minHexKey keeps short keys in one style, so that a map with every key of some form cannot run out of replacements.
	minHexKey = 8
	// checksumTrials makes it very likely that some replacement has the right check digit.
	checksumTrials = 120
)

var (
	datePattern   = regexp.MustCompile(`^\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d:\d\d([.,]\d+)?([Zz]|[+-]\d\d:\d\d)?)?$`)
	hexPattern    = regexp.MustCompile(`^[0-9a-fA-F:.-]+$`)
	prefixPattern = regexp.MustCompile(`^([A-Za-z]{1,8}[_:-]|0x)`)
)

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func count(text string, matches func(rune) bool) (n int) {
	for _, c := range text {
		if matches(c) {
			n++
		}
	}
	return n
}

func isPrintable(text string) bool {
	isControl := func(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) }
	return utf8.ValidString(text) && !strings.ContainsFunc(text, isControl)
}

// isBinaryTime reports whether bytes are what time.Time's MarshalBinary writes for a time that a program could mean.
// Random bytes almost never are.
func isBinaryTime(text string) bool {
	var t time.Time
	return t.UnmarshalBinary([]byte(text)) == nil && t.Year() >= 1 && t.Year() <= 9999
}

// firstStyle returns the style that a string's form suggests, which saves trials on the most common validated strings.
func firstStyle(s *secret) style {
	switch {
	case s.isBytes && s.isKey && isPrintable(s.text):
		return plain
	case s.isBytes && isBinaryTime(s.text):
		return binaryTime
	case s.isBytes:
		return noise
	case datePattern.MatchString(s.text):
		return date
	case s.isKey && len(s.text) < minHexKey:
		return plain
	case !hexPattern.MatchString(s.text) || !strings.ContainsFunc(s.text, isDigit):
		return plain
	}
	if _, err := netip.ParseAddr(s.text); err == nil && !s.isKey {
		return lowHex
	}
	return hex
}

// laterStyles returns the styles to try, in order, after the first was refused.
func laterStyles(s *secret) []style {
	if s.isBytes && !isPrintable(s.text) {
		return []style{asciiNoise, zeros}
	}
	styles := []style{plain, hex, lowHex}
	if datePattern.MatchString(s.text) {
		styles = append(styles, date)
	}
	if prefix := prefixPattern.FindString(s.text); prefix != "" && prefix != s.text {
		styles = append(styles, prefixed)
	}
	if !strings.ContainsFunc(s.text, isDigit) {
		return styles
	}
	repeated := hex
	isForeign := func(c rune) bool { return c >= utf8.RuneSelf && c != 'µ' }
	isQuantity := count(s.text, unicode.IsLetter) <= maxUnitLetters && !strings.ContainsFunc(s.text, isForeign)
	if isQuantity {
		styles = append(styles, lowUnits)
		repeated = units
	}
	for range checksumTrials {
		styles = append(styles, repeated)
	}
	return styles
}

// A replacer draws replacements. They depend on the form of the original, and on nothing else of it.
type replacer struct {
	random *rand.Rand
	script *unicode.RangeTable // It is that of the last character, which the next one likely shares.
}

func (r *replacer) between(low, high byte) byte { return low + byte(r.random.IntN(int(high-low)+1)) }

func (r *replacer) replace(text string, how style) string {
	out := make([]byte, len(text))
	switch how {
	case zeros:
	case noise:
		for i := range out {
			out[i] = r.between(0, 0xFF)
		}
	case asciiNoise:
		for i := range out {
			out[i] = r.between('a', 'z')
		}
	case binaryTime:
		return r.binaryTime(text)
	case date:
		return r.date(text)
	case prefixed:
		prefix := prefixPattern.FindString(text)
		return prefix + r.characters(text[len(prefix):], hex)
	default:
		return r.characters(text, how)
	}
	return string(out)
}

func (r *replacer) characters(text string, how style) string {
	lastLetter := byte('z')
	if how == hex || how == lowHex {
		lastLetter = 'f'
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		c, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case isDigit(c):
			out = append(out, r.digit(text, i, how == lowHex || how == lowUnits))
		case c == utf8.RuneError && size == 1:
			out = append(out, r.between(0xF8, 0xFF)) // It may be a letter of another encoding. These are never UTF-8 either.
		case how == units || how == lowUnits:
			out = utf8.AppendRune(out, c)
		case 'a' <= c && c <= 'z':
			out = append(out, r.between('a', lastLetter))
		case 'A' <= c && c <= 'Z':
			out = append(out, r.between('A', lastLetter-'a'+'A'))
		case c >= utf8.RuneSelf:
			out = utf8.AppendRune(out, r.character(c))
		default:
			out = append(out, byte(c))
		}
		i += size
	}
	return string(out)
}

// digit replaces text[i]. A number starts with zero only if it did before, since many parsers refuse a leading zero.
func (r *replacer) digit(text string, i int, isLow bool) byte {
	isFirst := i == 0 || !isDigit(rune(text[i-1]))
	isLast := i == len(text)-1 || !isDigit(rune(text[i+1]))
	switch {
	case isFirst && text[i] == '0':
		return '0'
	case isFirst && (isLast || !isLow):
		return r.between('1', '9')
	case isFirst:
		return '1'
	case isLow && text[i-1] == '0' && isLast:
		return r.between('1', '2') // No month or day is 00.
	case isLow:
		return r.between('0', '2')
	}
	return r.between('0', '9')
}

// time returns a whole second between 2001 and 2033.
func (r *replacer) time() time.Time {
	const from, span = 1_000_000_000, 1_000_000_000
	return time.Unix(from+r.random.Int64N(span), 0).UTC()
}

// binaryTime replaces what time.Time's MarshalBinary wrote, as some libraries do for a type that embeds
// a time. Like date, it keeps the offset and the zero time.
func (r *replacer) binaryTime(text string) string {
	var original time.Time
	_ = original.UnmarshalBinary([]byte(text)) // The text has passed isBinaryTime.
	if original.IsZero() {
		return text
	}
	drawn, _ := r.time().MarshalBinary() // It fails only for an odd offset.
	// A version comes first, then the seconds and the nanoseconds, and then the offset.
	const instantStart, instantEnd = 1, 13
	return text[:instantStart] + string(drawn[instantStart:instantEnd]) + text[instantEnd:]
}

// date replaces a text that matches datePattern. It keeps the offset, and the zero time, which stands for no time.
func (r *replacer) date(text string) string {
	if text == "0001-01-01T00:00:00Z" {
		return text
	}
	drawn := r.time().Format(time.DateTime)
	out := []byte(text)
	for i, c := range text {
		isPastSeconds := i >= len(drawn)
		switch {
		case isPastSeconds && (c == '+' || c == '-'):
			return string(out)
		case isPastSeconds && isDigit(c):
			out[i] = r.between('1', '9') // A zero at the end would be lost when the time is encoded again.
		case isDigit(c):
			out[i] = drawn[i]
		}
	}
	return string(out)
}
