package rollout

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/base/mediatype"
	"github.com/marshalyard/yard/internal/fidelity"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// A comparison is one run of the candidate in the shadow.
type comparison struct {
	s            *Switch
	trial        *trial
	allowOffsets bool
	op           operation // The operation whose counters get the outcome.

	skipped    bool // Nothing could be learnt.
	failed     bool // The candidate gave an error where the stable codec did not.
	mismatches []Mismatch
	// took is the time of each side's first encode and first decode, and ran says which of those happened.
	took [sides][operations]time.Duration
	ran  [sides][operations]bool
}

const unreadable = "writes what cannot be read"

// run repeats on the candidate a call that the stable codec has served, and sets the outcome.
func (x *comparison) run(served call) {
	// Comparing calls the types' own marshalers, which may panic.
	defer func() {
		if recover() != nil {
			x.skipped, x.mismatches = true, nil
		}
	}()
	if served.v == nil {
		x.skipped = true
		return
	}
	switch {
	case served.op == encoding && x.trial.sameFormat:
		x.compareWritten(served.v, served.written())
	case served.op == encoding:
		x.roundTrip(served.v, served.written())
	case x.trial.sameFormat:
		x.compareDecoded(served.v, served.data)
	default:
		// The candidate cannot read this message's format, so both sides start from the decoded value.
		stableBytes, ok := x.encode(x.trial.stable, served.v)
		if !ok {
			x.skipped = true
			return
		}
		x.roundTrip(served.v, stableBytes)
	}
}

// written returns the message that an encode produced, without what it was appended to.
func (c *call) written() []byte { return c.out[min(len(c.data), len(c.out)):] }

// noteTime keeps a side's time for an operation, unless it has one.
func (x *comparison) noteTime(side int, op operation, took time.Duration) {
	if !x.ran[side][op] {
		x.took[side][op], x.ran[side][op] = took, true
	}
}

func (x *comparison) bothRan(op operation) bool {
	return x.ran[stableSide][op] && x.ran[candidateSide][op]
}

// try runs and times a call that no caller sees, and reports whether it succeeded.
func (x *comparison) try(m *member, c *call) bool {
	took, _, err := x.s.runTimed(c, m)
	side := stableSide
	if m == x.trial.candidate {
		side = candidateSide
		x.trial.noteTypeError(err)
	}
	x.noteTime(side, c.op, took)
	return err == nil
}

func (x *comparison) encode(m *member, v any) ([]byte, bool) {
	c := call{useMarshal: true, v: v}
	ok := x.try(m, &c)
	return c.out, ok
}

// decode returns a new value of the same type as like. The codec gets a copy of data, which is the caller's.
func (x *comparison) decode(m *member, data []byte, like any) (any, bool) {
	t := reflect.TypeOf(like)
	if t.Kind() != reflect.Pointer {
		v, ok := x.decode(m, data, reflect.New(t).Interface())
		return reflect.ValueOf(v).Elem().Interface(), ok
	}
	c := call{op: decoding, data: bytes.Clone(data), v: reflect.New(t.Elem()).Interface()}
	ok := x.try(m, &c)
	return c.v, ok
}

// compareDecoded compares what the candidate decodes from data with want, which the stable codec decoded from it.
func (x *comparison) compareDecoded(want any, data []byte) {
	got, ok := x.decode(x.trial.candidate, data, want)
	if !ok {
		x.failed = true
		return
	}
	fidelity.Values(want, got, x.addMismatch)
	fidelity.Withholding(want, got, x.addMismatch)
}

// roundTrip is for two formats. It has the candidate write v and read it back.
func (x *comparison) roundTrip(v any, stableBytes []byte) {
	candidateBytes, ok := x.encode(x.trial.candidate, v)
	if !ok {
		x.failed = true
		return
	}
	x.compareRead(v, stableBytes, candidateBytes, x.trial.candidate)
}

