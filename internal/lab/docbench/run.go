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
	Codecs []string // Codecs holds exact names; nil means all.
	Tasks  []Task   // A nil list means all tasks.
	Time   time.Duration
	// Progress, if set, is told what is under way and the share of the run that is done.
	Progress func(what string, done float64)
}

// Run returns a result for each task and contender. The inputs must be valid JSON.
func Run(ctx context.Context, inputs [][]byte, options Options) ([]lab.Result, error) {
	wanted := func(name string) bool { return options.Codecs == nil || slices.Contains(options.Codecs, name) }
	var chosen []contender
	for _, c := range contenders {
		if wanted(c.name) {
			chosen = append(chosen, c)
		}
		for _, v := range variants {
			if v.of == c.name && (wanted(c.name) || wanted(v.name)) {
				chosen = append(chosen, v.contender)
			}
		}
	}
	return run(ctx, chosen, inputs, options)
}

func run(ctx context.Context, chosen []contender, inputs [][]byte, options Options) ([]lab.Result, error) {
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
		tr := taskRun{task: task, messages: messages, time: options.Time / time.Duration(len(tasks))}
		tr.progress = func(what string, done float64) {
			if options.Progress != nil {
				options.Progress(task.Title()+": "+what, (float64(i)+done)/float64(len(tasks)))
			}
		}
		field := slices.DeleteFunc(slices.Clone(chosen), func(c contender) bool { return task != ReadFew && isVariant(c.name) })
		more, err := tr.run(ctx, field)
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, nil
}

// A taskRun checks and races all the contenders at one task. It starts new engines, so that one
// task's buffers do not slow the collector during the next.
type taskRun struct {
	task     Task
	messages []*message
	time     time.Duration
	progress func(what string, done float64)
}

// An entrant is a contender during one taskRun.
type entrant struct {
	contender
	engine   engine
	skipped  error // skipped says why it cannot run.
	failed   error // failed is its first error or wrong answer.
	findings lab.Findings
}

func (tr *taskRun) run(ctx context.Context, chosen []contender) ([]lab.Result, error) {
	numbers := make([]int, 0, len(tr.messages)) // Errors cite each usable message's position, from 1.
	var usable []*message
	size := 0
	for i, m := range tr.messages {
		if len(m.paths) > 0 || tr.task == Validate || tr.task == ReadAll {
			numbers = append(numbers, i+1)
			usable = append(usable, m)
			size += len(m.data)
		}
	}
	entrants := make([]entrant, len(chosen))
	for i, c := range chosen {
		entrants[i].contender = c
		entrants[i].engine, entrants[i].skipped = c.start()
		if len(usable) == 0 {
			entrants[i].skipped = errors.New("no message has a field or element to pick")
		}
	}
	for i, m := range usable {
		if err := tr.verify(ctx, entrants, m, numbers[i]); err != nil {
			return nil, err
		}
	}

	var racers []lab.Contender
	for _, e := range entrants {
		if e.skipped == nil && e.failed == nil {
			racers = append(racers, lab.Contender{
				Codec: e.name, Task: string(tr.task), Ops: len(usable), Bytes: size, Run: runner(tr.task, e.engine, usable),
			})
		}
	}
	timed, err := lab.Race(ctx, racers, lab.RaceOptions{
		Time: max(tr.time, 1), Baseline: Baseline, Progress: func(done float64) { tr.progress("measuring", done) },
	})
	if err != nil {
		return nil, err
	}

	results := make([]lab.Result, len(entrants))
	for i, e := range entrants {
		r := &results[i]
		switch {
		case e.skipped != nil:
			*r = lab.Result{Codec: e.name, Task: string(tr.task), Status: lab.Skipped, Error: e.skipped.Error()}
		case e.failed != nil:
			*r = lab.Result{Codec: e.name, Task: string(tr.task), Status: lab.Failed, Error: display.Excerpt(e.failed.Error())}
		default:
			*r, timed = timed[0], timed[1:] // The racers were in the entrants' order.
			r.Fidelity, r.Differences = e.findings.Fidelity(), e.findings.List()
			r.Caveats = probe(e.contender, tr.task, e.findings)
		}
	}
	return results, nil
}

// verify checks each entrant's answer for one message, and marks an entrant whose answer is wrong as
// failed. It returns an error only if the run cannot go on.
func (tr *taskRun) verify(ctx context.Context, entrants []entrant, m *message, number int) error {
	tr.progress("checking answers", 0)
	check, err := newCheck(tr.task, m)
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
