package lab

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"time"
)

// A Contender is one codec's way of doing a piece of work.
type Contender struct {
	Codec string
	Task  string
	// Run does the whole piece of work once. An error or a panic fails the contender.
	Run   func() error
	Ops   int // operations in one Run, such as messages; 0 means 1
	Bytes int // bytes that one Run gets through
}

// Options control a race.
type Options struct {
	// Time is how long to measure; 0 means a second. A race runs at least MinRounds
	// rounds however long they take.
	Time time.Duration
	// Baseline names the codec that speedups are measured against.
	Baseline string
	// Progress, if set, is called between turns with the share of the race that is done.
	Progress func(done float64)
}

// MinRounds is the fewest rounds of a race.
const MinRounds = 3

// A turn is long enough to read the clock well, and short enough that the machine
// changes little within a round.
const (
	shortestTurn  = 2 * time.Millisecond
	longestTurn   = 25 * time.Millisecond
	wantedRounds  = 20
	defaultLength = time.Second
)

// Race measures the contenders and returns their results in the same order. Its
// only error is the context's.
//
// It sets GOMAXPROCS to 1 while it runs and counts the process's CPU time, so that
// the collector's work is included. Nothing else in the process should be busy.
func Race(ctx context.Context, contenders []Contender, options Options) ([]Result, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	length := cmp.Or(options.Time, defaultLength)
	turn := min(max(length/time.Duration(wantedRounds*max(len(contenders), 1)), shortestTurn), longestTurn)

	runners := make([]*runner, len(contenders))
	for i, c := range contenders {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		runners[i] = &runner{Contender: c}
		runners[i].calibrate(turn)
	}

	// A new order for each round keeps any contender from always inheriting another's cold cache.
	order, start := rand.New(rand.NewPCG(1, 1)), time.Now()
	for round := 0; round < MinRounds || time.Since(start) < length && anyRunning(runners); round++ {
		for place, i := range order.Perm(len(runners)) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			runners[i].takeTurn()
			if options.Progress != nil {
				rounds := float64(round) + float64(place+1)/float64(len(runners))
				options.Progress(min(float64(time.Since(start))/float64(length), rounds/MinRounds, 1))
			}
		}
	}
	return results(runners, options.Baseline), nil
}

func anyRunning(runners []*runner) bool {
	for _, r := range runners {
		if r.err == nil {
			return true
		}
	}
	return false
}

func results(runners []*runner, baseline string) []Result {
	all := make([]Result, len(runners))
	baselines := map[string]*Timing{}
	for i, r := range runners {
		all[i] = r.result()
		if r.Codec == baseline && baselines[r.Task] == nil {
			baselines[r.Task] = all[i].Timing
		}
	}
	for _, r := range all {
		if base := baselines[r.Task]; base != nil && r.Timing != nil {
			r.Speedup = new(r.SpeedupOver(base))
		}
	}
	return all
}

type runner struct {
	Contender
	runs int // in one turn
	err  error

	ns, allocs, bytes []float64 // for one operation, in each round
}

// calibrate finds how many runs fill a turn, and so warms the contender's buffers.
func (r *runner) calibrate(turn time.Duration) {
	for r.runs = 1; ; r.runs *= 2 {
		start := time.Now()
		if r.run(); r.err != nil {
			return
		}
		if took := time.Since(start); took >= turn/2 {
			r.runs = max(1, int(int64(r.runs)*int64(turn)/int64(took)))
			return
		}
	}
}

func (r *runner) run() {
	r.err = Safely(func() error {
		for range r.runs {
			if err := r.Run(); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *runner) takeTurn() {
	if r.err != nil {
		return
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := cpuTime()
	r.run()
	// Switching the collector off waits for a cycle in progress, so whoever started
	// the cycle pays for it and the next contender does not.
	debug.SetGCPercent(debug.SetGCPercent(-1))
	took := max(cpuTime()-start, 1)
	runtime.ReadMemStats(&after)

	ops := float64(r.runs) * float64(max(r.Ops, 1))
	r.ns = append(r.ns, float64(took)/ops)
	r.allocs = append(r.allocs, float64(after.Mallocs-before.Mallocs)/ops)
	r.bytes = append(r.bytes, float64(after.TotalAlloc-before.TotalAlloc)/ops)
}

func (r *runner) result() Result {
	if r.err != nil {
		return Result{Codec: r.Codec, Task: r.Task, Status: Failed, Error: r.err.Error()}
	}
	ns := estimate(r.ns).Median
	return Result{Codec: r.Codec, Task: r.Task, Status: OK, Timing: &Timing{
		NsPerOp:     ns,
		MBPerSecond: float64(r.Bytes) / float64(max(r.Ops, 1)) / ns * 1e3,
		AllocsPerOp: estimate(r.allocs).Median,
		BytesPerOp:  estimate(r.bytes).Median,
		Rounds:      r.ns,
	}}
}

// Safely calls fn and returns a panic in it as an error.
func Safely(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return fn()
}
