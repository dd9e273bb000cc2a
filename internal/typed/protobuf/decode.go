package protobuf

import (
	"bytes"
	"encoding"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"time"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/simd"
	wire "github.com/marshalyard/yard/internal/syntax/protobuf"
	"github.com/marshalyard/yard/internal/typed"
)

// A decoder's functions take the index of a value and the end of its message. They
// return the index after the value, or -1 after an error.
type decoder struct {
	*Engine
	data []byte
	typed.Window
	fault.Trail
	levels int
	// unpacked is set from a tag to its value, if that is one element of a list that could be packed.
	unpacked bool
}

// Unmarshal clears what v points at and decodes data into it.
func (x *Engine) Unmarshal(data []byte, v any) error {
	t, r := typed.Target(v)
	if t == nil {
		return typed.BadTarget(wire.Format, v)
	}
	if limit := x.options.Limits.Size(); len(data) > limit {
		return fault.TooLarge(wire.Format, limit)
	}
	for t = t.Elem; t.Kind == plan.Pointer; {
		t, r = t.Elem, t.Pointee(r)
	}
	m, err := messageOf(t)
	if err != nil {
		return err
	}
	// Zeros are not on the wire, so what the target held would pass for the message's.
	r.Clear(&t.Type)
	var d decoder
	d.Engine, d.data, d.levels = x, data, x.options.Limits.Depth()
	if d.fields(m, r, 0, len(data)) < 0 {
		return d.Err()
	}
	return typed.Validate(wire.Format, &x.options, v)
}

// fields decodes a message. It takes the common kinds itself, and leaves the rest to other.
func (d *decoder) fields(m *message, r mem.Ref, i, end int) int {
	in, start := mem.View(d.data), i
	var (
		seen   uint64
		arrays arrayFills
	)
	for i < end {
		var f *field
		if tag := in.At(i); tag < 0x80 && m.byTag[tag] != 0 {
			f, i = &m.fields[m.byTag[tag]-1], i+1
		} else if f, i = d.lookUp(m, i, end); i < 0 {
			return i
		} else if f == nil {
			continue
		}
		seen |= f.required

		if i < end {
			switch first := int(in.At(i)); f.op {
			case kindString:
				if from, to := i+1, i+1+first; first < 0x80 && to <= end &&
					(typed.IsShortASCII(in, from, first, len(d.data)) || simd.ValidUTF8(mem.String(d.data[from:to]))) {
					if !d.Covers(to) {
						d.Move(d.data, from, to)
					}
					r.Field(f.offset).SetText(mem.String(d.Cut(from, first)))
					i = to
					continue
				}
			case kindInt, kindUint:
				x, next := uint64(first), i+1
				if first >= 0x80 {
					if x, next = wire.ReadVarint(d.data, i); f.size < 8 || uint(next) > uint(end) {
						break
					}
				}
				r.Field(f.offset).SetInteger(f.size, x)
				i = next
				continue
			case kindFloat64:
				if i+8 <= end {
					r.Field(f.offset).SetFloat64(math.Float64frombits(in.Uint64(i)))
					i += 8
					continue
				}
			case kindBool:
				if first < 0x80 {
					r.Field(f.offset).SetBool(first != 0)
					i++
					continue
				}
			default:
			}
		}
		if i = d.other(f, r, i, end, &arrays); i < 0 {
			return f.within(&d.Trail)
		}
	}
	if seen != m.t.Required {
		return d.Fail(typed.Missing(wire.Format, m.t, seen).Near(start))
	}
	if arrays != nil {
		return d.checkArrays(arrays, start, end)
	}
	return end
}

// lookUp returns the field for the tag at i and the index of its value. For an
// unknown field it returns nil and the index after the value.
func (d *decoder) lookUp(m *message, i, end int) (*field, int) {
	number, wireType, next, err := wire.ReadTag(d.data[:end], i)
	if err != nil {
		return nil, d.Fail(err)
	}
	f := m.find(number)
	switch {
	case f != nil && (wireType == f.wire || f.packed && wireType == wire.Delimited):
		d.unpacked = f.packed && wireType == f.wire
		return f, next
	case f != nil:
		// Other implementations set such a field aside, which here would be a silent zero.
		d.Fail(fault.New(wire.Format, fault.ErrKind, fmt.Sprintf("cannot decode %v into %v", wireType, f.holder.Go),
			fmt.Sprintf("has the type of field %d changed?", number)).Near(i))
		return nil, f.within(&d.Trail)
	case d.options.DisallowUnknownFields:
		return nil, d.Fail(typed.Unknown(wire.Format, strconv.Itoa(number)).Near(i))
	}
	return nil, d.skip(next, end, number, wireType)
}

func (d *decoder) skip(i, end, number int, wireType wire.WireType) int {
	next, err := wire.Skip(d.data[:end], i, number, wireType, d.levels, d.options.Limits.Depth())
	if err != nil {
		return d.Fail(err)
	}
	return next
}

func (d *decoder) pastEnd(i int) int { return d.Fail(wire.Malformed(i, "a value runs past its end")) }

