package buffers

import "sync"

// Inputs come in classes of size, each four times the one before. A reader starts with the smallest, so
// that a thousand idle connections do not each wait with the buffer that some huge message needed.
const (
	smallestInput = 4 << 10
	inputClasses  = 7 // The largest is 16 MiB.
)

var inputs [inputClasses]sync.Pool

// An Input is a buffer to read into.
type Input struct {
	Empty []byte // It has no length.
	class int
}

// GetInput returns a buffer with at least the capacity. The caller should Release it.
func GetInput(capacity int) *Input {
	for class := range inputs {
		size := smallestInput << (2 * class)
		if size < capacity {
			continue
		}
		if in, ok := inputs[class].Get().(*Input); ok {
			return in
		}
		return &Input{make([]byte, 0, size), class}
	}
	return &Input{make([]byte, 0, capacity), inputClasses}
}

// Release gives the buffer back. Its bytes must not be used afterwards.
func (in *Input) Release() {
	if in.class < inputClasses {
		inputs[in.class].Put(in)
	}
}

// KeepFromPool makes Release leave the buffer to the collector.
func (in *Input) KeepFromPool() { in.class = inputClasses }
