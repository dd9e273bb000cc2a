package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

// oversleep is how much longer than asked a call of sleep may take.
const oversleep = 80 * time.Microsecond

// sleep bypasses Go's timers, which an idle process rounds up to a millisecond.
func sleep(d time.Duration) {
	for left := unix.NsecToTimespec(int64(d)); unix.Nanosleep(&left, &left) == unix.EINTR; {
	}
}
