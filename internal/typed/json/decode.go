package json

import (
	"encoding/base64"
	std "encoding/json"
	"math"
	"reflect"
	"strconv"
	"sync"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/decimal"
	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
	"github.com/marshalyard/yard/internal/plan"
	"github.com/marshalyard/yard/internal/syntax/json"
	"github.com/marshalyard/yard/internal/tape"
	"github.com/marshalyard/yard/internal/typed"
)

// A decoder parses all of its input before it fills the target. Malformed input then
// changes nothing, an unknown field costs one jump, and each slice is made once at its size.
//
// Like encoding/json it notes the first value that does not fit and goes on, so its
// functions return only the tape index after their value.
type decoder struct {
	json.Document
	slab    typed.Slab
	options *Options
	badUTF8 bool

	err     *fault.Error
	stopped bool // an error has ended the decoding, so no more of the user's methods are called

	arena arena.Arena
	tapes *arena.Region[tape.Entry]
}

var decoders = sync.Pool{New: func() any {
	d := new(decoder)
	d.tapes = arena.Of[tape.Entry](&d.arena)
	return d
}}

// Unmarshal decodes data into what v points at.
func (options *Options) Unmarshal(data []byte, v any) error {
	const largestPooled = 1 << 20
	d := decoders.Get().(*decoder)
	d.options = options
	err := d.run(data, v)
	d.Text, d.Lead, d.err, d.badUTF8, d.stopped = nil, 0, nil, false, false
	if d.arena.Reset(); len(data) <= largestPooled {
		decoders.Put(d)
	}
	if err != nil {
		return err
	}
	return typed.Validate(json.Format, &options.Options, v)
}

func (d *decoder) run(data []byte, v any) error {
	if limit := d.options.Limits.Size(); len(data) > limit {
		return fault.TooLarge(json.Format, limit)
	}
	if d.Parse(d.tapes, data) != nil {
		masked, _ := json.Masked(data)
		if err := d.Parse(d.tapes, masked); err != nil {
			return syntaxError(data, err)
		}
		d.Text, d.badUTF8 = data[d.Lead:][:len(d.Text)], true
	}
	t, r := typed.Target(v)
	if t == nil {
		return also(typed.BadTarget(json.Format, v), &std.InvalidUnmarshalError{Type: reflect.TypeOf(v)})
	}
	if limit := d.options.Limits.MaxDepth; limit == 0 || d.withinDepth(limit) {
		d.pointee(t, r, 0)
	}
	if d.err != nil {
		return d.located(data, t.Elem)
	}
	return nil
}

func (d *decoder) withinDepth(limit int) bool {
	var ends []int
	for i := 0; i < len(d.Tape); {
		for len(ends) > 0 && ends[len(ends)-1] == i {
			ends = ends[:len(ends)-1]
		}
		if d.Tape[i].Tag() < tape.Array {
			i = d.skip(i)
			continue
		}
		if ends = append(ends, d.skip(i)); len(ends) > limit {
			d.note(i, fault.TooDeep(json.Format, limit))
			return false
		}
		i += tape.ContainerLen
	}
	return true
}

func (d *decoder) skip(i int) int {
	if e := d.Tape[i]; e.Wide() {
		return i + e.Size()
	}
	return i + 1
}

// raw returns the text of the value at a tape index.
func (d *decoder) raw(i int) []byte {
	e := d.Tape[i]
	if e.Wide() {
		return d.Text[e.Offset():tape.Detail(d.Tape[i+1]).End()]
	}
	return d.Text[e.Start():e.End()]
}

func isString(e tape.Entry) bool { return e.Tag() == tape.String || e.Tag() == tape.Escaped }
func isNumber(e tape.Entry) bool { return e.Tag() == tape.ShortNumber || e.Tag() == tape.Number }
func isTrue(e tape.Entry) bool   { return e.Size() == len("true")-1 }

// text returns a copy of a string's value.
func (d *decoder) text(i int) string {
	raw := d.raw(i)
	switch raw = raw[1 : len(raw)-1]; {
	case d.badUTF8:
		return string(json.AppendUnescaped(nil, json.AppendRepaired(nil, raw)))
	case d.Tape[i].Tag() == tape.Escaped:
		value := d.slab.Take(len(raw))
		return mem.String(value[:json.Unescape(value, raw)])
	}
	return d.slab.Text(raw)
}

