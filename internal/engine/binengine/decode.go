package binengine

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// A decoder's functions take the index of a value and return the index after it, or -1 after an error.
type decoder struct {
	*Engine
	data []byte
	// padded starts with the same bytes as data, and may have more that can be read ahead.
	padded []byte
	slab   *engine.Slab
	fault.Trail
	levels int
	// credit is how many bytes may still be allocated on the word of declared lengths.
	credit int
}

// Unmarshal decodes data into what v points at.
func (x *Engine) Unmarshal(data []byte, v any) error {
	t, r := engine.Target(v)
	if t == nil {
		return engine.BadTarget(x.format.String(), v)
	}
	if limit := x.options.Limits.Size(); len(data) > limit {
		return fault.TooLarge(x.format.String(), limit)
	}
	var d decoder
	d.Engine, d.data, d.levels, d.credit = x, data, x.options.Limits.Depth(), 4096+8*min(len(data), 1<<24)
	d.slab = engine.GetSlab(x.options.OwnMemory)
	d.padded = d.slab.Padded(data)
	end := d.one(t.Elem, r, 0)
	switch d.slab.Release(); {
	case end < 0:
		return d.Err()
	case end < len(data):
		return x.format.Trailing(data, end)
	}
	return engine.Validate(x.format.String(), &x.options, v)
}

// one decodes any value. It takes the common spellings of strings, slices and structs
// itself, and leaves the rest to other.
func (d *decoder) one(t *typeinfo.Type, r mem.Ref, i int) int {
	if i >= len(d.data) {
		return d.unusual(t, r, i)
	}
	switch c := d.data[i]; t.Kind {
	case typeinfo.String:
		if text, next := d.commonText(i); next >= 0 {
			r.SetText(text)
			return next
		}
	case typeinfo.Struct:
		if members := int(c - d.shortMap); members < d.mapLimit && d.levels > 0 {
			return d.members(t, r, members, i+1)
		}
	case typeinfo.Slice, typeinfo.Array:
		if count := c - d.shortList; int(count) < d.mapLimit {
			return d.list(t, r, binwire.Head{Kind: binwire.Array, N: uint64(count)}, i+1)
		}
	case typeinfo.Pointer:
		if c == d.nullByte && r.IsNil() {
			return i + 1
		}
		if t.Elem.Kind != typeinfo.String {
			break
		}
		if text, next := d.commonText(i); next >= 0 {
			d.slab.SetTextThrough(t.Elem, r, text)
			return next
		}
	default:
	}
	return d.unusual(t, r, i)
}

// commonText returns a copy of a valid string of up to 255 bytes, and the index after it.
// For any other value it returns -1, which here is no error.
func (d *decoder) commonText(i int) (string, int) {
	if i+2 > len(d.padded) {
		return "", -1
	}
	in := mem.View(d.padded)
	from, length := d.textAt(in, i)
	to := from + length
	switch {
	case length < 0 || to > len(d.data):
		return "", -1
	case length <= longestInline && d.slab.CanCopy(length, to, len(d.padded)) && (d.checked == 0 || simd.IsASCII(in, from, length)):
		return mem.String(d.slab.Copy(in, from, length)), to
	case d.checked == 0:
		return d.slab.Text(d.data[from:to]), to
	}
	text, valid := d.slab.CheckedText(d.data[from:to])
	if !valid {
		return "", -1
	}
	return text, to
}

func (d *decoder) unusual(t *typeinfo.Type, r mem.Ref, i int) int {
	if t.Kind != typeinfo.Struct {
		return d.other(t, r, i)
	}
	members, next := d.openStruct(t, r, i)
	if next < 0 || members == notAMap {
		return next
	}
	return d.members(t, r, members, next)
}

