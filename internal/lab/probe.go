package lab

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab/randvalue"
)

// A probe is a style of value, what to call it, and what to say of a codec that changes it.
type probe struct {
	style           randvalue.Style
	subject, caveat string
}

var probes = []probe{
	{randvalue.Plain, "a value with every field set", "changes a value with every field set"},
	{randvalue.Unset, "the zero value", "changes the zero value"},
	{randvalue.Zeros, "zeros", "loses false or 0 behind a pointer"},
	{randvalue.Empty, "empty collections", "loses empty collections"},
	{randvalue.EmptyAtTop, "empty collections", "loses empty collections"},
	{randvalue.Offsets, "time offsets", fidelity.Offset.String()},
	{randvalue.Nanoseconds, "nanoseconds", "cuts nanoseconds"},
	{randvalue.Largest, "extreme integers", "changes extreme integers"},
	{randvalue.Smallest, "extreme integers", "changes extreme integers"},
	{randvalue.LongFloats, "long floats", "cuts floats"},
	{randvalue.NegativeZero, "-0", "turns -0 into 0"},
	{randvalue.OddText, "unusual text", "changes unusual text"},
}

const sharesInput = "results share the input's memory"

// probe adds to r what values of the type show, beyond what the samples did.
func (c *check) probe(r *Result) {
	type finding struct{ field, what string }
	known := map[finding]bool{}
	for _, d := range r.Differences {
		known[finding{d.Field, d.What}] = true
	}
	// isNew keeps a fault that every probe shows from being put down to each one's style.
	isNew := func(field, what string) bool {
		defer func() { known[finding{field, what}] = true }()
		return !known[finding{field, what}] && !known[finding{otherFields, what}]
	}
	for i := range len(probes) + len(c.Probes) {
		p, v := probes[0], any(nil)
		if i < len(probes) {
			p = probes[i]
			v = c.examples.New(c.t, p.style, 1)
		} else {
			v = c.Probes[i-len(probes)]
		}
		if _, ok := c.reference(v).value(); !ok {
			if i == 0 {
				r.addCaveat("not fully probed, since the type refuses made-up values", Difference{})
			}
			continue
		}
		trial := newCheck(c.codec, c.t, c.CheckOptions)
		if err := Safely(func() error { return trial.roundTrip(v) }); err != nil {
			if isNew("", err.Error()) {
				r.addCaveat("fails on "+p.subject, Difference{Lossy: true, Got: display.Excerpt(err.Error())})
			}
			continue
		}
		for _, d := range trial.found.List() {
			switch emptied := d.What == fidelity.Emptied.String(); {
			case !d.Lossy && !emptied || !isNew(d.Field, d.What):
			case emptied:
				r.addCaveat(d.What, d)
			default:
				r.addCaveat(p.caveat, d)
			}
		}
		if trial.match == OtherBytes && r.BytesMatch != OtherBytes && trial.found.Fidelity() != Lossy && isNew("", trial.mismatch) {
			r.addCaveat("writes "+p.subject+" unlike "+c.Reference.Name(), Difference{Got: trial.mismatch})
		}
	}
	if Safely(func() error { c.probeMemory(r); c.probeSecrets(r); c.probeMasks(r); return nil }) != nil {
		r.addCaveat("fails on a probe", Difference{})
	}
}

func (r *Result) addCaveat(caveat string, example Difference) {
	if example.What, example.Count = caveat, max(example.Count, 1); !slices.Contains(r.Caveats, caveat) {
		r.Caveats, r.Probes = append(r.Caveats, caveat), append(r.Probes, example)
	}
}

// probeMemory looks for memory that is shared between calls, or with the input.
func (c *check) probeMemory(r *Result) {
	out, err := setOut(c.codec, c.examples.New(c.t, randvalue.Plain, 1))
	if err != nil {
		return
	}
	first := bytes.Clone(out.data)
	for _, style := range []randvalue.Style{randvalue.Zeros, randvalue.Varied} {
		if _, _ = setOut(c.codec, c.examples.New(c.t, style, 1)); !bytes.Equal(first, out.data) {
			r.Status, r.Error = Failed, "Marshal returns memory that its next call overwrites"
			return
		}
	}
	kept, err1 := out.decode(bytes.Clone(out.data))
	exposed, err2 := out.decode(out.data)
	if clear(out.data); err1 == nil && err2 == nil {
		fidelity.Values(kept, exposed, func(d fidelity.Difference) {
			r.addCaveat(sharesInput, Difference{Path: d.Path, Field: d.Field, Lossy: true, Want: d.Want, Got: d.Got})
		})
	}
}

// probeSecrets rules a codec out if it leaks a field of the type. If the type has none
// to leak, it finds out whether the codec would.
func (c *check) probeSecrets(r *Result) {
	found := c.leaks(c.t)
	if len(found) > 0 {
		r.Fidelity, r.Differences = Lossy, append(found, r.Differences...)
		return
	}
	type account struct {
		Name     string `json:"name" yard:"1"`
		Password string `json:"-"`
	}
	if _, mirrored := c.codec.(Mirrored); !mirrored {
		if len(c.leaks(reflect.TypeFor[account]())) > 0 {
			r.addCaveat(`would leak a json:"-" field`, Difference{Lossy: true})
		}
	}
}

// probeMasks finds a codec that goes round a marshaler that redacts.
func (c *check) probeMasks(r *Result) {
	v, secret := c.examples.New(c.t, randvalue.Masked, 1), []byte(randvalue.Secret)
	out, err1 := setOut(c.codec, v)
	theirs, err2 := c.reference(v).trip()
	if err1 == nil && err2 == nil && bytes.Count(out.data, secret) > bytes.Count(theirs.data, secret) {
		r.addCaveat(fidelity.Unmasked.String(), Difference{Lossy: true})
	}
}

func (c *check) leaks(t reflect.Type) []Difference {
	v := c.examples.New(t, randvalue.Secrets, 1)
	out, err := setOut(c.codec, v)
	if err != nil {
		return nil
	}
	// A type's own marshaler may write such a field on purpose.
	ref := c.reference(v)
	intended := map[string]bool{}
	if usual, ok := ref.value(); ok {
		fidelity.Leaks(usual, func(d fidelity.Difference) { intended[d.Path] = true })
	}
	trial := newCheck(c.codec, t, c.CheckOptions)
	record := func(d fidelity.Difference) {
		if !intended[d.Path] {
			trial.record(d)
		}
	}
	if got, err := out.decode(out.data); err == nil {
		fidelity.Leaks(got, record)
	}
	// The codec may write what it does not read back.
	theirs, _ := ref.trip()
	if secret := []byte(randvalue.Secret); len(trial.found.list) == 0 && bytes.Count(out.data, secret) > bytes.Count(theirs.data, secret) {
		fidelity.Leaks(v, record)
	}
	return trial.found.List()
}
