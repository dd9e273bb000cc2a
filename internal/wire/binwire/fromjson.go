package binwire

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/marshalyard/yard/internal/base/decimal"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// AppendTape appends the value at a tape index of a parsed JSON document. The tape
// has each container's count before its children, as both formats do, so one pass
// with no stack serves. An error has its offset and path in the document.
//
// It may write to dst's spare capacity beyond what it returns.
func (f Format) AppendTape(dst []byte, d *jsonwire.Document, at int, care Care) ([]byte, *fault.Error) {
	// slack covers a head and two 16-byte stores.
	const slack = 48
	entries, in := d.Tape[:at+1], mem.View(d.Text)
	if d.Tape[at].Wide() {
		entries = d.Tape[:at+d.Tape[at].Size()]
	}
	shortText, shortLimit := f.ShortText()
	buffer, n := dst[:cap(dst)], len(dst)
	for i := at; i < len(entries); i++ {
		e := entries[i]
		if n+slack > len(buffer) {
			buffer = grown(buffer, n, slack)
		}
		out := mem.View(buffer)
		switch e.Tag() {
		case tape.String:
			start, size := e.Offset(), e.Size()
			if size < shortLimit && start+32 <= len(d.Text) {
				out.Put(n, shortText+byte(size))
				out.Put16(n+1, in.Sixteen(start))
				out.Put16(n+17, in.Sixteen(start+16))
				n += 1 + size
				continue
			}
			n = f.PutHead(out, n, Text, uint64(size))
			if n+size > len(buffer) {
				buffer = grown(buffer, n, size)
			}
			n += copy(buffer[n:], d.Text[start:start+size])
			continue
		case tape.Array, tape.Object:
			i++
			n = f.PutHead(out, n, Array+Kind(e.Tag()-tape.Array), uint64(tape.Detail(entries[i]).Count()))
			continue
		case tape.Null:
			out.Put(n, f.Null())
			n++
			continue
		case tape.Bool:
			// The entry's size tells the two words apart, and true is one more than false.
			out.Put(n, f.False()+byte(len("false")-1-e.Size()))
			n++
			continue
		case tape.ShortNumber:
			length, fraction, sign := e.Shape()
			if fraction == 0 {
				if magnitude, _, _ := d.Integer(e); sign == 0 || magnitude-1 <= math.MaxInt64 {
					n = f.PutHead(out, n, Kind(sign), magnitude-uint64(sign))
					continue
				}
			} else if care < Digits {
				x, _ := d.Float(e)
				hasFewDigits := length-sign <= safeDigits+1 // The length counts the point.
				if hasFewDigits || roundsTo(d, e, x) {
					out.Put(n, f.Float64())
					out.PutUint64(n+1, bits.ReverseBytes64(math.Float64bits(x)))
					n += 9
					continue
				}
			}
		default:
		}

		// What is left is a string with escapes, or a number that needs more care.
		var err *fault.Error
		if e.Tag() == tape.Escaped {
			dst, err = f.AppendEscaped(buffer[:n], d.Text[e.Offset()+1:tape.Detail(entries[i+1]).End()-1])
			i += tape.EscapedLen - 1
		} else if x, ok := plainFloat(d, e); ok && care < Digits {
			dst = f.AppendFloat64(buffer[:n], x)
		} else {
			dst, err = f.AppendNumber(buffer[:n], d.Text[e.Offset():e.End()], care)
		}
		if err != nil {
			err.Offset, err.Path = int64(d.Lead+e.Offset()), jsonwire.PathAt(d.Text, e.Offset())
			return nil, err
		}
		buffer, n = dst[:cap(dst)], len(dst)
	}
	return buffer[:n], nil
}

func grown(buffer []byte, n, more int) []byte {
	buffer = slices.Grow(buffer[:n], max(more, n/2))
	return buffer[:cap(buffer)]
}

// roundsTo is the part of AsFloat that a long ShortNumber with a point commonly
// needs: whether x, scaled to an integer, is within half a unit of its digits.
func roundsTo(d *jsonwire.Document, e tape.Entry, x float64) bool {
	length, fraction, sign := e.Shape()
	if e.Offset() < decimal.Lead || length-sign > tape.ShortDigits {
		return false
	}
	in, end, scale := mem.View(d.Text), e.Offset()+length, math.Pow10(fraction)
	digits := decimal.Digits(in, end-fraction-1, length-sign-fraction-1)*uint64(scale) + decimal.Digits(in, end, fraction)
	// The conversion keeps the product from being fused, and FMA gives what rounding it has lost.
	product := float64(math.Abs(x) * scale)
	lost, whole := math.FMA(math.Abs(x), scale, -product), math.Floor(product)
	return math.Abs(float64(int64(digits)-int64(whole))-(product-whole)-lost) < 0.499
}

// plainFloat is the part of AppendNumber that needs no allocation: a float with an
// exponent or with leading zeros, in its shortest form or with few digits.
func plainFloat(d *jsonwire.Document, e tape.Entry) (float64, bool) {
	text := d.Text[e.Offset():e.End()]
	x, ok := d.Float(e)
	if !ok || math.Abs(x) < 0x1p-1022 || !bytes.ContainsAny(text, ".eE") {
		return 0, false
	}
	var room [32]byte
	return x, len(text) <= safeDigits || bytes.Equal(jsonwire.AppendFloat(room[:0], x, 64), text)
}

// AppendEscaped appends the value of a checked JSON string, given without its quotes.
func (f Format) AppendEscaped(dst, text []byte) ([]byte, *fault.Error) {
	// Unescape past the place of the head, whose size is not known yet.
	start := len(dst)
	dst = slices.Grow(dst, HeadRoom+len(text))
	value := dst[start+HeadRoom : start+HeadRoom+len(text)]
	value = value[:jsonwire.Unescape(value, text)]
	if bytes.Contains(value, []byte("\uFFFD")) && jsonwire.HasLoneSurrogate(text) {
		return dst, fault.New(f.String(), fault.ErrUnsupported, "half of a surrogate pair", "UTF-8 cannot hold it; mend the \\u escape")
	}
	return append(f.AppendHead(dst, Text, uint64(len(value))), value...), nil
}
