package lab

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/marshalyard/yard/internal/lab/clock"
)

// A Cost is what one turn took.
type Cost struct {
	Wall, CPU     time.Duration
	GC            time.Duration // GC is the collector's part of CPU.
	Allocs, Bytes uint64
	Yardstick     time.Duration // Yardstick is the CPU time of the fixed work just before and after the turn.
}

// longRun is the CPU time from which one run needs no warming up.
const longRun = 2 * turnLength

// measureCost returns what it costs to call run the given number of times. The other contenders have
// emptied the processor's caches, which would weigh more on a turn of few runs than on one of many. So it first
// calls run once more, and counts that call only if it is a whole turn by itself.
func measureCost(run func() error, runs int) (Cost, error) {
	first, err := timeRuns(run, 1)
	if err != nil || runs == 1 && first.CPU >= longRun {
		return first, err
	}
	return timeRuns(run, runs)
}

// timeRuns calls run the given number of times, or until it fails or panics, and returns what that
// cost. The times are at least a nanosecond, so that callers can divide by them.
func timeRuns(run func() error, runs int) (Cost, error) {
	var before, after runtime.MemStats
	collected := collectorTime()
	runtime.ReadMemStats(&before)
	yardstick := timeYardstick()
	wall, cpu := time.Now(), clock.CPU()
	err := Safely(func() error {
		for range runs {
			if err := run(); err != nil {
				return err
			}
		}
		return nil
	})
	// Switching the collector off waits for a cycle in progress, so whoever started
	// the cycle pays for it and the next contender does not.
	debug.SetGCPercent(debug.SetGCPercent(-1))
	cost := Cost{CPU: max(clock.CPU()-cpu, 1), Wall: max(time.Since(wall), 1)}
	cost.Yardstick = (yardstick + timeYardstick()) / 2
	runtime.ReadMemStats(&after)
	cost.Allocs, cost.Bytes = after.Mallocs-before.Mallocs, after.TotalAlloc-before.TotalAlloc

	// The runtime counts the collector's time by the wall clock, so its share of the wall time
	// is applied to the CPU time.
	const maxShare = 0.95
	share := min((collectorTime()-collected)/cost.Wall.Seconds(), maxShare)
	cost.GC = time.Duration(share * float64(cost.CPU))
	return cost, err
}

func collectorTime() (seconds float64) {
	sample := []metrics.Sample{{Name: "/cpu/classes/gc/total:cpu-seconds"}}
	metrics.Read(sample)
	return sample[0].Value.Float64()
}

// Safely calls fn and returns a panic in it as an error.
func Safely(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return fn()
}
