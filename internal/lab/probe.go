package lab

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/lab/randvalue"
)

// A probe is a style of generated value to try a codec on.
type probe struct {
	style   randvalue.Style
	subject string // subject is what the report calls such a value.
	caveat  string // caveat is what the report says of a codec that changes it.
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

// reported holds the faults that a result has already. It keeps a fault that every probe
// shows from being blamed on each probe's style.
type reported map[findingKey]bool

// add records a fault, and reports whether it is new.
func (known reported) add(field, what string) bool {
	isNew := !known[findingKey{field, what}] && !known[findingKey{OtherFields, what}]
	known[findingKey{field, what}] = true
	return isNew
}

// probe adds caveats to r, for faults that generated values show and the samples did not.
func (c *check) probe(r *Result) {
	known := reported{}
	for _, d := range r.Differences {
		known.add(d.Field, d.What)
	}
	for i, p := range probes {
		usable := c.probeValue(r, known, p, c.examples.New(c.t, p.style, 1))
		if !usable && i == 0 {
			r.addCaveat("not fully probed, since the type refuses made-up values", Difference{})
		}
	}
	// The user's own values are reported in the words of the first, plain probe.
	for _, v := range c.Probes {
		c.probeValue(r, known, probes[0], v)
	}
	err := Safely(func() error {
		c.probeMemory(r)
		c.probeStreamMemory(r)
		c.probeSecrets(r)
		c.probeMasks(r)
		c.probeFormatTags(r)
		if c.migrates() {
			c.probeMigration(r)
		}
		c.probeBypass(r)
		return nil
	})
	if err != nil {
		r.addCaveat("fails on a probe", Difference{})
	}
}

// probeValue sends v through the codec, and adds a caveat for each new fault. It returns false,
// and does nothing, if the reference codec cannot carry v either, or if the type's own methods refuse it.
func (c *check) probeValue(r *Result, known reported, p probe, v any) (usable bool) {
	if _, ok := c.reference(v).value(); !ok {
		return false
	}
	trial := newCheck(c.codec, c.t, c.CheckOptions)
	if err := Safely(func() error { return trial.roundTrip(v) }); err != nil {
		if refusal(v, err) != nil {
			return false
		}
		if known.add("", err.Error()) {
			r.addCaveat("fails on "+p.subject, Difference{Lossy: true, Got: display.Excerpt(err.Error())})
		}
		return true
	}
	for _, d := range trial.found.List() {
		caveat := p.caveat
		if d.What == fidelity.Emptied.String() {
			caveat = d.What // Swapping nil and empty is not lossy, but is worth a caveat of its own.
		} else if !d.Lossy {
			continue
		}
		if known.add(d.Field, d.What) {
			r.addCaveat(caveat, d)
		}
	}
	onlyBytesDiffer := trial.match == OtherBytes && trial.found.Fidelity() != Lossy
	if onlyBytesDiffer && c.hasFixedBytes() {
		r.addIncompatibilities(trial)
	}
	if onlyBytesDiffer && r.BytesMatch != OtherBytes {
		if known.add("", trial.mismatch) {
			r.addCaveat("writes "+p.subject+" unlike "+c.Reference.Name(), Difference{Got: trial.mismatch})
		}
	}
	return true
}

// addCaveat adds a caveat with its example, unless r has that caveat already.
func (r *Result) addCaveat(caveat string, example Difference) {
	if slices.Contains(r.Caveats, caveat) {
		return
	}
	example.What = caveat
	example.Count = max(example.Count, 1)
	r.Caveats = append(r.Caveats, caveat)
	r.Probes = append(r.Probes, example)
}

// probeMemory looks for memory that is shared between calls, or with the input.
func (c *check) probeMemory(r *Result) {
	out, err := startTrip(c.codec, c.examples.New(c.t, randvalue.Plain, 1))
	if err != nil {
		return
	}
	first := bytes.Clone(out.data)
	for _, style := range []randvalue.Style{randvalue.Zeros, randvalue.Varied} {
		_, _ = startTrip(c.codec, c.examples.New(c.t, style, 1)) // Only its effect on out.data matters.
		if !bytes.Equal(first, out.data) {
			r.Status, r.Error = Failed, "Marshal returns memory that its next call overwrites"
			return
		}
	}
	// If the decoded value aliases its input, clearing the input makes the two values differ.
	kept, err1 := out.decode(bytes.Clone(out.data))
	exposed, err2 := out.decode(out.data)
	clear(out.data)
	if err1 == nil && err2 == nil {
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

// probeMasks adds a caveat if the codec bypasses a marshaler that redacts its value.
func (c *check) probeMasks(r *Result) {
	v := c.examples.New(c.t, randvalue.Masked, 1)
	out, err1 := startTrip(c.codec, v)
	theirs, err2 := c.reference(v).trip()
	if err1 == nil && err2 == nil && showsMoreSecrets(out, theirs) {
		r.addCaveat(fidelity.Unmasked.String(), Difference{Lossy: true})
	}
}

// showsMoreSecrets reports whether out's bytes hold randvalue.Secret more often than the reference's do.
func showsMoreSecrets(out, theirs trip) bool {
	secret := []byte(randvalue.Secret)
	return bytes.Count(out.data, secret) > bytes.Count(theirs.data, secret)
}

// leaks returns the fields of t that a tag makes the reference codec withhold, and that the codec writes all the same.
func (c *check) leaks(t reflect.Type) []Difference {
	v := c.examples.New(t, randvalue.Secrets, 1)
	out, err := startTrip(c.codec, v)
	if err != nil {
		return nil
	}
	// A type's own marshaler may write such a field on purpose.
	ref := c.reference(v)
	intended := map[string]bool{}
	usual, usable := ref.value()
	if usable {
		fidelity.Leaks(usual, func(d fidelity.Difference) { intended[d.Path] = true })
	}
	trial := newCheck(c.codec, t, c.CheckOptions)
	record := func(d fidelity.Difference) {
		if !intended[d.Path] {
			trial.record(d)
		}
	}
	got, err := out.decode(out.data)
	if err == nil {
		fidelity.Leaks(got, record)
	}
	if err == nil && usable {
		fidelity.Withholding(usual, got, func(d fidelity.Difference) {
			if d.Kind == fidelity.Exposed {
				record(d)
			}
		})
	}
	// The codec may write what it does not read back.
	theirs, _ := ref.trip()
	if len(trial.found.list) == 0 && showsMoreSecrets(out, theirs) {
		fidelity.Leaks(v, record)
	}
	return trial.found.List()
}
