package pbengine

import (
	"bytes"
	"encoding"
	"fmt"
	"time"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// contents decodes the contents of a length-delimited value that is no string or message.
func (d *decoder) contents(f *field, r mem.Ref, from, to int) int {
	content := d.data[from:to]
	switch f.kind {
	case kindBytes:
		switch {
		case !d.slab.Spend(uint64(len(content))):
			return d.overspent(from)
		case len(content) > 0:
			r.SetBytes(bytes.Clone(content))
		case f.nilIsAbsent:
			r.SetBytes([]byte{})
		default:
			r.SetBytes(nil)
		}
	case kindByteArray:
		if len(content) != f.t.Len && len(content) > 0 {
			return d.wrongLength(f.t, from)
		}
		copy(r.ByteArray(f.t.Len), content)
	case kindText, kindTimeText:
		// A copy keeps a method that holds on to its text from aliasing the input.
		if err := f.t.Receiver(r).(encoding.TextUnmarshaler).UnmarshalText(d.slab.ForMethod(content)); err != nil {
			return d.Fail(fault.At(from, engine.MethodFailed(pbwire.Format, f.t.Go, "UnmarshalText", err)))
		}
	case kindGenerated:
		return d.nestedGenerated(f, r, from, to)
	case kindJSON:
		return d.fromJSON(f, r, from, to)
	default:
		return d.secondsAndNanos(f, r, from, to)
	}
	return to
}

// eachField calls take for the fields of a built-in message whose number is at most
// last and whose wire type is as wanted, and skips the others.
// take gets the index of a value, and returns the index after it or -1.
func (d *decoder) eachField(i, end, last int, wanted func(int) pbwire.WireType, take func(number, i int) int) int {
	for i >= 0 && i < end {
		number, wireType, next, err := pbwire.ReadTag(d.data[:end], i)
		switch {
		case err != nil:
			return d.Fail(err)
		case number > last:
			i = d.skip(next, end, number, wireType)
		case wireType != wanted(number):
			return d.Fail(fault.At(i, fault.New(pbwire.Format, fault.ErrKind, fmt.Sprintf("%v where %v should be", wireType, wanted(number)), "")))
		default:
			i = take(number, next)
		}
	}
	return i
}

// fromJSON decodes the message that encoder.throughJSON writes.
func (d *decoder) fromJSON(f *field, r mem.Ref, start, end int) int {
	// To Go 1.26 such a type has no methods, and so other bytes, which must not pass for unknown fields.
	hasOnlyNewMethods := f.t.Methods.HasAny(typeinfo.V2Methods) && !f.t.Methods.HasAny(typeinfo.JSONMethods&^typeinfo.V2Methods)
	if hasOnlyNewMethods && !holdsOnlyJSON(d.data[start:end]) {
		hint := "a build with Go 1.26 ignores that type's methods; decode the data into a copy of the type that has none"
		return d.Fail(fault.At(start, fault.New(pbwire.Format, fault.ErrKind, "the bytes of "+f.t.Go.String()+" are not its JSON", hint)))
	}
	return d.eachField(start, end, 1, func(int) pbwire.WireType { return pbwire.Delimited }, func(_, i int) int {
		from, to := d.delimited(i, end)
		if from < 0 {
			return from
		}
		if err := d.json.UnmarshalWithin(&d.slab.Budget, d.data[from:to], r.Pointer(&f.t.Type)); err != nil {
			return d.Fail(fault.At(from, engine.Nested(pbwire.Format, err)))
		}
		return to
	})
}

// holdsOnlyJSON reports whether a message is empty, or has nothing but the field json_text.
func holdsOnlyJSON(message []byte) bool {
	if len(message) == 0 {
		return true
	}
	length, next := pbwire.ReadVarint(message, 1)
	return message[0] == 1<<3|byte(pbwire.Delimited) && next > 0 && length == uint64(len(message)-next)
}

// secondsAndNanos decodes a google.protobuf.Timestamp or Duration.
func (d *decoder) secondsAndNanos(f *field, r mem.Ref, start, end int) int {
	var parts [3]int64 // They are indexed by field number.
	wanted := func(int) pbwire.WireType { return pbwire.Varint }
	after := d.eachField(start, end, 2, wanted, func(number, i int) int {
		x, next := pbwire.ReadVarint(d.data[:end], i)
		if next < 0 {
			return d.pastEnd(i)
		}
		parts[number] = int64(x)
		return next
	})
	if after < 0 {
		return after
	}
	seconds, nanos := parts[1], parts[2]
	total := seconds*1e9 + nanos
	isTimestamp := seconds >= firstSecond && seconds <= lastSecond && nanos >= 0 && nanos < 1e9
	switch {
	case f.kind == kindTimestamp && isTimestamp:
		*r.Time() = time.Unix(seconds, nanos).UTC()
	case f.kind == kindDuration && total/1e9 == seconds && total%1e9 == nanos:
		r.SetInteger(8, uint64(total))
	default:
		return d.Fail(fault.At(start, engine.DoesNotFit(pbwire.Format, fmt.Sprintf("%d seconds and %d nanoseconds", seconds, nanos), f.t)))
	}
	return end
}
