package jsonpath

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/fault"
)

// This file has the parser's tokens: white space, names, strings and integers.

const format = "jsonpath"

// peek returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	if p.next == len(p.text) {
		return 0
	}
	return p.text[p.next]
}

// take consumes token if it comes next.
func (p *parser) take(token string) bool {
	found := strings.HasPrefix(p.text[p.next:], token)
	if found {
		p.next += len(token)
	}
	return found
}

func (p *parser) takeWhile(belongs func(byte) bool) string {
	start := p.next
	for p.next < len(p.text) && belongs(p.text[p.next]) {
		p.next++
	}
	return p.text[start:p.next]
}

func (p *parser) skipSpace() { p.takeWhile(isSpace) }

// takeOperator consumes token and the white space around it. If token is not next, it consumes nothing.
func (p *parser) takeOperator(token string) bool {
	start := p.next
	p.skipSpace()
	if !p.take(token) {
		p.next = start
		return false
	}
	p.skipSpace()
	return true
}

func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c >= utf8.RuneSelf }

func startsNumber(c byte) bool { return c == '-' || isDigit(c) }

// errorAt returns an error about the text at an offset.
func (p *parser) errorAt(offset int, cause, hint string) *dom.Error {
	return fault.Position{}.Advance([]byte(p.text[:offset])).Mark(fault.New(format, dom.ErrPath, cause, hint))
}

// expected returns the error for finding something other than what is wanted.
func (p *parser) expected(wanted string) error {
	found := "end of query"
	if p.next < len(p.text) {
		r, _ := utf8.DecodeRuneInString(p.text[p.next:])
		found = strconv.QuoteRune(r)
	}
	return p.errorAt(p.next, "unexpected "+found, "expected "+wanted)
}

func (p *parser) checkUTF8() error {
	for i, r := range p.text {
		if r == utf8.RuneError && !strings.HasPrefix(p.text[i:], string(utf8.RuneError)) {
			return p.errorAt(i, "invalid UTF-8", "a query must be text")
		}
	}
	return nil
}

// largestInteger bounds an index and the parts of a slice, as I-JSON does.
const largestInteger = 1<<53 - 1

func (p *parser) integer() (int64, error) {
	start := p.next
	negative := p.take("-")
	digits := p.takeWhile(isDigit)
	text := p.text[start:p.next]
	if digits == "" {
		return 0, p.expected("a digit")
	}
	if digits[0] == '0' && (negative || len(digits) > 1) {
		return 0, p.errorAt(start, "malformed integer "+display.Excerpt(text), "write it with no leading zero, and 0 with no sign")
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n > largestInteger || n < -largestInteger {
		return 0, p.errorAt(start, "integer "+display.Excerpt(text)+" out of range", "the limit is 2^53-1 on either side of zero")
	}
	return n, nil
}

// quoted consumes a string in either kind of quotes, and returns its value.
func (p *parser) quoted() (string, error) {
	start, quote := p.next, p.peek()
	p.next++
	var value []byte
	for p.next < len(p.text) {
		switch c := p.peek(); {
		case c == quote:
			p.next++
			return string(value), nil
		case c < ' ':
			return "", p.errorAt(p.next, "control character in a string", fmt.Sprintf(`write it as \u%04x`, c))
		case c == '\\':
			r, err := p.escape(quote)
			if err != nil {
				return "", err
			}
			value = utf8.AppendRune(value, r)
		default:
			value = append(value, c)
			p.next++
		}
	}
	return "", p.errorAt(start, "unclosed string", "end it with "+string(quote))
}

// escape consumes a backslash and what belongs to it, in a string with the given quote.
func (p *parser) escape(quote byte) (rune, error) {
	const letters, meanings = `bfnrt/\`, "\b\f\n\r\t/\\"
	start := p.next
	if r, ok := p.codeUnit(); ok {
		if !utf16.IsSurrogate(r) {
			return r, nil
		}
		low, _ := p.codeUnit()
		r = utf16.DecodeRune(r, low)
		if r == utf8.RuneError {
			return 0, p.errorAt(start, "half of a surrogate pair", "write both halves, or the character itself")
		}
		return r, nil
	}
	p.next++
	if p.take(string(quote)) {
		return rune(quote), nil
	}
	if i := strings.IndexByte(letters, p.peek()); i >= 0 {
		p.next++
		return rune(meanings[i]), nil
	}
	return 0, p.errorAt(start, "invalid escape", `write \\ for a backslash; the other escapes are \b \f \n \r \t \/ \uXXXX and \`+string(quote))
}

// codeUnit consumes \u and four hex digits, if they come next.
func (p *parser) codeUnit() (rune, bool) {
	const length = len(`\u0000`)
	rest := p.text[p.next:]
	if len(rest) < length || !strings.HasPrefix(rest, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(rest[2:length], 16, 16)
	if err != nil {
		return 0, false
	}
	p.next += length
	return rune(unit), true
}
