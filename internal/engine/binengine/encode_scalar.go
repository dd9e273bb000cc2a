package binengine

import (
	"math"
	"math/bits"

	"github.com/marshalyard/yard/codec"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
	"github.com/marshalyard/yard/internal/wire/simd"
)

// The caller of a put function must have reserved binwire.HeadRoom bytes. The other functions reserve their own room.

func (e *encoder) putInt(out mem.Bytes, n int, x int64) int {
	kind, magnitude := binwire.Integer(x)
	return e.format.PutHead(out, n, kind, magnitude)
}

func (e *encoder) putBool(out mem.Bytes, n int, b bool) int {
	c := e.falseByte
	if b {
		c++
	}
	out.Put(n, c)
	return n + 1
}

func putFloat(out mem.Bytes, n int, first byte, f float64) int {
	out.Put(n, first)
	out.PutUint64(n+1, bits.ReverseBytes64(math.Float64bits(f)))
	return n + 9
}

func (e *encoder) head(n int, kind binwire.Kind, x uint64) int {
	return e.format.PutHead(e.Room(n, 0), n, kind, x)
}

func (e *encoder) null(n int) int {
	e.Room(n, 0).Put(n, e.format.Null())
	return n + 1
}

// text writes a string, and in CBOR refuses one that is not UTF-8.
// Its copies may write past the string's end, into the room that Reserve adds.
func (e *encoder) text(s string, n int) int {
	if uint64(len(s)) > binwire.MaxLength {
		return e.tooLong()
	}
	e.Reserve(n + len(s))
	out := mem.View(e.Buffer)
	if len(s) <= 16 {
		allBytes := engine.PutShort(out, n+1, s)
		if allBytes&e.nonASCII == 0 {
			out.Put(n, e.shortText+byte(len(s)))
			return n + 1 + len(s)
		}
	}
	if len(s) <= math.MaxUint8 {
		first, size := e.longText, 2
		if len(s) < e.textLimit {
			first, size = e.shortText+byte(len(s)), 1
		}
		out.Put(n, first)
		out.Put(n+1, byte(len(s))) // After a head of one byte, the contents overwrite this.
		n += size
	} else {
		n = e.format.PutHead(out, n, binwire.Text, uint64(len(s)))
	}
	if e.nonASCII == 0 {
		copy(e.Buffer[n:], s)
	} else if !simd.CopyText(e.Buffer, n, s) {
		return e.Fail(fault.InvalidUTF8(e.format.String(), fault.ErrUnsupported))
	}
	return n + len(s)
}

func (e *encoder) byteSlice(r mem.Ref, n int) int {
	if r.IsNil() {
		return e.null(n)
	}
	return e.bytes(r.Bytes(), n)
}

func (e *encoder) bytes(b []byte, n int) int {
	if uint64(len(b)) > binwire.MaxLength {
		return e.tooLong()
	}
	return e.Keep(e.format.AppendBytes(e.Buffer[:n], b))
}

// float writes a float of size bits.
func (e *encoder) float(f float64, size, n int) int {
	isFinite := f-f == 0
	switch {
	case !isFinite && e.options.NaN == codec.NaNNull:
		return e.null(n)
	case !isFinite && e.options.NaN == codec.NaNError:
		return e.Fail(engine.NotFinite(e.format.String(), f))
	case e.form == program.SortedCBOR || !isFinite && e.dialect == typeinfo.Fxamacker:
		return e.Keep(binwire.AppendShortestFloat(e.Buffer[:n], f))
	case size == 32:
		return e.Keep(e.format.AppendFloat32(e.Buffer[:n], float32(f)))
	}
	return putFloat(e.Room(n, 0), n, e.double, f)
}

func (e *encoder) time(t *typeinfo.Type, r mem.Ref, n int) int {
	if e.dialect == typeinfo.Fxamacker {
		return e.fxamackerTime(r, n)
	}
	if !t.TimeFormat.Counts() {
		return e.KeepOrFail(e.format.AppendTime(e.Buffer[:n], *r.Time(), t.TimeFormat == typeinfo.RFC3339))
	}
	count, err := engine.Count(e.format.String(), t, *r.Time())
	return e.KeepOrFail(e.format.AppendInt(e.Buffer[:n], count), err)
}
