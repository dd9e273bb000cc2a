package bench

import (
	"strings"
	"testing"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
)

func TestASavingCountsOnlyTheTrafficThatWasMeasured(t *testing.T) {
	r := run{report: new(report.Report), reach: 0.25}
	advice := []report.Advice{{CPUShare: 40, ServiceSaving: 20}, {CPUShare: 40, ServiceSaving: 30}}
	for i := range advice {
		r.limitToCoverage(&advice[i])
	}
	if advice[0].CPUShare != 10 || advice[0].ServiceSaving != 5 || len(r.report.Notes) != 1 || !strings.Contains(r.report.Notes[0], "about 25%") {
		t.Errorf("got %+v, and the notes %q", advice[0], r.report.Notes)
	}
}

func TestCountsBecomeAShortRatio(t *testing.T) {
	for counts, want := range map[lab.Mix]lab.Mix{
		{Encode: 3000, Decode: 7000}: {Encode: 1, Decode: 2.33},
		{Encode: 0, Decode: 12}:      {Encode: 0, Decode: 1},
	} {
		if got := readable(counts); got != want {
			t.Errorf("%v: got %v, want %v", counts, got, want)
		}
	}
}
