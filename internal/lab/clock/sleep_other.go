//go:build !linux

package clock

import "time"

const oversleep = time.Millisecond

func sleep(d time.Duration) { time.Sleep(d) }
