//go:build !linux && !darwin && !freebsd

package clock

import "time"

var epoch = time.Now()

// CPU is the wall clock here: Windows counts CPU time in steps as long as a
// turn. With GOMAXPROCS at 1, the wall clock includes the collector's work too.
func CPU() time.Duration { return time.Since(epoch) }
