package lab

import (
	"cmp"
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
	Equivalent Fidelity = "equivalent" // Only spelling or order changed, or what the reference loses too.
	Lossy      Fidelity = "lossy"
)

// A Match says how a codec's bytes compare with the reference's, in the same format.
type Match string

// The matches, best first.
const (
	SameBytes   Match = "identical"
	SameMeaning Match = "equivalent" // Each codec reads the other's bytes; only order or spelling differs.
	OtherBytes  Match = "different"
)

// A Difference is one way in which a codec changed the data, with its first example.
type Difference struct {
	Type  string `json:"type,omitempty"`  // Type names the message's Go type, in a result that covers several.
	Path  string `json:"path"`            // Path is a JSON Pointer to the first place where it was seen.
	Field string `json:"field,omitempty"` // Field covers all the places, with * for any index or map key.
	What  string `json:"what"`
	Lossy bool   `json:"lossy"`
	Count int    `json:"count"`
	Want  string `json:"want,omitempty"`
	Got   string `json:"got,omitempty"`
}

// A Result is how one codec did at one task, or at a check alone.
type Result struct {
	Codec       string `json:"codec"`
	ContentType string `json:"content_type,omitempty"`
	Task        string `json:"task,omitempty"`
	Status      Status `json:"status"`
	Error       string `json:"error,omitempty"` // Error says why it failed or was skipped.
	// ReadOnly marks a library that only decodes, and not into the type. It has no standing.
	ReadOnly bool `json:"read_only,omitempty"`
	// OwnStreams marks a codec whose own Encoder and Decoder are checked, and timed as EncodeStream and DecodeStream.
	OwnStreams bool `json:"own_streams,omitempty"`
	// NeedsGenerator marks a codec whose code was generated for this run. It loses a tie to one that needs none.
	NeedsGenerator bool `json:"needs_generator,omitempty"`

	// Timing and Size are nil unless there is a task and the status is OK. Only Measure fills Size.
	*Timing
	*Size

	Fidelity    Fidelity     `json:"fidelity,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	// Caveats are faults that the data did not show but a probe did. Probes has their examples.
	Caveats []string     `json:"caveats,omitempty"`
	Probes  []Difference `json:"probes,omitempty"`
	// BytesMatch is empty if the codec's format is not the reference's. Mismatch is an example of OtherBytes.
	BytesMatch Match  `json:"bytes_match,omitempty"`
	Mismatch   string `json:"bytes_mismatch,omitempty"`
	// Compatibility is nil if the codec's format is not the reference's, or if either codec failed.
	Compatibility *Compatibility `json:"compatibility,omitempty"`
	// KeptString is nil if the messages have no strings. Only yard bench measures it, since that needs a process to itself.
	KeptString *KeptString `json:"kept_string,omitempty"`
}

// A Compatibility says whether a codec and the reference codec, which is the baseline, read each other's bytes.
// To read them is to get the values that the reference gets from its own.
type Compatibility struct {
	ReadsBaseline bool `json:"reads_baseline"`
	BaselineReads bool `json:"baseline_reads"`
	// ReadFailure is the first example against ReadsBaseline, and WriteFailure against BaselineReads.
	ReadFailure  string `json:"read_failure,omitempty"`
	WriteFailure string `json:"write_failure,omitempty"`
}

// Failures returns the example for each direction that fails. c may be nil.
func (c *Compatibility) Failures() []string {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc([]string{c.ReadFailure, c.WriteFailure}, func(example string) bool { return example == "" })
}

func (c *Compatibility) failReading(example string) {
	c.ReadsBaseline, c.ReadFailure = false, cmp.Or(c.ReadFailure, example)
}

func (c *Compatibility) failWriting(example string) {
	c.BaselineReads, c.WriteFailure = false, cmp.Or(c.WriteFailure, example)
}

// Compatible reports false if the codec has the reference's format, and one of them cannot read the other's bytes.
func (r Result) Compatible() bool {
	return r.Compatibility == nil || r.Compatibility.ReadsBaseline && r.Compatibility.BaselineReads
}

// Faithful reports whether the codec ran and lost nothing.
func (r Result) Faithful() bool { return r.Status == OK && r.Fidelity != Lossy }

// A Size is the mean of the messages' sizes in bytes, each compressed alone.
type Size struct {
	Wire int `json:"wire_bytes"`
	Gzip int `json:"gzip_bytes,omitempty"`
	Zstd int `json:"zstd_bytes,omitempty"`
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
	// Yardsticks holds the nanoseconds that a fixed piece of work took beside each round's turn.
	Yardsticks []float64 `json:"yardsticks_ns,omitempty"`
	// Waits is whether the contender was mostly asleep or blocked, and so was timed by the wall clock.
	Waits bool `json:"waits,omitempty"`
}

// An Estimate is a median with its 95% confidence interval. From fewer than six
// rounds there is no such interval, and Low and High are the extremes.
type Estimate struct {
	Median float64 `json:"median"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// FewestRounds is how many rounds a 95% interval needs.
const FewestRounds = 6

// margin is the least difference in speed that counts.
const margin = 1.05

// Tie reports whether a ratio cannot be told from 1: its interval comes within 5% of it.
func (e Estimate) Tie() bool { return e.Low <= margin && e.High >= 1/margin }

// SpeedupOver returns how many times as fast t was as another Timing of the same race. It divides
// round by round, each time in its own yardstick, which cancels the machine's drift.
func (t *Timing) SpeedupOver(other *Timing) Estimate {
	own, others := t.steadied(), other.steadied()
	if len(t.Yardsticks) == 0 || len(other.Yardsticks) == 0 {
		own, others = t.Rounds, other.Rounds
	}
	ratios := make([]float64, min(len(own), len(others)))
	for i := range ratios {
		ratios[i] = others[i] / own[i]
	}
	return estimate(ratios)
}

// InYardsticks returns the time of one operation as a multiple of a fixed piece of work, for comparing
// with another run. It is the zero Estimate if there are fewer than six rounds with a yardstick.
//
// Rounds that follow each other share a process and the machine's neighbours, so an interval over
// all of them would be too narrow. This one is over six stretches of the race. A disturbance
// only adds time, so each stretch counts with the time that a third of its rounds beat.
func (t *Timing) InYardsticks() Estimate {
	times := t.steadied()
	if len(times) < FewestRounds {
		return Estimate{}
	}
	stretches := make([]float64, FewestRounds)
	for i := range stretches {
		stretch := times[i*len(times)/FewestRounds : (i+1)*len(times)/FewestRounds]
		slices.Sort(stretch)
		stretches[i] = stretch[len(stretch)/3]
	}
	e := estimate(stretches)
	// A short race has seen too few processes to show how they differ, so its interval must allow for that.
	if len(times) < 3*roundsInAProcess {
		e.Low /= processSpread
		e.High *= processSpread
	}
	return e
}

// processSpread is the factor by which one process of a codec can be faster or slower than a usual one.
const processSpread = 1.05

// steadied returns each round's time in yardsticks.
func (t *Timing) steadied() []float64 {
	times := make([]float64, min(len(t.Rounds), len(t.Yardsticks)))
	for i := range times {
		times[i] = t.Rounds[i] / t.Yardsticks[i]
	}
	return times
}

// median returns the median of the values, of which there must be one at least.
func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// estimate returns the median of the values with its interval, or the zero Estimate if there are none.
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
