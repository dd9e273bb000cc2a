package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

// validateService refuses the options that work on one type only.
func (o Options) validateService() error {
	const remedy = ": name one with --type, and leave out --capture"
	switch {
	case !o.IsService():
		return nil
	case o.Mode == report.DocumentMode || o.Mode == report.BothModes:
		return errors.New("the document mode uses no Go types, and so cannot weigh those of a service: leave out --mode")
	case o.Schema != "":
		return errors.New("--schema describes one type" + remedy)
	case len(o.Goroutines) > 0 || o.Profiles != "":
		return errors.New("--goroutines and --profile measure one type" + remedy)
	}
	return nil
}

// service runs the typed mode on all the types of a service.
func (r *run) service(ctx context.Context) error {
	h, err := harness.Open(ctx, harness.Options{Sources: r.Sources, Timeout: r.Timeout, Progress: r.Building, Imports: r.Imports()})
	if err != nil {
		return err
	}
	defer h.Close()
	r.staging.WeighStrings = !r.checkOnly
	s, err := r.staging.SetUpService(ctx, h)
	if err != nil {
		return err
	}
	r.Baseline = r.staging.Baseline
	r.report.Service.Coverage, r.reach = s.Coverage()
	if !r.checkOnly {
		if err := r.settleMix(ctx, s); err != nil {
			return err
		}
	}

	types := s.Measurable()
	parts, entries := make([]lab.Part, len(types)), make([]lab.ServiceEntry, len(s.Race.Codecs))
	for i, t := range types {
		parts[i] = lab.Part{Name: t.Name, Calls: lab.Mix{Encode: t.Encodes, Decode: t.Decodes}}
		t.Results = t.Checks
		for n, codec := range s.Race.Codecs {
			t.Checks[n].NeedsGenerator = needsGenerator(codec, t.Target)
			entries[n].Checks = append(entries[n].Checks, t.Checks[n])
		}
	}
	if err := r.judgeBaseline(lab.CombineChecks(parts, entries[0].Checks)); err != nil {
		return err
	}
	if r.checkOnly {
		for _, e := range entries {
			r.report.Add(report.TypedMode, []lab.Result{lab.CombineChecks(parts, e.Checks)})
		}
	} else if err := r.measureService(ctx, s, parts, entries); err != nil {
		return err
	}
	s.List(r.report.Service)
	return nil
}

// settleMix settles the ratio of encodes to decodes. A capture's counts stand unless the user gave
// --mix. Otherwise every type gets the same ratio.
func (r *run) settleMix(ctx context.Context, s *staging.Service) (err error) {
	types := s.Measurable()
	if r.Capture != "" && !r.MixIsGiven {
		r.Mix = lab.Mix{}
		for _, t := range types {
			r.Mix.Encode += t.Encodes
			r.Mix.Decode += t.Decodes
		}
		r.report.Options.Mix = readable(r.Mix)
		return nil
	}
	var subjects []*harness.Subject
	defer func() { closeAll(subjects) }()
	r.Mix, err = r.mixFor(ctx, s.Race.Baseline.Codec, func() []lab.Subject {
		for _, t := range types {
			subjects = append(subjects, t.Program.Subject(ctx, s.Race.Job(t.Measured, s.Race.Baseline.Codec)))
		}
		return asLabSubjects(subjects)
	})
	encoded := 0.5
	if r.Mix != (lab.Mix{}) {
		encoded = r.Mix.Encode / (r.Mix.Encode + r.Mix.Decode)
	}
	for _, t := range s.Types {
		t.Encodes, t.Decodes = encoded*t.Calls(), (1-encoded)*t.Calls()
	}
	return err
}

// readable scales a mix so that its smaller side is 1, unless that is 0, and rounds the other.
func readable(mix lab.Mix) lab.Mix {
	unit := min(mix.Encode, mix.Decode)
	if unit == 0 {
		unit = max(mix.Encode, mix.Decode)
	}
	return lab.Mix{Encode: math.Round(100*mix.Encode/unit) / 100, Decode: math.Round(100*mix.Decode/unit) / 100}
}

func asLabSubjects(subjects []*harness.Subject) []lab.Subject {
	all := make([]lab.Subject, len(subjects))
	for i, subject := range subjects {
		all[i] = subject
	}
	return all
}

