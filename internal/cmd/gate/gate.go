// Package gate is the work behind `yard bench --against`: it holds a run against an earlier
// report, and finds what got worse.
package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/cmd/report"
)

// DefaultThreshold is the percentage by which a time must surely rise to fail the gate.
const DefaultThreshold = 10

// otherMachineThreshold is the least threshold between two kinds of processor. Each favours other code,
// and the yardstick cannot cancel that.
const otherMachineThreshold = 50

// A Gate holds runs against one earlier report.
type Gate struct {
	file string
	old  *report.Report
}

// Open reads the earlier report from a file, or from the folder that --out wrote.
func Open(file string) (*Gate, error) {
	old, err := load(file)
	if err != nil {
		return nil, fmt.Errorf("--against: %w", err)
	}
	return &Gate{file: file, old: old}, nil
}

// Mode returns the mode that a run needs for the comparison.
func (g *Gate) Mode() report.Mode {
	if g.old.Typed == nil && g.old.Service == nil {
		return report.DocumentMode
	}
	return report.TypedMode
}

// Judge compares a run with the earlier report. threshold is a percentage. It is an error if the two have nothing in common.
func (g *Gate) Judge(run *report.Report, threshold float64) (*report.Gate, error) {
	c := comparison{Gate: report.Gate{Against: g.file, Origin: g.old.Origin, Regressions: []report.Regression{}}}
	c.chooseThreshold(g.old, run, threshold)
	c.noteSettings(g.old, run)

	documents := g.Mode() == report.DocumentMode
	before, after := subjects(g.old, documents), subjects(run, documents)
	for _, old := range before {
		i := slices.IndexFunc(after, old.isSame)
		switch {
		case old.unmeasured != "":
		case i < 0:
			c.limit("This run lacks the type %s.", display.Printable(old.name))
		case after[i].unmeasured != "":
			c.add(report.Regression{What: report.Fails, Type: old.name, Why: after[i].unmeasured})
		default:
			c.compareSubjects(old, after[i])
		}
	}
	if len(c.Codecs) == 0 && c.Passed() {
		return nil, fmt.Errorf("--against: nothing can be compared, since %s is about %s and this run about %s: use the arguments that made that report",
			g.file, names(before), names(after))
	}
	c.noteGaps(before, after)
	return &c.Gate, nil
}

func names(subjects []subject) string {
	var all []string
	for _, s := range subjects {
		all = append(all, display.Printable(s.name))
	}
	return cmp.Or(strings.Join(all, ", "), "no Go type")
}

// A comparison is a verdict while it is being made.
type comparison struct {
	report.Gate
	// threshold is the percentage by which a time must rise, or 0 if the times cannot be compared.
	threshold float64
	// sameInput is whether the two runs seem to have read the same messages.
	sameInput bool
	// absent names the earlier report's codecs that this run did not check.
	absent []string
}

func (c *comparison) add(x report.Regression) { c.Regressions = append(c.Regressions, x) }

// limit records something that could not be compared, once.
func (c *comparison) limit(format string, args ...any) {
	c.Limits = appendOnce(c.Limits, fmt.Sprintf(format, args...))
}

func appendOnce(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// chooseThreshold decides whether times can be compared, and how closely.
func (c *comparison) chooseThreshold(old, run *report.Report, threshold float64) {
	was, is := old.Machine, run.Machine
	sameMachine := was.CPU == is.CPU && was.Platform == is.Platform && was.Kernel == is.Kernel
	switch {
	case old.Recommendation == nil:
		c.limit("That report is of yard check, so only fidelity was compared.")
		return
	case old.Yardstick != run.Yardstick:
		c.limit("Times were not compared: that report is from a yard that did not time the same fixed work. Keep this run's report to compare them from now on.")
		return
	case void(old):
		c.limit("Times were not compared, since that report's control was far off. Make it again.")
		return
	case void(run):
		c.limit("Times were not compared, since this run's control was far off.")
		return
	case !sameMachine && threshold < otherMachineThreshold:
		threshold = otherMachineThreshold
		c.limit("The threshold was raised, since that report is from another kind of machine (%s).", display.Printable(cmp.Or(was.CPU, was.Platform)+", "+was.Kernel))
	}
	c.threshold = threshold
}

// void reports whether the control of any of a report's races was too far off to trust its times.
func void(r *report.Report) bool {
	if r.Typed == nil || r.Typed.Comparison == nil {
		return false
	}
	return r.Typed.Void || slices.ContainsFunc(r.Typed.Races, func(race report.Race) bool { return race.Void })
}

// noteSettings points out what differs between the runs, other than the code, that could explain a change.
func (c *comparison) noteSettings(old, run *report.Report) {
	if old.Machine.Go != run.Machine.Go {
		c.limit("Go was %s, and is %s.", display.Printable(old.Machine.Go), run.Machine.Go)
	}
	if old.Baseline != run.Baseline {
		c.limit("The baseline, which fidelity is judged against, was %s.", display.Printable(old.Baseline))
	}
	if old.Options.AllowOffsets != run.Options.AllowOffsets {
		c.limit("Only one of the runs had --allow offsets.")
	}
	c.sameInput = old.Input.Messages == run.Input.Messages && old.Input.Bytes == run.Input.Bytes && old.Options.Seed == run.Options.Seed
	if !c.sameInput {
		c.limit("The messages differ: that report had %d in %s, and this run has %d in %s.",
			old.Input.Messages, display.Size(old.Input.Bytes), run.Input.Messages, display.Size(run.Input.Bytes))
	}
}

// noteGaps names the codecs and types that only one side has.
func (c *comparison) noteGaps(before, after []subject) {
	if len(c.absent) > 0 {
		c.limit("This run did not check %s.", display.Printable(strings.Join(c.absent, ", ")))
	}
	for _, s := range after {
		switch {
		case slices.ContainsFunc(before, func(old subject) bool { return old.isSame(s) && old.unmeasured == "" }):
		case s.unmeasured != "":
			c.limit("%s could not be measured.", display.Printable(s.name))
		default:
			c.limit("That report has no results for %s.", display.Printable(s.name))
		}
	}
}
