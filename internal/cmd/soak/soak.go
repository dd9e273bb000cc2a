// Package soak is the work behind `yard soak`: it holds a steady load on each codec, in a
// process of its own and all at once, and says whose memory is growing.
package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker/soak"
)

// However long a soak is, it takes at most maxReadings. Only settledReadings of them follow a
// forced collection, because more would take the place of the collections that the codec causes.
const (
	settledReadings = 12
	maxReadings     = 20 * settledReadings
	shortestPeriod  = 100 * time.Millisecond
)

// By default each codec gets highestRate round trips a second, or defaultBytes of JSON if that is less.
const (
	highestRate  = 2000
	defaultBytes = 1 << 20
)

// Options say what to soak, and for how long.
type Options struct {
	staging.Options
	Time time.Duration
	Rate float64
	// Save is given the report so far, now and then, so that a long run is not lost to an interrupt.
	Save func(*report.Report) error
}

// Run holds the load until the time is up.
func Run(ctx context.Context, o Options) (*report.Report, error) {
	return staging.WithStage(ctx, o.Options, report.SoakMode, harness.Options{Imports: []string{"internal/worker/soak"}}, func(stage staging.Stage) error {
		out := stage.Report
		out.Options.Seconds, out.Options.Rate = o.Time.Seconds(), cmp.Or(o.Rate, min(highestRate, max(float64(defaultBytes/stage.MeanSize()), 1)))
		readers := make([]reader, len(stage.Checks))
		for i, check := range stage.Checks {
			check.Probes = nil
			out.Results = append(out.Results, report.Result{Mode: report.SoakMode, Result: check})
			if check.Status != lab.OK {
				continue
			}
			process, err := stage.Program.Start(ctx)
			if err != nil {
				return err
			}
			defer process.Close()
			job := stage.Job
			job.Codec = check.Codec
			readers[i] = func(r soak.Request) (soak.Reading, error) {
				return harness.Ask[soak.Reading](process, soak.Op, job, r, 0)
			}
		}
		return hold(ctx, o, out, readers)
	})
}

type reader func(soak.Request) (soak.Reading, error)

// hold reads each result's process until the time is up.
func hold(ctx context.Context, o Options, out *report.Report, readers []reader) error {
	between := min(max(int(o.Time/shortestPeriod)/settledReadings, 1), maxReadings/settledReadings)
	readings := between * settledReadings
	var start, saved time.Time
	for n := 0; n <= readings; n++ {
		select {
		case <-ctx.Done():
			return errors.Join(ctx.Err(), o.Save(out))
		case <-time.After(time.Until(start.Add(o.Time / time.Duration(readings) * time.Duration(n)))):
		}
		for i := range out.Results {
			if r := &out.Results[i]; r.Status == lab.OK {
				if reading, err := readers[i](soak.Request{Rate: out.Options.Rate, Settle: n%between == 0}); err == nil {
					record(r, reading)
				} else if ctx.Err() == nil {
					r.Status, r.Error = lab.Failed, err.Error()
				}
			}
		}
		if n == 0 {
			start, saved = time.Now(), time.Now()
		}
		o.Progress("Soaking", float64(n)/float64(readings))
		if time.Since(saved) > time.Minute {
			if err := o.Save(out); err != nil {
				return err
			}
			saved = time.Now()
		}
	}
	for _, r := range out.Results {
		if r.Endurance == nil || r.Status != lab.OK {
			continue
		}
		enoughToTell := r.Readings[len(r.Readings)-1].Operations > 100
		if enoughToTell && r.Rate < 0.9*out.Options.Rate {
			out.Warnings = append(out.Warnings, fmt.Sprintf("%s kept up only %.0f round trips a second. Lower --rate, or name fewer codecs.", r.Codec, r.Rate))
		}
	}
	return nil
}

func record(r *report.Result, reading soak.Reading) {
	if r.Endurance == nil {
		r.Endurance = new(report.Endurance)
	}
	r.Readings = append(r.Readings, reading)
	r.Rate = float64(reading.Operations) / max(reading.Seconds, 1e-3)
	judge(r.Endurance)
}
