// Package arena hands out memory in pieces and takes it all back at once.
//
// A service keeps one arena for each unit of work and resets it in between, so
// that after the first few rounds the work allocates nothing:
//
//	a := arena.New()
//	for _, message := range messages {
//		a.Reset()
//		doc, err := dom.ParseJSON(a, message)
//		...
//	}
//
// The memory is ordinary Go memory. A slice that is kept past a Reset may be
// overwritten by later work, but it never points at unmapped memory.
package arena

import (
	"errors"
	"math/bits"
	"reflect"
	"sync"
	"sync/atomic"
)

// ErrReleased reports the use of an arena after its last Release, or of a
// document after its arena was reset or released.
var ErrReleased = errors.New("arena: used after Reset or after the last Release")

// An Arena is a growing set of chunks. The zero value is an empty arena.
//
// One goroutine at a time may allocate from an arena or reset it. Retain,
// Release and Shared are safe for concurrent use.
type Arena struct {
	mem *memory
	// extraHolders counts the holders beyond the first, so that the zero value has one. It is
	// -1 once all have released the arena.
	extraHolders atomic.Int64
}

// memory is the part of an arena that a Pool recycles.
type memory struct {
	regions    []region
	generation uint64

	sideMu sync.Mutex
	side   Arena

	pool   *Pool
	leases []Arena // The pool has not handed these out yet.
}

// New returns an empty arena with one holder, the caller.
func New() *Arena { return new(Arena) }

func (a *Arena) memory() *memory {
	if a.mem == nil {
		a.start()
	}
	return a.mem
}

func (a *Arena) start() {
	if a.Released() {
		panic(ErrReleased)
	}
	a.mem = new(memory)
}

// Alloc returns size zeroed bytes, borrowed until the next Reset, at an address
// that is a multiple of align. Like make, it panics on a negative size. It also
// panics if align is not a power of two or the arena has been released.
func (a *Arena) Alloc(size, align int) []byte {
	if size < 0 || align <= 0 || bits.OnesCount(uint(align)) != 1 {
		panic("arena: Alloc needs a size of 0 or more and an alignment that is a power of two")
	}
	r := Of[byte](a)
	if align > 1 {
		// reflect gives the address without importing unsafe. Go does not move heap memory.
		address := reflect.ValueOf(&r.Spare(size + align)[0]).Pointer()
		r.Take(int(-address & uintptr(align-1)))
	}
	return r.Make(size)
}

// Copy returns a copy of b that is borrowed until the next Reset.
func (a *Arena) Copy(b []byte) []byte {
	c := Of[byte](a).Take(len(b))
	copy(c, b)
	return c
}

// Shared calls fn with a second arena, which is reset along with a. Calls run
// one at a time, so goroutines that only read a's contents can allocate there,
// even while a's owner allocates from a. fn must not keep the second arena.
func (a *Arena) Shared(fn func(side *Arena)) {
	m := a.memory()
	m.sideMu.Lock()
	defer m.sideMu.Unlock()
	fn(&m.side)
}

// Reset takes back everything that was handed out and keeps the chunks for
// reuse. Documents in the arena report ErrReleased from then on. No other
// goroutine may be using the arena: share it with Retain and Release instead.
func (a *Arena) Reset() {
	if a.mem != nil {
		a.mem.reset()
	}
}

func (m *memory) reset() {
	m.generation++
	for _, r := range m.regions {
		// A region in its first chunk, with no pointers to clear, needs no call through the interface.
		if r.pointers && r.used > 0 || r.active > 1 {
			r.typed.rewind()
		}
		r.used = 0
	}
	if m.side.mem != nil {
		m.side.mem.reset()
	}
}

// Generation returns a number above zero that grows with each Reset.
func (a *Arena) Generation() uint64 { return a.memory().generation + 1 }

// Retain adds a holder, who must call Release once. Call it before handing the
// arena's contents to another goroutine. It returns ErrReleased if no holder is left.
func (a *Arena) Retain() error {
	_, err := a.addHolders(1)
	return err
}

// Release removes a holder. When the last one leaves, the arena is reset and its
// chunks go back to its Pool, or to the collector if it has none. A further
// Release changes nothing and returns ErrReleased, even if the chunks have a new owner.
func (a *Arena) Release() error {
	extraHolders, err := a.addHolders(-1)
	if err != nil || extraHolders >= 0 || a.mem == nil {
		return err
	}
	m := a.mem
	a.mem = nil
	if m.pool != nil {
		m.pool.put(m)
	} else {
		m.reset()
	}
	return nil
}

func (a *Arena) addHolders(n int64) (extraHolders int64, err error) {
	for {
		old := a.extraHolders.Load()
		if old < 0 {
			return old, ErrReleased
		}
		if a.extraHolders.CompareAndSwap(old, old+n) {
			return old + n, nil
		}
	}
}

// Released reports whether the last holder has called Release.
func (a *Arena) Released() bool { return a.extraHolders.Load() < 0 }

// Stats counts an arena's memory.
type Stats struct {
	Used     int // Used counts the bytes handed out since the last Reset, padding included.
	Capacity int // Capacity counts the bytes in all chunks.
	Chunks   int
}

// Stats returns the counters. Only the goroutine that allocates may call it.
func (a *Arena) Stats() Stats { return a.mem.stats() }

func (m *memory) stats() Stats {
	if m == nil {
		return Stats{}
	}
	m.sideMu.Lock()
	total := m.side.Stats()
	m.sideMu.Unlock()
	for _, r := range m.regions {
		s := r.typed.stats()
		total = Stats{total.Used + s.Used, total.Capacity + s.Capacity, total.Chunks + s.Chunks}
	}
	return total
}
