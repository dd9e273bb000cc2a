package bench

import (
	"fmt"
	"slices"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/docbench"
)

func roundsNotes(results []report.Result) []string {
	if slices.ContainsFunc(results, func(r report.Result) bool { return r.Timing != nil && len(r.Rounds) < lab.FewestRounds }) {
		return []string{"There were too few rounds for a 95% interval, so the spread is their range. Raise --time."}
	}
	return nil
}

func roundingNotes(results []lab.Result) []string {
	for _, r := range results {
		if i := slices.IndexFunc(r.Differences, func(d lab.Difference) bool { return d.Want != "" && d.What == docbench.RoundsNumbers }); i >= 0 {
			d, place := r.Differences[i], ""
			if d.Path != "" {
				place = " at " + display.Excerpt(d.Path)
			}
			return []string{fmt.Sprintf("An example of rounding in a document: %s made %s of %s%s. --json lists more.", r.Codec, d.Got, d.Want, place)}
		}
	}
	return nil
}