func closeAll(subjects []*harness.Subject) {
	for _, subject := range subjects {
		subject.Close()
	}
}

// Each type makes a round a little longer, so by default it adds to the time, up to a limit.
const (
	timeForAType = 2 * time.Second
	longestTime  = 2 * time.Minute
)

// measureService gives each entry one process for all its types, runs the race, and records the answers.
func (r *run) measureService(ctx context.Context, s *staging.Service, parts []lab.Part, entries []lab.ServiceEntry) error {
	types := s.Measurable()
	var started []*harness.Subject
	defer func() { closeAll(started) }()
	subjects := func(codec string) []lab.Subject {
		programs, jobs := make([]*harness.Program, len(types)), make([]worker.Job, len(types))
		for i, t := range types {
			programs[i], jobs[i] = t.Program, s.Race.Job(t.Measured, codec)
		}
		own := harness.Subjects(ctx, programs, jobs)
		started = append(started, own...)
		return asLabSubjects(own)
	}
	for i, codec := range s.Race.Codecs {
		entries[i].Subjects = subjects(codec)
	}
	length := r.timeFor(report.TypedMode)
	if r.Time == 0 {
		length = min(length+time.Duration(len(types)-1)*timeForAType, longestTime)
	}
	r.report.Options.Seconds = length.Seconds()
	c, outcomes, err := lab.MeasureService(ctx, parts, entries, subjects(s.Race.Baseline.Codec),
		lab.MeasureOptions{Time: length, Ranking: r.Ranking, Progress: r.Progress})
	if err != nil {
		return err
	}

	c.Messages = 0
	for i, t := range types {
		o := outcomes[i]
		t.Results, t.Speedups, t.CPUShare, t.MeasuredMessages = o.Results, o.Speedups, o.CPUShare, o.Messages
		c.Messages += o.Messages
	}
	r.report.Typed.Comparison = new(lab.Comparison)
	r.record(c, 0)
	r.recommend(c, standIn(s), 0)
	for _, task := range typedTasks {
		if slices.ContainsFunc(c.Results, func(result lab.Result) bool { return result.Task == task[0] }) {
			r.report.Tasks = append(r.report.Tasks, report.Task{Mode: report.TypedMode, Name: task[0], Title: task[1]})
		}
	}
	for i := range r.report.Recommendation.Advice {
		r.limitToCoverage(&r.report.Recommendation.Advice[i])
	}
	return nil
}

// standIn returns a target that needs all that any of the service's types needs in order to adopt a codec.
func standIn(s *staging.Service) *harness.Target {
	all := new(harness.Target)
	if s.Race.Name != "" {
		all.Descriptors, all.Methods = []byte{}, []string{"UnmarshalVT"}
	}
	for _, t := range s.Measurable() {
		all.Renumbered = all.Renumbered || t.Target.Renumbered
		all.Copied = append(all.Copied, t.Target.Copied...)
		if lacksVT(t.Target) {
			all.Methods = nil
		}
	}
	return all
}

// limitToCoverage keeps an advice from claiming anything for the traffic that was not measured.
func (r *run) limitToCoverage(a *report.Advice) {
	if r.reach == 1 {
		return
	}
	a.CPUShare = math.Round(10*a.CPUShare*r.reach) / 10
	a.ServiceSaving *= r.reach
	if a.ServiceSaving != 0 {
		r.report.Notes = appendOnce(r.report.Notes, fmt.Sprintf("The saving counts only the measured types, which have about %.0f%% of the bytes "+
			"that pass through the baseline, and so that part of its CPU.", 100*r.reach))
	}
}

func appendOnce(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

// checkedEveryType reports false if a codec was named, and a type that it would have to carry could not be checked.
func (r *run) checkedEveryType() bool {
	service := r.report.Service
	if service == nil || len(r.Codecs) == 0 {
		return true
	}
	if service.Capture != nil && service.Capture.Untracked > 0 && len(r.Types) == 0 {
		return false
	}
	return !slices.ContainsFunc(service.Types, func(t report.ServiceType) bool { return t.Unmeasured != "" && !t.OtherFormat })
}
