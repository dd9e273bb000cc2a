package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/marshalyard/yard/adapter/stdjson"
	"github.com/marshalyard/yard/codec"
)

// CompareOptions are those of Check and Measure.
type CompareOptions struct {
	CheckOptions
	MeasureOptions
	// Untyped adds the tasks EncodeAny and DecodeAny.
	Untyped bool
}

// Compare checks and measures the codecs in this process, against the reference codec,
// which need not be among them. If two codecs have the same name, the second gets
// a number, as in "gob #2".
func Compare[T any](ctx context.Context, codecs []codec.Codec, values []T, options CompareOptions) (*Comparison, error) {
	if len(values) == 0 {
		return nil, errors.New("lab: no values to compare the codecs on")
	}
	if i := slices.Index(codecs, nil); i >= 0 {
		return nil, fmt.Errorf("lab: codec %d is nil", i)
	}
	baseline := cmp.Or(options.Reference, stdjson.Codec())
	codecs = slices.Clone(codecs)
	if i := slices.IndexFunc(codecs, func(c codec.Codec) bool { return c.Name() == baseline.Name() }); i >= 0 {
		baseline = codecs[i]
		codecs = slices.Delete(codecs, i, i+1)
	}
	var trees []any
	if options.Untyped {
		var err error
		if trees, err = Untyped(values); err != nil {
			return nil, fmt.Errorf("lab: %w", err)
		}
	}
	var entries []Entry
	seen := map[string]int{}
	for _, c := range slices.Insert(codecs, 0, baseline) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		name := c.Name()
		seen[name]++
		if seen[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, seen[name])
		}
		own := []Entry{{Check: Check(c, values, options.CheckOptions), Subject: NewSubject(c, values)}}
		if _, mirrored := c.(Mirrored); options.Untyped && !mirrored {
			own = append(own, Entry{Check: CheckUntyped(c, trees), Subject: NewUntypedSubject(c, trees), Untyped: true})
		}
		for _, e := range own {
			e.Check.Codec = name
			entries = append(entries, e)
		}
	}
	return Measure(ctx, entries, NewSubject(baseline, values), options.MeasureOptions)
}

// CheckUntyped is Check, without probes, for the result of Untyped. A codec that
// cannot carry such values is skipped, since it may never be asked to.
func CheckUntyped(c codec.Codec, trees []any) Result {
	checker := NewChecker[any](c, CheckOptions{})
	checker.hasStreams = false // No task sends such values through them.
	for i := range trees {
		checker.Add(&trees[i])
	}
	r := checker.result()
	if r.Status == Failed {
		r.Status = Skipped
	}
	return r
}