// borrow is text for a caller that does not keep the result.
func (d *decoder) borrow(i int) string {
	if e := d.Tape[i]; e.Tag() == tape.String && !d.badUTF8 {
		return mem.String(mem.Slice(d.Text, uint64(e.Offset()), uint64(e.Size())))
	}
	return d.text(i)
}

// values decodes count values from a tape index into an array. As in the encoder,
// the common kinds are spelled out once for fields and elements.
func (d *decoder) values(t *plan.Type, array mem.Ref, count, i int) int {
	entries, in := d.Tape, mem.View(d.Text)
	object := t.Kind == plan.Struct
	for k := range count {
		r, start, end := array.Index(k, t.Size), i, i+1
		if object {
			if entries[i].Tag() != tape.Object {
				i = d.other(t, r, i)
				continue
			}
			i, end = i+tape.ContainerLen, i+entries[i].Size()
		}
		var seen uint64
		for next := 0; i < end; {
			var f *plan.Field
			if !object {
				f = &t.Steps[0]
			} else {
				// Most input has the fields in their order.
				if key := entries[i]; next < len(t.Steps) {
					f = &t.Steps[next]
					if want := &f.Keys[plan.BareKey]; key.Size() != want.Len || key.Tag() != tape.String {
						f = nil
					} else if want.Len > 16 || key.Offset()+16 > len(d.Text) {
						if string(mem.Slice(d.Text, uint64(key.Offset()), uint64(key.Size()))) != want.Text {
							f = nil
						}
					} else if !want.StartsAt(in, key.Offset()) {
						f = nil
					}
				}
				if f != nil {
					i++
				} else if f, i = d.lookUp(t, i); f == nil {
					continue
				}
				next, seen = f.Index+1, seen|f.Required
				if f.Indirect || f.Quoted {
					i = d.field(f, r, i)
					continue
				}
			}

			p, e := r.Field(f.Offset), entries[i]
			switch f.Kind {
			case plan.String:
				if from, size := e.Offset(), e.Size(); e.Tag() == tape.String && !d.badUTF8 {
					if size <= 64 && d.slab.CanCopy(size, from+size, len(d.Text)) {
						p.SetText(mem.String(d.slab.Copy(in, from, size)))
					} else {
						p.SetText(d.slab.Text(d.Text[from : from+size]))
					}
					i++
					continue
				}
			case plan.Int, plan.Uint:
				if e.Tag() != tape.ShortNumber {
					break
				}
				magnitude, sign, ok := d.Integer(e)
				if x := (magnitude ^ -uint64(sign)) + uint64(sign); ok && typed.Fits(x, f.Kind, f.Size) &&
					(f.Kind == plan.Uint && sign == 0 || f.Kind == plan.Int && magnitude <= math.MaxInt64) {
					p.SetInteger(f.Size, x)
					i++
					continue
				}
			case plan.Float64:
				if isNumber(e) {
					if x, ok := d.Float(e); ok {
						p.SetFloat64(x)
						i++
						continue
					}
				}
			case plan.Bool:
				if e.Tag() == tape.Bool {
					p.SetBool(isTrue(e))
					i++
					continue
				}
			case plan.Struct:
				i = d.values(f.Type, p.AsArray(), 1, i)
				continue
			default:
			}
			i = d.other(f.Type, p, i)
		}
		if seen != t.Required {
			d.note(start, typed.Missing(json.Format, t, seen))
		}
	}
	return i
}

func (d *decoder) one(t *plan.Type, r mem.Ref, i int) int { return d.values(t, r.AsArray(), 1, i) }

