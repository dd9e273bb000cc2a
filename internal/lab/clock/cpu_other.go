//go:build !linux && !darwin && !freebsd

package clock

import "time"

var epoch = time.Now()

// CPU returns wall time on these systems, because Windows counts CPU time in steps as long as a whole
// turn of a race. With GOMAXPROCS at 1, wall time includes the collector's work too.
func CPU() time.Duration { return time.Since(epoch) }
