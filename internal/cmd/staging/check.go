package staging

import (
	"context"
	"errors"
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
	results, advance := make([]lab.Result, len(jobs)), r.checkProgress(len(jobs))
	inParallel(len(jobs), func(i int) {
		var c checker
		defer c.close()
		results[i] = c.check(ctx, program, jobs[i])
		advance()
	})
	return results
}

// mostWeighedTypes bounds the types whose kept strings are measured, since each takes a dozen collections for each codec.
const mostWeighedTypes = 5

// checkEach fills in each type's checks of a race's codecs. The types have the most calls first. A codec has one process for them all.
func (r *Run) checkEach(ctx context.Context, types []*Type, race Race) {
	for _, t := range types {
		t.Checks = make([]lab.Result, len(race.Codecs))
	}
	advance := r.checkProgress(len(types) * len(race.Codecs))
	inParallel(len(race.Codecs), func(i int) {
		var c checker
		defer c.close()
		for place, t := range types {
			job := race.Job(t.All, race.Codecs[i])
			job.WeighStrings = r.WeighStrings && place < mostWeighedTypes
			t.Checks[i] = c.check(ctx, t.Program, job)
			advance()
		}
	})
}

// checkProgress returns a function to call after each of the checks, from any goroutine.
func (r *Run) checkProgress(checks int) (advance func()) {
	var (
		mu   sync.Mutex
		done int
	)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		r.Progress("Checking fidelity", float64(done)/float64(checks))
	}
}

// inParallel calls work with each number below n, on every core.
func inParallel(n int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // The work returns no error.
}

// A checker checks a codec on the programs of one build. It keeps its process for as long as that works.
type checker struct{ process *harness.Process }

func (c *checker) check(ctx context.Context, program *harness.Program, job worker.Job) lab.Result {
	if missing, ok := program.Missing[job.Codec]; ok {
		return missing
	}
	isFresh := c.process == nil
	var (
		reply worker.Reply
		err   error
	)
	if isFresh {
		c.process, err = program.Start(ctx)
	}
	if err == nil {
		reply, err = program.Join(c.process).Call(worker.Request{Op: worker.Check, Job: job})
	}
	if err == nil {
		return *reply.Check
	}
	c.close()
	if !isFresh && errors.Is(err, harness.ErrCrashed) {
		return c.check(ctx, program, job) // The cause may have been an earlier type.
	}
	return lab.Result{Codec: job.Codec, Status: lab.Failed, ReadOnly: harness.Lookup(job.Codec).IsReadOnly(), Error: err.Error()}
}

func (c *checker) close() {
	if c.process != nil {
		c.process.Close()
		c.process = nil
	}
}
