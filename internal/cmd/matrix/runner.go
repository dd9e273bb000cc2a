package matrix

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/marshalyard/yard/internal/cmd/harness"
	"github.com/marshalyard/yard/internal/cmd/report"
	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/lab/edgecases"
	"github.com/marshalyard/yard/internal/worker"
	"github.com/marshalyard/yard/internal/worker/matrix"
)

// mostProcesses bounds the memory in use, since each may take matrix.MemoryCap.
const mostProcesses = 4

// A runner gets cells from the program's processes.
type runner struct {
	program *harness.Program
	samples string
}

// runAll returns each row's results.
func (r runner) runAll(ctx context.Context, rows []row, cases []edgecases.Case, progress func(string, float64)) ([][]report.MatrixResult, error) {
	var (
		results = make([][]report.MatrixResult, len(rows))
		mu      sync.Mutex
		done    int
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostProcesses))
	const what = "Running the cases"
	progress(what, 0)
	for i, row := range slices.Backward(rows) { // The slowest rows are among the last.
		group.Go(func() (err error) {
			results[i], err = r.run(ctx, row, cases)
			mu.Lock()
			defer mu.Unlock()
			done++
			progress(what, float64(done)/float64(len(rows)))
			return err
		})
	}
	return results, group.Wait()
}

// run gives each lethal case a new process, so that no other case's garbage counts towards its cap.
func (r runner) run(ctx context.Context, row row, cases []edgecases.Case) (results []report.MatrixResult, err error) {
	var process *harness.Process
	end := func() {
		if process != nil {
			process.Close()
		}
		process = nil
	}
	defer end()
	for _, c := range cases {
		if missing, ok := r.program.Missing[row.name]; ok && row.mode == report.TypedMode {
			results = append(results, row.without(c.Name, missing.Status, missing.Error))
			continue
		}
		if c.Lethal {
			end()
		}
		if process == nil {
			if process, err = r.program.Start(ctx); err != nil {
				return nil, fmt.Errorf("the measuring program %w", err)
			}
		}
		request := matrix.Request{Codec: row.name, Document: row.mode == report.DocumentMode, Case: c.Name}
		reply, err := harness.Ask[matrix.Reply](process, matrix.Op, worker.Job{Codec: row.name, Samples: r.samples}, request, 0)
		if err != nil {
			if reply.Cell, err = ending(err); err != nil {
				return nil, fmt.Errorf("%s, case %s: %w", row.name, c.Name, err)
			}
		}
		if reply.Unavailable != "" {
			results = append(results, row.without(c.Name, lab.Skipped, reply.Unavailable))
		} else {
			results = append(results, row.with(c, reply.Cell))
		}
		if reply.Outcome.Fatal() {
			end()
		}
	}
	return results, nil
}

var noMemory = regexp.MustCompile(`out of memory|cannot allocate memory`)

// ending returns the cell for a process that gave no answer, or err if the codec is not to blame.
// A crash is known only from the other process's output, so there is no typed error to test.
// The runtime's words depend on which allocation failed, so they are replaced.
func ending(err error) (edgecases.Cell, error) {
	switch said := err.Error(); {
	case errors.Is(err, harness.ErrHung):
		return edgecases.Cell{Outcome: edgecases.Hung, Detail: said}, nil
	case !errors.Is(err, harness.ErrCrashed):
		return edgecases.Cell{}, err
	case strings.Contains(said, "stack overflow"):
		return edgecases.Cell{Outcome: edgecases.StackOverflow, Detail: "killed: stack overflow"}, nil
	case noMemory.MatchString(said):
		return matrix.OutOfMemory, nil
	default:
		return edgecases.Cell{Outcome: edgecases.Crashed, Detail: said}, nil
	}
}

// with returns the result for a cell.
func (r row) with(c edgecases.Case, cell edgecases.Cell) report.MatrixResult {
	result := report.MatrixResult{Mode: r.mode, Codec: r.name, Case: c.Name, Status: lab.OK, Cell: cell, Changed: cell.Outcome.ChangesData()}
	if cell.Outcome == edgecases.NotApplicable {
		result.Status = lab.Skipped
		return result
	}
	if cell.Outcome.Fatal() {
		result.Status, result.Error = lab.Failed, cell.Detail
	}
	if c.Sent != "" {
		result.Detail = "Sent " + c.Sent + ". Result: " + cell.Detail
	}
	return result
}

// without returns the result for a row that cannot run.
func (r row) without(name string, status lab.Status, why string) report.MatrixResult {
	return report.MatrixResult{Mode: r.mode, Codec: r.name, Case: name, Status: status, Error: why}
}
