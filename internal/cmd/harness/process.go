package harness

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"

	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/worker"
)

// A Process is one running program, at work on one of its types. It is for one goroutine at a time.
type Process struct {
	*child
	typeID string
}

// A child is the part of a Process that all the program's types share.
type child struct {
	timeout time.Duration
	ctx     context.Context
	kill    context.CancelFunc
	in      io.Writer
	// replies has the marked lines, and is closed once the process has ended and ending says how.
	replies chan []byte
	ending  error
}

// fatal matches the line of a Go program's last words that says why.
var fatal = regexp.MustCompile(`^(fatal error: |panic: |SIG[A-Z]+: )`)

const stackOverflow = "fatal error: stack overflow"

// The classes of a call's error when the process gave no answer.
var (
	ErrCrashed = errors.New("crashed")
	ErrHung    = errors.New("hung")
)

func (h *Harness) start(ctx context.Context, program string, args ...string) (*Process, error) {
	own, kill := context.WithCancel(ctx)
	p := &Process{child: &child{timeout: h.Timeout, ctx: ctx, kill: kill, replies: make(chan []byte)}}
	c := command(own, program, args...)
	// A program idles between its turns. If it gave its free memory back meanwhile, its next turn would pay to get it again.
	keepMemory := "GODEBUG=madvdontneed=0," + os.Getenv("GODEBUG")
	c.Env = append(c.Environ(), "TMPDIR="+h.temp, keepMemory)
	var cause, last string
	c.Stderr = &lineWriter{each: func(line string) {
		last = cmp.Or(line, last)
		if cause == "" && fatal.MatchString(line) {
			cause = line
			if cause == stackOverflow {
				kill() // Its traceback would take seconds.
			}
		}
	}}
	in, err1 := c.StdinPipe()
	out, err2 := c.StdoutPipe()
	if err := errors.Join(err1, err2, c.Start()); err != nil {
		kill()
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("did not start: %w", err))
	}
	p.in = in
	go func() {
		defer close(p.replies)
		for lines := bufio.NewReader(out); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				break
			}
			if reply, ok := bytes.CutPrefix(line, []byte(worker.Mark)); ok {
				p.replies <- reply
			}
		}
		_ = c.Wait() // The process's state says the same as this error.
		p.ending = fmt.Errorf("%w: %s", ErrCrashed, display.Excerpt(cmp.Or(cause, last, c.ProcessState.String())))
	}()
	return p, nil
}

// Close ends the process and waits for it.
func (p *Process) Close() {
	p.kill()
	for range p.replies {
	}
}

func (p *Process) receive(allowance time.Duration) ([]byte, error) {
	select {
	case reply, ok := <-p.replies:
		if !ok {
			return nil, cmp.Or(p.ctx.Err(), p.ending)
		}
		return reply, nil
	case <-time.After(p.timeout + allowance):
		p.Close()
		p.ending = fmt.Errorf("%w: no answer in %v (see --timeout)", ErrHung, p.timeout)
		return nil, p.ending
	}
}

// Call sends a request and waits for its reply. After a crash or a hang, every call returns that error.
func (p *Process) Call(request worker.Request) (worker.Reply, error) {
	request.Type = p.typeID
	_ = json.NewEncoder(p.in).Encode(request) // If the process has gone, receive says why.
	for {
		var reply worker.Reply
		line, err := p.receive(4 * request.Length)
		if err == nil {
			err = json.Unmarshal(line, &reply)
		}
		if err == nil && reply.Error != "" {
			err = errors.New(display.Printable(reply.Error))
		}
		if err != nil || !reply.Alive {
			return reply, err
		}
	}
}

// output runs a program for the one marked line that it prints.
func (h *Harness) output(ctx context.Context, program string, args ...string) ([]byte, error) {
	p, err := h.start(ctx, program, args...)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.receive(0)
}

// Start starts a process, which the caller must close.
func (p *Program) Start(ctx context.Context) (*Process, error) {
	process, err := p.harness.start(ctx, p.file)
	if err != nil {
		return nil, err
	}
	return p.Join(process), nil
}

// Join returns a process of another program from the same BuildAll, put to work on this one's type. Closing either ends both.
func (p *Program) Join(process *Process) *Process {
	return &Process{child: process.child, typeID: p.typeID}
}

// Call answers one request in a process of its own.
func (p *Program) Call(ctx context.Context, request worker.Request) (worker.Reply, error) {
	process, err := p.Start(ctx)
	if err != nil {
		return worker.Reply{}, err
	}
	defer process.Close()
	return process.Call(request)
}

// Ask sends a request to one of the program's extensions. It may take so long, beside the timeout.
func Ask[Reply, Request any](p *Process, op worker.Op, job worker.Job, request Request, length time.Duration) (answer Reply, err error) {
	extra, err := json.Marshal(request)
	if err != nil {
		return answer, err
	}
	reply, err := p.Call(worker.Request{Op: op, Job: job, Extra: extra, Length: length})
	if err == nil {
		err = json.Unmarshal(reply.Extra, &answer)
	}
	return answer, err
}
