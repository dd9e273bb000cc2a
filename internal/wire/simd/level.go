// Package simd holds the routines that look at many bytes in one step: scanning, minifying and
// splitting JSON, escaping and unescaping strings, checking UTF-8, and decoding varints.
//
// Each routine has a "kernel" in amd64 assembly and a "twin" in plain Go that gives the same
// results. The best Level that the processor has is chosen at start-up. Other processors, and
// builds with the tag purego or nounsafe, use the twins.
//
// For speed, many functions here check no bounds, and read or write past the bytes that matter.
// Each says what room its caller must provide.
//
// The assembly is written by tools/gen, where the algorithms are explained.
package simd

// A Level is a set of kernels.
type Level uint8

// The levels, slowest first. A processor that has one has all before it.
const (
	Plain Level = iota
	AVX2
	AVX512
)

func (l Level) String() string { return [...]string{"plain Go", "AVX2", "AVX-512"}[l] }

var active = best()

// Active returns the level in use.
func Active() Level { return active }

// Available returns the levels that this build can run on this processor.
func Available() []Level { return []Level{Plain, AVX2, AVX512}[:best()+1] }

// Use switches to an available level until restore is called. It is for tests and
// benchmarks, and no kernel may be running meanwhile.
func Use(l Level) (restore func()) {
	previous := active
	active = min(l, best())
	return func() { active = previous }
}

// A carry is what an assembly kernel remembers from one call to the next.
type carry = [7]uint64

// blockBytes is how much input the kernels look at in one step.
const blockBytes = 64
