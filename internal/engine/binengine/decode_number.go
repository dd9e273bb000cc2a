package binengine

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/binwire"
)

// number decodes between kinds of number wherever the value survives. Only a float32
// is rounded to, as in JSON, since most languages cannot write one.
// The number starts at i, and its head ends at next.
func (d *decoder) number(t *typeinfo.Type, r mem.Ref, h binwire.Head, i, next int) int {
	isFloat, x := h.Kind == binwire.Float, math.Float64frombits(h.N)
	if isFloat && t.Kind == typeinfo.Float32 && !overflowsFloat32(x) {
		r.SetFloat32(float32(x))
		return next
	}
	// Every other conversion goes through the number's decimal text.
	var room [32]byte
	text, next, err := d.format.AppendNumeral(room[:0], d.data, h, next)
	if err != nil {
		return d.Fail(err)
	}
	wantsInteger := t.Kind == typeinfo.Int || t.Kind == typeinfo.Uint || t.Kind == typeinfo.Time
	if wantsInteger && !h.IsInteger() {
		text = wholeDigits(text, h)
	}
	if !setNumber(t, r, h, text) {
		return d.Fail(fault.At(i, engine.DoesNotFit(d.format.String(), string(text), t)))
	}
	return next
}

// wholeDigits returns a number's text without a point or an exponent, if it is a whole number of
// up to about 64 bits. It returns any other as it is. h is the number's head.
func wholeDigits(text []byte, h binwire.Head) []byte {
	if h.Kind == binwire.Float {
		x := math.Float64frombits(h.N)
		if x != math.Trunc(x) || math.Abs(x) >= 1<<64 {
			return text
		}
		return strconv.AppendFloat(text[:0], x+0, 'f', 0, 64) // Adding zero turns -0 into 0.
	}
	// The bounds keep a small input from asking for a huge power of ten.
	const longestText, largestExponent = 400, 400
	_, exponent, _ := strings.Cut(strings.ToLower(string(text)), "e")
	power, err := strconv.Atoi(cmp.Or(exponent, "0"))
	if len(text) > longestText || err != nil || power > largestExponent || power < -largestExponent {
		return text
	}
	exact, ok := new(big.Rat).SetString(string(text))
	if !ok || !exact.IsInt() || exact.Num().BitLen() > 64 {
		return text
	}
	return exact.Num().Append(text[:0], 10)
}

func overflowsFloat32(x float64) bool { return math.IsInf(float64(float32(x)), 0) != math.IsInf(x, 0) }

// setNumber stores the number that has a head and a text, and reports whether t can hold it.
func setNumber(t *typeinfo.Type, r mem.Ref, h binwire.Head, text []byte) bool {
	switch t.Kind {
	case typeinfo.Number:
		r.SetText(string(text))
		x := math.Float64frombits(h.N)
		return h.Kind != binwire.Float || x-x == 0
	case typeinfo.Int, typeinfo.Uint:
		return t.SetNumber(r, mem.String(text)) == nil
	case typeinfo.Time:
		n, err := strconv.ParseInt(mem.String(text), 10, 64)
		if err == nil {
			*r.Time() = t.TimeFormat.Time(n)
		}
		return err == nil
	default:
		return setFloat(r, uint8(t.Size), mem.String(text), h.IsInteger() || h.IsBignum())
	}
}

// setFloat is setNumber for a float of size bytes. It refuses an integer that the float would round.
func setFloat(r mem.Ref, size uint8, text string, isInteger bool) bool {
	x, err := strconv.ParseFloat(text, 8*int(size))
	if err != nil || isInteger && strconv.FormatFloat(x, 'f', 0, 64) != text {
		return false
	}
	if size == 4 {
		r.SetFloat32(float32(x))
	} else {
		r.SetFloat64(x)
	}
	return true
}
