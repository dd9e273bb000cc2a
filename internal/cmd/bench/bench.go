// Package bench is the work behind `yard bench` and `yard check`: it runs each mode's
// contenders on the messages that package staging gathers, and recommends the best.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/schema/jsonschema"
)

// defaultTimes is how long each mode measures. Options.Time is shared out in the same proportion.
var defaultTimes = map[report.Mode]time.Duration{report.TypedMode: 32 * time.Second, report.DocumentMode: 8 * time.Second}

// Options say what to check and measure.
type Options struct {
	staging.Options
	Mode report.Mode // An empty Mode means all that apply.

	// Schema is the file of a JSON Schema for the codecs' output, or "". Only Check uses it.
	Schema string

	// Only Run uses these:
	Time time.Duration
	lab.Ranking
	MixIsGiven bool // MixIsGiven is whether Mix is the user's, and so replaces a capture's counts.
	CPUShare   float64
	CPUProfile *CPUProfile // CPUProfile may be nil.
	Goroutines []int
	Profiles   string // Profiles is the folder for profiles, or "" for none.
}

type run struct {
	Options
	checkOnly      bool
	filledBaseline string  // This is the value of --baseline, if the profile chose that.
	reach          float64 // reach is the measured types' share of what a service sends through the baseline.
	schema         *jsonschema.Schema
	contenders     staging.Contenders
	staging        *staging.Run
	report         *report.Report // This is the report that staging began.
}

// Run checks and measures the contenders.
func Run(ctx context.Context, options Options) (*report.Report, error) {
	r := run{Options: options}
	if err := r.run(ctx); err != nil {
		return nil, r.withProfileHint(err)
	}
	r.explainProfile()
	r.report.Yardstick = lab.YardstickVersion
	r.report.Notes = append(r.report.Notes, roundsNotes(r.report.Results)...)
	return r.report, nil
}

// Check only checks them. It also reports whether every codec in options.Codecs kept the data,
// exchanges messages with a named baseline of its format, and wrote only what the schema allows.
func Check(ctx context.Context, options Options) (_ *report.Report, passed bool, err error) {
	r := run{Options: options, checkOnly: true}
	if err := r.run(ctx); err != nil {
		return nil, false, err
	}
	faithful := staging.Passes(r.report, r.Codecs, r.passes)
	conforms := r.schema == nil || r.conforms()
	return r.report, faithful && conforms && r.checkedEveryType(), nil
}

// start checks the options and begins the report.
func (r *run) start() (err error) {
	if err := cmp.Or(r.Validate(), r.validateService()); err != nil {
		return err
	}
	r.fillBaseline()
	if r.contenders, err = r.choose(); err != nil {
		return err
	}
	if r.migrates() && r.contenders[report.TypedMode] == nil {
		return errors.New("--baseline is for the typed codecs, and --mode or --codecs leaves them all out")
	}
	if r.Schema != "" {
		if r.contenders[report.TypedMode] == nil {
			return errors.New("--schema validates the typed codecs' output, and --mode or --codecs leaves them all out")
		}
		if r.schema, err = jsonschema.Load(r.Schema); err != nil {
			return fmt.Errorf("--schema: %w", err)
		}
	}
	r.staging = staging.NewRun(r.Options.Options, r.contenders)
	r.report = r.staging.Report
	r.report.Options.Schema = r.Schema
	if r.CPUProfile != nil {
		r.report.CPUProfile = &report.CPUProfile{Summary: *r.CPUProfile.Summary}
	}
	return nil
}

func (r *run) run(ctx context.Context) (err error) {
	if err := r.start(); err != nil {
		return err
	}
	if !r.checkOnly {
		r.report.Recommendation = new(report.Recommendation)
		o := &r.report.Options
		o.Ranking, o.CPUShare, o.Goroutines = r.Ranking, r.CPUShare, r.Goroutines
		o.Seconds = (r.timeFor(report.TypedMode) + r.timeFor(report.DocumentMode)).Seconds()
	}

	if r.IsService() {
		err = r.service(ctx)
		return cmp.Or(ctx.Err(), err)
	}
	var documents [][]byte
	if r.contenders[report.TypedMode] != nil {
		documents, err = r.typed(ctx)
	} else {
		documents, err = r.staging.Gather(ctx, func([]byte) error { return nil })
	}
	if err == nil && r.contenders[report.DocumentMode] != nil {
		err = r.documents(ctx, documents)
	}
	return cmp.Or(ctx.Err(), err)
}

// choose settles the modes and their contenders.
func (r *run) choose() (staging.Contenders, error) {
	modes := []report.Mode{report.TypedMode, report.DocumentMode}
	switch {
	case r.Mode == report.DocumentMode && r.Type != "":
		return nil, errors.New("--mode document uses no Go type: leave out --type")
	case r.Mode == report.TypedMode || r.Mode == report.DocumentMode:
		modes = []report.Mode{r.Mode}
	case r.Seeded() || r.IsService():
		modes = modes[:1]
	}
	chosen, err := staging.Choose(modes, r.Codecs, r.Names)
	if r.checkOnly && r.Mode == "" && chosen[report.TypedMode] != nil {
		// Unless they are asked for by name, a check is not about the document libraries.
		if _, err := staging.Choose(modes[:1], r.Codecs, r.Names); err == nil {
			delete(chosen, report.DocumentMode)
		}
	}
	return chosen, err
}

func (r *run) timeFor(mode report.Mode) time.Duration {
	if r.contenders[mode] == nil {
		return 0
	}
	var all time.Duration
	for each := range r.contenders {
		all += defaultTimes[each]
	}
	return max(time.Duration(float64(cmp.Or(r.Time, all))*float64(defaultTimes[mode])/float64(all)), 1)
}