// compareRead compares what reader gets from the candidate's encoding of v with what the stable codec gets from its own.
func (x *comparison) compareRead(v any, stableBytes, candidateBytes []byte, reader *member) {
	viaStable, ok := x.decode(x.trial.stable, stableBytes, v)
	if !ok {
		x.skipped = true // The type can only be written.
		return
	}
	got, ok := x.decode(reader, candidateBytes, v)
	if !ok {
		// No fallback would save such a message, so this is a mismatch and not just an error.
		x.mismatches = []Mismatch{{What: unreadable}}
		return
	}
	fidelity.RoundTrip(v, got, func() (any, bool) { return viaStable, true }, x.addMismatch)
	fidelity.Withholding(viaStable, got, x.addMismatch)
	if len(x.mismatches) == 0 {
		fidelity.Unmaskings(viaStable, got, x.addMismatch)
	}
	if reader == x.trial.stable {
		x.findUnreadLeaks(v, viaStable, candidateBytes)
	}
}

// compareWritten is for one format. The candidate's bytes must suit readers that still have
// the stable codec and, in JSON, readers that have no Go type at all.
func (x *comparison) compareWritten(v any, stableBytes []byte) {
	candidateBytes, ok := x.encode(x.trial.candidate, v)
	switch {
	case !ok:
		x.failed = true
	case bytes.Equal(candidateBytes, stableBytes):
		// The comparison is clean.
	case x.trial.stable.format == mediatype.JSON:
		x.compareJSON(v, stableBytes, candidateBytes)
	default:
		x.compareRead(v, stableBytes, candidateBytes, x.trial.stable)
	}
}

// compareJSON compares two encodings of v as JSON values, so that spelling and the order of keys do not count.
func (x *comparison) compareJSON(v any, stableBytes, candidateBytes []byte) {
	want, _ := fidelity.Tree(stableBytes)
	got, err := fidelity.Tree(candidateBytes)
	if err != nil {
		x.mismatches = []Mismatch{{What: unreadable}}
		return
	}
	fidelity.Trees(want, got, func(d fidelity.Difference) {
		d.Field = withoutData(typeinfo.Of(v), d.Path)
		x.addMismatch(d)
	})
}

// findUnreadLeaks adds a mismatch for each field of v that the stable codec withholds and the candidate has
// written. The stable codec passes over such a field when it reads, so only the candidate can show it.
func (x *comparison) findUnreadLeaks(v, viaStable any, candidateBytes []byte) {
	if !fidelity.HasWithheld(v) {
		return
	}
	if got, ok := x.decode(x.trial.candidate, candidateBytes, v); ok {
		fidelity.Withholding(viaStable, got, x.addMismatch)
	}
}

// addMismatch keeps a difference, unless the policy allows it or the comparison has enough.
func (x *comparison) addMismatch(d fidelity.Difference) {
	if !d.Kind.IsLoss(x.allowOffsets) || len(x.mismatches) > maxPaths {
		return
	}
	m := Mismatch{Path: display.Excerpt(d.Field), What: d.Kind.String()}
	if !slices.Contains(x.mismatches, m) {
		x.mismatches = append(x.mismatches, m)
	}
}

var unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")

// withoutData puts * for each step of a JSON Pointer that is not one of the type's fields,
// since an index or a map's key is the user's data.
func withoutData(t *typeinfo.Type, pointer string) string {
	steps := strings.Split(pointer, "/")
	for i := 1; i < len(steps); i++ {
		for t != nil && t.Kind == typeinfo.Pointer {
			t = t.Elem
		}
		name := unescapeStep.Replace(steps[i])
		steps[i] = "/*"
		switch {
		case t == nil:
			// The type is unknown from here on.
		case t.Kind != typeinfo.Struct:
			t = t.Elem
		case t.Lookup(name) == nil:
			t = nil
		default:
			f := t.Lookup(name)
			t, steps[i] = f.Type, display.PointerStep(f.Name)
		}
	}
	return strings.Join(steps, "")
}
