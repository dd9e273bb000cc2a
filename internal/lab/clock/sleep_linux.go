package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

const oversleep = 80 * time.Microsecond

// sleep goes round Go's timers, which an idle process rounds up to a millisecond.
func sleep(d time.Duration) {
	for left := unix.NsecToTimespec(int64(d)); unix.Nanosleep(&left, &left) == unix.EINTR; {
	}
}
