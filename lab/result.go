package lab

import "github.com/marshalyard/yard/internal/lab"

// These types are also those of the commands' JSON reports.
type (
	// A Result is how a Codec did at one Task, or at a check alone. It has a Status and an Error; a
	// Fidelity, with the Differences and Caveats behind it; and, if it was measured, an embedded
	// *Timing and *Size. Faithful reports whether the codec ran and lost nothing.
	Result = lab.Result
	// A Difference is one way in which a codec changed the data: What happened, its Count, whether
	// it is Lossy, and the first example's Path, Want and Got.
	Difference = lab.Difference
	// A Compatibility says whether a codec ReadsBaseline, which is the reference codec's bytes, and whether the
	// BaselineReads its own. A Result has one if the two share a format, and its Compatible method checks both.
	Compatibility = lab.Compatibility
	// A KeptString is the memory that one decoded string holds. Only the reports of yard bench have one.
	KeptString = lab.KeptString
	// A Timing holds medians over a race's rounds: NsPerOp, MBPerSecond, AllocsPerOp, BytesPerOp, and
	// the Speedup over the baseline. SpeedupOver compares it with another of the same race.
	Timing = lab.Timing
	// A Size is the mean message's bytes on the Wire, and compressed alone with Gzip and Zstd.
	Size = lab.Size
	// An Estimate is a Median with its 95% interval, Low to High. Tie reports whether a ratio cannot be told from 1.
	Estimate = lab.Estimate

	// A Comparison has Results, Standings and Loads, and two answers: SameFormat names the best faithful
	// codec that can replace the baseline at one end alone, and AnyFormat the best of all. Its methods
	// Result and Standing look a codec up, and Noisy reports whether to measure again.
	Comparison = lab.Comparison
	// A Standing is a Codec's Rank (0 if it is lossy), its Speedup, its Ties, and whether it is a DropIn.
	Standing = lab.Standing
	// A Load is a Codec's OpsPerSecond, Latency and Collections on a number of Goroutines.
	Load = lab.Load
	// Percentiles are the P50, P95, P99 and Max of a distribution of times.
	Percentiles = lab.Percentiles
)

// A Status says whether a contender was measured.
type Status = lab.Status

// The statuses.
const (
	OK      = lab.OK
	Failed  = lab.Failed
	Skipped = lab.Skipped
)

// A Fidelity grades what a codec did to the data.
type Fidelity = lab.Fidelity

// The grades, best first.
const (
	Exact      = lab.Exact
	Equivalent = lab.Equivalent // Only spelling or order changed, or what the reference codec loses too.
	Lossy      = lab.Lossy
)

// A Match says how a codec's bytes compare with the reference's, in the same format.
type Match = lab.Match

// The matches, best first.
const (
	SameBytes   = lab.SameBytes
	SameMeaning = lab.SameMeaning // Each reads the other's bytes, and only order or spelling differs.
	OtherBytes  = lab.OtherBytes
)