// delimited returns where the length-delimited value at i starts and ends, or -1 twice.
func (d *decoder) delimited(i, end int) (from, to int) {
	if i < end {
		if to = i + 1 + int(d.data[i]); d.data[i] < 0x80 && to <= end {
			return i + 1, to
		}
	}
	if from, to = wire.ReadLength(d.data[:end], i); from < 0 {
		d.pastEnd(i)
	}
	return from, to
}

func (d *decoder) other(f *field, r mem.Ref, i, end int, arrays *arrayFills) int {
	if f.source == nil || !f.source.Indirect {
		r = r.Field(f.offset)
	} else if place, ok := f.source.Reach(r); ok {
		r = place
	} else {
		return d.Fail(typed.Unreachable(wire.Format, f.source).Near(i))
	}
	switch f.shape {
	case pointer:
		r = f.holder.Pointee(r)
	case slice, array:
		return d.list(f, r, i, end, arrays)
	case mapping:
		return d.mapping(f, r, i, end)
	default:
	}
	return d.value(f, r, i, end)
}

// repeats reports whether f's tag is at i.
func (d *decoder) repeats(f *field, i, end int) bool {
	if i+int(f.tagLen) >= end {
		return false
	}
	for k := range int(f.tagLen) {
		if d.data[i+k] != byte(f.tag>>(8*k)) {
			return false
		}
	}
	return true
}

// count returns how many values a list has at i: those packed in data[i:end], or the
// run of records that starts there. Each is at least a byte that is really present.
func (d *decoder) count(f *field, i, end int, packed bool) (n int) {
	switch {
	case packed && f.wire == wire.Fixed64:
		return (end - i + 7) / 8
	case packed && f.wire == wire.Fixed32:
		return (end - i + 3) / 4
	case packed:
		for in := mem.View(d.data); i+8 <= end; i += 8 {
			n += bits.OnesCount64(^in.Uint64(i) & topBits)
		}
		for _, c := range d.data[i:end] {
			n += int(^c >> 7)
		}
		return n
	case f.packed:
		return 1
	}
	for n = 1; i < end; n++ {
		if length := int(d.data[i]); length < 0x80 {
			i += 1 + length
		} else if _, i = wire.ReadLength(d.data[:end], i); i < 0 {
			break
		}
		if !d.repeats(f, i, end) {
			break
		}
		i += int(f.tagLen)
	}
	return n
}

// arrayFills counts the elements that each fixed array of a message has been given.
type arrayFills map[*field]int

func (d *decoder) checkArrays(arrays arrayFills, start, end int) int {
	for f, n := range arrays {
		if n != f.holder.Len {
			d.wrongLength(f.holder, start)
			return f.within(&d.Trail)
		}
	}
	return end
}

func (d *decoder) wrongLength(t *plan.Type, i int) int {
	return d.Fail(fault.New(wire.Format, fault.ErrRange, "wrong length for "+t.Go.String(), "a slice takes any length").Near(i))
}

func (d *decoder) list(f *field, r mem.Ref, i, end int, arrays *arrayFills) int {
	packed := f.packed && !d.unpacked
	d.unpacked = false
	if packed {
		if i, end = d.delimited(i, end); i < 0 {
			return i
		}
	}
	t, count, first := f.holder, d.count(f, i, end, packed), 0
	if f.shape == slice {
		first = r.Len()
		r.Resize(&t.Type, &t.Elem.Type, first+count)
		r = r.Elements()
	} else {
		if *arrays == nil {
			*arrays = arrayFills{}
		}
		if first = (*arrays)[f]; first+count > t.Len {
			return d.wrongLength(t, i)
		}
		(*arrays)[f] += count
	}

	for k := first; k < first+count; k++ {
		p := r.Index(k, t.Elem.Size)
		switch {
		case packed && f.size == 8 && (f.kind == kindInt || f.kind == kindUint):
			x, next := wire.ReadVarint(d.data, i)
			if next < 0 {
				d.pastEnd(i)
			}
			p.SetInteger(8, x)
			i = next
		case packed && f.kind == kindFloat64 && i+8 <= end:
			p.SetFloat64(math.Float64frombits(mem.View(d.data).Uint64(i)))
			i += 8
		default:
			if k > first && !packed {
				i += int(f.tagLen)
			}
			if f.indirect {
				p = t.Elem.Pointee(p)
			}
			i = d.value(f, p, i, end)
		}
		if i < 0 {
			return d.Index(k)
		}
	}
	if packed && i != end {
		return d.pastEnd(i)
	}
	return i
}

