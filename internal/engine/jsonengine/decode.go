package jsonengine

import (
	std "encoding/json"
	"errors"
	"math"
	"reflect"
	"sync"

	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/base/release"
	"github.com/marshalyard/yard/internal/engine"
	"github.com/marshalyard/yard/internal/typeinfo"
	"github.com/marshalyard/yard/internal/wire/jsonwire"
	"github.com/marshalyard/yard/internal/wire/tape"
)

// A decoder parses all of its input before it fills the target. Malformed input then
// changes nothing, an unknown field costs one jump, and each slice is made once at its size.
//
// Like encoding/json it notes the first value that does not fit and goes on, so its functions return only
// the tape index after their value. After an error that ends the decoding they return stopped.
type decoder struct {
	jsonwire.Document
	input   []byte
	slab    engine.Slab
	options *Options
	badUTF8 bool // It says whether the input has invalid UTF-8, which strings must replace.

	follower follower

	failure  *failure
	failures int // It also counts those after the first.

	// tapes points at the field small, or at pooled memory while a large input is decoded. It
	// is nil if the tape is the caller's.
	tapes *tapeMemory
	small tapeMemory
}

// stopped is a tape index past the end of every container.
const stopped = math.MaxInt

var (
	sharingDecoders = sync.Pool{New: func() any { return new(decoder) }}
	owningDecoders  = sync.Pool{New: func() any { return &decoder{slab: engine.Slab{Own: true}} }}
)

// Unmarshal decodes data into what v points at.
func (options *Options) Unmarshal(data []byte, v any) error {
	var budget engine.Budget // compat/json has no limit, as encoding/json has none.
	if options.Dialect != typeinfo.Standard {
		budget = engine.NewBudget(options.Limits.Memory(len(data)))
	}
	return options.UnmarshalWithin(&budget, data, v)
}

// UnmarshalWithin is Unmarshal with the caller's budget, from which it spends.
func (options *Options) UnmarshalWithin(budget *engine.Budget, data []byte, v any) error {
	pool := options.decoders()
	d := pool.Get().(*decoder)
	d.options, d.input = options, data
	d.takeTapeMemory()
	d.slab.Budget = *budget
	err := d.run(v)
	*budget = d.slab.Budget
	d.releaseTapeMemory()
	d.finish()
	pool.Put(d)
	if err != nil || budget.IsOverspent() {
		return budget.Verdict(jsonwire.Format, err)
	}
	return engine.Validate(jsonwire.Format, &options.Options, v)
}

// UnmarshalParsed is Unmarshal for one value of a document that is already parsed. The entries
// must be exactly that value's, but the text may hold more. It changes neither. Of the options'
// limits, the one on size does not apply.
func (options *Options) UnmarshalParsed(text []byte, entries []tape.Entry, v any) error {
	pool := options.decoders()
	d := pool.Get().(*decoder)
	d.Text, d.Tape = text, entries
	d.Lead = -d.Tape[0].Start() // Offsets in errors count from the value.
	d.options, d.input = options, d.raw(0)
	d.slab.Budget = engine.NewBudget(options.Limits.Memory(len(d.input)))
	err := d.decodeTape(v)
	budget := d.slab.Budget
	d.finish()
	pool.Put(d)
	if err != nil || budget.IsOverspent() {
		return budget.Verdict(jsonwire.Format, err)
	}
	return engine.Validate(jsonwire.Format, &options.Options, v)
}

func (options *Options) decoders() *sync.Pool {
	if options.OwnMemory {
		return &owningDecoders
	}
	return &sharingDecoders
}

// finish makes the decoder ready for its pool.
func (d *decoder) finish() {
	d.follower.stop()
	d.slab.Trim()
	d.Document, d.input, d.options, d.failure, d.badUTF8 = jsonwire.Document{}, nil, nil, nil, false
}

func (d *decoder) run(v any) error {
	data := d.input
	if limit := d.options.Limits.Size(); len(data) > limit {
		return fault.TooLarge(jsonwire.Format, limit)
	}
	if d.Parse(d.tapes.entries, data) != nil {
		// encoding/json accepts invalid UTF-8 in strings. A copy without it has the same tape.
		masked, _ := jsonwire.Masked(data)
		if err := d.Parse(d.tapes.entries, masked); err != nil {
			return d.refuse(syntaxError(data, err), v)
		}
		d.Text, d.badUTF8 = data[d.Lead:][:len(d.Text)], true
	}
	return d.decodeTape(v)
}

