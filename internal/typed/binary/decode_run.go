package binary

import (
	"math"
	"math/bits"

	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/typed"
)

// The functions here take what is common and stop at anything else, for the caller to
// decode or refuse. They call nothing, since a call would spill their registers.

// lookahead covers a key of 16 bytes and a head.
const lookahead = 32

// fields decodes fields from next up to last, while they come in order.
func (d *decoder) fields(t *plan.Type, r mem.Ref, next, last, i int) (int, int) {
	in, steps := mem.View(d.data), t.Quick[d.format&1][:last]
	for ; uint(next) < uint(len(steps)) && i+lookahead <= len(d.data); next++ {
		f := &steps[next]
		if (in.Uint64(i)&f.Masks[0]^f.Words[0])|(in.Uint64(i+8)&f.Masks[1]^f.Words[1]) != 0 {
			break
		}
		at := i + int(f.KeyLen)
		c := in.At(at)
		switch {
		case f.Kind == plan.String:
			length := int(c - d.shortText)
			if at++; length >= d.textLimit {
				if c != d.longText {
					return next, i
				}
				length = int(in.At(at))
				at++
			}
			if !d.slab.CanCopy(length, at+length, len(d.data)) || d.checked != 0 && !typed.IsASCII(in, at, length) {
				return next, i
			}
			r.Field(f.Offset).SetText(mem.String(d.slab.Copy(in, at, length)))
			i = at + length
		case f.Kind == plan.Float64 && c == d.double:
			r.Field(f.Offset).SetFloat64(math.Float64frombits(bits.ReverseBytes64(in.Uint64(at + 1))))
			i = at + 9
		case f.Kind == plan.Bool && c&^1 == d.no:
			r.Field(f.Offset).SetBool(c&1 == 1)
			i = at + 1
		case f.Kind != plan.Int && f.Kind != plan.Uint:
			return next, i
		case c < 24:
			r.Field(f.Offset).SetInteger(f.Size, uint64(c))
			i = at + 1
		default:
			form := &d.integers[c]
			x, negative := form.Read(in, at)
			if form.Length == 0 || !typed.Holds(f.Kind, f.Size, x, negative) {
				return next, i
			}
			r.Field(f.Offset).SetInteger(f.Size, x)
			i = at + int(form.Length)
		}
	}
	return next, i
}

// numbers decodes elements that are integers or float64s, and returns how many.
func (d *decoder) numbers(t *plan.Type, array mem.Ref, count, i int) (done, next int) {
	in, last, kind, size := mem.View(d.data), len(d.data)-9, t.Kind, uint8(t.Size)
	if kind == plan.Float64 {
		for double := d.double; done < count && i <= last && in.At(i) == double; done, i = done+1, i+9 {
			array.Index(done, 8).SetFloat64(math.Float64frombits(bits.ReverseBytes64(in.Uint64(i + 1))))
		}
		return done, i
	}
	for forms := d.integers; done < count && i <= last; done++ {
		form := &forms[in.At(i)]
		x, negative := form.Read(in, i)
		if form.Length == 0 || !typed.Holds(kind, size, x, negative) {
			break
		}
		array.Index(done, uintptr(size)).SetInteger(size, x)
		i += int(form.Length)
	}
	return done, i
}
