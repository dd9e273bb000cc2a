package simd

import "github.com/marshalyard/yard/internal/wire/tape"

// A Step is a node in a tree of paths. The tree is a slice that starts with its root, and in which
// each Step's children lie side by side, after it.
type Step struct {
	Key        string    // Key leads here from an object.
	Index      int       // Index leads here from an array. It is negative if nothing does.
	Parent     int       // Parent is 0 for the root too.
	First, End int       // The children are those from First up to End.
	Keys       KeyFilter // Keys is the filter for the children's keys.
}

// A Place says where in a text the value of a Step is.
type Place struct {
	// Start is the offset of the value. Unless it is past the parent's Start, there is no value: it was
	// never set, or was set inside an earlier member with the parent's key.
	Start int
	// Len is the length of an array in which one of the Step's children was not found.
	Len int
}

// A trail is what a kernel needs to follow paths, and how far it has got.
type trail struct {
	steps  []Step
	places []Place
	// step is the Step of the innermost open container that is on a path.
	step  int //nolint:unused // Only the assembly uses it.
	depth int // This is that container's depth, or -1 if the kernel has given up.
}

// Follow is Validate that also fills in a zeroed Place for each Step, from the last of repeated keys.
//
// It may give up on the places, and then reports that they are not located. It does so without assembly,
// at a key with escapes in an object that it searches, and if a batch ends just before a value that it wants.
func (s *Scanner) Follow(data []byte, steps []Step, places []Place) (valid, located bool) {
	if active == Plain || len(data) < blockBytes {
		return s.Validate(data), false
	}
	t := trail{steps: steps, places: places[:len(steps)], depth: 1}
	for s.Pos < len(data) {
		if status := followBatch(data, &s.Builder, &s.carry, &t); status != tape.Full {
			return status == tape.Done, status == tape.Done && t.depth == 0
		}
	}
	return false, false
}
