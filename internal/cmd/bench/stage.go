package bench

import (
	"cmp"
	"context"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

// A Stage is a compiled program, with checked codecs, for another command to measure.
type Stage struct {
	Program *harness.Program
	// Job has the sample of the messages, and no codec.
	Job worker.Job
	// Checks has a result for each codec, the baseline's first.
	Checks []lab.Result
	// Report says what the input and the machine are.
	Report *report.Report
}

// MeanSize returns a message's bytes as JSON.
func (s Stage) MeanSize() int {
	return max(int(s.Report.Input.Bytes)/max(s.Report.Input.Messages, 1), 1)
}

// OnStage does what the typed mode does before it measures, with extensions and tags for
// the program, and calls perform. That must end its processes before it returns.
func OnStage(ctx context.Context, options Options, mode report.Mode, build harness.Options, perform func(Stage) error) (*report.Report, error) {
	options.Mode = report.TypedMode
	r := run{Options: options, checkOnly: true}
	if err := r.start(); err != nil {
		return nil, err
	}
	build.Sources, build.Timeout, build.Progress = r.Sources, r.Timeout, r.Building
	h, err := harness.Open(ctx, build)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	s, err := r.setUp(ctx, h)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	jobs := make([]worker.Job, len(s.names))
	for i, name := range s.names {
		jobs[i] = s.measured
		jobs[i].Codec = name
	}
	r.report.Mode, r.report.Typed.Checks = mode, r.checkAll(ctx, s.program, jobs)
	if err = ctx.Err(); err == nil {
		err = perform(Stage{s.program, s.measured, r.report.Typed.Checks, r.report})
	}
	return r.report, cmp.Or(ctx.Err(), err)
}
