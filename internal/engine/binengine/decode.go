package binengine

import (
	"bytes"
	"fmt"
	"math"
	"unicode/utf8"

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
	conversion jsonConversion
	levels     int // It is how much deeper the value may nest.
	// credit is how many bytes may still be allocated for lengths that heads have only declared.
	// It is negative once the whole input has been checked. See afford.
	credit int
}

// Unmarshal decodes data into what v points at.
func (x *Engine) Unmarshal(data []byte, v any) error {
	t, r := engine.TargetIn(x.dialect, v)
	if t == nil {
		return engine.BadTarget(x.format.String(), v)
	}
	if limit := x.options.Limits.Size(); len(data) > limit {
		return fault.TooLarge(x.format.String(), limit)
	}
	var d decoder
	d.Engine, d.data = x, data
	d.levels = x.options.Limits.Depth()
	d.credit = 4096 + 8*min(len(data), 1<<24)
	d.slab = engine.GetSlab(x.options.OwnMemory)
	d.slab.Budget = engine.NewBudget(x.options.Limits.Memory(len(data)))
	d.padded = d.slab.Padded(data)
	end := d.value(t.Elem, r, 0)
	budget := d.slab.Budget
	d.slab.Release()
	switch {
	case budget.IsOverspent():
		return budget.Verdict(x.format.String(), d.Err())
	case end < 0:
		return d.Err()
	case end < len(data):
		return x.format.Trailing(data, end)
	}
	return engine.Validate(x.format.String(), &x.options, v)
}

// value decodes any value. It takes the common spellings of strings, slices and structs
// itself, and leaves the rest to anySpelling.
func (d *decoder) value(t *typeinfo.Type, r mem.Ref, i int) int {
	if i >= len(d.data) {
		return d.anySpelling(t, r, i)
	}
	switch c := d.data[i]; t.Kind {
	case typeinfo.String:
		if text, next := d.commonText(i); next >= 0 {
			r.SetText(text)
			return next
		}
	case typeinfo.Struct:
		if members := int(c - d.shortMap); members < d.shortCountLimit && d.levels > 0 {
			return d.members(t, r, members, i, i+1)
		}
	case typeinfo.Slice, typeinfo.Array:
		if count := c - d.shortList; int(count) < d.shortCountLimit {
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
	return d.anySpelling(t, r, i)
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
	case length <= longestInline && d.slab.CanCopy(length, to, len(d.padded)):
		if d.nonASCII == 0 || simd.IsASCII(in, from, length) {
			return mem.String(d.slab.Copy(in, from, length)), to
		}
	case d.nonASCII == 0:
		return d.slab.Text(d.data[from:to]), to
	}
	text, valid := d.slab.CheckedText(d.data[from:to])
	if !valid {
		return "", -1
	}
	return text, to
}

// anySpelling decodes any value, however its head is spelt.
func (d *decoder) anySpelling(t *typeinfo.Type, r mem.Ref, i int) int {
	if t.Kind != typeinfo.Struct {
		return d.byHead(t, r, i)
	}
	members, next := d.openStruct(t, r, i)
	if next < 0 || members == notAMap {
		return next
	}
	return d.members(t, r, members, i, next)
}

// skip checks the value at i, and returns the index after it.
func (d *decoder) skip(i int) int {
	return d.after(d.format.Skip(d.data, i, d.levels, d.options.Limits.Depth()))
}

// after turns the results of a binwire function into an index, which is -1 if there is an error.
func (d *decoder) after(next int, err *fault.Error) int {
	if err != nil {
		return d.Fail(err)
	}
	return next
}

func (d *decoder) overspent(i int) int {
	return d.Fail(fault.At(i, d.slab.Refusal(d.format.String())))
}

func (d *decoder) tooDeep(i int) int {
	return d.Fail(fault.At(i, fault.TooDeep(d.format.String(), d.options.Limits.Depth())))
}

func (d *decoder) mismatch(h binwire.Head, target string, i int) int {
	return d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrKind, fmt.Sprintf("cannot decode %s into %s", h.Describe(), target), "")))
}

// afford reports whether to allocate for count items of size bytes, which only a
// head has promised. Past the credit, it checks the whole input once; every count is then true.
// If it returns false, it has recorded the error.
func (d *decoder) afford(count uint64, size uintptr) bool {
	if d.credit < 0 {
		return true
	}
	cost := count * uint64(max(size, 1))
	if count <= uint64(len(d.data)) && cost <= uint64(d.credit) {
		d.credit -= int(cost)
		return true
	}
	d.credit = -1
	limit := d.options.Limits.Depth()
	return d.after(d.format.Skip(d.data, 0, limit, limit)) >= 0
}

// byHead reads the head at i and decodes the value by its kind and the type's. It takes any value
// but a map for a struct, which is openStruct's.
func (d *decoder) byHead(t *typeinfo.Type, r mem.Ref, i int) int {
	h, next, err := d.format.Head(d.data, i)
	if err != nil {
		return d.Fail(err)
	}
	kind := t.Kind
	if h.IsInteger() {
		isSet := setInteger(t, r, h)
		if isSet {
			return next
		}
	}
	switch {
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
	case h.IsTag(binwire.TagSelfNaming):
		return d.insideTag(t, r, i, next)
	case kind == typeinfo.Unsupported:
		return d.Fail(fault.At(i, engine.BadType(d.format.String(), t)))
	case kind == typeinfo.Pointer && !h.IsNull():
		if !d.slab.SpendOnPointee(t.Elem, r) {
			return d.overspent(i)
		}
		return d.value(t.Elem, d.slab.Pointee(t.Elem, r), i)
	case d.dialect == typeinfo.Fxamacker:
		return d.asFxamacker(t, r, h, i, next)
	case d.dialect.IsVmihailenco():
		return d.asVmihailenco(t, r, h, i, next)
	}
	return d.asYard(t, r, h, i, next)
}