// value decodes a value of any kind.
func (d *decoder) value(f *field, r mem.Ref, i, end int) int {
	switch in := mem.View(d.data); {
	case f.wire == wire.Varint:
		return d.varint(f, r, i, end)
	case f.wire == wire.Fixed64 && i+8 <= end:
		r.SetFloat64(math.Float64frombits(in.Uint64(i)))
		return i + 8
	case f.wire == wire.Fixed32 && i+4 <= end:
		r.SetFloat32(math.Float32frombits(in.Uint32(i)))
		return i + 4
	case f.wire != wire.Delimited:
		return d.pastEnd(i)
	}
	from, to := d.delimited(i, end)
	switch {
	case from < 0:
	case f.kind == kindMessage:
		if d.levels--; d.levels < 0 {
			return d.Fail(fault.TooDeep(wire.Format, d.options.Limits.Depth()).Near(i))
		}
		to = d.fields(f.message, r, from, to)
		d.levels++
	case f.kind == kindString:
		text, ok := d.text(from, to)
		if !ok {
			return -1
		}
		r.SetText(text)
	default:
		return d.rare(f, r, from, to)
	}
	return to
}

func (d *decoder) text(from, to int) (string, bool) {
	if !simd.ValidUTF8(mem.String(d.data[from:to])) {
		d.Fail(fault.InvalidUTF8(wire.Format, fault.ErrSyntax).Near(from))
		return "", false
	}
	return mem.String(d.Bytes(d.data, from, to)), true
}

func (d *decoder) varint(f *field, r mem.Ref, i, end int) int {
	x, next := wire.ReadVarint(d.data[:end], i)
	switch {
	case next < 0:
		return d.pastEnd(i)
	case f.kind == kindBool:
		r.SetBool(x != 0)
	case f.kind == kindCount:
		*f.t.Time(r) = f.t.TimeFormat.Time(int64(x))
	case typed.Fits(x, f.t.Kind, f.size):
		r.SetInteger(f.size, x)
	case f.kind == kindInt:
		return d.Fail(typed.DoesNotFit(wire.Format, strconv.FormatInt(int64(x), 10), f.t).Near(i))
	default:
		return d.Fail(typed.DoesNotFit(wire.Format, strconv.FormatUint(x, 10), f.t).Near(i))
	}
	return next
}

// rare decodes the contents of a length-delimited value that is no string or message.
func (d *decoder) rare(f *field, r mem.Ref, from, to int) int {
	switch content := d.data[from:to]; f.kind {
	case kindBytes:
		r.SetBytes(bytes.Clone(content))
	case kindByteArray:
		if len(content) != f.t.Len && len(content) > 0 {
			return d.wrongLength(f.t, from)
		}
		copy(r.ByteArray(f.t.Len), content)
	case kindText, kindTimeText:
		// A copy keeps a method that holds on to its text from aliasing the input.
		if err := f.t.Receiver(r).(encoding.TextUnmarshaler).UnmarshalText(bytes.Clone(content)); err != nil {
			return d.Fail(typed.MethodFailed(wire.Format, f.t.Go, "UnmarshalText", err).Near(from))
		}
	case kindJSON:
		return d.fromJSON(f, r, from, to)
	default:
		return d.secondsAndNanos(f, r, from, to)
	}
	return to
}

// eachField calls take for the fields of a built-in message whose number is at most
// last and whose wire type is as wanted, and skips the others.
func (d *decoder) eachField(i, end, last int, wanted func(int) wire.WireType, take func(number, i int) int) int {
	for i >= 0 && i < end {
		number, wireType, next, err := wire.ReadTag(d.data[:end], i)
		switch {
		case err != nil:
			return d.Fail(err)
		case number > last:
			i = d.skip(next, end, number, wireType)
		case wireType != wanted(number):
			return d.Fail(fault.New(wire.Format, fault.ErrKind, fmt.Sprintf("%v where %v should be", wireType, wanted(number)), "").Near(i))
		default:
			i = take(number, next)
		}
	}
	return i
}

func (d *decoder) fromJSON(f *field, r mem.Ref, start, end int) int {
	return d.eachField(start, end, 1, func(int) wire.WireType { return wire.Delimited }, func(_, i int) int {
		from, to := d.delimited(i, end)
		if from < 0 {
			return from
		}
		if err := d.json.Unmarshal(d.data[from:to], r.Pointer(&f.t.Type)); err != nil {
			return d.Fail(typed.Nested(wire.Format, err).Near(from))
		}
		return to
	})
}

func (d *decoder) secondsAndNanos(f *field, r mem.Ref, start, end int) int {
	var parts [3]int64
	if d.eachField(start, end, 2, func(int) wire.WireType { return wire.Varint }, func(number, i int) int {
		x, next := wire.ReadVarint(d.data[:end], i)
		if parts[number] = int64(x); next < 0 {
			return d.pastEnd(i)
		}
		return next
	}) < 0 {
		return -1
	}
	seconds, nanos := parts[1], parts[2]
	total := seconds*1e9 + nanos
	switch {
	case f.kind == kindTimestamp && seconds >= firstSecond && seconds <= lastSecond && nanos >= 0 && nanos < 1e9:
		*f.t.Time(r) = time.Unix(seconds, nanos).UTC()
	case f.kind == kindDuration && total/1e9 == seconds && total%1e9 == nanos:
		r.SetInteger(8, uint64(total))
	default:
		return d.Fail(typed.DoesNotFit(wire.Format, fmt.Sprintf("%d seconds and %d nanoseconds", seconds, nanos), f.t).Near(start))
	}
	return end
}
