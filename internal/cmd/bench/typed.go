package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

var typedTasks = [][2]string{
	{lab.Encode, "Encode into new memory"}, {lab.EncodeReuse, "Encode onto a reused buffer"}, {lab.Decode, "Decode"},
	{lab.EncodeStream, "Encode with a new Encoder"}, {lab.DecodeStream, "Decode with a new Decoder"},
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
	if err := r.settleModes(s); err != nil {
		return nil, err
	}

	var jobs []worker.Job
	for _, race := range s.Races {
		jobs = append(jobs, r.jobs(s, race)...)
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

	entries := make([][]lab.Entry, len(s.Races))
	for i, job := range jobs {
		race := slices.IndexFunc(s.Races, func(race staging.Race) bool { return race.Baseline == job.Baseline })
		checks[i].NeedsGenerator = needsGenerator(job.Codec, s.Target)
		entries[race] = append(entries[race], lab.Entry{Check: checks[i], Untyped: job.Untyped})
	}
	r.report.Typed.Comparison = new(lab.Comparison)
	for i, race := range s.Races {
		c, err := r.measure(ctx, s, race, entries[i])
		if err != nil {
			return nil, err
		}
		r.record(c, i)
		r.recommend(c, s.Target, i)
	}
	for _, task := range typedTasks {
		r.report.Tasks = append(r.report.Tasks, report.Task{Mode: report.TypedMode, Name: task[0], Title: task[1]})
	}
	return s.Documents, r.profile(ctx, s)
}

// settleModes leaves the document mode out for a generated message, unless the user asked for it.
func (r *run) settleModes(s staging.Setup) error {
	if r.contenders[report.DocumentMode] == nil || !s.Target.IsMessage() {
		return nil
	}
	if s.All.Binary && r.Mode != "" {
		return errors.New("the document mode needs JSON, and these samples are binary Protobuf: leave out --mode")
	}
	if s.All.Binary || r.Mode == "" && len(r.Codecs) == 0 {
		delete(r.contenders, report.DocumentMode)
		r.report.Mode = report.TypedMode
		if !r.checkOnly {
			r.report.Options.Seconds = r.timeFor(report.TypedMode).Seconds()
		}
	}
	return nil
}

// jobs returns what to check for a race, with the baseline first.
func (r *run) jobs(s staging.Setup, race staging.Race) []worker.Job {
	var jobs []worker.Job
	for _, name := range race.Codecs {
		typed := race.Job(s.All, name)
		typed.WeighStrings = !r.checkOnly
		jobs = append(jobs, typed)
		if !r.checkOnly && !s.Target.IsMessage() && harness.Lookup(name).Generator == "" {
			untyped := race.Job(s.Measured, name)
			untyped.Untyped = true
			jobs = append(jobs, untyped)
		}
	}
	return jobs
}

// measure gives each entry a subject and runs the race, for its share of the time.
func (r *run) measure(ctx context.Context, s staging.Setup, race staging.Race, entries []lab.Entry) (*lab.Comparison, error) {
	var subjects []*harness.Subject
	defer func() {
		for _, subject := range subjects {
			subject.Close()
		}
	}()
	subject := func(codec string, untyped bool) lab.Subject {
		job := race.Job(s.Measured, codec)
		job.Untyped = untyped
		subjects = append(subjects, s.Program.Subject(ctx, job))
		return subjects[len(subjects)-1]
	}
	for i, e := range entries {
		entries[i].Subject = subject(e.Check.Codec, e.Untyped)
	}
	mix, err := r.mixFor(ctx, race.Baseline.Codec, func() []lab.Subject { return []lab.Subject{subject(race.Baseline.Codec, false)} })
	if err != nil {
		return nil, err
	}
	share := max(r.timeFor(report.TypedMode)/time.Duration(len(s.Races)), 1)
	return lab.Measure(ctx, entries, subject(race.Baseline.Codec, false), lab.MeasureOptions{
		Time: share, Goroutines: r.Goroutines, Ranking: lab.Ranking{Goal: r.Goal, Mix: mix}, Progress: r.Progress,
	})
}

// record adds the figures of the race with the given index to the report.
func (r *run) record(c *lab.Comparison, index int) {
	out, typed := r.report, r.report.Typed
	out.Add(report.TypedMode, c.Results)
	typed.Standings = append(typed.Standings, c.Standings...)
	typed.Loads = append(typed.Loads, c.Loads...)
	typed.MeasuredMessages = max(typed.MeasuredMessages, c.Messages)
	out.Input.MeasuredMessages = typed.MeasuredMessages
	if index == 0 {
		typed.Control, typed.Void = c.Control, c.Void
	}
	if len(typed.Races) > 0 {
		typed.Races[index].Control, typed.Races[index].Void = c.Control, c.Void
	}
	out.Warnings = append(out.Warnings, offsetWarnings(c)...)
	if e := c.Control; c.Noisy() {
		out.Warnings = append(out.Warnings, fmt.Sprintf("This machine is noisy: %s, entered twice, came out at %.2fx itself (%.2f to %.2f). "+
			"Close other programs, or raise --time.", c.Baseline, e.Median, e.Low, e.High))
	} else if e != nil {
		out.Notes = append(out.Notes, fmt.Sprintf("As a control, %s was entered twice, and came out at %.2fx itself (%.2f to %.2f).", c.Baseline, e.Median, e.Low, e.High))
	}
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