// setInteger stores the integer in a head, and reports whether t is an integer that can hold it.
func setInteger(t *typeinfo.Type, r mem.Ref, h binwire.Head) bool {
	if t.Kind != typeinfo.Int && t.Kind != typeinfo.Uint {
		return false
	}
	negative := -uint64(h.Kind) // It is all ones for a NegInt, whose N is the value with its bits flipped.
	fits := engine.FitsWithSign(t.Kind, uint8(t.Size), h.N^negative, negative)
	if fits {
		r.SetInteger(uint8(t.Size), h.N^negative)
	}
	return fits
}

// asYard is the part of byHead that is yard's own. It converts wherever the value survives.
// The value starts at i, and its head ends at next.
func (d *decoder) asYard(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	kind := t.Kind
	// Before 2013, MessagePack had one type for text and bytes.
	mayBeBytes := h.Kind == binwire.Bytes || h.Kind == binwire.Text && d.format == binwire.MsgPack
	switch {
	case kind == typeinfo.Custom:
		return d.custom(t, r, h, i, next)
	case kind == typeinfo.Interface:
		return d.dynamic(t, r, h, i)
	case h.IsNull():
		t.SetNull(r)
		return next
	case kind == typeinfo.Time && (h.CanBeTime() || h.Kind == binwire.Bytes):
		when, next, err := d.format.Time(d.data, h, next)
		*r.Time() = when
		return d.after(next, err)
	case h.IsNumber() && takesNumbers(t):
		return d.number(t, r, h, i, next)
	case h.IsTag(binwire.TagUUID) && kind == typeinfo.String:
		text, next := d.uuidText(next)
		r.SetText(text)
		return next
	case h.Kind == binwire.Tag && !h.IsNumber():
		return d.ignoringTag(t, r, h, i, next)
	case kind == typeinfo.Number:
		return d.throughJSON(t, r, i)
	case h.Kind == binwire.Array && (kind == typeinfo.Bytes || kind == typeinfo.Array):
		return d.list(t, r, h, next)
	case h.Kind == binwire.Text && kind == typeinfo.String:
		return d.string(r, h, next)
	case mayBeBytes && takesBytes(t):
		return d.bytes(t, r, h, i, next)
	case h.Kind == binwire.Bytes && t.ReadsBinary:
		return d.unmarshalBinary(t, r, h, i, next)
	case h.Kind == binwire.Bytes && kind == typeinfo.String:
		text, next := d.bytesAsText(t, h, i, next)
		r.SetText(d.slab.Text(text))
		return next
	}
	return d.mismatch(h, t.Go.String(), i)
}

// string decodes the contents of a string, whose head ends at i.
func (d *decoder) string(r mem.Ref, h binwire.Head, i int) int {
	text, next := d.text(h, i)
	r.SetText(text)
	return next
}

// content returns the bytes after a head that ends at i and the index after them, or nil and -1. They may be part of the input.
func (d *decoder) content(h binwire.Head, i int) ([]byte, int) {
	content, next, err := d.format.Content(d.data, h, i)
	return content, d.after(next, err)
}

// bytesAsText is content for a byte string that stands for text, as some encoders send it. It must be UTF-8.
func (d *decoder) bytesAsText(t *typeinfo.Type, h binwire.Head, i, next int) ([]byte, int) {
	content, next := d.content(h, next)
	if next >= 0 && !utf8.Valid(content) {
		cause := "cannot decode a byte string that is not UTF-8 into " + t.Go.String()
		return nil, d.Fail(fault.At(i, fault.New(d.format.String(), fault.ErrKind, cause, "keep binary data in a []byte")))
	}
	return content, next
}

// takesNumbers reports whether a number can be decoded into t.
func takesNumbers(t *typeinfo.Type) bool {
	isNumeric := t.Kind >= typeinfo.Int && t.Kind <= typeinfo.Float64
	return isNumeric || t.Kind == typeinfo.Number || t.TimeFormat.Counts()
}

// takesBytes reports whether a byte string can be decoded into t.
func takesBytes(t *typeinfo.Type) bool {
	if t.Kind == typeinfo.Array || t.Kind == typeinfo.Slice {
		return t.Elem.Plain.Kind == typeinfo.Uint && t.Elem.Size == 1
	}
	return t.Kind == typeinfo.Bytes
}

// text returns a copy of the string whose head ends at i and the index after it, or "" and -1.
func (d *decoder) text(h binwire.Head, i int) (string, int) {
	content, next, err := d.format.Content(d.data, h, i)
	if err != nil {
		return "", d.Fail(err)
	}
	if !d.slab.CanTake(len(content)) {
		return "", d.overspent(i)
	}
	return d.slab.Text(content), next
}

func (d *decoder) bytes(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	content, next, err := d.format.Content(d.data, h, next)
	switch {
	case err != nil:
		return d.Fail(err)
	case t.Kind != typeinfo.Array && !d.slab.Spend(uint64(len(content))):
		return d.overspent(i)
	case t.Kind != typeinfo.Array:
		r.SetBytes(bytes.Clone(content))
	case len(content) != t.Len && d.dialect.IsForeign():
		return d.unevenBytes(t, r, content, i, next)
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
