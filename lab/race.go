package lab

import (
	"context"
	"time"

	"github.com/marshalyard/yard/internal/lab"
)

// A Contender is one codec's way of doing a piece of work.
type Contender struct {
	Codec string
	Task  string
	// Run does the whole piece of work once. An error or a panic fails the contender.
	Run   func() error
	Ops   int // The operations in one Run, such as messages; 0 means 1.
	Bytes int // The bytes that one Run gets through.
}

// RaceOptions control a race.
type RaceOptions struct {
	// Time is how long to measure; 0 means a second. A race runs at least three
	// rounds however long they take.
	Time time.Duration
	// Baseline names the codec that speedups are measured against, task by task.
	Baseline string
	// Progress, if set, is called between turns with the share of the race that is done.
	Progress func(done float64)
}

// Race measures the contenders and returns their results in the same order. Its
// only error is the context's.
//
// It sets GOMAXPROCS to 1 while it runs and counts the process's CPU time, so that
// the collector's work is included. Nothing else in the process should be busy.
func Race(ctx context.Context, contenders []Contender, options RaceOptions) ([]Result, error) {
	racers := make([]lab.Contender, len(contenders))
	for i, c := range contenders {
		racers[i] = lab.Contender{Codec: c.Codec, Task: c.Task, Run: c.Run, Ops: c.Ops, Bytes: c.Bytes}
	}
	return lab.Race(ctx, racers, lab.RaceOptions(options))
}
