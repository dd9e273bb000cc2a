package program

// A Program is operations and, for those that may need the plain encoder, what to tell it.
type Program[Plain any] struct {
	Ops    []Op
	Plains []Plain
	Depth  int // the deepest nesting that the operations reach

	frames int
	// pending is a key that no operation has taken yet.
	pending []byte
}

// longest bounds a program, since a type is spelled out at each place that it is used.
const longest = 2048

// CanNest reports whether there is room for a container that needs so many frames.
func (p *Program[Plain]) CanNest(frames int) bool {
	return p.frames+frames <= MaxFrames && len(p.Ops) < longest
}

// Key adds bytes for the next operation to write first.
func (p *Program[Plain]) Key(key string) { p.pending = append(p.pending, key...) }

// Flush writes the pending key with operations of its own.
func (p *Program[Plain]) Flush() {
	for len(p.pending) > 0 {
		p.take(Op{Code: Key})
	}
}

func (p *Program[Plain]) take(op Op) {
	op.KeyLen = uint8(copy(op.Key[:], p.pending))
	p.Ops, p.pending = append(p.Ops, op), p.pending[op.KeyLen:]
}

// Add adds an operation and returns its index.
func (p *Program[Plain]) Add(op Op, plain Plain) int {
	if op.Code >= Next {
		p.Flush()
	}
	for len(p.pending) > KeyRoom {
		p.take(Op{Code: Key})
	}
	switch op.Code {
	case Open, List, Deref:
		p.frames++
	case Close, Next:
		p.frames--
	default:
	}
	op.Plain, p.Plains, p.Depth = int32(len(p.Plains)), append(p.Plains, plain), max(p.Depth, int(op.Depth))
	p.take(op)
	return len(p.Ops) - 1
}

// Bracket adds a Close for JSON, which has no Open.
func (p *Program[Plain]) Bracket(closer byte) {
	p.Flush()
	p.take(Op{Code: Close, Size: closer})
}

// Land makes the operation at an index jump to the next one that is added.
func (p *Program[Plain]) Land(from int) {
	p.Flush()
	p.Ops[from].Jump = int32(len(p.Ops)-1-from) * OpSize
}

// Repeat ends the List or Deref at an index.
func (p *Program[Plain]) Repeat(start int, stride uintptr) {
	var none Plain
	next := p.Add(Op{Code: Next, Stride: int64(stride)}, none)
	p.Ops[next].Jump = int32(start-next) * OpSize
	p.Land(start)
}
