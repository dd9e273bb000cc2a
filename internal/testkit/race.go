//go:build race

package testkit

// Race is whether the race detector is on. It makes a sync.Pool drop values at random.
const Race = true
