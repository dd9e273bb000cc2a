// Package lab measures codecs against each other on a machine that is doing other
// things too.
//
// A contender is a function that does a fixed piece of work. Race runs the
// contenders in turn, in many short rounds, so that whatever slows the machine slows
// them all, and compares them round by round:
//
//	results, err := lab.Race(ctx, []lab.Contender{
//		{Codec: "encoding/json", Ops: len(messages), Run: decodeAllWithStd},
//		{Codec: "mine", Ops: len(messages), Run: decodeAllWithMine},
//	}, lab.Options{Time: time.Second, Baseline: "encoding/json"})
package lab

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// A Status says whether a contender was measured.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// A Fidelity grades what a codec did to the data.
type Fidelity string

// The grades, best first.
const (
	Exact      Fidelity = "exact"
	Equivalent Fidelity = "equivalent" // only spelling or order changed
	Lossy      Fidelity = "lossy"
)

// A Difference is one way in which a codec changed the data.
type Difference struct {
	Path  string `json:"path"` // a JSON Pointer, to the first place where it was seen
	What  string `json:"what"`
	Count int    `json:"count"`
	Want  string `json:"want,omitempty"`
	Got   string `json:"got,omitempty"`
}

// A Result is how one codec did at one task.
type Result struct {
	Codec  string `json:"codec"`
	Task   string `json:"task,omitempty"`
	Status Status `json:"status"`
	Error  string `json:"error,omitempty"` // why it failed or was skipped

	// Timing is nil unless the status is OK.
	*Timing

	Fidelity    Fidelity     `json:"fidelity,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	// Caveats are faults that the data did not show but a probe did.
	Caveats []string `json:"caveats,omitempty"`
}

// A Timing holds medians over the rounds of a race.
type Timing struct {
	NsPerOp     float64 `json:"ns_per_op"`
	MBPerSecond float64 `json:"mb_per_s"`
	AllocsPerOp float64 `json:"allocs_per_op"`
	BytesPerOp  float64 `json:"alloc_bytes_per_op"`
	// Speedup is against the race's baseline, and nil if that was not measured.
	Speedup *Estimate `json:"speedup,omitempty"`
	// Rounds holds the nanoseconds for one operation in each round.
	Rounds []float64 `json:"rounds_ns"`
}

// An Estimate is a median with its 95% confidence interval. From fewer than six
// rounds there is no such interval, and Low and High are the extremes.
type Estimate struct {
	Median float64 `json:"median"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// SpeedupOver returns how many times as fast t was as another Timing of the same
// race. It divides round by round, which cancels the machine's drift.
func (t *Timing) SpeedupOver(other *Timing) Estimate {
	ratios := make([]float64, min(len(t.Rounds), len(other.Rounds)))
	for i := range ratios {
		ratios[i] = other.Rounds[i] / t.Rounds[i]
	}
	return estimate(ratios)
}

func estimate(values []float64) Estimate {
	if len(values) == 0 {
		return Estimate{}
	}
	sample := benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
	s := benchmath.AssumeNothing.Summary(sample, 0.95)
	if math.IsInf(s.Lo, 0) || math.IsInf(s.Hi, 0) {
		s.Lo, s.Hi = slices.Min(values), slices.Max(values)
	}
	return Estimate{Median: s.Center, Low: s.Lo, High: s.Hi}
}
