package simd

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// The compiler makes a copy of a generic function for each array length, in which
// the length is a constant. That gives two scanners from one text: where scanPlain tests
// len(m) > 0, the building one writes the tape and the checking one has no code.
type (
	checking = [0]byte
	building = [1]byte
)

// plainRoom holds what scanPlain writes between two checks: a value and the next key.
const plainRoom = 2 * tape.EscapedLen

const (
	wordTrue = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	wordNull = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24
	wordAlse = 'a' | 'l'<<8 | 's'<<16 | 'e'<<24
)

// scanPlain is the twin of the assembly scanners. It is one function of gotos
// because a call would spill all its state: Go has no callee-saved registers.
//
// Each label is a state of the grammar:
//
//	value     a value must start here
//	next      a value has ended, and a comma or a closing bracket must follow
//	closing   c must be the bracket that closes the innermost container
//	open      an opening bracket is at i
//	key       a key must start here
//	text      the opening quote of a key or a string is at i
//	number    a number starts at i
//
// It does not check bounds on data. The last byte is a bracket, so a read that follows any other
// byte is in bounds. If it returns tape.Invalid, b.Pos is about where the mistake is.
func scanPlain[mode checking | building](data []byte, b *tape.Builder) tape.Status {
	var (
		m        mode
		in, end  = mem.View(data), len(data)
		out, n   = b.Tape, b.Len
		i, level = b.Pos, b.Level
		start    int
		c        byte
		escaped  bool
	)
	// While a key is read, level has both of its kind bits set.
	const inKey = tape.InArray

value:
	if n+plainRoom > len(out) {
		b.Pos, b.Len, b.Level = i, n, level
		return tape.Full
	}
	c = in.At(i)
	switch {
	case c == '"':
		goto text
	case c-'-' <= '9'-'-': // This takes in '.' and '/', which number refuses.
		goto number
	case c|0x20 == '{':
		goto open
	case c <= ' ':
		if !IsSpace(c) {
			goto invalid
		}
		b.Spaced = true
		i++
		for i+8 <= end && in.Uint32(i)&0xFFFF == ' '<<8|' ' {
			i += First(in.Uint64(i) ^ ' '*eachByte)
		}
		goto value
	case i+5 > end:
		goto invalid
	}
	{
		tag, size := tape.Bool, 3
		switch word := in.Uint32(i); {
		case word == wordNull:
			tag = tape.Null
		case word == wordTrue:
		case c == 'f' && in.Uint32(i+1) == wordAlse:
			size = 4
		default:
			goto invalid
		}
		if len(m) > 0 {
			out[n] = tape.Make(tag, i, size)
			n++
		}
		i += size + 1
	}

next:
	c = in.At(i)
	i++
	if c == ',' {
		level += tape.Child
		if level&tape.InObject == 0 {
			goto value
		}
		goto key
	}
	if c <= ' ' {
		if !IsSpace(c) {
			goto invalid
		}
		b.Spaced = true
		for i+8 <= end && in.At(i) == ' ' {
			i += First(in.Uint64(i) ^ ' '*eachByte)
		}
		goto next
	}

closing:
	// In an object this adds 0x20, which makes the bracket a curly one.
	if c != ']'+byte(level&tape.InObject)<<4 {
		goto invalid
	}
	{
		at := b.Open
		first, outer := out[at], int(out[at+1])
		b.Open = first.Size()
		if len(m) > 0 {
			out[at] = tape.Make(first.Tag(), first.Offset(), n-at)
			out[at+1] = tape.MakeDetail(i-1, int(uint(level)/tape.Child))
		} else {
			n = at
		}
		level = outer
		b.Depth--
	}
	if level != 0 && i < end {
		goto next
	}
	if level != 0 || i < end {
		goto invalid
	}
	b.Len = n
	return tape.Done

open:
	if b.Depth == fault.MaxDepth {
		goto invalid
	}
	b.Depth++
	// c>>5&1 is 0 for '[' and 1 for '{'. Object follows Array, and InObject follows InArray.
	out[n], out[n+1] = tape.Make(tape.Array+tape.Tag(c>>5&1), i, b.Open), tape.Entry(uint(level))
	b.Open = n
	n += tape.ContainerLen
	level = tape.InArray + int(c>>5&1)
	for i++; IsSpace(in.At(i)); {
		b.Spaced = true
		for i++; i+8 <= end && in.At(i) == ' '; {
			i += First(in.Uint64(i) ^ ' '*eachByte)
		}
	}
	c = in.At(i)
	if c|0x20 == '}' {
		i++
		goto closing
	}
	level += tape.Child
	if level&tape.InObject == 0 {
		goto value
	}

key:
	c = in.At(i)
	if c != '"' {
		if !IsSpace(c) {
			goto invalid
		}
		b.Spaced = true
		for i++; i+8 <= end && in.At(i) == ' '; {
			i += First(in.Uint64(i) ^ ' '*eachByte)
		}
		goto key
	}
	level += inKey

text:
	start, escaped = i, false
	i++
moreText:
	for {
		if i+8 > end {
			for i < end && NeedsCheck(uint64(in.At(i)))&0x80 == 0 {
				i++
			}
			if i == end {
				goto invalid
			}
			break
		}
		if marks := NeedsCheck(in.Uint64(i)); marks != 0 {
			i += First(marks)
			break
		}
		i += 8
	}
	c = in.At(i)
	if c != '"' {
		goto escapeOrMultibyte
	}
	if len(m) > 0 {
		if escaped {
			out[n] = tape.Make(tape.Escaped, start, tape.EscapedLen)
			out[n+1], out[n+2] = tape.MakeDetail(i, b.Escaped), 0
			n += tape.EscapedLen
			b.Escaped += i - start - 1
		} else {
			out[n] = tape.Make(tape.String, start+1, i-start-1)
			n++
		}
	}
	i++
	if ^level&(tape.InObject+inKey) != 0 {
		goto next // The string was a value and not a key.
	}
	level -= inKey
	for ; in.At(i) != ':'; i++ {
		if !IsSpace(in.At(i)) {
			goto invalid
		}
		b.Spaced = true
	}
	i++
	if in.At(i) == ' ' {
		b.Spaced = true
		i++
	}
	goto value

escapeOrMultibyte:
	if c == '\\' {
		escaped = true
		c = in.At(i + 1)
		switch {
		case class[c]&shortEscape != 0:
			i += 2
		case c == 'u' && i+6 <= end &&
			class[in.At(i+2)]&class[in.At(i+3)]&class[in.At(i+4)]&class[in.At(i+5)]&hexDigit != 0:
			i += 6
		default:
			goto invalid
		}
		goto moreText
	}
	// In valid input a quote and a bracket follow, so even a two-byte character has
	// four bytes to read. The ranges are those of RFC 3629, section 4.
	for i+4 <= end {
		switch w := in.Uint32(i); {
		case w&0xC0C0F0 == 0x8080E0 && w&0x200F != 0 && w&0x200F != 0x200D:
			i += 3 // It is neither overlong nor a surrogate.
		case w&0xC0E0 == 0x80C0 && w&0x1E != 0:
			i += 2 // It is not overlong.
		case w&0xC0C0C0F8 == 0x808080F0 && (w&7<<2|w>>12&3)-1 < 16:
			i += 4 // It is in planes 1 to 16.
		default:
			goto invalid
		}
		if i < end && in.At(i) < 0x80 {
			goto moreText
		}
	}
	goto invalid

number:
	{
		sign, fraction := 0, 0
		if c == '-' {
			sign = 1
		}
		start = i
		i = skipDigits(in, i+sign, end)
		digits := i - start - sign
		if digits == 0 || digits > 1 && in.At(start+sign) == '0' {
			goto invalid
		}
		if in.At(i) == '.' {
			point := i + 1
			i = skipDigits(in, point, end)
			fraction = i - point
			if fraction == 0 {
				goto invalid
			}
			digits += fraction
		}
		if in.At(i)|0x20 == 'e' {
			i++
			if in.At(i) == '+' || in.At(i) == '-' {
				i++
			}
			if in.At(i)-'0' > 9 {
				goto invalid
			}
			for in.At(i)-'0' <= 9 {
				i++
			}
			digits = tape.ShortDigits + 1 // A number with an exponent is never short.
		}
		if len(m) > 0 {
			if digits <= tape.ShortDigits {
				out[n] = tape.MakeShortNumber(start, i-start, fraction, sign)
			} else {
				out[n] = tape.Make(tape.Number, start, i-start-1)
			}
			n++
		}
	}
	goto next

invalid:
	b.Pos = i
	return tape.Invalid
}
