// Package matrix is the work behind `yard check --matrix`: it runs every contender on
// the cases of package edgecases, and reads from the import graph what each is made of.
package matrix

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab/edgecases"
	"github.com/marshalyard/yard/internal/lab/workload"
	"github.com/marshalyard/yard/internal/worker"
	"github.com/marshalyard/yard/internal/worker/matrix"
)

// Options say which rows to run.
type Options struct {
	staging.Host
	Mode   report.Mode // An empty Mode means both.
	Codecs []string    // Codecs holds names or parts of names; none means all.
}

// A row is a contender, or one with its library's default options.
type row struct {
	mode report.Mode
	name string
}

// contender returns the name without what marks the default options.
func (r row) contender() string { return strings.TrimSuffix(r.name, worker.DefaultsSuffix) }

// Run fills in the matrix.
func Run(ctx context.Context, o Options) (*report.Matrix, error) {
	rows, err := choose(o)
	if err != nil {
		return nil, err
	}
	out, err := run(ctx, rows, o.Host)
	return out, cmp.Or(ctx.Err(), err)
}

func run(ctx context.Context, rows []row, host staging.Host) (*report.Matrix, error) {
	h, err := harness.Open(ctx, harness.Options{Sources: host.Sources, Timeout: host.Timeout, Progress: host.Building, Imports: []string{"internal/worker/matrix"}})
	if err != nil {
		return nil, err
	}
	defer h.Close()
	r, err := build(ctx, h, rows)
	if err != nil {
		return nil, err
	}
	graph, err := readGraph(ctx, h, rows)
	if err != nil {
		return nil, err
	}
	cases := edgecases.Cases()
	results, err := r.runAll(ctx, rows, cases, host.Progress)
	if err != nil {
		return nil, err
	}
	out := &report.Matrix{
		Version: report.Version, Machine: report.ThisMachine(), Versions: graph.versions(),
		Input: report.MatrixInput{Messages: len(cases)},
		Caps:  report.MatrixCaps{MemoryBytes: matrix.MemoryCap, CPUSeconds: matrix.CPUCap.Seconds()},
		Cases: slices.Concat(cases, useCases()),
	}
	if out.Machine.Go, err = r.program.GoRelease(); err != nil {
		return nil, err
	}
	for i, row := range rows {
		out.Results = slices.Concat(out.Results, results[i], graph.results(row))
	}
	return out, nil
}

// names lists a mode's rows, each with default options after its adapter's.
func names(mode report.Mode) (all []string) {
	for _, name := range staging.Names(mode) {
		all = append(all, name)
		if mode == report.TypedMode && matrix.HasDefaults(name) {
			all = append(all, name+worker.DefaultsSuffix)
		}
	}
	return all
}

// choose returns the rows in their usual order. A mode that runs has its baseline.
func choose(o Options) (rows []row, err error) {
	modes := []report.Mode{report.TypedMode, report.DocumentMode}
	if slices.Contains(modes, o.Mode) {
		modes = []report.Mode{o.Mode}
	}
	chosen, err := staging.Choose(modes, o.Codecs, names)
	for _, mode := range modes {
		for _, name := range names(mode) {
			isBaseline := chosen[mode] != nil && name == harness.Standard
			if isBaseline || slices.Contains(chosen[mode], name) {
				rows = append(rows, row{mode, name})
			}
		}
	}
	return rows, err
}

// build compiles the program. The document libraries and the default options are in its extension.
func build(ctx context.Context, h *harness.Harness, rows []row) (r runner, err error) {
	target := h.Workload(workload.Workload{Type: reflect.TypeFor[edgecases.Message]()})
	target.Verbatim = edgecases.Tagged()
	if err := h.AddMsgpMethods(target, "internal/lab/edgecases/message.go"); err != nil {
		return r, err
	}
	var typed []string
	for _, row := range rows {
		if row.mode == report.TypedMode {
			typed = append(typed, row.name)
		}
	}
	// With no file of samples, each process would make up values that no case uses.
	r.samples = h.Temp("none")
	none, err := worker.NewSpool(r.samples)
	if err == nil {
		err = none.Close()
	}
	if err == nil {
		r.program, err = h.Build(ctx, target, typed)
	}
	return r, err
}