// numbers decodes an array of integers or float64s in a tighter loop, and reports
// whether all were ordinary. If not, values starts over.
func (d *decoder) numbers(t *plan.Type, array mem.Ref, count, i int) bool {
	in, kind, size := mem.View(d.Text), t.Kind, uint8(t.Size)
	if kind != plan.Int && kind != plan.Uint && kind != plan.Float64 {
		return false
	}
	for k, e := range d.Tape[i : i+count] {
		if kind == plan.Float64 {
			if !isNumber(e) {
				return false
			}
			x, ok := d.Float(e)
			if !ok {
				return false
			}
			array.Index(k, 8).SetFloat64(x)
			continue
		}
		length, fraction, sign := e.Shape()
		if e.Tag() != tape.ShortNumber || fraction != 0 || e.Offset()+length < decimal.AnyDigitsLead {
			return false
		}
		x := (decimal.AnyDigits(in, e.Offset()+length, length-sign) ^ -uint64(sign)) + uint64(sign)
		if !typed.Holds(kind, size, x, -uint64(sign)) {
			return false
		}
		array.Index(k, uintptr(size)).SetInteger(size, x)
	}
	return true
}

// lookUp returns the field for the key at i and the index of its value, or nil and the index after that value.
func (d *decoder) lookUp(t *plan.Type, i int) (*plan.Field, int) {
	name, value := d.borrow(i), d.skip(i)
	if f := t.Lookup(name); f != nil {
		return f, value
	}
	if d.options.DisallowUnknownFields {
		d.note(value, typed.Unknown(json.Format, name))
	}
	return nil, d.skip(value)
}

// other decodes any value but an object for a struct.
func (d *decoder) other(t *plan.Type, r mem.Ref, i int) int {
	e := d.Tape[i]
	switch kind := t.Kind; {
	case kind == plan.Custom:
		// encoding/json finds the methods of a type with no name only through a pointer.
		if t.Go.Name() == "" {
			return d.one(t.Plain, r, i)
		}
		return d.custom(t, r, i)
	case kind == plan.Interface:
		d.dynamic(t, r, i)
	case kind == plan.Unsupported && t.Problem != "":
		d.note(i, typed.BadType(json.Format, t))
	case e.Tag() == tape.Null:
		t.SetNull(r)
	case kind == plan.Pointer:
		return d.pointee(t, t.Pointee(r), i)
	case e.Tag() == tape.Array && (kind == plan.Slice || kind == plan.Bytes):
		count := tape.Detail(d.Tape[i+1]).Count()
		if !typed.Addressable(t, count) {
			d.note(i, typed.Unaddressable(json.Format, t, count))
			break
		}
		if count == 0 {
			t.SetNull(r) // an empty array keeps none of the old elements
		}
		d.slab.Resize(t, r, count)
		if d.numbers(t.Elem, r.Elements(), count, i+tape.ContainerLen) {
			break
		}
		return d.values(t.Elem, r.Elements(), count, i+tape.ContainerLen)
	case e.Tag() == tape.Array && kind == plan.Array:
		count := min(tape.Detail(d.Tape[i+1]).Count(), t.Len)
		d.values(t.Elem, r, count, i+tape.ContainerLen)
		for k := count; k < t.Len; k++ {
			r.Index(k, t.Elem.Size).Value(&t.Elem.Type).SetZero()
		}
	case e.Tag() == tape.Object && kind == plan.Map && t.ReadsKeys():
		d.mapping(t, r, i)
	case kind == plan.Time:
		d.time(t, r, i)
	case isString(e):
		d.string(t, r, i)
	case isNumber(e):
		d.number(t, r, i, mem.String(d.raw(i)))
	default:
		d.mismatch(t.Go, i)
	}
	return d.skip(i)
}

// pointee decodes into r, which a pointer of type t points at.
func (d *decoder) pointee(t *plan.Type, r mem.Ref, i int) int {
	switch {
	case t.Elem.Kind != plan.Custom:
		return d.one(t.Elem, r, i)
	case t.Go.Name() != "": // a pointer type with a name has no methods
		return d.one(t.Elem.Plain, r, i)
	}
	return d.custom(t.Elem, r, i)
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
		r.SetText(string(mem.FromString(text)))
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
	if !t.TimeFormat.Counts() {
		if err := r.Time().UnmarshalJSON(d.raw(i)); err != nil {
			d.stop(i, typed.MethodFailed(json.Format, t.Go, "UnmarshalJSON", err))
		}
	} else if count, err := strconv.ParseInt(mem.String(d.raw(i)), 10, 64); err == nil {
		*r.Time() = t.TimeFormat.Time(count)
	} else {
		d.mismatch(t.Go, i)
	}
}
