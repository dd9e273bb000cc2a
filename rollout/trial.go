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
// Its counters only grow. At each tick a copy of them is kept, and the sliding window is
// the difference from the oldest copy that is still inside it. So an ordinary call
// needs no clock and no lock.
type trial struct {
	stable, candidate *member
	sameFormat        bool
	timings           [2][operations]timing // the stable codec's first
	nextTick          atomic.Int64
	// doubted counts down the candidate's calls that the stable codec is to repeat. The two
	// sides serve different messages, so only times for the same ones can show that it is slow.
	doubted [operations]atomic.Int64
	// refusal says why the candidate could not use a Go type, if it has said so.
	refusal atomic.Pointer[string]

	// The rest is under the switch's mu.
	counts  [operations]counts
	history []tally
	// usual is the stable codec's last known level, for when the canary has taken all its calls.
	usual     [operations]float64
	clean     [operations]int // comparisons toward starting the canary
	step      [operations]int
	stepStart [operations]tally
	pairs     [2][operations]samples // of both sides on the same message
}

const ticksInWindow = 10

type counts struct {
	// calls is the candidate's that failed or ran in the shadow. In a tally it also has those that were served.
	calls, errors           uint64
	comparisons, mismatches uint64
}

// A tally is a trial's counters at one time, or their growth over a span.
type tally struct {
	at             time.Duration
	counts         [operations]counts
	served         [operations]uint64
	timings, pairs [2][operations]samples
}

func newTrial(stable, candidate *member, now time.Duration) *trial {
	t := &trial{stable: stable, candidate: candidate, sameFormat: stable.format == candidate.format}
	t.restartSteps(now)
	t.history = []tally{t.tally(now)}
	for side := range t.timings {
		for op := range operations {
			t.timings[side][op].wanted.Store(1) // which brings the first tick
		}
	}
	return t
}

func (t *trial) restartSteps(now time.Duration) {
	for op := range operations {
		t.step[op], t.stepStart[op] = 0, t.tally(now)
	}
}

// noteRefusal keeps the text of an error about a Go type. Any other may quote the user's data.
func (t *trial) noteRefusal(err error) {
	if e, ok := errors.AsType[*fault.Error](err); ok && e.Err == fault.ErrType { //nolint:errorlint // One that wraps it may add anything.
		t.refusal.Store(new(e.Cause + ": " + e.Hint))
	}
}

func (t *trial) addPair(op operation, stable, candidate time.Duration) {
	t.pairs[0][op] += sampleOf(stable)
	t.pairs[1][op] += sampleOf(candidate)
}

func (t *trial) tally(now time.Duration) tally {
	all := tally{at: now, counts: t.counts, pairs: t.pairs}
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

func (a tally) since(b tally) tally {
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
	t.history = append(t.history, t.tally(now))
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
	if op == decoding && !t.sameFormat || p.ShadowPercent > 0 && t.clean[op] < *p.CleanComparisons {
		return 0
	}
	return p.percents()[t.step[op]]
}

// A timing collects the times of one side's calls.
type timing struct {
	sum    atomic.Uint64 // samples
	wanted atomic.Int64  // how many more calls to time before sampling will do
}

func (t *trial) timing(m *member, op operation) *timing {
	if m == t.candidate {
		return &t.timings[1][op]
	}
	return &t.timings[0][op]
}

// add reports whether the time was one of those wanted.
func (t *timing) add(took time.Duration) bool {
	t.sum.Add(uint64(sampleOf(took)))
	return t.wanted.Load() > 0 && t.wanted.Add(-1) >= 0
}

// samples is a count of times and the sum of their logarithms, in one word so that they
// are read together. A mean of logarithms is not thrown by a pause or a few large messages.
type samples uint64

const (
	countShift = 38
	logScale   = 256
)

func sampleOf(took time.Duration) samples {
	return 1<<countShift + samples(logScale*math.Log2(float64(max(took, 1))))
}

func (s samples) count() int { return int(s >> countShift) }

// level returns the times' geometric mean.
func (s samples) level() float64 {
	return math.Exp2(float64(s&(1<<countShift-1)) / logScale / float64(s.count()))
}
