package rollout

import (
	"errors"
	"math"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/internal/base/fault"
)

// A trial is what has been seen of one candidate beside one stable codec.
//
// Its counters only grow. Ten times in each window, a tick keeps a snapshot of them, and the
// sliding window is the difference from the oldest snapshot that is still inside it. So an
// ordinary call needs no clock and no lock.
type trial struct {
	stable, candidate *member
	sameFormat        bool
	types             *typeTable
	// timings holds the times of the calls that each side served.
	timings [sides][operations]timing
	// nextTick is the switch's age at which the next tick is due.
	nextTick atomic.Int64
	// While pairsWanted is positive, the stable codec repeats the candidate's timed calls. The two
	// sides serve different messages, so only times for the same ones can show that it is slow.
	pairsWanted [operations]atomic.Int64
	// typeError says why the candidate could not use a Go type, if it has said so.
	typeError atomic.Pointer[string]

	// The switch's mu guards the fields below.
	counts  [operations]counts
	history []snapshot // One for each tick in the window, the oldest first.
	// stableMean is the stable codec's last known mean time, for when the canary has taken all its calls.
	stableMean [operations]float64
	clean      [operations]int            // The clean comparisons that count toward starting the canary.
	step       [operations]int            // The canary's place in Policy.percents.
	stepStart  [operations]snapshot       // The counters when that step began.
	pairs      [sides][operations]samples // Both sides' times for the same messages.
}

// The two sides of a trial, as indexes.
const (
	stableSide = iota
	candidateSide
	sides // The number of sides.
)

const ticksInWindow = 10

// counts is what the guardrails for errors and mismatches go by, for one operation.
type counts struct {
	// calls counts the candidate's calls that failed or ran in the shadow. Those that it served
	// are counted in its meter, without a lock, and a snapshot adds them in.
	calls, errors           uint64
	comparisons, mismatches uint64
}

// A snapshot is a trial's counters at one time. The difference of two is their growth over a span of time.
type snapshot struct {
	at             time.Duration // The switch's age, or the length of the span.
	counts         [operations]counts
	served         [operations]uint64 // The calls that the candidate served.
	timings, pairs [sides][operations]samples
}

func newTrial(stable, candidate *member, now time.Duration) *trial {
	t := &trial{stable: stable, candidate: candidate, sameFormat: stable.format == candidate.format}
	t.types = &typeTable{names: map[string]int{}}
	t.restartSteps(now)
	t.history = []snapshot{t.snapshot(now)}
	for side := range t.timings {
		for op := range operations {
			t.timings[side][op].wanted.Store(1) // This times the first call, whose review makes the first tick.
		}
	}
	return t
}

func (t *trial) restartSteps(now time.Duration) {
	for op := range operations {
		t.step[op], t.stepStart[op] = 0, t.snapshot(now)
	}
}

// noteTypeError keeps the text of an error about a Go type, to explain a rollback.
// It ignores any other error, since that may quote the user's data.
func (t *trial) noteTypeError(err error) {
	if e, ok := errors.AsType[*fault.Error](err); ok && e.Err == fault.ErrType { //nolint:errorlint // One that wraps it may add anything.
		t.typeError.Store(new(e.Cause + ": " + e.Hint))
	}
}

func (t *trial) addPair(op operation, stable, candidate time.Duration) {
	t.pairs[stableSide][op] += sampleOf(stable)
	t.pairs[candidateSide][op] += sampleOf(candidate)
}

func (t *trial) snapshot(now time.Duration) snapshot {
	all := snapshot{at: now, counts: t.counts, pairs: t.pairs}
	for op := range operations {
		served, _ := t.candidate.meters[op].served()
		all.counts[op].calls += served
		all.served[op] = served
		for side := range t.timings {
			all.timings[side][op] = samples(t.timings[side][op].sum.Load())
		}
	}
	return all
}

// since returns the growth of the counters from b to a.
func (a snapshot) since(b snapshot) snapshot {
	a.at -= b.at
	for op := range operations {
		a.served[op] -= b.served[op]
		x, y := a.counts[op], b.counts[op]
		a.counts[op] = counts{x.calls - y.calls, x.errors - y.errors, x.comparisons - y.comparisons, x.mismatches - y.mismatches}
		for side := range a.timings {
			a.timings[side][op] -= b.timings[side][op]
			a.pairs[side][op] -= b.pairs[side][op]
		}
	}
	return a
}

// tick slides the window, and has the next calls timed until there are enough to judge.
func (t *trial) tick(p Policy, now time.Duration) {
	t.nextTick.Store(int64(now + time.Duration(p.Window)/ticksInWindow))
	t.history = append(t.history, t.snapshot(now))
	for t.history[0].at < now-time.Duration(p.Window) {
		t.history = t.history[1:]
	}
	for side := range t.timings {
		for op := range operations {
			t.timings[side][op].wanted.Store(int64(p.MinCalls))
		}
	}
}

// percent returns the canary's share of an operation.
func (t *trial) percent(p Policy, op operation) float64 {
	// If the formats differ, a message's format chooses its decoder, so decoding has no canary.
	hasCanary := op == encoding || t.sameFormat
	if !hasCanary || t.waitsForShadow(p, op) {
		return 0
	}
	return p.percents()[t.step[op]]
}

// waitsForShadow reports whether the canary needs more clean comparisons before it starts.
func (t *trial) waitsForShadow(p Policy, op operation) bool {
	return p.ShadowPercent > 0 && t.clean[op] < *p.CleanComparisons
}

// A timing collects the times of one side's calls.
type timing struct {
	sum    atomic.Uint64 // It holds a value of type samples.
	wanted atomic.Int64  // How many more calls to time, before the meter's sample will do.
}

// needsTiming reports whether the trial is short of times for m's side. t may be nil.
func (t *trial) needsTiming(m *member, op operation) bool {
	return t != nil && t.timing(m, op).wanted.Load() > 0
}

func (t *trial) timing(m *member, op operation) *timing {
	if m == t.candidate {
		return &t.timings[candidateSide][op]
	}
	return &t.timings[stableSide][op]
}

// add records a time, and reports whether it was one of those wanted.
func (t *timing) add(took time.Duration) bool {
	t.sum.Add(uint64(sampleOf(took)))
	return t.wanted.Load() > 0 && t.wanted.Add(-1) >= 0
}

// samples is a count of times and the sum of their logarithms, in one word so that they
// are read together. A mean of logarithms is not thrown by a pause or a few large messages.
type samples uint64

const (
	countShift = 38  // The count lies above this many bits of sum.
	logScale   = 256 // A logarithm is kept in fixed point, in units of 1/logScale.
)

func sampleOf(took time.Duration) samples {
	return 1<<countShift + samples(logScale*math.Log2(float64(max(took, 1))))
}

func (s samples) count() int { return int(s >> countShift) }

// mean returns the times' geometric mean, in nanoseconds. The count must not be zero.
func (s samples) mean() float64 {
	return math.Exp2(float64(s&(1<<countShift-1)) / logScale / float64(s.count()))
}
