package harness

import (
	"context"
	"sync"
	"time"

	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

// A Subject is a lab.Subject in a process of its own, which lives from Prepare until Close.
type Subject struct {
	start   func() (*Process, error)
	job     worker.Job
	process *Process
}

// Subject returns the subject for a job.
func (p *Program) Subject(ctx context.Context, job worker.Job) *Subject {
	return &Subject{start: func() (*Process, error) { return p.Start(ctx) }, job: job}
}

// Subjects returns a subject for each program of one BuildAll, with the job of the same index. They share
// one process, and so are for one goroutine at a time.
func Subjects(ctx context.Context, programs []*Program, jobs []worker.Job) []*Subject {
	startOnce := sync.OnceValues(func() (*Process, error) { return programs[0].Start(ctx) })
	subjects := make([]*Subject, len(programs))
	for i, p := range programs {
		subjects[i] = &Subject{job: jobs[i], start: func() (*Process, error) {
			process, err := startOnce()
			if err != nil {
				return nil, err
			}
			return p.Join(process), nil
		}}
	}
	return subjects
}

// Prepare starts the process.
func (s *Subject) Prepare() (_ lab.Work, err error) {
	if s.process, err = s.start(); err != nil {
		return lab.Work{}, err
	}
	reply, err := s.process.Call(worker.Request{Op: worker.Prepare, Job: s.job})
	return orZero(reply.Work), err
}

// Time passes the call on.
func (s *Subject) Time(task string, runs int) (lab.Cost, error) {
	reply, err := s.process.Call(worker.Request{Op: worker.Time, Task: task, Runs: runs})
	return orZero(reply.Cost), err
}

// Waits passes the call on.
func (s *Subject) Waits(task string) (bool, error) {
	reply, err := s.process.Call(worker.Request{Op: worker.Waits, Task: task})
	return reply.Waits, err
}

// Stress passes the call on.
func (s *Subject) Stress(goroutines int, length time.Duration) (lab.Burst, error) {
	reply, err := s.process.Call(worker.Request{Op: worker.Stress, Goroutines: goroutines, Length: length})
	return orZero(reply.Burst), err
}

// Close ends the process, if there is one.
func (s *Subject) Close() {
	if s.process != nil {
		s.process.Close()
	}
}

func orZero[T any](v *T) (zero T) {
	if v == nil {
		return zero
	}
	return *v
}
