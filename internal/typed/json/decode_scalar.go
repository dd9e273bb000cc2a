package json

import (
	"encoding/base64"
	"math"
	"reflect"
	"strconv"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/rfc3339"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/tape"
	"github.com/marshalyard/yard/internal/typed"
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
	if d.badUTF8 {
		return string(json.AppendUnescaped(nil, json.AppendRepaired(nil, raw)))
	}
	room := d.slab.Take(len(raw))
	value := room[:json.Unescape(room, raw)]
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

// ordinaryNumber decodes a number into a float64, or into an integer that holds it, and reports whether it could.
func (d *decoder) ordinaryNumber(t *plan.Type, r mem.Ref, e tape.Entry) bool {
	switch {
	case t.Kind == plan.Float64:
		x, ok := d.Float(e)
		if ok {
			r.SetFloat64(x)
		}
		return ok
	case e.Tag() != tape.ShortNumber || t.Kind != plan.Int && t.Kind != plan.Uint:
		return false
	}
	magnitude, sign, ok := d.Integer(e)
	x := (magnitude ^ -uint64(sign)) + uint64(sign)
	if !ok || !typed.Holds(t.Kind, uint8(t.Size), x, -uint64(sign)) {
		return false
	}
	r.SetInteger(uint8(t.Size), x)
	return true
}

func (d *decoder) string(t *plan.Type, r mem.Ref, i int) {
	switch {
	case t.Kind == plan.String:
		r.SetText(d.text(i))
	case t.Kind == plan.Number:
		if text := d.text(i); json.IsNumber(text) {
			r.SetText(text)
		} else {
			d.stop(i, fault.New(json.Format, fault.ErrKind, "invalid number literal "+fault.Excerpt(string(d.raw(i))), "expected a number"))
		}
	case t.Kind == plan.Bytes || t.Kind == plan.Slice && t.Elem.Go.Kind() == reflect.Uint8:
		decoded, err := base64.StdEncoding.AppendDecode([]byte{}, mem.FromString(d.borrow(i)))
		if err != nil {
			d.note(i, fault.New(json.Format, err, "malformed base64", err.Error()))
		} else {
			r.SetBytes(decoded)
		}
	default:
		d.mismatch(t.Go, i)
	}
}

// number decodes text, which is the value at i or was quoted inside it.
func (d *decoder) number(t *plan.Type, r mem.Ref, i int, text string) {
	var err error
	switch size := uint8(t.Size); t.Kind {
	case plan.Int:
		var x int64
		if x, err = strconv.ParseInt(text, 10, 8*int(size)); err == nil {
			r.SetInteger(size, uint64(x))
		}
	case plan.Uint:
		var x uint64
		if x, err = strconv.ParseUint(text, 10, 8*int(size)); err == nil {
			r.SetInteger(size, x)
		}
	case plan.Float32, plan.Float64:
		var x float64
		if x, err = d.parseFloat(i, text, 8*int(size)); err == nil && size == 4 {
			r.SetFloat32(float32(x))
		} else if err == nil {
			r.SetFloat64(x)
		}
	case plan.Number:
		r.SetText(d.slab.Text(mem.FromString(text)))
	default:
		d.mismatch(t.Go, i)
	}
	if err != nil {
		d.doesNotFit(t.Go, i, text)
	}
}

func (d *decoder) parseFloat(i int, text string, size int) (float64, error) {
	// Rounding twice gives another float32 only if the first step lands on a tie of the second.
	if e := d.Tape[i]; isNumber(e) && size == 32 {
		const dropped = 1<<29 - 1
		if x, _ := d.Float(e); math.Abs(x) > 1e-37 && math.Abs(x) < 1e38 && math.Float64bits(x)&dropped != 1<<28 {
			return x, nil
		}
	}
	return strconv.ParseFloat(text, size)
}

func (d *decoder) time(t *plan.Type, r mem.Ref, i int) {
	raw := d.raw(i)
	if t.TimeFormat.Counts() {
		count, err := strconv.ParseInt(mem.String(raw), 10, 64)
		if err != nil {
			d.mismatch(t.Go, i)
			return
		}
		*r.Time() = t.TimeFormat.Time(count)
		return
	}
	if d.Tape[i].Tag() == tape.String {
		if when, ok := rfc3339.ParseUTC(raw[1 : len(raw)-1]); ok {
			*r.Time() = when
			return
		}
	}
	if err := r.Time().UnmarshalJSON(raw); err != nil {
		d.stop(i, typed.MethodFailed(json.Format, t.Go, "UnmarshalJSON", err))
	}
}
