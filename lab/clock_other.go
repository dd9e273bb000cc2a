//go:build !linux && !darwin && !freebsd

package lab

import "time"

var epoch = time.Now()

// cpuTime is the wall clock here: Windows counts CPU time in steps as long as a
// turn. With GOMAXPROCS at 1, the wall clock includes the collector's work too.
func cpuTime() time.Duration { return time.Since(epoch) }
