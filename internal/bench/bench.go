// Package bench is the work behind `yard bench`: it samples the input, runs the
// contenders and puts the report together.
package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/marshalyard/yard/dom"
	"github.com/marshalyard/yard/internal/docbench"
	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/input"
	"github.com/marshalyard/yard/internal/report"
	"github.com/marshalyard/yard/lab"
)

// DocumentMode measures libraries that need no Go type.
const DocumentMode = "document"

// DefaultSampleSize is as much as the slowest contender gets through in a tenth of a second.
const DefaultSampleSize = 4 << 20

// A message cannot be sampled, and the contenders' trees and the checks of them
// take up to memoryFactor times its size. Hence a lower limit than convert's.
const (
	DefaultMaxSize = 64 << 20
	memoryFactor   = 90
)

// bytesPerMessage bounds the number of sampled messages, each of which also holds its paths.
const bytesPerMessage = 128

// Options say what to measure.
type Options struct {
	Input      input.Options
	Codecs     []string // names or parts of names; none means all
	Time       time.Duration
	SampleSize int
	// Warn is told what the user should know before a long run.
	Warn func(string)
	// Progress is told what is under way and the share that is done, or a negative one if that is unknown.
	Progress func(what string, done float64)
}

// Run measures the messages in the named inputs.
func Run(ctx context.Context, names []string, options Options) (*report.Report, error) {
	codecs, err := docbench.Select(options.Codecs)
	if err != nil {
		return nil, err
	}
	sample := input.NewSample(options.SampleSize, options.SampleSize/bytesPerMessage)
	options.Input.BeforeRead = func() error {
		options.Progress("Reading", -1)
		return ctx.Err()
	}
	summary, err := input.Read(names, options.Input, func(m input.Message) error {
		sample.Add(m.Data)
		return nil
	})
	if err != nil {
		return nil, err
	}
	messages := sample.Messages()
	if len(messages) == 0 {
		return nil, errors.New("no messages to measure: the array is empty")
	}
	notes := inputNotes(summary, messages[0], options.Input)
	if size := int64(sample.Bytes()); size > max(int64(options.SampleSize), DefaultSampleSize) {
		options.Warn(strings.Join(append([]string{fmt.Sprintf(
			"One message of %s cannot be sampled. Measuring it takes up to %s of memory, and about %d seconds.",
			fault.Size(size), fault.Size(memoryFactor*size), 2*size>>20)}, notes...), " "))
	}
	results, err := docbench.Run(ctx, messages, docbench.Options{Codecs: codecs, Time: options.Time, Progress: options.Progress})
	if err != nil {
		return nil, err
	}

	best := docbench.Recommend(results)
	r := &report.Report{
		Version: report.Version, Mode: DocumentMode, Machine: report.ThisMachine(), Baseline: docbench.Baseline,
		Input: report.Input{
			Summary: summary, Sampled: len(messages) < summary.Messages,
			MeasuredMessages: len(messages), MeasuredBytes: sample.Bytes(),
		},
		Results:        results,
		Recommendation: report.Recommendation{SameFormat: best, AnyFormat: best},
		Notes:          slices.Concat(notes, resultNotes(results)),
	}
	for _, task := range docbench.Tasks {
		r.Tasks = append(r.Tasks, report.Task{Name: string(task), Title: task.Title()})
	}
	return r, nil
}

// inputNotes points out the other way to read the input.
func inputNotes(summary input.Summary, first []byte, options input.Options) []string {
	if options.Split != input.SplitAuto {
		return nil
	}
	if slices.ContainsFunc(summary.Files, func(f input.File) bool { return f.Split }) {
		return []string{"To measure the array as one message, add --split never."}
	}
	root, err := dom.ParseJSON(nil, first)
	if err != nil || summary.Messages > 1 || options.At != "" {
		return nil
	}
	if root.Kind() == dom.Array && root.Len() > 1 {
		return []string{"To measure each element as a message, add --split always."}
	}
	half := len(root.String()) / 2
	for key, member := range root.Members() {
		if member.Index(0).Kind() == dom.Object && member.Len() > 1 && len(member.String()) > half {
			return []string{fmt.Sprintf("To measure the %d elements of its largest array as messages, add --at %s.",
				member.Len(), fault.Excerpt(dom.Pointer(string(key))))}
		}
	}
	return nil
}

// fewRounds is where a 95% interval stops being possible.
const fewRounds = 6

func resultNotes(results []lab.Result) []string {
	var notes []string
	for _, r := range results {
		i := slices.IndexFunc(r.Differences, func(d lab.Difference) bool { return d.Want != "" && d.What == docbench.RoundsNumbers })
		if i >= 0 && len(notes) == 0 {
			d, place := r.Differences[i], ""
			if d.Path != "" {
				place = " at " + fault.Excerpt(d.Path)
			}
			notes = append(notes, fmt.Sprintf("An example of rounding: %s made %s of %s%s. --json lists more.", r.Codec, d.Got, d.Want, place))
		}
	}
	if slices.ContainsFunc(results, func(r lab.Result) bool { return r.Timing != nil && len(r.Rounds) < fewRounds }) {
		notes = append(notes, "There were too few rounds for a 95% interval, so the spread is their range. Raise --time.")
	}
	return notes
}
