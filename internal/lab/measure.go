package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// An Entry is one contender of Measure.
type Entry struct {
	// Check is the result of its fidelity check, which also names it. Entries with the
	// same name, such as a typed and an untyped one, must have different tasks.
	Check Result
	// Subject is not used if the check did not end with the status OK.
	Subject Subject
	// Untyped marks an entry for EncodeAny and DecodeAny. It is left out of the ranking and the loads.
	Untyped bool
}

// MeasureOptions say how to measure and rank.
type MeasureOptions struct {
	// Time is how long to measure; 0 means a second. The loads take a third as long again.
	Time time.Duration
	// Goroutines lists the loads to try.
	Goroutines []int
	Ranking
	// Progress, if set, is told the step and the share of it that is done.
	Progress func(step string, done float64)
}

// A Comparison is the outcome of Measure.
type Comparison struct {
	Baseline string `json:"-"`
	// Messages is how many each entry was timed on.
	Messages int `json:"-"`
	// Results has one result for each entry and task, with the entry's fidelity.
	Results []Result `json:"-"`
	// Standings has the entries that were measured, best first.
	Standings []Standing `json:"standings"`
	// SameFormat is the best faithful codec that can replace the baseline at one end
	// alone, and AnyFormat the best of all. Each is empty if none qualifies, or if the race is
	// Void. In a tie, the choice that changes less wins.
	SameFormat string `json:"-"`
	AnyFormat  string `json:"-"`
	// Control measures the noise. The baseline is raced twice, and this is the ratio of its two speeds.
	Control *Estimate `json:"control,omitempty"`
	// Void is whether the control was so far off that the race gives no answers.
	Void  bool   `json:"void,omitempty"`
	Loads []Load `json:"loads,omitempty"`
}

// Noisy reports whether the control was more than 5% off, or its interval reached past 15%.
func (c *Comparison) Noisy() bool {
	const widest = 1.15
	e := c.Control
	return e != nil && (e.Median > margin || e.Median < 1/margin || e.High > widest || e.Low < 1/widest)
}

// voids reports whether a control from so many rounds was too far off for a verdict.
func voids(control Estimate, rounds int) bool {
	// From a few rounds there is no interval, and one collection can put a twin far off.
	if rounds < FewestRounds {
		const farthest = 4.0
		return control.Low > farthest || control.High < 1/farthest
	}
	const farthest = 1.25
	return (control.Median > farthest || control.Median < 1/farthest) && !control.Tie()
}

// Result returns a codec's result at a task, or the zero value.
func (c *Comparison) Result(codec, task string) Result {
	if i := slices.IndexFunc(c.Results, func(r Result) bool { return r.Codec == codec && r.Task == task }); i >= 0 {
		return c.Results[i]
	}
	return Result{}
}

// controlName is the name under which the baseline is raced a second time. No codec can have it.
const controlName = "\x00control"

// Measure races the entries at all their tasks and ranks them. The first is the baseline,
// and control is a second subject like it, or nil. A subject that fails gets results that
// say so.
func Measure(ctx context.Context, entries []Entry, control Subject, options MeasureOptions) (*Comparison, error) {
	if err := options.check(entries); err != nil {
		return nil, err
	}
	progress := func(step string) func(float64) {
		return func(done float64) {
			if options.Progress != nil {
				options.Progress(step, done)
			}
		}
	}
	c := &Comparison{Baseline: entries[0].Check.Codec}
	entries = slices.Clone(entries)
	if control != nil && entries[0].Check.Status == OK {
		entries = append(entries, Entry{Check: Result{Codec: controlName, Status: OK}, Subject: control})
	}
	var (
		racers []Contender
		places []int // places holds the index of each racer's result in c.Results.
	)
	works, err := prepareAll(ctx, entries, progress("Preparing"))
	if err != nil {
		return nil, err
	}
	for i, work := range works {
		e := &entries[i]
		c.Messages = max(c.Messages, work.Messages)
		for _, task := range work.Tasks {
			if e.Check.Codec == controlName && task != Encode && task != Decode {
				continue
			}
			r := e.Check
			r.Task = task
			if r.Status == OK {
				r.Size = &work.Size
				places = append(places, len(c.Results))
				racers = append(racers, contenderFor(e.Subject, r.Codec, task, work))
			}
			c.Results = append(c.Results, r)
		}
	}
	record := func(timed []Result) {
		for i, t := range timed {
			r := &c.Results[places[i]]
			r.Status, r.Error, r.Timing = t.Status, t.Error, t.Timing
			if t.Status != OK {
				r.Size = nil
			}
		}
	}
	narrow := func(soFar []Result) []bool {
		record(soFar)
		return c.finalists(soFar, options.Ranking)
	}
	timed, err := race(ctx, racers, RaceOptions{Time: options.Time, Baseline: c.Baseline, Progress: progress("Measuring")}, narrow)
	if err != nil {
		return nil, err
	}
	record(timed)

	first, second := c.mixedTiming(c.Baseline, options.Mix), c.mixedTiming(controlName, options.Mix)
	if first != nil && second != nil {
		c.Control = new(second.SpeedupOver(first))
		c.Void = voids(*c.Control, len(first.Rounds))
	}
	c.Results = slices.DeleteFunc(c.Results, func(r Result) bool { return r.Codec == controlName })
	c.rank(options.Ranking)

	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Untyped || c.mixedTiming(e.Check.Codec, options.Mix) == nil })
	c.Loads, err = stress(ctx, entries, options.Goroutines, cmp.Or(options.Time, defaultLength)/3, progress("Loading"))
	return c, err
}

// contenderFor returns one task of a prepared subject as a contender in a race.
func contenderFor(subject Subject, codec, task string, work Work) Contender {
	return Contender{Codec: codec, Task: task, Ops: work.Messages, Bytes: work.Bytes, subject: subject}
}

func (o MeasureOptions) check(entries []Entry) error {
	switch {
	case len(entries) == 0:
		return errors.New("lab: nothing to measure")
	case slices.ContainsFunc(o.Goroutines, func(n int) bool { return n < 1 }):
		return fmt.Errorf("lab: Goroutines is %v: each must be 1 or more", o.Goroutines)
	case !(o.Mix.Encode >= 0 && o.Mix.Decode >= 0):
		return fmt.Errorf("lab: Mix is %v: a weight cannot be negative", o.Mix)
	case o.Goal != "" && o.Goal != LeastCPU && o.Goal != LeastSize:
		return fmt.Errorf("lab: Goal is %q: use LeastCPU or LeastSize", o.Goal)
	}
	return nil
}

// prepareAll prepares the entries in parallel, and returns their work in the same order.
func prepareAll(ctx context.Context, entries []Entry, progress func(float64)) ([]Work, error) {
	works := make([]Work, len(entries))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(entries) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			works[i] = entries[i].prepare()
			return nil
		})
		progress(float64(i) / float64(len(entries)))
	}
	return works, cmp.Or(group.Wait(), ctx.Err())
}

// prepare returns the entry's work. If the entry has failed, or fails now, e.Check says so, and the
// work lists only the tasks under which to report the failure.
func (e *Entry) prepare() Work {
	if e.Check.Status == OK {
		work, err := e.Subject.Prepare()
		if err == nil {
			return work
		}
		e.Check.Status, e.Check.Error = Failed, err.Error()
	}
	switch {
	case e.Untyped:
		return Work{Tasks: []string{EncodeAny, DecodeAny}}
	case e.Check.ReadOnly:
		return Work{Tasks: []string{Decode}}
	}
	return Work{Tasks: []string{Encode, EncodeReuse, Decode}}
}