// members decodes a struct's map, whose head ends at i.
func (d *decoder) members(t *typeinfo.Type, r mem.Ref, left, i int) int {
	var seen uint64
	start, expected := i-1, t.Names.First()
	for d.levels--; left != 0; left-- {
		var m *typeinfo.Member
		if left > 0 {
			m, left, i = d.scalars(t, r, expected, left, i)
			if left == 0 {
				break
			}
		} else if i < len(d.data) && d.data[i] == 0xFF {
			i++
			break
		}
		var (
			f *typeinfo.Field
			p mem.Ref
		)
		if m != nil {
			f, p, expected = m.Field, r.Field(m.Offset), m.Next
		} else if f, p, i = d.lookUp(t, r, i); i < 0 {
			return i
		} else if f == nil {
			continue
		}
		if i = d.one(f.Type, p, i); i < 0 {
			return d.Key(f.Name)
		}
		seen |= f.Required
	}
	if d.levels++; seen != t.Required {
		return d.Fail(fault.At(start, engine.Missing(d.format.String(), t, seen)))
	}
	return i
}

func (d *decoder) elements(t *typeinfo.Type, array mem.Ref, count, i int) int {
	k := 0
	if t.Kind == typeinfo.Int || t.Kind == typeinfo.Uint || t.Kind == typeinfo.Float64 {
		k, i = d.numbers(t, array, count, i)
	}
	for ; k < count; k++ {
		if i = d.one(t, array.Index(k, t.Size), i); i < 0 {
			return d.Index(k)
		}
	}
	return i
}

// What openStruct returns in place of a number of members.
const (
	untilBreak = -1
	notAMap    = math.MinInt
)

// openStruct reads the head of a struct's map. It decodes anything else whole.
func (d *decoder) openStruct(t *typeinfo.Type, r mem.Ref, i int) (members, next int) {
	h, next, err := d.format.Head(d.data, i)
	switch {
	case err != nil || h.Kind != binwire.Map:
		return notAMap, d.other(t, r, i)
	case d.levels == 0:
		return 0, d.tooDeep(i)
	case h.Indefinite:
		return untilBreak, next
	case h.N > uint64(len(d.data)):
		return 0, d.Fail(d.format.Truncated(d.data))
	}
	return int(h.N), next
}

// lookUp returns the field for the key at i, its place, and the index of its value.
// For an unknown key it returns nil and the index after the value.
func (d *decoder) lookUp(t *typeinfo.Type, r mem.Ref, i int) (f *typeinfo.Field, p mem.Ref, next int) {
	h, next, err := d.format.Head(d.data, i)
	var name []byte
	switch {
	case err != nil:
	case h.Kind == binwire.Text || h.Kind == binwire.Bytes:
		name, next, err = d.format.Content(d.data, h, next)
	case h.Kind <= binwire.NegInt:
		name, next, err = d.format.AppendNumeral(nil, d.data, h, next)
	default:
		return nil, p, d.mismatch(h, "a field's name", i)
	}
	if err != nil {
		return nil, p, d.Fail(err)
	}
	if f = t.Lookup(mem.String(name)); f != nil {
		if p, ok := f.Reach(r); ok {
			return f, p, next
		}
		return nil, p, d.Fail(fault.At(i, engine.Unreachable(d.format.String(), f)))
	}
	switch {
	case t.Rest != nil:
		next = d.rest(t, r, name, next)
	case d.options.DisallowUnknownFields:
		next = d.Fail(fault.At(i, engine.Unknown(d.format.String(), string(name))))
	default:
		next = d.skip(next)
	}
	if next < 0 {
		d.Key(string(name))
	}
	return nil, p, next
}

func (d *decoder) skip(i int) int {
	return d.after(d.format.Skip(d.data, i, d.levels, d.options.Limits.Depth()))
}

func (d *decoder) after(next int, err *fault.Error) int {
	if err != nil {
		return d.Fail(err)
	}
	return next
}

func (d *decoder) tooDeep(i int) int {
	return d.Fail(fault.At(i, fault.TooDeep(d.format.String(), d.options.Limits.Depth())))
}

func (d *decoder) mismatch(h binwire.Head, target string, i int) int {
	return d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrKind, fmt.Sprintf("cannot decode %s into %s", h.Describe(), target), "")))
}

