package jsonengine

import (
	"encoding/base64"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/base/rfc3339"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// longestInline is the length past which the runtime's copy repays its call.
const longestInline = 128

// text returns a copy of a string's value.
func (d *decoder) text(i int) string {
	e := d.Tape[i]
	if e.Tag() != tape.String || d.badUTF8 {
		return d.unescaped(i)
	}
	from, size := e.Offset(), e.Size()
	if size <= longestInline && d.slab.CanCopy(size, from+size, len(d.Text)) {
		return mem.String(d.slab.Copy(mem.View(d.Text), from, size))
	}
	return d.slab.Text(d.Text[from : from+size])
}

// unescaped is text for a string that has escapes, or may have invalid UTF-8.
func (d *decoder) unescaped(i int) string {
	raw := d.raw(i)
	raw = raw[1 : len(raw)-1]
	if !d.slab.CanTake(len(raw)) {
		d.overspent(i)
		return ""
	}
	if d.badUTF8 {
		d.slab.Spend(uint64(len(raw)))
		return string(jsonwire.AppendUnescaped(nil, jsonwire.AppendRepaired(nil, raw)))
	}
	room := d.slab.Take(len(raw))
	value := room[:jsonwire.Unescape(room, raw)]
	if d.slab.IsWasteful(len(room), len(value)) {
		return string(value)
	}
	return mem.String(value)
}

// borrow is text for a caller that does not keep the result.
func (d *decoder) borrow(i int) string {
	if e := d.Tape[i]; e.Tag() == tape.String && !d.badUTF8 {
		return mem.String(mem.Slice(d.Text, uint64(e.Offset()), uint64(e.Size())))
	}
	return d.unescaped(i)
}

// fastNumber decodes a number into a float64, or into an integer that holds it, and reports whether it could.
func (d *decoder) fastNumber(t *typeinfo.Type, r mem.Ref, e tape.Entry) bool {
	switch {
	case t.Kind == typeinfo.Float64:
		x, ok := d.Float(e)
		if ok {
			r.SetFloat64(x)
		}
		return ok
	case e.Tag() != tape.ShortNumber || t.Kind != typeinfo.Int && t.Kind != typeinfo.Uint:
		return false
	}
	magnitude, sign, ok := d.Integer(e)
	x := (magnitude ^ -uint64(sign)) + uint64(sign) // This negates without a branch if sign is 1.
	if !ok || !engine.FitsWithSign(t.Kind, uint8(t.Size), x, -uint64(sign)) {
		return false
	}
	r.SetInteger(uint8(t.Size), x)
	return true
}

func (d *decoder) string(t *typeinfo.Type, r mem.Ref, i int) {
	switch {
	case t.Kind == typeinfo.String:
		r.SetText(d.text(i))
	case t.Kind == typeinfo.Bytes || t.Kind == typeinfo.Slice && t.Elem.Go.Kind() == reflect.Uint8:
		d.base64(t, r, i)
	default:
		d.mismatch(t.Go, i)
	}
}

func (d *decoder) base64(t *typeinfo.Type, r mem.Ref, i int) {
	if !d.slab.Spend(uint64(base64.StdEncoding.DecodedLen(len(d.raw(i))))) {
		d.overspent(i)
		return
	}
	room := []byte{}
	if release.V2 && d.options.Dialect == typeinfo.Standard && !r.IsNil() {
		room = r.Bytes()[:0] // Go 1.27 writes over the old bytes. codec/json has never done so.
	}
	decoded, err := base64.StdEncoding.AppendDecode(room, mem.FromString(d.borrow(i)))
	if err != nil {
		d.badBase64(t, i, err)
		return
	}
	r.SetBytes(decoded)
}

// jsonNumber decodes any value but null into a json.Number.
func (d *decoder) jsonNumber(r mem.Ref, i int) int {
	switch e := d.Tape[i]; {
	case isNumber(e):
		r.SetText(d.slab.Text(d.raw(i)))
	case isString(e) && jsonwire.IsNumber(d.borrow(i)):
		r.SetText(d.text(i))
	default:
		return d.notANumber(i)
	}
	return d.skip(i)
}

// number decodes text, which is the value at i or was quoted inside it.
func (d *decoder) number(t *typeinfo.Type, r mem.Ref, i int, text string) {
	if t.Kind < typeinfo.Int || t.Kind > typeinfo.Float64 {
		d.mismatch(t.Go, i)
		return
	}
	if t.Kind == typeinfo.Float32 && d.fastFloat32(r, d.Tape[i]) {
		return
	}
	if err := t.SetNumber(r, text); err != nil {
		d.doesNotFit(t.Go, i, text)
	}
}

// fastFloat32 decodes a number by way of a float64, and reports whether that is exact.
// Rounding twice gives another float32 only if the first step lands on a tie of the second.
func (d *decoder) fastFloat32(r mem.Ref, e tape.Entry) bool {
	if !isNumber(e) {
		return false
	}
	const dropped, tie = 1<<29 - 1, 1 << 28
	x, _ := d.Float(e)
	isExact := math.Abs(x) > 1e-37 && math.Abs(x) < 1e38 && math.Float64bits(x)&dropped != tie
	if isExact {
		r.SetFloat32(float32(x))
	}
	return isExact
}

func (d *decoder) time(t *typeinfo.Type, r mem.Ref, i int) int {
	raw := d.raw(i)
	if t.TimeFormat.Counts() {
		count, err := strconv.ParseInt(mem.String(raw), 10, 64)
		if err != nil {
			d.mismatch(t.Go, i)
		} else {
			*r.Time() = t.TimeFormat.Time(count)
		}
		return d.skip(i)
	}
	if d.Tape[i].Tag() == tape.String {
		if when, ok := rfc3339.ParseUTC(raw[1 : len(raw)-1]); ok {
			*r.Time() = when
			return i + 1
		}
	}
	switch {
	case !release.V2:
		if err := r.Time().UnmarshalJSON(raw); err != nil {
			return d.methodFailed(t, "UnmarshalJSON", err, i)
		}
	case !isString(d.Tape[i]):
		d.mismatch(t.Go, i)
	default:
		// Go 1.27 undoes the string's escapes, and keeps the old time after an error.
		var when time.Time
		if err := when.UnmarshalText(mem.FromString(d.borrow(i))); err != nil {
			return d.methodFailed(t, "UnmarshalText", err, i)
		}
		*r.Time() = when
	}
	return d.skip(i)
}
