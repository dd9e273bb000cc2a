// Package bench is the work behind `yard bench` and `yard check`: it gathers the
// messages, runs each mode's contenders and puts the report together.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/schema/jsonschema"
)

// DefaultSampleSize is as much as the slowest library gets through in a tenth of a second.
const DefaultSampleSize = 4 << 20

// A message cannot be sampled, and the libraries' trees and the checks of them
// take up to memoryFactor times its size. Hence a lower limit than convert's.
const (
	DefaultMaxSize = 64 << 20
	memoryFactor   = 90
)

// defaultTimes is how long each mode measures. Options.Time is shared out in the same proportion.
var defaultTimes = map[report.Mode]time.Duration{report.TypedMode: 32 * time.Second, report.DocumentMode: 8 * time.Second}

// A Source says where the messages and their type come from.
type Source struct {
	Files      []string
	Input      input.Options
	Type       string // such as ./internal/order.Order
	Workload   string
	Seed       uint64
	SampleSize int
}

// A Host is what a run needs from the command.
type Host struct {
	// Sources is yard's own module, and Timeout how long a contender may be silent.
	Sources fs.FS
	Timeout time.Duration
	// Warn is told what the user should know before a long run.
	Warn func(string)
	// Progress is told what is under way and the share that is done, or a negative one if that is unknown.
	Progress func(what string, done float64)
	// Building is told each step of a build, which may be long, and any detail.
	Building func(step, detail string)
}

// Options say what to check and measure.
type Options struct {
	Source
	Host
	Mode         report.Mode // "" means all that apply
	Codecs       []string    // names or parts of names; none means all
	AllowOffsets bool

	// Schema is the file of a JSON Schema for the codecs' output, or "". Only Check uses it.
	Schema string

	// Only Run uses these:
	Time time.Duration
	lab.Ranking
	CPUShare   float64
	Goroutines []int
	Profiles   string // the folder for them, or ""
}

type run struct {
	Options
	checkOnly bool
	field     field
	schema    *jsonschema.Schema
	report    *report.Report
}

// Run checks and measures the contenders.
func Run(ctx context.Context, options Options) (*report.Report, error) {
	r := run{Options: options}
	if err := r.run(ctx); err != nil {
		return nil, err
	}
	r.report.Notes = append(r.report.Notes, roundsNotes(r.report.Results)...)
	return r.report, nil
}

// Check only checks them. It also reports whether every codec in options.Codecs kept the data, and to the schema.
func Check(ctx context.Context, options Options) (_ *report.Report, passed bool, err error) {
	r := run{Options: options, checkOnly: true}
	if err := r.run(ctx); err != nil {
		return nil, false, err
	}
	return r.report, Passes(r.report, r.Codecs, report.Result.Faithful) && (r.schema == nil || r.conforms()), nil
}

// Passes reports whether each word of --codecs names some codec that was not skipped, and only good ones.
func Passes(r *report.Report, words []string, good func(report.Result) bool) bool {
	for _, word := range words {
		named := slices.DeleteFunc(slices.Clone(r.Results), func(result report.Result) bool {
			return result.Status == lab.Skipped || !slices.Contains(matches(Names(result.Mode), word), result.Codec)
		})
		if len(named) == 0 || slices.ContainsFunc(named, func(result report.Result) bool { return !good(result) }) {
			return false
		}
	}
	return true
}

// start checks the options and begins the report.
func (r *run) start() (err error) {
	if err := r.Validate(); err != nil {
		return err
	}
	if r.field, err = r.choose(); err != nil {
		return err
	}
	if r.Schema != "" {
		if r.field[report.TypedMode] == nil {
			return errors.New("--schema validates the typed codecs' output, and --mode or --codecs leaves them all out")
		}
		if r.schema, err = jsonschema.Load(r.Schema); err != nil {
			return fmt.Errorf("--schema: %w", err)
		}
	}
	r.report = &report.Report{
		Version: report.Version, Mode: r.field.mode(), Machine: report.ThisMachine(), Versions: map[string]string{},
		Options: report.Options{Codecs: r.Codecs, AllowOffsets: r.AllowOffsets, Seed: r.Seed, Schema: r.Schema},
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

	var documents [][]byte
	if r.field[report.TypedMode] != nil {
		documents, err = r.typed(ctx)
	} else {
		documents, err = r.gather(ctx, func([]byte) error { return nil })
	}
	if err == nil && r.field[report.DocumentMode] != nil {
		err = r.documents(ctx, documents)
	}
	return cmp.Or(ctx.Err(), err)
}

// choose settles the modes and their contenders.
func (r *run) choose() (field, error) {
	modes := []report.Mode{report.TypedMode, report.DocumentMode}
	switch {
	case r.Mode == report.DocumentMode && r.Type != "":
		return nil, errors.New("--mode document uses no Go type: leave out --type")
	case r.Mode == report.TypedMode || r.Mode == report.DocumentMode:
		modes = []report.Mode{r.Mode}
	case r.seeded():
		modes = modes[:1]
	}
	chosen, err := choose(modes, r.Codecs)
	if r.checkOnly && r.Mode == "" && chosen[report.TypedMode] != nil {
		// Unless they are asked for by name, a check is not about the document libraries.
		if _, err := choose(modes[:1], r.Codecs); err == nil {
			delete(chosen, report.DocumentMode)
		}
	}
	return chosen, err
}

func (r *run) timeFor(mode report.Mode) time.Duration {
	if r.field[mode] == nil {
		return 0
	}
	var all time.Duration
	for each := range r.field {
		all += defaultTimes[each]
	}
	return max(time.Duration(float64(cmp.Or(r.Time, all))*float64(defaultTimes[mode])/float64(all)), 1)
}
