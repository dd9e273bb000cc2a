// Package clock reads the process's CPU time, and waits more exactly than time.Sleep does.
package clock

import "time"

// SleepUntil returns within some microseconds of t, on a machine that has a core free. It sleeps for
// most of the wait, and spins for the rest.
func SleepUntil(t time.Time) {
	if wait := time.Until(t) - oversleep; wait > 0 {
		sleep(wait)
	}
	for time.Now().Before(t) {
	}
}
