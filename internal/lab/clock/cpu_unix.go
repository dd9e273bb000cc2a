//go:build linux || darwin || freebsd

package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

// CPU returns the time that the process has spent running.
func CPU() time.Duration {
	var t unix.Timespec
	// This fails only for an unknown clock, and these systems all have this one.
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
