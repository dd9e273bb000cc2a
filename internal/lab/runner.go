package lab

import "time"

// A runner is a contender during a race.
type runner struct {
	Contender
	runs    int  // runs is the number of runs in one turn.
	byWall  bool // byWall is whether the work mostly waits, and so is timed by the wall clock.
	retired bool
	err     error
	turns   []Cost
}

func newRunner(c Contender) *runner {
	if c.subject == nil {
		c.subject = &plainRun{c.Run}
	}
	return &runner{Contender: c}
}

// running reports whether the runner still takes turns.
func (r *runner) running() bool { return r.err == nil && !r.retired }

// calibrate chooses the runner's clock and finds how many runs fill a turn, which also warms its buffers.
// On a busy machine the wall clock says little about either, so it counts only for work that waits.
func (r *runner) calibrate() {
	// The first run may compile or cache something, so it says little.
	if _, r.err = r.subject.Time(r.Task, 1); r.err != nil {
		return
	}
	if r.byWall, r.err = r.subject.Waits(r.Task); r.err != nil {
		return
	}
	// A new process is slow while its heap grows, so the fastest of a few turns settles the length.
	const passes = 4
	r.runs = 1
	for fitted := 0; fitted < passes; {
		var cost Cost
		if cost, r.err = r.subject.Time(r.Task, r.runs); r.err != nil {
			return
		}
		took := cost.CPU - cost.GC
		if r.byWall {
			took = cost.Wall
		}
		switch {
		case took < turnLength/2:
			r.runs *= 2
		case r.runs == 1 && took > 4*turnLength:
			return
		default:
			r.runs = max(r.runs, int(int64(r.runs)*int64(turnLength)/int64(took)))
			fitted++
		}
	}
}

func (r *runner) takeTurn() {
	if r.running() {
		var cost Cost
		cost, r.err = r.subject.Time(r.Task, r.runs)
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

// result summarizes the runner's turns. pace has the yardstick's time in each round of the whole race.
func (r *runner) result(pace []float64) Result {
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
	ops := float64(r.runs) * float64(max(r.Ops, 1))
	t := &Timing{
		Rounds:      r.each(func(c Cost) float64 { return float64(c.CPU-c.GC) * float64(withGC) / float64(withoutGC) / ops }),
		Yardsticks:  r.each(func(c Cost) float64 { return float64(max(c.Yardstick, 1)) }),
		AllocsPerOp: median(r.each(func(c Cost) float64 { return float64(c.Allocs) / ops })),
		BytesPerOp:  median(r.each(func(c Cost) float64 { return float64(c.Bytes) / ops })),
		Waits:       r.byWall,
	}
	if r.byWall {
		t.Rounds = r.each(func(c Cost) float64 { return float64(c.Wall) / ops })
	}
	// The machine may have drifted since a runner was left out, and its time must compare with the others'.
	drift := median(pace) / median(pace[:len(r.turns)])
	t.NsPerOp = median(t.Rounds) * drift
	t.MBPerSecond = float64(r.Bytes) / float64(max(r.Ops, 1)) / t.NsPerOp * 1e3
	return Result{Codec: r.Codec, Task: r.Task, Status: OK, Timing: t}
}