// afford reports whether to allocate for count items of size bytes, which only a
// head has promised. Past the credit, it checks the whole input once; every count is then true.
func (d *decoder) afford(count uint64, size uintptr) bool {
	if d.credit < 0 {
		return true
	}
	if cost := count * uint64(max(size, 1)); count <= uint64(len(d.data)) && cost <= uint64(d.credit) {
		d.credit -= int(cost)
		return true
	}
	d.credit = -1
	limit := d.options.Limits.Depth()
	return d.after(d.format.Skip(d.data, 0, limit, limit)) >= 0
}

// other decodes any value, in any spelling, but a map for a struct.
func (d *decoder) other(t *typeinfo.Type, r mem.Ref, i int) int {
	h, next, err := d.format.Head(d.data, i)
	switch kind := t.Kind; {
	case err != nil:
		return d.Fail(err)
	case h.Kind <= binwire.NegInt && (kind == typeinfo.Int || kind == typeinfo.Uint) && engine.Holds(kind, uint8(t.Size), h.N^-uint64(h.Kind), -uint64(h.Kind)):
		r.SetInteger(uint8(t.Size), h.N^-uint64(h.Kind))
		return next
	case h.Kind == binwire.Bool && kind == typeinfo.Bool:
		r.SetBool(h.N == 1)
		return next
	case h.Kind == binwire.Float && kind == typeinfo.Float64:
		r.SetFloat64(math.Float64frombits(h.N))
		return next
	case h.Kind == binwire.Array && kind == typeinfo.Slice:
		return d.list(t, r, h, next)
	case h.Kind == binwire.Map && kind == typeinfo.Map:
		return d.mapping(t, r, h, next)
	case kind == typeinfo.Custom:
		return d.custom(t, r, h, i)
	case kind == typeinfo.Interface:
		return d.dynamic(t, r, h, i)
	case kind == typeinfo.Unsupported:
		return d.Fail(fault.At(i, engine.BadType(d.format.String(), t)))
	case h.IsNull():
		t.SetNull(r)
		return next
	case kind == typeinfo.Pointer:
		return d.one(t.Elem, d.slab.Pointee(t.Elem, r), i)
	case kind == typeinfo.Time && (h.IsTime() || h.Kind == binwire.Text):
		*r.Time(), next, err = d.format.Time(d.data, h, next)
		return d.after(next, err)
	case h.IsNumber() && (kind >= typeinfo.Int && kind <= typeinfo.Float64 || kind == typeinfo.Number || t.TimeFormat.Counts()):
		return d.number(t, r, h, i, next)
	case h.Kind == binwire.Tag && !h.IsNumber() && h.N != binwire.TagBigFloat:
		// Other tags say more about a value than a Go type can.
		if d.levels--; d.levels < 0 {
			return d.tooDeep(i)
		}
		next = d.one(t, r, next)
		d.levels++
		return next
	case kind == typeinfo.Number:
		return d.throughJSON(t, r, i)
	case h.Kind == binwire.Array && (kind == typeinfo.Bytes || kind == typeinfo.Array):
		return d.list(t, r, h, next)
	case h.Kind == binwire.Text && kind == typeinfo.String:
		text, next := d.text(h, next)
		r.SetText(text)
		return next
	case h.Kind == binwire.Bytes || h.Kind == binwire.Text && d.format == binwire.MsgPack:
		// Before 2013, MessagePack had one type for text and bytes.
		if kind == typeinfo.Bytes || (kind == typeinfo.Array || kind == typeinfo.Slice) && t.Elem.Plain.Kind == typeinfo.Uint && t.Elem.Size == 1 {
			return d.bytes(t, r, h, i, next)
		}
	}
	return d.mismatch(h, t.Go.String(), i)
}

func (d *decoder) text(h binwire.Head, i int) (string, int) {
	content, next, err := d.format.Content(d.data, h, i)
	if err != nil {
		return "", d.Fail(err)
	}
	return d.slab.Text(content), next
}

func (d *decoder) bytes(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	content, next, err := d.format.Content(d.data, h, next)
	switch {
	case err != nil:
		return d.Fail(err)
	case t.Kind != typeinfo.Array:
		r.SetBytes(bytes.Clone(content))
	case len(content) != t.Len:
		return d.wrongLength(t, i)
	default:
		copy(r.ByteArray(t.Len), content)
	}
	return next
}

