// Package staging does what the commands have in common before they measure. It chooses the
// contenders, reads the messages, finds or infers their Go type, compiles a measuring program
// for that type, and checks each codec.
//
// [WithStage] does all of that in one call. A command that also runs the document libraries
// takes the steps one at a time, with a [Run].
package staging

import (
	"io/fs"
	"time"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/worker"
)

// A Host is what a run needs from the command.
type Host struct {
	// Sources is yard's own module, and Timeout how long a contender may be silent.
	Sources fs.FS
	Timeout time.Duration
	// Warn is told what the user should know before a long run.
	Warn func(string)
	// Progress is told what is under way and the share that is done. The share is negative if it is unknown.
	Progress func(what string, done float64)
	// Building is told each step of a build, which may be long, and any detail.
	Building func(step, detail string)
}

// Options are those of every command that runs codecs on messages.
type Options struct {
	Source
	Host
	Codecs       []string // Codecs holds names or parts of names; none means all.
	AllowOffsets bool
	// Baseline is the zero value unless the user named one.
	Baseline worker.Baseline
}

// A Run stages the contenders for one command, and records what it learns in the report.
type Run struct {
	Options
	Contenders Contenders
	Report     *report.Report
	// WeighStrings is whether the checks of a service also measure the memory that a kept string holds.
	WeighStrings bool
}

// NewRun begins a run and its report. The caller has validated options.Source.
func NewRun(options Options, contenders Contenders) *Run {
	return &Run{Options: options, Contenders: contenders, Report: &report.Report{
		Version:  report.Version,
		Mode:     contenders.mode(),
		Machine:  report.ThisMachine(),
		Versions: map[string]string{},
		Options:  report.Options{Codecs: options.Codecs, AllowOffsets: options.AllowOffsets, Seed: options.Seed},
	}}
}
