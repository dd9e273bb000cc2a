package typed

import (
	"slices"

	"github.com/marshalyard/yard/internal/fault"
	"github.com/marshalyard/yard/internal/mem"
)

// Slack is how many bytes may be written after a call of Room, beyond those asked for.
// It covers a short key, a head or a number, and a vector kernel's overrun.
const Slack = 128

// An Output is what every encoder has. Its functions pass the length of the output
// along as n, in a register, and return -1 for it after an error.
type Output struct {
	Buffer []byte // as long as its capacity
	fault.Trail
	// Levels is how much deeper the value may nest. Hops bounds the interfaces on the
	// way there, since a cycle needs no container.
	Levels, Hops int
}

// Start makes o append to dst.
func (o *Output) Start(dst []byte, depth int) {
	o.Buffer, o.Levels, o.Hops = dst[:cap(dst)], depth, 2*fault.MaxDepth
}

// Room returns a view with space for size bytes and Slack after the first n.
func (o *Output) Room(n, size int) mem.Bytes {
	o.Reserve(n + size)
	return mem.View(o.Buffer)
}

// Reserve is Room without the view. Unlike Room, it is small enough to inline.
func (o *Output) Reserve(size int) {
	if size+Slack > len(o.Buffer) {
		o.grow(size)
	}
}

//go:noinline
func (o *Output) grow(size int) {
	o.Keep(slices.Grow(o.Buffer, max(size+Slack-len(o.Buffer), len(o.Buffer)/2, 256)))
}

// Keep takes the result of appending to Buffer[:n], and returns its length.
func (o *Output) Keep(appended []byte) int {
	o.Buffer = appended[:cap(appended)]
	return len(appended)
}

// KeepOrFail is Keep for a function that can fail.
func (o *Output) KeepOrFail(appended []byte, err *fault.Error) int {
	if err != nil {
		return o.Fail(err)
	}
	return o.Keep(appended)
}

// Result returns what Append should.
func (o *Output) Result(dst []byte, n int) ([]byte, error) {
	if n < 0 {
		return dst, o.Err()
	}
	return o.Buffer[:n], nil
}

// Within adds to the error's path the field of a struct, and the index of an element, where they apply.
func Within(trail *fault.Trail, field string, inStruct bool, index int, inList bool) int {
	if inStruct {
		trail.Key(field)
	}
	if inList {
		trail.Index(index)
	}
	return -1
}
