package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
)

// dropped returns the findings of a check that saw each field dropped, in that order.
func dropped(fields ...string) []lab.Difference {
	var found lab.Findings
	for _, field := range fields {
		found.Add(lab.Difference{What: "drops fields", Field: field, Lossy: true})
	}
	return found.List()
}

func TestALossCountsOnlyIfItIsNew(t *testing.T) {
	var many []string
	for i := range 80 {
		many = append(many, fmt.Sprint("/f", i))
	}
	reversed := slices.Clone(many)
	slices.Reverse(reversed)
	for _, c := range []struct {
		old, now []string
		want     string
	}{
		{[]string{"/a"}, []string{"/a"}, "The gate passes"},
		{[]string{"/a"}, []string{"/a", "/b"}, "drops fields at /b"},
		{[]string{"/a"}, []string{"/b"}, "drops fields at /b"},
		{many, reversed, "The gate passes"},
		{many, many[1:], "The gate passes"},
		{many, slices.Concat([]string{"/b"}, many), "drops fields at /b"},
		{many, slices.Concat(many, []string{"/b"}), "drops fields in more places than before"},
	} {
		for whose, lose := range map[string]func(*report.Report, []lab.Difference){
			"the type": func(r *report.Report, losses []lab.Difference) { r.Typed.Losses = losses },
			"the codec": func(r *report.Report, losses []lab.Difference) {
				for i := range r.Results {
					r.Results[i].Fidelity, r.Results[i].Differences = lab.Lossy, losses
				}
			},
		} {
			old, now := run(1), run(1)
			old.Date = time.Now()
			lose(old, dropped(c.old...))
			lose(now, dropped(c.now...))
			if text, _ := judged(t, stored(t, old), now); strings.Count(text, c.want) != 1 {
				t.Errorf("%s, from %d to %d fields: want %q once in: %s", whose, len(c.old), len(c.now), c.want, text)
			}
		}
	}
}
