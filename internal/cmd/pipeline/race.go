package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/cmd/staging"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/transport"
)

// A codec's messages are sent in this many rounds, between which the others send theirs.
const rounds = 10

// Latency is taken for latencyTime, at half the slowest codec's throughput or else highestRate.
const (
	latencyTime = time.Second
	highestRate = 2000
)

// A race measures every codec on one variant.
type race struct {
	variant
	stage    staging.Stage
	kafka    *cluster // kafka is nil for another transport.
	rate     float64
	progress func(step string, done float64)
}

func (rc *race) run(ctx context.Context) (_ []report.Result, err error) {
	var rows []*row
	for _, check := range append(slices.Clone(rc.stage.Checks), lab.Result{Codec: report.NoCodec, Status: lab.OK}) {
		check.Task, check.Probes = rc.Name, nil
		rows = append(rows, &row{Result: report.Result{Mode: report.PipelineMode, Result: check}, race: rc})
	}
	defer func() {
		for _, r := range rows {
			err = errors.Join(err, r.close())
		}
	}()
	// each takes a step for every row that is still running.
	each := func(step string, from, to float64, do func(*row) error) {
		for i, r := range rows {
			rc.progress(step, from+(to-from)*float64(i)/float64(len(rows)))
			if r.Status == lab.OK && ctx.Err() == nil {
				if err := do(r); err != nil {
					r.Status, r.Error = lab.Failed, err.Error()
				}
			}
		}
	}
	each("connecting", 0, 0.1, func(r *row) error { return r.open(ctx) })
	n := min(rounds, rc.count)
	for round := range n {
		count := rc.count*(round+1)/n - rc.count*round/n
		each("throughput", 0.1+0.6*float64(round)/float64(n), 0.1+0.6*float64(round+1)/float64(n), func(r *row) error { return r.flood(ctx, count) })
	}

	rate := float64(highestRate)
	for _, r := range rows {
		if r.Status == lab.OK && ctx.Err() == nil {
			rate = min(rate, math.Ceil(1e9/median(r.ns)/2))
		}
	}
	for _, r := range rows {
		if r.Status == lab.OK && ctx.Err() == nil && rc.rate > 0.8*1e9/median(r.ns) {
			rc.warn(fmt.Sprintf("--rate is near or past what %s carries, so its latency is mostly queueing.", r.Codec))
			break
		}
	}
	rate = cmp.Or(rc.rate, rate)
	for round := range n {
		count := max(min(int(rate*latencyTime.Seconds()), rc.count)/n, 1)
		each("latency", 0.7+0.3*float64(round)/float64(n), 0.7+0.3*float64(round+1)/float64(n), func(r *row) error { return r.pace(rate, count) })
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	var results []report.Result
	for _, r := range rows {
		r.finish()
		if r.Timing != nil && rows[0].Timing != nil {
			r.Speedup = new(r.SpeedupOver(rows[0].Timing))
		}
		results = append(results, r.Result)
	}
	if rc.link.Compression != transport.None && rc.link.Batch > rc.stage.Report.Input.Messages {
		rc.warn("A message of the sweep repeats your samples, so it compresses better than a real one would. Give more samples.")
	}
	if none := rows[len(rows)-1]; none.Size != nil && none.Wire <= rc.link.Chunk {
		rc.stage.Report.Notes = append(rc.stage.Report.Notes, rc.Title+": most fitted one chunk, and so were sent whole.")
	}
	return results, nil
}

func (rc *race) warn(warning string) {
	if out := rc.stage.Report; !slices.Contains(out.Warnings, warning) {
		out.Warnings = append(out.Warnings, warning)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
