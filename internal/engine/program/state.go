package program

import (
	"github.com/marshalyard/yard/internal/base/fault"
	"github.com/marshalyard/yard/internal/base/mem"
)

// A Kernel is the assembly for one format.
type Kernel uint8

// The kernels. The first two are numbered as in package binwire.
const (
	CBORKernel Kernel = iota
	MsgPackKernel
	JSONKernel
	IndentedJSONKernel
	ProtobufKernel
)

// Slack is how many bytes an operation may write, beyond the contents of a string.
// It covers a key that the kernel takes, a head or a number, and a vector's overrun.
const Slack = 128

// MaxFrames is how many routines the kernel can be inside, beyond the first. It hands
// back an operation that would go deeper, and the Go executor starts it afresh for that.
const MaxFrames = 8

// A State is the kernel's place in a value. It must be on the goroutine's stack, since
// the kernel stores pointers in it without the collector's write barrier.
type State struct {
	Op     *Op     // It is the next operation, or nil at the end.
	Base   mem.Ref // It is the value of that operation's routine.
	N      int     // It is the length of the output.
	Levels int     // It is how much deeper the value may nest.

	RawHTML bool
	Margin  Margin

	Top    int // It is the count of bytes of Frames that are in use.
	Frames [MaxFrames]Frame
}

// A Margin is what starts a line of indented JSON.
type Margin struct {
	// Text is a line feed, the prefix, and more indents than are in use.
	Text []byte
	Len  int // It is how much of Text starts a line here.
	Step int // It is the length of one indent.
}

// MarginOverrun is how much spare capacity the kernel may read after a Margin's Text.
const MarginOverrun = 32

// A Frame is a Call, a Slice or an Array that has not ended.
type Frame struct {
	Op   *Op
	Base mem.Ref // It is the value of Op's own routine.
	Left int     // It is the count of elements that are not finished.
	Mark int     // It is where the key of a Delimited operation ends.
}

// FrameSize is the size of a Frame where there is a kernel.
const FrameSize = 32

// Start sets a zero State to the beginning of a routine, for the value at base.
func (s *State) Start(r *Routine, base mem.Ref, levels int) {
	s.Op, s.Base, s.Levels = r.first, base, levels
}

// Within adds to an error's path the way from the first routine's value to that of Op's. It returns -1.
func (s *State) Within(trail *fault.Trail) int {
	for i := s.Top/FrameSize - 1; i >= 0; i-- {
		frame := &s.Frames[i]
		op := frame.Op
		if op.Code != Call {
			list := frame.Base.Field(op.Offset)
			if op.Flags&Indirect != 0 {
				list = list.Deref()
			}
			_, length := op.Elements(list)
			trail.Index(length - frame.Left)
		}
		op.Within(trail)
	}
	return -1
}
