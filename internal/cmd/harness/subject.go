package harness

import (
	"context"
	"time"

	"github.com/marshalyard/yard/internal/lab"
	"github.com/marshalyard/yard/internal/worker"
)

// A Subject is a lab.Subject in another process, which lives from Prepare until Close.
type Subject struct {
	program *Program
	job     worker.Job
	home    *home
	// process is the home's process as this subject's program sees it, and tenancy the number of that process.
	process *Process
	tenancy int
}

// A home is the process that one or more subjects run in.
type home struct {
	start   func() (*Process, error)
	process *Process
	started int // started counts its processes so far.
}

// Subject returns the subject for a job.
func (p *Program) Subject(ctx context.Context, job worker.Job) *Subject {
	return Subjects(ctx, []*Program{p}, []worker.Job{job})[0]
}

// Subjects returns a subject for each program of one BuildAll, with the job of the same index. They share
// one process, and so are for one goroutine at a time. If one of them is renewed, they all must be.
func Subjects(ctx context.Context, programs []*Program, jobs []worker.Job) []*Subject {
	shared := &home{start: func() (*Process, error) { return programs[0].Start(ctx) }}
	subjects := make([]*Subject, len(programs))
	for i, p := range programs {
		subjects[i] = &Subject{program: p, job: jobs[i], home: shared}
	}
	return subjects
}

// Prepare starts the process.
func (s *Subject) Prepare() (lab.Work, error) {
	reply, err := s.move(worker.Prepare)
	return orZero(reply.Work), err
}

// Renew replaces the process.
func (s *Subject) Renew() error {
	_, err := s.move(worker.Load)
	return err
}

// move takes the subject to a process that it has not been in, and sends that its job. It starts
// the process, unless another subject of the home has done so.
func (s *Subject) move(op worker.Op) (worker.Reply, error) {
	h := s.home
	if s.tenancy == h.started {
		s.Close()
		next, err := h.start()
		if err != nil {
			return worker.Reply{}, err
		}
		h.process = next
		h.started++
	}
	s.process, s.tenancy = s.program.Join(h.process), h.started
	return s.process.Call(worker.Request{Op: op, Job: s.job})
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
