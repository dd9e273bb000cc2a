package stream

import (
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// A prefixChecker follows JSON's grammar through a value that arrives in pieces. It can stop at any byte and go on
// from there. Like encoding/json it lets invalid UTF-8 pass. It does not limit the depth. The zero value is ready.
type prefixChecker struct {
	next    int // It is the index of the first byte that has not been checked.
	state   state
	closers []byte // It has the closing bracket of each open container.
	isKey   bool   // It says whether the current string is a key.
	// missing is what the current literal still lacks, and hexDigits is that for a \u escape.
	missing   string
	hexDigits int
}

// A state says what a prefixChecker expects of the next byte.
type state uint8

// White space is allowed in the states up to afterValue.
const (
	beforeValue state = iota
	arrayOpened
	objectOpened
	beforeKey
	afterKey
	afterValue

	inString
	afterBackslash
	inHexEscape
	inLiteral

	afterMinus
	afterZero
	inInteger
	afterPoint
	inFraction
	afterE
	afterExponentSign
	inExponent

	wrong
)

// advance reports whether text can be the start of a value. Its bytes must be those of the earlier calls, as far as both go.
func (p *prefixChecker) advance(text []byte) bool {
	// An attempt to pass a whole container that fails may have scanned all the rest, so only a few may fail.
	attempts := 8
	for p.next < len(text) && p.state != wrong {
		p.passRun(text)
		if p.next == len(text) {
			break
		}
		c := text[p.next]
		// The caller has found that the outermost container does not end.
		opensInner := (c == '[' || c == '{') && p.state <= arrayOpened && p.next > 0
		if opensInner && attempts > 0 {
			if p.passContainer(text) {
				continue
			}
			attempts--
		}
		p.state = p.after(c)
		p.next++
	}
	return p.state != wrong
}

// passRun moves past bytes that would leave the state as it is.
func (p *prefixChecker) passRun(text []byte) {
	i := p.next
	switch {
	case p.state <= afterValue:
		i = jsonwire.SkipSpace(text, i)
	case p.state == inString:
		const controlBits = 0xE0E0E0E0E0E0E0E0 // A control character has none of these.
		for in := mem.View(text); i+8 <= len(text); i += 8 {
			w := in.Uint64(i)
			marks := simd.Equal(w, '"') | simd.Equal(w, '\\') | simd.Equal(w&controlBits, 0)
			if marks != 0 {
				i += simd.First(marks)
				break
			}
		}
	case p.state == inInteger || p.state == inFraction:
		for i < len(text) && isDigit(text[i]) {
			i++
		}
	}
	p.next = i
}

// passContainer moves past the array or object that comes next, if all of it is there and valid.
// It reports whether that is so. The kernels do that several times as fast as the states would.
func (p *prefixChecker) passContainer(text []byte) bool {
	rest := text[p.next:]
	s := jsonwire.Splitter{Room: fault.MaxDepth}
	if !s.Advance(rest) || !jsonwire.IsValid(rest[:s.End]) {
		return false
	}
	p.next, p.state = p.next+s.End, afterValue
	return true
}

// after returns the state that follows c.
func (p *prefixChecker) after(c byte) state {
	switch s := p.state; {
	case s <= afterValue:
		return p.afterBetweenTokens(s, c)
	case s <= inHexEscape:
		return p.afterInString(c)
	case s == inLiteral:
		return p.afterInLiteral(c)
	}
	return p.afterInNumber(c)
}

func (p *prefixChecker) afterBetweenTokens(s state, c byte) state {
	var closer byte
	if len(p.closers) > 0 {
		closer = p.closers[len(p.closers)-1]
	}
	mayClose := closer != 0 && (s == afterValue || s == arrayOpened || s == objectOpened)
	switch {
	case simd.IsSpace(c):
		return s
	case mayClose && c == closer:
		p.closers = p.closers[:len(p.closers)-1]
		return afterValue
	case s == beforeValue || s == arrayOpened:
		return p.startValue(c)
	case (s == beforeKey || s == objectOpened) && c == '"':
		p.isKey = true
		return inString
	case s == afterKey && c == ':', s == afterValue && c == ',' && closer == ']':
		return beforeValue
	case s == afterValue && c == ',' && closer == '}':
		return beforeKey
	}
	return wrong
}

func (p *prefixChecker) startValue(c byte) state {
	switch {
	case c == '"':
		p.isKey = false
		return inString
	case c == '[':
		p.closers = append(p.closers, ']')
		return arrayOpened
	case c == '{':
		p.closers = append(p.closers, '}')
		return objectOpened
	case c == '-':
		return afterMinus
	case c == '0':
		return afterZero
	case isDigit(c):
		return inInteger
	}
	for _, literal := range [...]string{"true", "false", "null"} {
		if c == literal[0] {
			p.missing = literal[1:]
			return inLiteral
		}
	}
	return wrong
}

func (p *prefixChecker) afterInLiteral(c byte) state {
	if c != p.missing[0] {
		return wrong
	}
	p.missing = p.missing[1:]
	if p.missing == "" {
		return afterValue
	}
	return inLiteral
}

func (p *prefixChecker) afterInString(c byte) state {
	switch s := p.state; {
	case s == afterBackslash && c == 'u':
		p.hexDigits = 4
		return inHexEscape
	case s == afterBackslash && strings.IndexByte(`"\/bfnrt`, c) >= 0:
		return inString
	case s == inHexEscape && strings.IndexByte("0123456789abcdefABCDEF", c) >= 0:
		p.hexDigits--
		if p.hexDigits == 0 {
			return inString
		}
		return inHexEscape
	case s != inString || c < ' ':
		return wrong
	case c == '\\':
		return afterBackslash
	case c != '"':
		return inString
	case p.isKey:
		return afterKey
	}
	return afterValue
}

func (p *prefixChecker) afterInNumber(c byte) state {
	s := p.state
	endsInteger := s == afterZero || s == inInteger
	switch {
	case c == '0' && s == afterMinus:
		return afterZero
	case isDigit(c) && (s == afterMinus || s == inInteger):
		return inInteger
	case isDigit(c) && (s == afterPoint || s == inFraction):
		return inFraction
	case isDigit(c) && s >= afterE:
		return inExponent
	case c == '.' && endsInteger:
		return afterPoint
	case (c == 'e' || c == 'E') && (endsInteger || s == inFraction):
		return afterE
	case (c == '+' || c == '-') && s == afterE:
		return afterExponentSign
	case endsInteger || s == inFraction || s == inExponent:
		return p.afterBetweenTokens(afterValue, c) // The number has ended before c.
	}
	return wrong
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
