package binengine

import (
	"math"
	"math/bits"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// The functions here take what is common and stop at anything else, for the caller to
// decode or refuse. They call only what is inlined, since a call would spill their registers.

const (
	// lookahead covers a key that a typeinfo.Member can match, and a head.
	lookahead = 48
	// longestInline is the length past which a vector kernel's copy repays its call.
	longestInline = 64
)

// textAt returns where the contents of a string with a head of one or two bytes start, and their length.
// For any other value the length is -1. Two bytes must be readable at i.
func (x *Engine) textAt(in mem.Bytes, i int) (from, length int) {
	c := in.At(i)
	if length := int(c - x.shortText); length < x.textLimit {
		return i + 1, length
	}
	if c == x.longText {
		return i + 2, int(in.At(i + 1))
	}
	return i, -1
}

// scalars decodes a struct's entries until it meets one that it cannot. left is how many entries remain, and m is the member that it expects first.
// If it knows that entry's key, it returns the member and the index of the value, and otherwise nil and the index of the key.
//
// If filled is not nil, it adds to it each member that it decodes or returns, and stops at one that is there already.
//
// It reads up to lookahead bytes beyond a key's start, in d.padded. It also writes beyond a string's end,
// into the part of the slab that nothing has been given yet.
func (d *decoder) scalars(t *typeinfo.Type, r mem.Ref, m *typeinfo.Member, left, i int, filled *firstFields) (stoppedAt *typeinfo.Member, stillLeft, next int) {
	in := mem.View(d.padded)
	for ; left > 0 && i+lookahead <= len(d.padded); left, m = left-1, m.Next {
		from, length := d.textAt(in, i)
		if uint(length) > typeinfo.LongestInWords {
			break
		}
		if !m.StartsAt(in, from, length) {
			first, last := typeinfo.NameWords(in, from, length)
			m = t.Names.Guess(first, last, length)
			if !m.StartsAt(in, from, length) {
				break
			}
		}
		at := from + length
		if !m.EndsAt(in, at) || m.Kind == typeinfo.Unsupported || at >= len(d.data) {
			break
		}
		if filled != nil {
			isFirst := fieldSet(filled[:]).add(int(m.Index))
			if !isFirst {
				break
			}
		}
		if m.Pointer || m.Required {
			return m, left, at
		}
		c := in.At(at)
		switch {
		case m.Kind == typeinfo.String:
			from, length = d.textAt(in, at)
			i = from + length
			if length < 0 || i > len(d.data) || !d.slab.CanCopy(length, i, len(d.padded)) {
				return m, left, at
			}
			if d.nonASCII != 0 && !simd.IsASCII(in, from, length) {
				return m, left, at
			}
			r.Field(m.Offset).SetText(mem.String(d.slab.Copy(in, from, length)))
		case m.Kind == typeinfo.Bool && c&^1 == d.falseByte:
			r.Field(m.Offset).SetBool(c&1 == 1)
			i = at + 1
		case m.Kind == typeinfo.Float64 && c == d.double && at+9 <= len(d.data):
			r.Field(m.Offset).SetFloat64(math.Float64frombits(bits.ReverseBytes64(in.Uint64(at + 1))))
			i = at + 9
		case m.Kind != typeinfo.Int && m.Kind != typeinfo.Uint:
			return m, left, at
		case c < 24: // Both formats write these integers as they are.
			r.Field(m.Offset).SetInteger(m.Size, uint64(c))
			i = at + 1
		default:
			form := &d.integers[c]
			x, negative := form.Read(in, at)
			i = at + int(form.Length)
			if form.Length == 0 || i > len(d.data) || !engine.FitsWithSign(m.Kind, m.Size, x, negative) {
				return m, left, at
			}
			r.Field(m.Offset).SetInteger(m.Size, x)
		}
	}
	return nil, left, i
}

// numbers decodes elements that are integers or float64s, and returns how many and the index after them.
// It reads nine bytes for each, so it stops that far before the end of the input.
func (d *decoder) numbers(t *typeinfo.Type, array mem.Ref, count, i int) (done, next int) {
	in, last, kind, size := mem.View(d.data), len(d.data)-9, t.Kind, uint8(t.Size)
	if kind == typeinfo.Float64 {
		for double := d.double; done < count && i <= last && in.At(i) == double; done, i = done+1, i+9 {
			array.Index(done, 8).SetFloat64(math.Float64frombits(bits.ReverseBytes64(in.Uint64(i + 1))))
		}
		return done, i
	}
	for forms := d.integers; done < count && i <= last; done++ {
		form := &forms[in.At(i)]
		x, negative := form.Read(in, i)
		if form.Length == 0 || !engine.FitsWithSign(kind, size, x, negative) {
			break
		}
		array.Index(done, uintptr(size)).SetInteger(size, x)
		i += int(form.Length)
	}
	return done, i
}
