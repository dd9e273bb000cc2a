package staging

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

// CheckAll checks the codec of each job. Each gets a process other than the one that is timed,
// since a probe may crash it. A failure is that codec's result.
func (r *Run) CheckAll(ctx context.Context, program *harness.Program, jobs []worker.Job) []lab.Result {
	var (
		results = make([]lab.Result, len(jobs))
		group   errgroup.Group
		mu      sync.Mutex
		done    int
	)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, job := range jobs {
		group.Go(func() error {
			if missing, ok := program.Missing[job.Codec]; ok {
				results[i] = missing
			} else if reply, err := program.Call(ctx, worker.Request{Op: worker.Check, Job: job}); err != nil {
				results[i] = lab.Result{Codec: job.Codec, Status: lab.Failed, ReadOnly: harness.Lookup(job.Codec).IsReadOnly(), Error: err.Error()}
			} else {
				results[i] = *reply.Check
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			r.Progress("Checking fidelity", float64(done)/float64(len(jobs)))
			return nil
		})
	}
	_ = group.Wait() // A failure is recorded as a result.
	return results
}
