package staging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

// A Stage is a compiled program, with checked codecs, for a command to measure.
type Stage struct {
	Program *harness.Program
	// Job has the sample of the messages, and no codec.
	Job worker.Job
	// Checks has a result for each codec, the baseline's first.
	Checks []lab.Result
	// Report says what the input and the machine are.
	Report *report.Report
}

// MeanSize returns the mean size of a message in the input's format, and at least 1.
func (s Stage) MeanSize() int {
	return max(int(s.Report.Input.Bytes)/max(s.Report.Input.Messages, 1), 1)
}

// WithStage stages the typed codecs, calls measure, and returns a report of the given mode.
// build gives the program's extra imports and tags. measure must end the processes that it starts.
func WithStage(ctx context.Context, options Options, mode report.Mode, build harness.Options, measure func(Stage) error) (*report.Report, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	names := func(mode report.Mode) []string {
		return slices.DeleteFunc(options.Names(mode), func(name string) bool { return name == harness.Hyperpb })
	}
	contenders, err := Choose([]report.Mode{report.TypedMode}, options.Codecs, names)
	if wrong, ok := errors.AsType[wrongMode](err); ok {
		return nil, fmt.Errorf("%q is a document library, and yard %s runs only codecs for a Go type: choose from %s",
			wrong.word, mode, strings.Join(Names(report.TypedMode), ", "))
	}
	if err != nil {
		return nil, err
	}
	r := NewRun(options, contenders)
	build.Sources, build.Timeout, build.Progress = r.Sources, r.Timeout, r.Building
	h, err := harness.Open(ctx, build)
	if err != nil {
		return nil, err
	}
	defer h.Close()
	s, err := r.SetUp(ctx, h)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	var jobs []worker.Job
	for _, race := range s.Races {
		for _, name := range race.Codecs {
			jobs = append(jobs, race.Job(s.Measured, name))
		}
	}
	r.Report.Mode = mode
	r.Report.Typed.Checks = r.CheckAll(ctx, s.Program, jobs)
	if ctx.Err() == nil {
		err = measure(Stage{Program: s.Program, Job: s.Measured, Checks: r.Report.Typed.Checks, Report: r.Report})
	}
	return r.Report, cmp.Or(ctx.Err(), err)
}
