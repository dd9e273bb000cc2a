package arena

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/marshalyard/yard/internal/base/mem"
)

// Chunks double in size between these bounds. A larger request gets a chunk of its own size.
const (
	minChunkBytes = 1 << 10
	maxChunkBytes = 16 << 20
)

// A Region is the part of an arena that holds values of one type. Keeping types
// apart aligns every value, lets the collector skip the chunks that hold no
// pointers, and needs no unsafe conversion.
//
// Every slice from a Region is borrowed until the arena's next Reset. The methods
// panic on a negative length.
type Region[T any] struct {
	cursor
	current []T // current is the last of chunks[:active].
	chunks  [][]T
	earlier int // earlier counts the elements handed out from the other active chunks.
	size    int // size is the number of bytes in a T.
}

// A cursor is the part of a Region that Reset can usually rewind without knowing T.
type cursor struct {
	used     int  // It counts the elements of current that are handed out.
	active   int  // It counts the chunks in use. The rest are idle.
	pointers bool // It says whether a T holds pointers.
}

// A region is a Region of any type, as the arena lists it.
type region struct {
	*cursor
	typed interface {
		rewind()
		stats() Stats
	}
}

// Of returns the region of a that holds values of type T. It panics if the arena
// has been released.
func Of[T any](a *Arena) *Region[T] {
	m := a.memory()
	for _, r := range m.regions {
		if r, ok := r.typed.(*Region[T]); ok {
			return r
		}
	}
	return addRegion[T](m)
}

func addRegion[T any](m *memory) *Region[T] {
	t := reflect.TypeFor[T]()
	r := &Region[T]{size: int(t.Size()), cursor: cursor{pointers: mem.HasPointers(t)}}
	m.regions = append(m.regions, region{&r.cursor, r})
	return r
}

// Make returns n zero values.
func (r *Region[T]) Make(n int) []T {
	s := r.Take(n)
	clear(s)
	return s
}

// Take returns n values without clearing them, for a caller that will overwrite
// them. If T holds pointers, Reset has cleared them; otherwise they may hold
// what earlier work left.
func (r *Region[T]) Take(n int) []T {
	if n > len(r.current)-r.used {
		r.advance(n)
	}
	start := r.used
	s := r.current[start : start+n : start+n]
	r.used += n
	return s
}

// Spare returns room for at least n values without handing it out, for a caller
// that learns the length only as it writes. The next Take returns the front of
// that room, with what was written there.
func (r *Region[T]) Spare(n int) []T {
	if n > len(r.current)-r.used {
		r.advance(n)
	}
	return r.current[r.used:]
}

// advance moves on to an idle chunk with room for n values, or to a new one.
func (r *Region[T]) advance(n int) {
	next := r.active
	for next < len(r.chunks) && len(r.chunks[next]) < n {
		next++
	}
	if next == len(r.chunks) {
		bytes := min(max(r.capacity()*r.size, minChunkBytes), maxChunkBytes)
		if n*r.size > maxChunkBytes/16 {
			// The work has outgrown the idle chunks. Keeping them all would add up the sizes of all past messages.
			clear(r.chunks[r.active:])
			r.chunks, next = r.chunks[:r.active], r.active
		}
		r.chunks = append(r.chunks, make([]T, max(n, bytes/max(r.size, 1))))
	}
	r.chunks[r.active], r.chunks[next] = r.chunks[next], r.chunks[r.active]
	r.current = r.chunks[r.active]
	r.active++
	r.earlier += r.used
	r.used = 0
}

// rewind clears any pointers, and starts over in the largest chunk, so that
// repeated work settles there.
func (r *Region[T]) rewind() {
	if r.pointers && r.used == 1 {
		var zero T
		r.current[0] = zero // This is several times faster than clear, which calls the runtime.
	} else if r.pointers {
		clear(r.current[:r.used])
	}
	if r.active > 1 {
		r.rewindChunks()
	}
}

func (r *Region[T]) rewindChunks() {
	if r.pointers {
		for _, c := range r.chunks[:r.active-1] {
			clear(c)
		}
	}
	slices.SortFunc(r.chunks, func(x, y []T) int { return cmp.Compare(len(y), len(x)) })
	r.current, r.active, r.earlier = r.chunks[0], 1, 0
}

func (r *Region[T]) capacity() int {
	n := 0
	for _, c := range r.chunks {
		n += len(c)
	}
	return n
}

func (r *Region[T]) stats() Stats {
	return Stats{Used: (r.earlier + r.used) * r.size, Capacity: r.capacity() * r.size, Chunks: len(r.chunks)}
}
