package lab

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/marshalyard/yard/internal/lab/clock"
)

// waitingShare is the share of its time that work must spend asleep or blocked to be timed by the wall clock.
const waitingShare = 0.75

// mostlyWaits reports whether run spends most of its time asleep or blocked. GOMAXPROCS must be 1.
//
// Comparing the wall clock with the CPU clock cannot tell, since a process that waits for a busy core
// looks the same. So a second goroutine takes the core whenever run leaves it, and counts the CPU time that it gets.
func mostlyWaits(run func() error) (bool, error) {
	// Waiting for the collector would count as blocked.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	// A stall of a virtual machine can spoil one trial.
	const trials = 3
	for range trials {
		if share, err := idleShare(run); err != nil || share < waitingShare {
			return false, err
		}
	}
	return true, nil
}

// idleShare repeats run for a millisecond, and returns the share of that CPU time for which it left the core free.
func idleShare(run func() error) (float64, error) {
	var done atomic.Bool
	spare := make(chan time.Duration)
	go func() { spare <- fillIdleTime(&done) }()

	const leastTime = time.Millisecond
	start := clock.CPU()
	err := Safely(func() error {
		for {
			if err := run(); err != nil || clock.CPU()-start >= leastTime {
				return err
			}
		}
	})
	all := clock.CPU() - start
	done.Store(true)
	return float64(<-spare) / float64(max(all, 1)), err
}

// fillIdleTime spins in short slices until done, and returns their CPU time. It yields after each,
// so work that never waits loses only one slice each time that the scheduler preempts it.
func fillIdleTime(done *atomic.Bool) (filled time.Duration) {
	const slice = 20 * time.Microsecond
	for !done.Load() {
		start := clock.CPU()
		for clock.CPU()-start < slice {
		}
		filled += clock.CPU() - start
		runtime.Gosched()
	}
	return filled
}
