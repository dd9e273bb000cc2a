package pbruntime

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/wire/pbwire"
)

// A scanner holds a message's bytes to the options. It reads input before protobuf-go does, and output after.
type scanner struct {
	data     []byte
	options  *codec.Options
	isOutput bool
	fault.Trail

	memory uint64 // It estimates what decoding the data allocates.
	// mayHaveExtensions says that a message with extension ranges has a field that it does not declare.
	mayHaveExtensions bool
}

// These are generous sizes in bytes, for the estimate of memory.
const (
	messageSize = 48 // It is a generated struct without its fields.
	fieldSize   = 24 // It is a field of such a struct, an element of a list, or the target of a pointer.
	numberSize  = 8
)

// scan checks the message from i to the end of the data.
func (s *scanner) scan(o *outline, i, levels int) *fault.Error {
	s.fields(o, i, len(s.data), 0, levels)
	err, _ := errors.AsType[*fault.Error](s.Err())
	if err != nil && s.isOutput {
		err.Offset = fault.NoOffset
	}
	return err
}

// fields checks a message up to end, or if group is not 0, up to the tag that ends the group of that number.
// It returns the index after the message, or -1 after an error.
func (s *scanner) fields(o *outline, i, end, group, levels int) int {
	for i >= 0 && (i < end || group != 0) {
		number, wire, next, err := pbwire.ReadTag(s.data[:end], i)
		if err != nil {
			return s.Fail(err)
		}
		if wire == pbwire.EndGroup && number == group {
			return next
		}
		s.memory += fieldSize
		f := o.fields[number]
		switch {
		case f != nil && f.accepts(wire):
			i = s.value(f, number, wire, next, end, levels)
			if i < 0 {
				s.Key(f.name)
			}
		case f != nil && !s.isOutput:
			cause := fmt.Sprintf("%v where %v should be", wire, f.wire)
			s.Fail(fault.At(i, fault.New(pbwire.Format, fault.ErrKind, cause, fmt.Sprintf("has the type of field %d changed?", number))))
			return s.Key(f.name)
		case s.options.DisallowUnknownFields && !s.isOutput:
			return s.Fail(fault.At(i, engine.Unknown(pbwire.Format, strconv.Itoa(number))))
		default:
			s.mayHaveExtensions = s.mayHaveExtensions || o.isExtendable
			i = s.skip(number, wire, next, end, levels)
		}
	}
	return i
}

func (s *scanner) skip(number int, wire pbwire.WireType, i, end, levels int) int {
	next, err := pbwire.Skip(s.data[:end], i, number, wire, levels, s.options.Limits.Depth())
	if err != nil {
		return s.Fail(err)
	}
	s.memory += uint64(next - i)
	return next
}

// value checks the value of a known field, which starts at i.
func (s *scanner) value(f *outlineField, number int, wire pbwire.WireType, i, end, levels int) int {
	from, to := i, end
	if wire == pbwire.Delimited {
		from, to = pbwire.ReadLength(s.data[:end], i)
		if from < 0 {
			return s.Fail(pbwire.Malformed(i, "a value runs past its end"))
		}
	}
	if f.message != nil {
		return s.nested(f, number, from, to, levels)
	}
	to = s.skip(number, wire, i, end, levels)
	if to < 0 {
		return to
	}
	if f.wire == pbwire.Varint && wire == pbwire.Delimited {
		s.memory += numberSize * uint64(to-from)
	}
	if f.isFloat && s.isOutput && s.options.NaN == codec.NaNError {
		return s.finite(f, from, to)
	}
	return to
}

func (s *scanner) nested(f *outlineField, number, from, to, levels int) int {
	if !f.isMap { // As in a plain struct, only a map's values count as a level.
		if levels == 0 {
			return s.Fail(fault.At(from, fault.TooDeep(pbwire.Format, s.options.Limits.Depth())))
		}
		levels--
	}
	s.memory += messageSize + fieldSize*uint64(len(f.message.fields))
	if f.wire != pbwire.StartGroup {
		number = 0
	}
	return s.fields(f.message, from, to, number, levels)
}

// finite returns to, unless one of the floats up to there is a NaN or an infinity.
func (s *scanner) finite(f *outlineField, i, to int) int {
	size := 8
	if f.wire == pbwire.Fixed32 {
		size = 4
	}
	for ; i+size <= to; i += size {
		x := float64(math.Float32frombits(binary.LittleEndian.Uint32(s.data[i:])))
		if size == 8 {
			x = math.Float64frombits(binary.LittleEndian.Uint64(s.data[i:]))
		}
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return s.Fail(engine.NotFinite(pbwire.Format, x))
		}
	}
	return to
}
