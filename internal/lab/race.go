package lab

import (
	"cmp"
	"context"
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

	// Measure sets subject in place of Run, so that the work can be timed in a process of its own.
	subject timer
}

// A timer is the part of a Subject that a race needs.
type timer interface {
	Time(task string, runs int) (Cost, error)
	Waits(task string) (bool, error)
	Renew() error
}

// A plainRun is the timer of a contender that has only Run.
type plainRun struct{ run func() error }

func (p *plainRun) Time(_ string, runs int) (Cost, error) { return measureCost(p.run, runs) }
func (p *plainRun) Waits(string) (bool, error)            { return mostlyWaits(p.run) }
func (*plainRun) Renew() error                            { return nil }

// RaceOptions are documented in the public package.
type RaceOptions struct {
	Time     time.Duration
	Baseline string
	Progress func(done float64)
}

const minRounds = 3

// A turn is long enough to read the clock well, and short enough that the machine changes little between it
// and the yardstick. Many short turns give a far narrower interval than a few long ones.
const (
	turnLength    = 3 * time.Millisecond
	defaultLength = time.Second
)

// fewestHeats is how many rounds every contender has before any is left out of the later ones.
const fewestHeats = 10

// Race measures the contenders on one core, and returns their results in the same order.
// Its only error is the context's.
func Race(ctx context.Context, contenders []Contender, options RaceOptions) ([]Result, error) {
	return race(ctx, contenders, options, nil)
}

// A narrowing looks at the results so far, and reports for each whether it needs more rounds.
type narrowing func(soFar []Result) []bool

// race is Race with a narrowing, which may be nil. The first half of the time is for every contender,
// and the second for those that narrow keeps. One that is left out never returns, so a round has the
// same index in the results of all that took part in it.
func race(ctx context.Context, contenders []Contender, options RaceOptions, narrow narrowing) ([]Result, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	length := cmp.Or(options.Time, defaultLength)

	runners := make([]*runner, len(contenders))
	for i, c := range contenders {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		runners[i] = newRunner(c)
		runners[i].calibrate()
	}

	// A new order for each round keeps any contender from always inheriting another's cold cache.
	order := rand.New(rand.NewPCG(1, 1))
	start := time.Now()
	nextNarrowing := fewestHeats
	renewals := renewer{last: start}
	for round := 0; ; round++ {
		elapsed := time.Since(start)
		if narrow != nil && round >= nextNarrowing && elapsed >= length/2 {
			for i, stays := range narrow(results(runners, options.Baseline)) {
				runners[i].retired = runners[i].retired || !stays
			}
			nextNarrowing = 2 * round
		}
		if round >= minRounds && (elapsed >= length || !slices.ContainsFunc(runners, (*runner).running)) {
			return results(runners, options.Baseline), nil
		}
		renewals.renewIfDue(runners, round)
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
}

// results summarizes the runners' turns, and compares each with the baseline at the same task.
func results(runners []*runner, baseline string) []Result {
	all := make([]Result, len(runners))
	baselines := map[string]*Timing{}
	pace := paceOf(runners)
	for i, r := range runners {
		all[i] = r.result(pace)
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

// paceOf returns the yardstick's median time in each round, which says how fast the machine was then.
func paceOf(runners []*runner) []float64 {
	var rounds [][]float64
	for _, r := range runners {
		for round, cost := range r.turns {
			if round == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[round] = append(rounds[round], float64(max(cost.Yardstick, 1)))
		}
	}
	pace := make([]float64, len(rounds))
	for round, yardsticks := range rounds {
		pace[round] = median(yardsticks)
	}
	return pace
}
