package dom

import (
	"cmp"
	"maps"
	"slices"

	"github.com/marshalyard/yard/internal/wire/simd"
)

// A branch is a node of the tree in which NewPicker merges its paths.
type branch struct {
	children  map[string]*branch
	firstPath int  // This is the index of the first path that comes here.
	parsed    bool // It says that a path ends here. What lies below is then read from the tape.
	step      int  // This is the branch's index after flatten.
}

// add merges the steps of the path with the given index into the tree. Paths must be added in order.
func (b *branch) add(steps []string, path int) {
	for _, key := range steps {
		if b.children == nil {
			b.children = map[string]*branch{}
		}
		if b.children[key] == nil {
			b.children[key] = &branch{firstPath: path}
		}
		b = b.children[key]
	}
	b.parsed = true
}

// flatten returns the tree, down to the branches that are parsed, level by level.
func (b *branch) flatten() []simd.Step {
	branches, steps := []*branch{b}, []simd.Step{{}}
	for i := 0; i < len(branches); i++ {
		parent := branches[i]
		parent.step = i
		if parent.parsed {
			continue
		}
		keys := slices.SortedFunc(maps.Keys(parent.children), func(x, y string) int {
			return cmp.Or(cmp.Compare(parseIndex(x), parseIndex(y)), cmp.Compare(x, y))
		})
		steps[i].First, steps[i].End = len(steps), len(steps)+len(keys)
		for _, key := range keys {
			branches = append(branches, parent.children[key])
			steps = append(steps, simd.Step{Key: key, Index: parseIndex(key), Parent: i})
		}
	}
	return steps
}

// trace returns how a route that was added runs through the flattened tree.
func (b *branch) trace(r route) pickedPath {
	var buffer stepBuffer
	path := pickedPath{route: r}
	for !b.parsed {
		offset := r.next
		key, _ := r.step(&buffer)
		b = b.children[key]
		path.hops = append(path.hops, hop{step: b.step, offset: offset})
	}
	path.rest, path.sameAs = r, b.firstPath
	return path
}
