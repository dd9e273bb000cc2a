package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

var typedTasks = [][2]string{
	{lab.Encode, "Encode into new memory"}, {lab.EncodeReuse, "Encode onto a reused buffer"}, {lab.Decode, "Decode"},
	{lab.EncodeAny, "Encode an any"}, {lab.DecodeAny, "Decode into an any"},
	{lab.WritePrint, "Marshal and print"}, {lab.WriteEncoder, "An Encoder"}, {lab.WritePool, "An Encoder on a pooled buffer"},
}

// typed runs the typed mode. It returns the messages for the document mode, since the input can be read only once.
func (r *run) typed(ctx context.Context) ([][]byte, error) {
	h, err := harness.Open(ctx, harness.Options{Sources: r.Sources, Timeout: r.Timeout, Progress: r.Building, Imports: r.Imports()})
	if err != nil {
		return nil, err
	}
	defer h.Close()
	s, err := r.staging.SetUp(ctx, h)
	if err != nil {
		return nil, err
	}

	var jobs []worker.Job
	for _, name := range s.Codecs {
		job := s.All
		job.Codec = name
		jobs = append(jobs, job)
		if !r.checkOnly && harness.Lookup(name).Generator == "" {
			job = s.Measured
			job.Codec, job.Untyped = name, true
			jobs = append(jobs, job)
		}
	}
	checks := r.staging.CheckAll(ctx, s.Program, jobs)
	if err := r.judgeBaseline(checks[0]); err != nil {
		return nil, err
	}
	if r.checkOnly {
		r.report.Add(report.TypedMode, checks)
		if r.schema != nil {
			err = r.validateOutputs(ctx, s, h.Temp("output"))
		}
		return s.Documents, err
	}
	if err := r.measure(ctx, s, jobs, checks); err != nil {
		return nil, err
	}
	return s.Documents, r.profile(ctx, s)
}

func (r *run) measure(ctx context.Context, s staging.Setup, jobs []worker.Job, checks []lab.Result) error {
	var subjects []*harness.Subject
	defer func() {
		for _, subject := range subjects {
			subject.Close()
		}
	}()
	subject := func(codec string, untyped bool) lab.Subject {
		job := s.Measured
		job.Codec, job.Untyped = codec, untyped
		subjects = append(subjects, s.Program.Subject(ctx, job))
		return subjects[len(subjects)-1]
	}
	entries := make([]lab.Entry, len(jobs))
	for i, job := range jobs {
		entries[i] = lab.Entry{Check: checks[i], Subject: subject(job.Codec, job.Untyped), Untyped: job.Untyped}
	}
	c, err := lab.Measure(ctx, entries, subject(s.Codecs[0], false), lab.MeasureOptions{
		Time: r.timeFor(report.TypedMode), Goroutines: r.Goroutines, Ranking: r.Ranking, Progress: r.Progress,
	})
	if err != nil {
		return err
	}

	out := r.report
	out.Add(report.TypedMode, c.Results)
	out.Typed.Comparison, out.Typed.MeasuredMessages = c, c.Messages
	out.Input.MeasuredMessages = c.Messages
	for _, task := range typedTasks {
		out.Tasks = append(out.Tasks, report.Task{Mode: report.TypedMode, Name: task[0], Title: task[1]})
	}
	out.Recommendation = r.recommend(c, s.Target)
	out.Warnings = append(out.Warnings, offsetWarnings(c)...)
	if e := c.Control; c.Noisy() {
		out.Warnings = append(out.Warnings, fmt.Sprintf("This machine is noisy: %s, entered twice, came out at %.2fx itself (%.2f to %.2f). "+
			"Close other programs, or raise --time.", c.Baseline, e.Median, e.Low, e.High))
	} else if e != nil {
		out.Notes = append(out.Notes, fmt.Sprintf("As a control, %s was entered twice, and came out at %.2fx itself (%.2f to %.2f).", c.Baseline, e.Median, e.Low, e.High))
	}
	return nil
}

// profileLength gives the profiler about a hundred samples.
const profileLength = 2 * time.Second

func (r *run) profile(ctx context.Context, s staging.Setup) error {
	if r.Profiles == "" {
		return nil
	}
	if err := os.MkdirAll(r.Profiles, 0o777); err != nil {
		return err
	}
	standings := r.report.Typed.Standings
	for i, standing := range standings {
		r.Progress("Profiling", float64(i)/float64(len(standings)))
		job, stem := s.Measured, filepath.Join(r.Profiles, report.FileName(standing.Codec))
		job.Codec = standing.Codec
		request := worker.Request{Op: worker.Profile, Job: job, Length: min(profileLength, r.timeFor(report.TypedMode)), CPU: stem + ".cpu.pprof", Heap: stem + ".heap.pprof"}
		if _, err := s.Program.Call(ctx, request); err != nil {
			r.report.Warnings = append(r.report.Warnings, fmt.Sprintf("%s has no profile: %v.", job.Codec, err))
		}
	}
	return nil
}
