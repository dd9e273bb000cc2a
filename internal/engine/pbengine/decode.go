package pbengine

import (
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// A decoder's functions take the index of a value and the end of its message. They
// return the index after the value, or -1 after an error.
type decoder struct {
	*Engine
	root *message // It is the top-level message.
	data []byte
	// padded starts with the same bytes as data, and may have more that can be read ahead.
	padded []byte
	slab   *engine.Slab
	fault.Trail
	levels int // It is how much deeper messages may nest.
	// unpacked is set from a tag to its value, if that is one element of a list that could be packed.
	unpacked bool
	// metExtension says that the error is for a field that may be an extension, which protobuf-go can read.
	metExtension bool
}

// Unmarshal clears what v points at and decodes data into it.
func (x *Engine) Unmarshal(data []byte, v any) error {
	t, r := engine.Target(v)
	if t == nil {
		return engine.BadTarget(pbwire.Format, v)
	}
	if limit := x.options.Limits.Size(); len(data) > limit {
		return fault.TooLarge(pbwire.Format, limit)
	}
	for t = t.Elem; t.Kind == typeinfo.Pointer; t = t.Elem {
		if r.IsNil() {
			r.Point(mem.New(&t.Elem.Type))
		}
		r = r.Deref()
	}
	m, err := messageOf(t, x.numbering)
	if err == nil && t.Kind == typeinfo.Interface {
		err = refuseTopInterface(t, r)
	}
	if err != nil {
		return err
	}
	// Zeros are not on the wire, so what the target held would pass for the message's.
	if m.runtime == nil {
		r.Clear(&t.Type)
	} else {
		m.clear(r)
	}
	var d decoder
	d.Engine, d.root, d.data, d.levels = x, m, data, x.options.Limits.Depth()
	d.slab = engine.GetSlab(x.options.OwnMemory)
	d.slab.Budget = engine.NewBudget(x.options.Limits.Memory(len(data)))
	d.padded = d.slab.Padded(data)
	var end int
	if m.runtime == nil {
		end = d.fields(m, r, 0, len(data))
	} else {
		end = d.generated(m, r, 0, len(data), true)
	}
	budget := d.slab.Budget
	d.slab.Release()
	if end < 0 || budget.IsOverspent() {
		return budget.Verdict(pbwire.Format, d.Err())
	}
	return engine.Validate(pbwire.Format, &x.options, v)
}

// fields decodes the fields from i to end into the message at r.
func (d *decoder) fields(m *message, r mem.Ref, i, end int) int {
	var (
		seen   uint64 // It has the bits of the required fields so far.
		arrays arrayFills
		f      *field
	)
	start := i
	for {
		f, i = d.scalars(m, r, i, end)
		if i >= end {
			break
		}
		if f != nil {
			// A tag that scalars knows has one byte, or two if the first has its top bit set.
			i += 1 + int(d.data[i]>>7)
		} else {
			f, i = d.lookUp(m, r, i, end)
			if i < 0 {
				return i
			}
			if f == nil {
				continue
			}
		}
		seen |= f.required
		switch f.op {
		case kindString:
			i = d.string(r.Field(f.offset), i, end)
		case kindMessage:
			i = d.nested(f.message, r.Field(f.offset), i, end)
		case kindShaped:
			i = d.shaped(f, r, i, end, &arrays)
		default:
			i = d.value(f, r.Field(f.offset), i, end)
		}
		if i < 0 {
			return f.within(&d.Trail)
		}
	}
	if seen != m.required {
		return d.Fail(fault.At(start, m.missing(seen)))
	}
	if arrays != nil {
		return d.checkArrays(arrays, start, end)
	}
	return end
}

// lookUp returns the field for the tag at i and the index of its value. For an
// unknown field it returns nil and the index after the value. After an error the index is -1.
func (d *decoder) lookUp(m *message, r mem.Ref, i, end int) (*field, int) {
	number, wireType, next, err := pbwire.ReadTag(d.data[:end], i)
	if err != nil {
		return nil, d.Fail(err)
	}
	f := m.find(number)
	switch {
	case f != nil && wireType == pbwire.Delimited && d.holdsStoredEnum(f, next, end):
		return f.asJSON, next
	case f != nil && f.accepts(wireType):
		d.unpacked = f.packed && wireType == f.wire
		return f, next
	case f != nil:
		// Other implementations set such a field aside, which here would be a silent zero.
		d.Fail(fault.At(i, fault.New(pbwire.Format, fault.ErrKind, fmt.Sprintf("cannot decode %v into %v", wireType, f.holder.Go),
			fmt.Sprintf("has the type of field %d changed?", number))))
		return nil, f.within(&d.Trail)
	case d.options.DisallowUnknownFields:
		return nil, d.Fail(fault.At(i, engine.Unknown(pbwire.Format, strconv.Itoa(number))))
	}
	after := d.skip(next, end, number, wireType)
	switch {
	case after < 0:
	case m.unknown != nil:
		after = d.keepInField(m, r, i, after)
	case m.generated != nil:
		after = d.keepUnknown(m, r, i, after, end)
	}
	return nil, after
}

func (d *decoder) skip(i, end, number int, wireType pbwire.WireType) int {
	next, err := pbwire.Skip(d.data[:end], i, number, wireType, d.levels, d.options.Limits.Depth())
	if err != nil {
		return d.Fail(err)
	}
	return next
}

func (d *decoder) overspent(i int) int { return d.Fail(fault.At(i, d.slab.Refusal(pbwire.Format))) }

func (d *decoder) pastEnd(i int) int { return d.Fail(pbwire.Malformed(i, "a value runs past its end")) }

// delimited returns where the length-delimited value at i starts and ends, or -1 twice.
func (d *decoder) delimited(i, end int) (from, to int) {
	from, to = shortLength(d.data, i, end)
	if to <= end {
		return from, to
	}
	if from, to = pbwire.ReadLength(d.data[:end], i); from < 0 {
		d.pastEnd(i)
	}
	return from, to
}

// shortLength is delimited for a length of one or two bytes, with no call and no
// branch between them. For any other, to is past the end.
func shortLength(data []byte, i, end int) (from, to int) {
	if i+2 > end {
		return i, end + 1
	}
	first := int(data[i])
	second := int(data[i+1]) & -(first >> 7) // It is zero if the length has one byte.
	from = i + 1 + first>>7
	// If the second byte has its top bit set too, the last term makes the end too large.
	return from, (from + first&0x7F + second<<7) | second>>7*math.MaxInt
}

// shaped decodes a field that is not one plain value: a pointer, a list, a map, or a field behind
// an embedded pointer. r is the place of the message.
func (d *decoder) shaped(f *field, r mem.Ref, i, end int, arrays *arrayFills) int {
	if f.source == nil || !f.source.Indirect {
		r = r.Field(f.offset)
	} else {
		if !d.slab.SpendOnEmbedded(f.source, r) {
			return d.overspent(i)
		}
		place, ok := f.source.Reach(r)
		if !ok {
			return d.Fail(fault.At(i, engine.Unreachable(pbwire.Format, f.source)))
		}
		r = place
	}
	switch f.shape {
	case pointer:
		if f.kind == kindString {
			text, next := d.text(i, end)
			d.slab.SetTextThrough(f.holder.Elem, r, text)
			return next
		}
		if !d.slab.SpendOnPointee(f.holder.Elem, r) {
			return d.overspent(i)
		}
		r = d.slab.Pointee(f.holder.Elem, r)
	case slice, array:
		return d.list(f, r, i, end, arrays)
	case mapping:
		return d.mapping(f, r, i, end)
	default:
	}
	return d.value(f, r, i, end)
}

// value decodes a value of any kind.
func (d *decoder) value(f *field, r mem.Ref, i, end int) int {
	in := mem.View(d.data)
	switch {
	case f.wire == pbwire.Varint:
		return d.varint(f, r, i, end)
	case f.kind == kindFixed:
		return d.fixed(f, r, i, end)
	case f.wire == pbwire.Fixed64 && i+8 <= end:
		r.SetFloat64(math.Float64frombits(in.Uint64(i)))
		return i + 8
	case f.wire == pbwire.Fixed32 && i+4 <= end:
		r.SetFloat32(math.Float32frombits(in.Uint32(i)))
		return i + 4
	case f.wire != pbwire.Delimited:
		return d.pastEnd(i)
	case f.kind == kindMessage:
		return d.nested(f.message, r, i, end)
	case f.kind == kindString:
		return d.string(r, i, end)
	}
	from, to := d.delimited(i, end)
	if from < 0 {
		return from
	}
	return d.contents(f, r, from, to)
}

// nested decodes a message that starts with its length.
func (d *decoder) nested(m *message, r mem.Ref, i, end int) int {
	from, to := shortLength(d.data, i, end)
	if to > end {
		if from, to = d.delimited(i, end); from < 0 {
			return from
		}
	}
	if d.levels == 0 {
		return d.Fail(fault.At(i, fault.TooDeep(pbwire.Format, d.options.Limits.Depth())))
	}
	// Most small messages have nothing but scalars.
	if m.required == 0 {
		_, from = d.scalars(m, r, from, to)
		if from == to {
			return to
		}
	}
	d.levels--
	to = d.fields(m, r, from, to)
	d.levels++
	return to
}

func (d *decoder) string(r mem.Ref, i, end int) int {
	if next := d.vectorString(r, i, end); next >= 0 {
		return next
	}
	text, next := d.text(i, end)
	r.SetText(text)
	return next
}

// text returns a copy of the string at i and the index after it, or "" and -1.
func (d *decoder) text(i, end int) (string, int) {
	from, to := shortLength(d.data, i, end)
	if to > end {
		if from, to = d.delimited(i, end); from < 0 {
			return "", from
		}
	}
	text, valid := d.slab.CheckedText(d.data[from:to])
	if !valid {
		return "", d.Fail(fault.At(from, d.root.invalidUTF8(fault.ErrSyntax)))
	}
	if d.slab.IsOverspent() {
		return "", d.overspent(i)
	}
	return text, to
}

func (d *decoder) varint(f *field, r mem.Ref, i, end int) int {
	x, next := pbwire.ReadVarint(d.data[:end], i)
	switch {
	case next < 0:
		return d.pastEnd(i)
	case f.kind == kindBool:
		r.SetBool(x != 0)
	case f.kind == kindCount:
		*r.Time() = f.t.TimeFormat.Time(int64(x))
	case f.kind == kindZigzag:
		return d.setInteger(f, r, unzigzag(x), i, next)
	case engine.Fits(x, f.t.Kind, f.size):
		r.SetInteger(f.size, x)
	case x>>32 == 0 && isInt32(f.t) && engine.Fits(uint64(int32(x)), f.t.Kind, f.size):
		// Some encoders write a negative int32 as its 32 bits, and not extended to 64.
		r.SetInteger(f.size, uint64(int32(x)))
	default:
		return d.doesNotFit(f, x, i)
	}
	return next
}

// setInteger stores the integer x, which lay from i to next. It returns next, or -1 if the field cannot hold x.
func (d *decoder) setInteger(f *field, r mem.Ref, x uint64, i, next int) int {
	if !engine.Fits(x, f.t.Kind, f.size) {
		return d.doesNotFit(f, x, i)
	}
	r.SetInteger(f.size, x)
	return next
}

func (d *decoder) doesNotFit(f *field, x uint64, i int) int {
	number := strconv.FormatUint(x, 10)
	if f.t.Kind == typeinfo.Int {
		number = strconv.FormatInt(int64(x), 10)
	}
	return d.Fail(fault.At(i, engine.DoesNotFit(pbwire.Format, number, f.t)))
}

// isInt32 reports whether t travels as Protobuf's int32. An int travels as an int64 on every processor.
func isInt32(t *typeinfo.Type) bool {
	kind := t.Go.Kind()
	return kind == reflect.Int8 || kind == reflect.Int16 || kind == reflect.Int32
}
