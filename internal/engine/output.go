package engine

import (
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/buffers"
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
	"github.com/marshalyard/yard/internal/engine/program"
	"github.com/marshalyard/yard/internal/typeinfo"
)

// An Output is what every encoder has. Its functions pass the length of the output
// along as n, in a register, and return -1 for it after an error.
type Output struct {
	Buffer []byte // Its length is its whole capacity, and only its first n bytes are output.
	fault.Trail
	// Levels is how much deeper the value may nest. Hops bounds the interfaces on the
	// way there, since a cycle needs no container.
	Levels, Hops int
	// Watched is the value of Levels below which the engine must use ExecuteWatched.
	Watched int
	onPath  map[visit]bool
	// OnCycle is the pointer, map or slice at which ExecuteWatched has found a cycle.
	OnCycle reflect.Value

	scratch *Scratch // It is nil until it is needed.
}

// Start makes o append to dst.
func (o *Output) Start(dst []byte, depth int) {
	o.Buffer, o.Levels, o.Hops = dst[:cap(dst)], depth, 2*fault.MaxDepth
	o.Watched = max(depth-unwatchedLevels, 0)
}

// Room returns a view with space for size bytes and program.Slack after the first n.
// The slack is what lets a caller store whole words past the end of a value.
func (o *Output) Room(n, size int) mem.Bytes {
	o.Reserve(n + size)
	return mem.View(o.Buffer)
}

// Reserve is Room without the view. Unlike Room, it is small enough to inline.
func (o *Output) Reserve(size int) {
	if size+program.Slack > len(o.Buffer) {
		o.grow(size)
	}
}

//go:noinline
func (o *Output) grow(size int) {
	o.Keep(slices.Grow(o.Buffer, max(size+program.Slack-len(o.Buffer), len(o.Buffer)/2, 256)))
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

// Result ends the encoding, and returns what Append should.
func (o *Output) Result(dst []byte, n int) ([]byte, error) {
	if n < 0 {
		// The scratch is left to the collector, since what was borrowed from it has not been given back.
		return dst, o.Err()
	}
	if o.scratch != nil {
		o.scratch.release()
	}
	return o.Buffer[:n], nil
}

// Scratch returns memory that the encoder may use until its Result.
func (o *Output) Scratch() *Scratch {
	if o.scratch == nil {
		o.scratch = scratches.Get().(*Scratch)
	}
	return o.scratch
}

// Text returns what the receiver's text marshaler gives, which is valid until the scratch is next used.
func (o *Output) Text(methods typeinfo.Methods, receiver any) ([]byte, error) {
	var room []byte
	if methods.Has(typeinfo.AppendText) {
		const usualLength = 128 // A longer text has to allocate.
		scratch := o.Scratch()
		scratch.Bytes = slices.Grow(scratch.Bytes, usualLength)
		room = scratch.Bytes[len(scratch.Bytes):]
	}
	return methods.Text(receiver, room)
}

// Content returns the place of the value in v, which has type t. If that is the place
// of a copy, the caller gives it back with ReturnCopy.
func (o *Output) Content(t *typeinfo.Type, v any) (place mem.Ref, copied bool) {
	// The value may be in read-only memory, so a method must not get a pointer to it.
	if place, ok := mem.Content(v, &t.Type); ok && !t.HasPointerMethods {
		return place, false
	}
	place = o.Scratch().Borrow(t, 1).Index(0, t.Size)
	place.SetContent(&t.Type, v)
	return place, true
}

// ReturnCopy takes back a copy that Content made.
func (o *Output) ReturnCopy(t *typeinfo.Type, place mem.Ref) { o.scratch.Return(t, place.AsArray(), 1) }

// longestTurn bounds the output of one call of a kernel, which the runtime cannot preempt.
const longestTurn = 1 << 20

// Resume runs a kernel from s, with n bytes of output so far, until it stops for anything but room.
// It returns the operations that the kernel hands back, and moves s past them. At the end it returns nil.
func (o *Output) Resume(kernel program.Kernel, s *program.State, n int) []program.Op {
	margins := 2 * len(s.Margin.Text)
	for s.N = n; ; {
		o.Reserve(s.N + margins)
		end := min(len(o.Buffer)-margins, s.N+longestTurn)
		kernel.Run(s, o.Buffer[:end])
		op := s.Op
		if op == nil {
			return nil
		}
		if s.N+program.Slack <= end {
			s.Op, o.Levels = op.After, s.Levels
			return op.Handed
		}
	}
}

// Marshal returns what appendTo gives for v, in memory of just that size.
func Marshal(appendTo func([]byte, any) ([]byte, error), v any) ([]byte, error) {
	buffer := buffers.GetOutput()
	message, err := appendTo(buffer.Empty, v)
	if cap(message) > buffers.Largest {
		return message, nil // The buffer would be dropped, so a copy would gain little.
	}
	var exact []byte
	if err == nil {
		// The compiler makes one call of these two lines, which is faster than bytes.Clone.
		clone := make([]byte, len(message))
		copy(clone, message)
		exact = clone
	}
	buffer.Release(message)
	return exact, err
}
