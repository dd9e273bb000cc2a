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
	op           operation // that it speaks for

	// skipped means that nothing could be learnt, and failed that the candidate erred where the stable codec does not.
	skipped, failed bool
	mismatches      []Mismatch
	// By side, the stable codec's first:
	took [2][operations]time.Duration
	ran  [2][operations]bool
}

const unreadable = "writes what cannot be read"

// run takes the call that the stable codec has served.
func (x *comparison) run(served call) {
	// Comparing calls the types' own marshalers.
	defer func() {
		if recover() != nil {
			x.skipped, x.mismatches = true, nil
		}
	}()
	if served.v == nil {
		x.skipped = true
		return
	}
	switch written := served.out[min(len(served.data), len(served.out)):]; {
	case !x.trial.sameFormat && served.op == decoding:
		var ok bool
		if written, ok = x.encode(x.trial.stable, served.v); ok {
			x.roundTrip(served.v, written)
		}
		x.skipped = x.skipped || !ok
	case !x.trial.sameFormat:
		x.roundTrip(served.v, written)
	case served.op == encoding:
		x.compareWritten(served.v, written)
	default:
		got, ok := x.decode(x.trial.candidate, served.data, served.v)
		if x.failed = !ok; ok {
			fidelity.Values(served.v, got, x.differ)
			x.findLeaks(got, served.v)
		}
	}
}

func (x *comparison) try(m *member, c *call) bool {
	took, _, err := x.s.timed(c, m)
	side := 0
	if m == x.trial.candidate {
		side = 1
		x.trial.noteRefusal(err)
	}
	if !x.ran[side][c.op] {
		x.took[side][c.op], x.ran[side][c.op] = took, true
	}
	return err == nil
}

func (x *comparison) encode(m *member, v any) ([]byte, bool) {
	c := call{fresh: true, v: v}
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
	return c.v, x.try(m, &c)
}

// roundTrip compares what a reader gets through the candidate with what it gets from the stable codec's bytes.
func (x *comparison) roundTrip(v any, stable []byte) {
	data, ok := x.encode(x.trial.candidate, v)
	if x.failed = !ok; ok {
		x.compareRead(v, stable, data, x.trial.candidate)
	}
}

func (x *comparison) compareRead(v any, stable, candidate []byte, reader *member) {
	usual, ok := x.decode(x.trial.stable, stable, v)
	if x.skipped = !ok; !ok { // the type can only be written
		return
	}
	got, ok := x.decode(reader, candidate, v)
	if !ok { // no fallback would save such a message, so it is worse than an error
		x.mismatches = []Mismatch{{What: unreadable}}
		return
	}
	fidelity.RoundTrip(v, got, func() (any, bool) { return usual, true }, x.differ)
	x.findLeaks(got, usual)
	if len(x.mismatches) == 0 {
		fidelity.Unmaskings(usual, got, x.differ)
	}
}

// compareWritten is for one format, whose readers may still have the stable codec, or no Go type at all.
func (x *comparison) compareWritten(v any, stable []byte) {
	data, ok := x.encode(x.trial.candidate, v)
	switch x.failed = !ok; {
	case !ok || bytes.Equal(data, stable):
	case x.trial.stable.format != mediatype.JSON:
		x.compareRead(v, stable, data, x.trial.stable)
	default:
		want, _ := fidelity.Tree(stable)
		got, err := fidelity.Tree(data)
		if err != nil {
			x.mismatches = []Mismatch{{What: unreadable}}
		} else {
			fidelity.Trees(want, got, func(d fidelity.Difference) {
				d.Field = withoutData(typeinfo.Of(v), d.Path)
				x.differ(d)
			})
		}
	}
}

// findLeaks passes over what a type's own unmarshaler sets for the stable codec too.
func (x *comparison) findLeaks(got, usual any) {
	intended := map[string]bool{}
	fidelity.Leaks(usual, func(d fidelity.Difference) { intended[d.Path] = true })
	fidelity.Leaks(got, func(d fidelity.Difference) {
		if !intended[d.Path] {
			x.differ(d)
		}
	})
}

func (x *comparison) differ(d fidelity.Difference) {
	m := Mismatch{Path: display.Excerpt(d.Field), What: d.Kind.String()}
	if d.Kind.Counts(x.allowOffsets) && len(x.mismatches) <= mostPaths && !slices.Contains(x.mismatches, m) {
		x.mismatches = append(x.mismatches, m)
	}
}

var unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")

// withoutData keeps only those steps of a JSON Pointer that are the type's fields.
func withoutData(t *typeinfo.Type, pointer string) string {
	steps := strings.Split(pointer, "/")
	for i := 1; i < len(steps); i++ {
		for t != nil && t.Kind == typeinfo.Pointer {
			t = t.Elem
		}
		name := unescapeStep.Replace(steps[i])
		switch steps[i] = "/*"; {
		case t == nil:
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
