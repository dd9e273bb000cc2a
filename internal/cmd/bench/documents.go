package bench

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/docbench"
)

var documentModules = []string{
	"github.com/bytedance/sonic", "github.com/goccy/go-json", "github.com/minio/simdjson-go",
	"github.com/tidwall/gjson", "github.com/tidwall/sjson", "github.com/valyala/fastjson",
}

func (r *run) documents(ctx context.Context, messages [][]byte) error {
	options := docbench.Options{Codecs: r.staging.WithBaseline(report.DocumentMode, docbench.Baseline), Time: r.timeFor(report.DocumentMode), Progress: r.Progress}
	if r.checkOnly {
		options.Time = 1
	}
	results, err := docbench.Run(ctx, messages, options)
	if err != nil {
		return err
	}
	out, in := r.report, &r.report.Input
	out.Baseline = cmp.Or(out.Baseline, docbench.Baseline)
	in.Sampled, in.MeasuredMessages = len(messages) < in.Messages, len(messages)
	for _, m := range messages {
		in.MeasuredBytes += len(m)
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if slices.Contains(documentModules, module.Path) {
				out.Versions[module.Path] = cmp.Or(out.Versions[module.Path], module.Version)
			}
		}
	}
	if out.Machine.Go != runtime.Version() {
		out.Notes = append(out.Notes, "The document mode ran inside yard, which was built with "+runtime.Version()+".")
	}
	if r.checkOnly {
		out.Add(report.DocumentMode, overAllTasks(results))
		return nil
	}

	out.Add(report.DocumentMode, results)
	out.Notes = append(out.Notes, roundingNotes(results)...)
	for _, task := range docbench.Tasks {
		out.Tasks = append(out.Tasks, report.Task{Mode: report.DocumentMode, Name: string(task), Title: task.Title()})
	}
	best := out.Recommendation
	if len(out.DocumentRunners()) >= report.FewestRunners {
		best.Document = docbench.Recommend(results)
	}
	if out.Typed == nil {
		best.SameFormat, best.AnyFormat = best.Document, best.Document
	}
	return nil
}

// overAllTasks returns one result for each library, with the worst that it did.
func overAllTasks(results []lab.Result) []lab.Result {
	var all []lab.Result
	grades := []lab.Fidelity{"", lab.Exact, lab.Equivalent, lab.Lossy}
	for _, r := range results {
		i := slices.IndexFunc(all, func(seen lab.Result) bool { return seen.Codec == r.Codec })
		if i < 0 {
			i, all = len(all), append(all, lab.Result{Codec: r.Codec, Status: r.Status, Error: r.Error})
		}
		sum := &all[i]
		if r.Status == lab.Failed {
			sum.Status, sum.Error = r.Status, r.Error
		}
		sum.Fidelity = grades[max(slices.Index(grades, sum.Fidelity), slices.Index(grades, r.Fidelity))]
		sum.Differences = append(sum.Differences, r.Differences...)
		sum.Caveats = slices.Compact(slices.Sorted(slices.Values(append(sum.Caveats, r.Caveats...))))
	}
	return all
}