func (d *decoder) wrongLength(t *typeinfo.Type, i int) int {
	return d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrRange, "wrong length for "+t.Go.String(), "a slice takes any length")))
}

func (d *decoder) list(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) int {
	if d.levels--; d.levels < 0 {
		return d.tooDeep(i - 1)
	}
	start, count := i-1, int(h.N)
	switch {
	case h.Indefinite:
		i, count = d.untilBreak(t, r, h, i)
	case t.Kind == typeinfo.Array && h.N == uint64(t.Len):
		i = d.elements(t.Elem, r, count, i)
	case t.Kind == typeinfo.Array:
		count = -1
	case h.N == 0 && r.IsNil():
		r.SetEmpty(&t.Type)
	case !d.afford(h.N, t.Elem.Size):
		return -1
	case !engine.Addressable(t, count):
		return d.Fail(fault.At(start, engine.Unaddressable(d.format.String(), t, count)))
	default:
		d.slab.Resize(t, r, count)
		i = d.elements(t.Elem, r.Elements(), count, i)
	}
	if d.levels++; i >= 0 && t.Kind == typeinfo.Array && count != t.Len {
		return d.wrongLength(t, start)
	}
	return i
}

func (d *decoder) untilBreak(t *typeinfo.Type, r mem.Ref, h binwire.Head, i int) (next, count int) {
	elements := r
	if t.Kind != typeinfo.Array {
		r.Resize(&t.Type, &t.Elem.Type, 0)
	}
	for ; ; count++ {
		var more bool
		if i, more = h.More(d.data, i, count); !more {
			return i, count
		}
		if t.Kind != typeinfo.Array {
			r.Resize(&t.Type, &t.Elem.Type, count+1)
			elements = r.Elements()
		} else if count == t.Len {
			return i, count + 1
		}
		if i = d.one(t.Elem, elements.Index(count, t.Elem.Size), i); i < 0 {
			return d.Index(count), count
		}
	}
}

// number decodes between kinds of number wherever the value survives. Only a float32
// is rounded to, as in JSON, since most languages cannot write one.
func (d *decoder) number(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	size, x := uint8(t.Size), math.Float64frombits(h.N)
	if h.Kind == binwire.Float && t.Kind == typeinfo.Float32 && math.IsInf(float64(float32(x)), 0) == math.IsInf(x, 0) {
		r.SetFloat32(float32(x))
		return next
	}
	var room [32]byte
	text, next, failure := d.format.AppendNumeral(room[:0], d.data, h, next)
	if failure != nil {
		return d.Fail(failure)
	}
	if h.Kind == binwire.Float && x == math.Trunc(x) && math.Abs(x) < 1<<64 && t.Kind != typeinfo.Number {
		text = strconv.AppendFloat(room[:0], x+0, 'f', 0, 64)
	}
	var err error
	switch s := mem.String(text); t.Kind {
	case typeinfo.Number:
		if r.SetText(string(text)); h.Kind == binwire.Float && x-x != 0 {
			err = strconv.ErrRange
		}
	case typeinfo.Uint:
		var n uint64
		if n, err = strconv.ParseUint(s, 10, 8*int(size)); err == nil {
			r.SetInteger(size, n)
		}
	case typeinfo.Int, typeinfo.Time:
		var n int64
		if n, err = strconv.ParseInt(s, 10, 8*min(int(size), 8)); err == nil && t.Kind == typeinfo.Time {
			*r.Time() = t.TimeFormat.Time(n)
		} else if err == nil {
			r.SetInteger(size, uint64(n))
		}
	default:
		if x, err = strconv.ParseFloat(s, 8*int(size)); err == nil && h.Kind <= binwire.NegInt && strconv.FormatFloat(x, 'f', 0, 64) != s {
			err = strconv.ErrRange
		} else if err == nil && size == 4 {
			r.SetFloat32(float32(x))
		} else if err == nil {
			r.SetFloat64(x)
		}
	}
	if err != nil {
		return d.Fail(fault.At(i, engine.DoesNotFit(d.format.String(), string(text), t)))
	}
	return next
}
