package jsonwire

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// Each Consume function checks the token or value that starts at data[i], and
// returns the index after it. An error has an offset in data, but no line or column.

// SkipSpace returns the index of the first byte from i on that is not white space.
func SkipSpace(data []byte, i int) int {
	for i < len(data) && simd.IsSpace(data[i]) {
		i++
	}
	return i
}

// peek returns data[i], or 0 past the end. No token starts with 0.
func peek(data []byte, i int) byte {
	if i < len(data) {
		return data[i]
	}
	return 0
}

// A frame is an open array or object.
type frame struct {
	closer byte
	index  int    // This is the index of the current child, or -1 before the first.
	key    []byte // This is the key of the current member, without its quotes.
	within bool   // It says whether that child is being read, and so belongs in an error's path.
}

// ConsumeValue checks a whole value. An error has the path from that value down.
func ConsumeValue(data []byte, i int) (int, *fault.Error) {
	var stack []frame
	for {
		var err *fault.Error
		// A value must start at i.
		if c := peek(data, i); c != '[' && c != '{' {
			i, err = consumeScalar(data, i)
		} else if len(stack) == fault.MaxDepth {
			err = fault.TooDeep(Format, fault.MaxDepth)
			err.Offset = int64(i)
		} else {
			// In ASCII, each closing bracket is two after its opener.
			stack = append(stack, frame{closer: c + 2, index: -1})
			i++
		}

		// A value has ended or a container has opened. Close what ends here, and find the next child.
		for err == nil {
			if len(stack) == 0 {
				return i, nil
			}
			top := &stack[len(stack)-1]
			top.within = false
			i = SkipSpace(data, i)
			if peek(data, i) != top.closer {
				i, err = top.nextChild(data, i)
				break
			}
			stack = stack[:len(stack)-1]
			i++
		}
		if err != nil {
			err.Path = pointer(stack)
			return i, err
		}
	}
}

// PathAt returns the JSON Pointer of the value that starts at an offset of valid text.
func PathAt(text []byte, offset int) string {
	// The text is cut off at the value, so the error for that has the value's path.
	if _, cut := ConsumeValue(text[:offset], SkipSpace(text, 0)); cut != nil {
		return cut.Path
	}
	return ""
}

// nextChild consumes the comma and key before a container's next value.
func (f *frame) nextChild(data []byte, i int) (int, *fault.Error) {
	if f.index >= 0 {
		if peek(data, i) != ',' {
			return i, Unexpected(data, i, WantComma(f.closer))
		}
		comma := i
		i = SkipSpace(data, i+1)
		if peek(data, i) == f.closer {
			return i, TrailingComma(comma)
		}
	}
	f.index++
	if f.closer == ']' {
		f.within = true
		return i, nil
	}
	if peek(data, i) != '"' {
		return i, Unexpected(data, i, WantKey)
	}
	end, err := ConsumeString(data, i)
	if err != nil {
		return i, err
	}
	f.key, f.within = data[i+1:end-1], true
	i = SkipSpace(data, end)
	if peek(data, i) != ':' {
		return i, Unexpected(data, i, WantColon)
	}
	return SkipSpace(data, i+1), nil
}

// pointer returns the JSON Pointer of the value that is being read.
func pointer(stack []frame) string {
	var b strings.Builder
	for _, f := range stack {
		switch {
		case !f.within:
		case f.closer == ']':
			b.WriteString("/" + strconv.Itoa(f.index))
		default:
			b.WriteString(display.PointerStep(string(AppendUnescaped(nil, f.key))))
		}
	}
	return b.String()
}

func consumeScalar(data []byte, i int) (int, *fault.Error) {
	c := peek(data, i)
	if c == '"' {
		return ConsumeString(data, i)
	}
	if isDigit(c) || c == '-' && !isLetter(peek(data, i+1)) {
		return ConsumeNumber(data, i)
	}
	switch w := word(data, i); string(w) {
	case "true", "false", "null":
		return i + len(w), nil
	}
	return i, Unexpected(data, i, WantValue)
}

// ConsumeString checks a string, with its UTF-8.
func ConsumeString(data []byte, i int) (int, *fault.Error) {
	start, in := i, mem.View(data)
	for i++; i < len(data); {
		if i+8 <= len(data) {
			if plain := simd.First(simd.NeedsCheck(in.Uint64(i))); plain > 0 {
				i += plain
				continue
			}
		}
		switch c := data[i]; {
		case c == '"':
			return i + 1, nil
		case c == '\\':
			n := escapeLength(data[i:])
			if n == 0 {
				return i, badEscape(data, i)
			}
			i += n
		case c < ' ':
			return i, controlCharacter(c, i)
		case c < utf8.RuneSelf:
			i++
		case !utf8.FullRune(data[i:]):
			i = len(data)
		default:
			_, n := utf8.DecodeRune(data[i:])
			if n == 1 {
				return i, badUTF8(c, i)
			}
			i += n
		}
	}
	return i, truncated(len(data), "the string that begins "+excerpt(data[start:])+" is not closed")
}

// escapeLength returns the length of the escape that text starts with, or 0 if it is malformed. If
// text ends inside an escape that is right so far, it returns the full length, which is past that
// end.
func escapeLength(text []byte) int {
	switch {
	case len(text) < 2 || unescaped[text[1]] != 0:
		return 2
	case text[1] != 'u':
		return 0
	}
	for _, c := range text[2:min(6, len(text))] {
		if hexValue[c] < 0 {
			return 0
		}
	}
	return 6
}

// ConsumeNumber checks a number, and that it is not just the start of a longer word such as 12px or
// 1.2.3.
func ConsumeNumber(data []byte, i int) (int, *fault.Error) {
	start := i
	// skipDigits moves i past a run of digits, and reports whether there was one.
	skipDigits := func() bool {
		from := i
		for isDigit(peek(data, i)) {
			i++
		}
		return i > from
	}
	if peek(data, i) == '-' {
		i++
	}
	if peek(data, i) == '0' && isDigit(peek(data, i+1)) {
		return i, badNumber(data, start, i, "JSON allows no leading zero; remove it, or quote the value")
	}
	if !skipDigits() {
		return i, badNumber(data, start, i, "a digit must follow the minus sign")
	}
	if peek(data, i) == '.' {
		i++
		if !skipDigits() {
			return i, badNumber(data, start, i, "a digit must follow the point")
		}
	}
	if peek(data, i)|0x20 == 'e' {
		i++
		if peek(data, i) == '+' || peek(data, i) == '-' {
			i++
		}
		if !skipDigits() {
			return i, badNumber(data, start, i, "the exponent needs a digit")
		}
	}
	if isWordByte(peek(data, i)) {
		return i, badNumber(data, start, i, "if it is text, put it in double quotes")
	}
	return i, nil
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

func isWordByte(c byte) bool {
	return isDigit(c) || isLetter(c) || c == '.' || c == '-' || c == '+' || c == '_' || c == '$'
}

// word returns the unquoted text that starts at data[i].
func word(data []byte, i int) []byte {
	end := i
	for isWordByte(peek(data, end)) {
		end++
	}
	return data[i:end]
}
