//go:build !linux

package clock

import "time"

// oversleep is how much longer than asked a call of sleep may take.
const oversleep = time.Millisecond

func sleep(d time.Duration) { time.Sleep(d) }
