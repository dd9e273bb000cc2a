package docbench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/marshalyard/yard/arena"
	"github.com/marshalyard/yard/internal/base/display"
	"github.com/marshalyard/yard/internal/lab"
)

// Options choose what Run measures.
type Options struct {
	Codecs []string // exact names; nil means all
	Tasks  []Task   // nil means all
	Time   time.Duration
	// Progress, if set, is told what is under way and the share of the run that is done.
	Progress func(what string, done float64)
}

// Run returns a result for each task and contender. The inputs must be valid JSON.
func Run(ctx context.Context, inputs [][]byte, options Options) ([]lab.Result, error) {
	field := slices.DeleteFunc(slices.Clone(contenders), func(c contender) bool {
		return options.Codecs != nil && !slices.Contains(options.Codecs, c.name)
	})
	return run(ctx, field, inputs, options)
}

func run(ctx context.Context, field []contender, inputs [][]byte, options Options) ([]lab.Result, error) {
	messages, a := make([]*message, len(inputs)), arena.New()
	for i, data := range inputs {
		var err error
		if messages[i], err = newMessage(a, data); err != nil {
			return nil, err
		}
	}
	tasks := options.Tasks
	if tasks == nil {
		tasks = Tasks
	}
	var results []lab.Result
	for i, task := range tasks {
		h := heat{task: task, messages: messages, time: options.Time / time.Duration(len(tasks))}
		h.progress = func(what string, done float64) {
			if options.Progress != nil {
				options.Progress(task.Title()+": "+what, (float64(i)+done)/float64(len(tasks)))
			}
		}
		more, err := h.run(ctx, field)
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, nil
}

// A heat is one task for all contenders. Each has its own engines, so that one
// task's buffers do not weigh on the collector during the next.
type heat struct {
	task     Task
	messages []*message
	time     time.Duration
	progress func(what string, done float64)
}

type entrant struct {
	contender
	engine   engine
	skipped  error
	failed   error
	findings lab.Findings
}

func (h *heat) run(ctx context.Context, field []contender) ([]lab.Result, error) {
	numbers := make([]int, 0, len(h.messages)) // for errors, from 1
	var usable []*message
	size := 0
	for i, m := range h.messages {
		if len(m.paths) > 0 || h.task == Validate || h.task == ReadAll {
			numbers, usable, size = append(numbers, i+1), append(usable, m), size+len(m.data)
		}
	}
	entrants := make([]entrant, len(field))
	for i, c := range field {
		entrants[i].contender = c
		if entrants[i].engine, entrants[i].skipped = c.start(); len(usable) == 0 {
			entrants[i].skipped = errors.New("no message has a field or element to pick")
		}
	}
	for i, m := range usable {
		if err := h.verify(ctx, entrants, m, numbers[i]); err != nil {
			return nil, err
		}
	}

	var racers []lab.Contender
	for _, e := range entrants {
		if e.skipped == nil && e.failed == nil {
			racers = append(racers, lab.Contender{
				Codec: e.name, Task: string(h.task), Ops: len(usable), Bytes: size, Run: runner(h.task, e.engine, usable),
			})
		}
	}
	timed, err := lab.Race(ctx, racers, lab.RaceOptions{
		Time: max(h.time, 1), Baseline: Baseline, Progress: func(done float64) { h.progress("measuring", done) },
	})
	if err != nil {
		return nil, err
	}

	results := make([]lab.Result, len(entrants))
	for i, e := range entrants {
		r := &results[i]
		switch {
		case e.skipped != nil:
			*r = lab.Result{Codec: e.name, Task: string(h.task), Status: lab.Skipped, Error: e.skipped.Error()}
		case e.failed != nil:
			*r = lab.Result{Codec: e.name, Task: string(h.task), Status: lab.Failed, Error: display.Excerpt(e.failed.Error())}
		default:
			*r, timed = timed[0], timed[1:]
			r.Fidelity, r.Differences, r.Caveats = e.findings.Fidelity(), e.findings.List(), probe(e.contender, h.task, e.findings)
		}
	}
	return results, nil
}

func (h *heat) verify(ctx context.Context, entrants []entrant, m *message, number int) error {
	h.progress("checking answers", 0)
	check, err := newCheck(h.task, m)
	if err != nil {
		return fmt.Errorf("message %d: encoding/json gives no reference answer: %w", number, err)
	}
	for i := range entrants {
		if err := ctx.Err(); err != nil {
			return err
		}
		if e := &entrants[i]; e.skipped == nil && e.failed == nil {
			if err := lab.Safely(func() error { return check(e.engine, &e.findings) }); err != nil {
				e.failed = fmt.Errorf("message %d: %w", number, err)
			}
		}
	}
	return nil
}

// runner returns a function that does the task once on every message.
func runner(task Task, e engine, messages []*message) func() error {
	t := new(tally)
	return func() (err error) {
		for i := 0; i < len(messages) && err == nil; i++ {
			switch m := messages[i]; task {
			case Validate:
				err = e.validate(m)
			case ReadAll:
				err = e.readAll(m, t)
			case ReadFew:
				err = e.readFew(m, t)
			case Edit:
				_, err = e.edit(m)
			}
		}
		return err
	}
}
