package lab

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"
)

// A Contender is one piece of work to race. The public package documents the exported fields.
type Contender struct {
	Codec, Task string
	Run         func() error
	Ops, Bytes  int

	// turn does the work runs times and returns its cost. Measure sets it in place of Run, so
	// that a Subject can time itself in its own process.
	turn func(runs int) (Cost, error)
}

// RaceOptions are documented in the public package.
type RaceOptions struct {
	Time     time.Duration
	Baseline string
	Progress func(done float64)
}

const minRounds = 3

// A turn is long enough to read the clock well, and short enough that the machine
// changes little within a round.
const (
	shortestTurn  = 2 * time.Millisecond
	longestTurn   = 25 * time.Millisecond
	wantedRounds  = 20
	defaultLength = time.Second
)

// A contender that sleeps or blocks uses little CPU time, and so is timed by the wall clock. It counts
// as waiting if, in three of four turns, its ratio of wall time to CPU time is more than
// waitingFactor times the lowest contender's. A mere interruption affects fewer turns.
const waitingFactor = 4

// Race measures the contenders on one core, and returns their results in the same order.
// Its only error is the context's.
func Race(ctx context.Context, contenders []Contender, options RaceOptions) ([]Result, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	length := cmp.Or(options.Time, defaultLength)
	turn := min(max(length/time.Duration(wantedRounds*max(len(contenders), 1)), shortestTurn), longestTurn)

	runners := make([]*runner, len(contenders))
	for i, c := range contenders {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if c.turn == nil {
			c.turn = func(runs int) (Cost, error) { return measureCost(c.Run, runs) }
		}
		runners[i] = &runner{Contender: c}
		runners[i].calibrate(turn)
	}

	// A new order for each round keeps any contender from always inheriting another's cold cache.
	order, start := rand.New(rand.NewPCG(1, 1)), time.Now()
	worthAnotherRound := func() bool { return time.Since(start) < length && anyRunning(runners) }
	for round := 0; round < minRounds || worthAnotherRound(); round++ {
		for place, i := range order.Perm(len(runners)) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			runners[i].takeTurn()
			if options.Progress != nil {
				rounds := float64(round) + float64(place+1)/float64(len(runners))
				options.Progress(min(float64(time.Since(start))/float64(length), rounds/minRounds, 1))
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

// results summarizes the runners' turns, and compares each with the baseline at the same task.
func results(runners []*runner, baseline string) []Result {
	all := make([]Result, len(runners))
	baselines := map[string]*Timing{}
	// The lowest ratio of wall time to CPU time is what this machine gives to work that never waits.
	usual := math.Inf(1)
	for _, r := range runners {
		if r.err == nil {
			usual = min(usual, estimate(r.wallRatios()).Median)
		}
	}
	for i, r := range runners {
		all[i] = r.result(usual)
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

// A runner is a contender during a race. It takes no more turns after an error.
type runner struct {
	Contender
	runs  int // runs is the number of runs in one turn.
	err   error
	turns []Cost
}

// calibrate finds how many runs fill a turn, and so warms the contender's buffers.
func (r *runner) calibrate(turn time.Duration) {
	// The first run may compile or cache something, so it says little.
	if _, r.err = r.turn(1); r.err != nil {
		return
	}
	for r.runs = 1; ; r.runs *= 2 {
		var cost Cost
		if cost, r.err = r.turn(r.runs); r.err != nil {
			return
		}
		if cost.Wall >= turn/2 {
			r.runs = max(1, int(int64(r.runs)*int64(turn)/int64(cost.Wall)))
			return
		}
	}
}

func (r *runner) takeTurn() {
	if r.err == nil {
		var cost Cost
		cost, r.err = r.turn(r.runs)
		r.turns = append(r.turns, cost)
	}
}

// each returns one figure for each of the runner's turns.
func (r *runner) each(figure func(Cost) float64) []float64 {
	figures := make([]float64, len(r.turns))
	for i, cost := range r.turns {
		figures[i] = figure(cost)
	}
	return figures
}

// wallRatios returns each turn's wall time divided by its CPU time.
func (r *runner) wallRatios() []float64 {
	return r.each(func(c Cost) float64 { return max(float64(c.Wall)/float64(c.CPU), 1) })
}

func (r *runner) result(usualWallRatio float64) Result {
	if r.err != nil {
		return Result{Codec: r.Codec, Task: r.Task, Status: Failed, Error: r.err.Error()}
	}
	// Only some turns have a collection, and a median would miss them. So the
	// collector's time is taken out, and spread over all turns.
	var withGC, withoutGC time.Duration
	for _, cost := range r.turns {
		withGC += cost.CPU
		withoutGC += cost.CPU - cost.GC
	}
	lowerQuartile := slices.Sorted(slices.Values(r.wallRatios()))[len(r.turns)/4]
	ops := float64(r.runs) * float64(max(r.Ops, 1))
	t := &Timing{
		Rounds:      r.each(func(c Cost) float64 { return float64(c.CPU-c.GC) * float64(withGC) / float64(withoutGC) / ops }),
		AllocsPerOp: estimate(r.each(func(c Cost) float64 { return float64(c.Allocs) / ops })).Median,
		BytesPerOp:  estimate(r.each(func(c Cost) float64 { return float64(c.Bytes) / ops })).Median,
		Waits:       lowerQuartile > waitingFactor*usualWallRatio,
	}
	if t.Waits {
		t.Rounds = r.each(func(c Cost) float64 { return float64(c.Wall) / ops })
	}
	t.NsPerOp = estimate(t.Rounds).Median
	t.MBPerSecond = float64(r.Bytes) / float64(max(r.Ops, 1)) / t.NsPerOp * 1e3
	return Result{Codec: r.Codec, Task: r.Task, Status: OK, Timing: t}
}