// decodeTape decodes the whole tape into what v points at.
func (d *decoder) decodeTape(v any) error {
	t, r := engine.TargetIn(d.options.Dialect, v)
	if t == nil {
		standard := &std.InvalidUnmarshalError{Type: reflect.TypeOf(v)}
		return d.refuse(withStandard(engine.BadTarget(jsonwire.Format, v), standard), v)
	}
	if limit := d.options.Limits.MaxDepth; limit == 0 || d.withinDepth(limit) {
		d.pointee(t, r, 0)
	}
	if d.failure != nil {
		d.blameOuter(t, 0)
		return d.finalError(t.Elem)
	}
	return nil
}

// withinDepth reports whether the tape nests at most limit levels. If not, it notes the error.
func (d *decoder) withinDepth(limit int) bool {
	var ends []int // It has the index after each open container.
	for i := 0; i < len(d.Tape); {
		for len(ends) > 0 && ends[len(ends)-1] == i {
			ends = ends[:len(ends)-1]
		}
		if d.Tape[i].Tag() < tape.Array {
			i = d.skip(i)
			continue
		}
		ends = append(ends, d.skip(i))
		if len(ends) > limit {
			d.note(i, fault.TooDeep(jsonwire.Format, limit))
			return false
		}
		i += tape.ContainerLen
	}
	return true
}

// overspent records that the budget has refused the value at i, unless it has refused an earlier one.
func (d *decoder) overspent(i int) int {
	if d.failure != nil && errors.Is(d.failure.err, fault.ErrTooLarge) {
		return stopped
	}
	return d.stop(i, d.slab.Refusal(jsonwire.Format), nil)
}

// skip returns the tape index after the value at i.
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

// value decodes the value at tape index i into r, which has type t.
func (d *decoder) value(t *typeinfo.Type, r mem.Ref, i int) int {
	e := d.Tape[i]
	switch kind := t.Kind; {
	case kind == typeinfo.Struct && e.Tag() == tape.Object:
		return d.members(t, r, i)
	case kind == typeinfo.Custom:
		// Before Go 1.27, encoding/json finds the methods of a type with no name only through a pointer.
		if t.Unnamed && !release.V2 {
			return d.value(t.Plain, r, i)
		}
		return d.custom(t, r, i, false)
	case kind == typeinfo.Interface:
		return d.dynamic(t, r, i)
	case kind == typeinfo.Unsupported && t.Problem != "":
		d.badType(t, i)
	case e.Tag() == tape.Null:
		t.SetNull(r)
	case kind == typeinfo.Pointer && t.Elem.Kind == typeinfo.String && isString(e):
		d.slab.SetTextThrough(t.Elem, r, d.text(i))
	case kind == typeinfo.Pointer && !d.slab.SpendOnPointee(t.Elem, r):
		return d.overspent(i)
	case kind == typeinfo.Pointer:
		next := d.pointee(t, d.slab.Pointee(t.Elem, r), i)
		d.blameOuter(t, i)
		return next
	case e.Tag() == tape.Array && (kind == typeinfo.Slice || kind == typeinfo.Bytes):
		return d.slice(t, r, i)
	case e.Tag() == tape.Array && kind == typeinfo.Array:
		return d.array(t, r, i)
	case e.Tag() == tape.Object && kind == typeinfo.Map && (release.V2 || t.ReadsKeys()):
		return d.mapping(t, r, i)
	case kind == typeinfo.Time:
		return d.time(t, r, i)
	case kind == typeinfo.Number:
		return d.jsonNumber(r, i)
	case isString(e):
		d.string(t, r, i)
	case isNumber(e):
		if !d.fastNumber(t, r, e) {
			d.number(t, r, i, mem.String(d.raw(i)))
		}
	case e.Tag() == tape.Bool && kind == typeinfo.Bool:
		r.SetBool(isTrue(e))
	default:
		d.mismatch(t.Go, i)
	}
	return d.skip(i)
}

// pointee decodes into r, which a pointer of type t points at.
func (d *decoder) pointee(t *typeinfo.Type, r mem.Ref, i int) int {
	switch {
	case t.Elem.Kind != typeinfo.Custom:
		return d.value(t.Elem, r, i)
	case !t.Unnamed && !release.V2: // A pointer type with a name has no methods.
		return d.value(t.Elem.Plain, r, i)
	}
	return d.custom(t.Elem, r, i, false)
}
